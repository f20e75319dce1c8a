package keeper

import (
	"errors"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pty"
)

func TestTheFrameFormatIsFrozen(t *testing.T) {
	want := "\x00\x00\x00\x02\x03\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x01\x00hi"
	if got := wireBytes(frame{kindOutput, 7, 256, []byte("hi")}); string(got) != want {
		t.Errorf("got %q", got)
	}
}

// golden is a frame as an older or newer Berth sees it. These may be added to, and never changed.
type golden struct {
	kind    byte
	id, n   int64
	payload string
}

func goldenOf(f frame) golden { return golden{byte(f.kind), f.id, f.n, string(f.payload)} }

func TestEveryFrameOfTheKeeperIsFrozen(t *testing.T) {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	greeting := hello()
	greeting.Version, greeting.PID = "v", 9
	const greeted = `"protocol":1,"version":"v","pid":9,"abilities":["keys","ping","reserve","note"]`
	for want, f := range map[golden]frame{
		{1, 7, 0, `{"id":7,"run":2,"pid":3,"cols":80,"rows":24,"start":5,"meta":"bQ=="}`}: {
			kindProgram, 7, 0, encode(Program{ID: 7, Run: 2, PID: 3, Cols: 80, Rows: 24, Start: 5, Meta: []byte("m")}),
		},
		{2, 0, 0, "{" + greeted + "}"}:               {kindHello, 0, 0, encode(greeting)},
		{3, 7, 5, "out"}:                             {kindOutput, 7, 5, []byte("out")},
		{4, 7, 8, `{"code":137,"signal":"SIGKILL"}`}: {kindExit, 7, 8, encode(Exit{137, "SIGKILL"})},
		{5, 0, 1, `{"pid":3}`}:                       {kindResult, 0, 1, encode(result{PID: 3})},
		{5, 0, 2, `{"error":{"code":"failed","message":"its program has ended"}}`}: {kindResult, 0, 2, encode(result{Error: errEnded})},
		{5, 0, 3, `{"status":{` + greeted + `,"host_pid":4,"problem":"p","attempts":["2026-01-02T03:04:05Z"],"programs":1,"buffered":2}}`}: {
			kindResult, 0, 3, encode(result{Status: &Status{greeting, 4, "p", []time.Time{at}, 1, 2}}),
		},
		{6, 0, 0, "restart"}:  {kindLeave, 0, 0, []byte(LeaveRestart)},
		{6, 0, 0, "stop"}:     {kindLeave, 0, 0, []byte(LeaveStop)},
		{6, 0, 0, "shutdown"}: {kindLeave, 0, 0, []byte(LeaveShutdown)},
		{7, 0, 0, ""}:         {kind: kindPing},
		{8, 0, 0, "n"}:        {kindNoted, 0, 0, []byte("n")},
	} {
		if got := goldenOf(f); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestEveryFrameOfTheHostIsFrozen(t *testing.T) {
	l, w := byHand(t, hello(), Program{ID: 7, Run: 2})
	old, oldWire := byHand(t, noAbilities, Program{ID: 7, Run: 2})
	keys := api.Keys{Run: 2, Sender: "v", Seq: 3, Again: true, Data: []byte("k")}
	var s *Stream
	for _, c := range []struct {
		from *wire
		act  func()
		want golden
	}{
		{w, l.Ready, golden{32, 0, 1, `["ping"]`}},
		{w, func() { l.Fail(errors.New("why")) }, golden{33, 0, 0, "why"}},
		{w, func() {
			l.SetPolicy(api.Policy{Max: 3, Window: api.Duration(time.Minute), Cooldown: api.Duration(time.Second)})
		}, golden{34, 0, 0, `{"max":3,"window":"1m","cooldown":"1s"}`}},
		{w, func() { s = l.Follow(7, 5) }, golden{36, 7, 5, ""}},
		{w, func() { s.Ack(0) }, golden{37, 7, 5, ""}},
		{oldWire, func() { _ = old.Type(7, api.Keys{Run: 2, Data: []byte("k")}) }, golden{38, 7, 1, "k"}},
		{w, func() { s.Reply(6, []byte("r")) }, golden{39, 7, 6, "r"}},
		{w, func() { l.Resize(7, 2, 3, pty.Cell{}) }, golden{40, 7, 0x20003, ""}},
		{w, func() { l.Resize(7, 2, 3, pty.Cell{Width: 4, Height: 5}) }, golden{40, 7, 0x4000500020003, ""}},
		{w, func() { l.SetMeta(7, []byte("m")) }, golden{41, 7, 0, "m"}},
		{w, func() { _ = l.HandOver(7, []byte("h")) }, golden{41, 7, 0, "m\x00handover1\x00h"}},
		{w, func() { l.End(7) }, golden{42, 7, 0, ""}},
		{w, func() { l.Recorded(7) }, golden{44, 7, 0, ""}},
		{w, func() { _, _ = l.Status() }, golden{45, 0, 1, ""}},
		{w, l.Quit, golden{46, 0, 0, ""}},
		{w, func() { _ = w.send(frame{kind: kindPing}) }, golden{47, 0, 0, ""}},
		{w, func() { _ = l.Type(7, keys) }, golden{48, 7, 2, `{"run":2,"sender":"v","seq":3,"again":true,"data":"aw=="}`}},
		{w, func() { _ = l.LeaveNote([]byte("n")) }, golden{49, 0, 0, "n"}},
		{w, func() { l.Forget(7) }, golden{43, 7, 0, ""}},
	} {
		acted := make(chan struct{})
		go func() {
			defer close(acted)
			c.act()
		}()
		f, err := c.from.receive()
		if got := goldenOf(f); err != nil || got != c.want {
			t.Errorf("got %+v, %v; want %+v", got, err, c.want)
		}
		_ = c.from.send(frame{kind: kindResult, n: f.n, payload: []byte("{}")})
		<-acted
	}

	by := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	spawn := frame{kindSpawn, 7, 1, encode(Spawn{2, "/p", []string{"a"}, []string{"E=1"}, "/d", 80, 24, []byte("m"), new(0o27), by})}
	want := golden{35, 7, 1, `{"run":2,"path":"/p","args":["a"],"env":["E=1"],"dir":"/d","cols":80,"rows":24,"meta":"bQ==","umask":23,"by":"2026-01-02T03:04:05Z"}`}
	if got := goldenOf(spawn); got != want {
		t.Errorf("got %+v", got)
	}
}
