package host_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/screen"
	bt "berth/backend/internal/testkit/berthtest"
)

// mirror draws a view as a page would.
type mirror struct {
	t         *testing.T
	view      *client.View
	screen    *screen.Screen
	raw       []byte
	snapshots int
}

func (r *rig) mirror(id string) *mirror {
	v, m := r.attach(id, client.ViewOptions{})
	return &mirror{t: r.t, view: v, screen: screen.New(m.Cols, m.Rows, 10000), snapshots: 1}
}

func (m *mirror) until(holds func(all string) bool) {
	m.t.Helper()
	ctx := patient(m.t)
	for !holds(m.screen.Text(true)) {
		message, output, err := m.view.Next(ctx)
		switch {
		case err != nil:
			m.t.Fatal(err)
		case message == nil:
			m.screen.Write(output, nil)
			m.raw = append(m.raw, output...)
			m.send(api.ViewMessage{Type: api.ViewAck, Bytes: len(output)})
		case message.Type == api.ViewSnapshot:
			m.screen = screen.New(message.Cols, message.Rows, 10000)
			m.snapshots++
		case message.Type == api.ViewSize:
			m.screen.Resize(message.Cols, message.Rows)
		}
	}
}

func (m *mirror) untilText(text string) {
	m.until(func(all string) bool { return strings.Contains(all, text) })
}

func (m *mirror) send(message api.ViewMessage) {
	if err := m.view.Send(m.t.Context(), message); err != nil {
		m.t.Fatal(err)
	}
}

func (m *mirror) press(keys string) {
	if err := m.view.Input(m.t.Context(), []byte(keys)); err != nil {
		m.t.Fatal(err)
	}
}

func TestAQueryGetsOneReplyWhoeverIsWatching(t *testing.T) {
	r := newRig(t, "")
	log := filepath.Join(t.TempDir(), "replies")
	// Each line typed asks once. All that reaches the program is logged.
	id := bt.Script(t, r.Client, `stty -echo; echo ready; n=0; while read -r line; do printf '%s\n' "$line" >> `+log+
		`; n=$((n+1)); printf '\033[6n asked %s\n' $n; done`).ID
	bt.WaitText(t, r.Client, id, "ready")
	var viewers []*mirror
	for n := 1; n <= 4; n++ {
		r.press(id, "\n")
		bt.WaitText(t, r.Client, id, fmt.Sprint("asked ", n))
		for _, m := range viewers {
			if m.untilText(fmt.Sprint("asked ", n)); strings.Contains(string(m.raw), "[6n") {
				t.Errorf("a viewer was sent the query: %q", m.raw)
			}
		}
		if viewers = append(viewers, r.mirror(id)); n == 3 {
			r.remount(id)
			r.RestartHost()
			viewers = nil
		}
	}
	r.press(id, "\n")
	bt.WaitText(t, r.Client, id, "asked 5")
	if got, _ := os.ReadFile(log); string(got) != "\n\x1b[2;1R\n\x1b[3;1R\n\x1b[4;1R\n\x1b[5;1R\n" {
		t.Errorf("the program read %q", got)
	}
}

func TestAViewerMayAttachInTheMiddleOfACharacter(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, `stty -echo; printf 'x\342\200'; read a; printf '\246y'; cat`).ID
	bt.WaitText(t, r.Client, id, "x")
	r.RestartHost()
	m := r.mirror(id)
	r.press(id, "\n")
	if m.untilText("y"); m.screen.Text(true) != "x…y\n" {
		t.Errorf("it shows %q", m.screen.Text(true))
	}
}

func TestAViewerThatFallsBehindSlowsNoOneAndCatchesUpUncharged(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, "read a; seq 1 500000; echo fin''ished; cat").ID
	m := r.mirror(id)
	r.press(id, "\n")
	bt.WaitText(t, r.Client, id, "finished")
	want := r.read(id)
	m.until(func(all string) bool { return all == want })
	if used := r.show(id).Budgets.View.Used; m.snapshots < 2 || len(m.raw) > 1<<20 || used != 0 {
		t.Errorf("%d snapshots, %d bytes, %d charged", m.snapshots, len(m.raw), used)
	}
}

func TestTheViewerUsedLastSetsTheSize(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, `stty -echo; echo ready; while read -r a; do echo "$a $(stty size)"; done`).ID
	bt.WaitText(t, r.Client, id, "ready")
	wide, narrow := r.mirror(id), r.mirror(id)
	wide.send(api.ViewMessage{Type: api.ViewUse, Cols: 150, Rows: 50})
	wide.press("one\n")
	wide.untilText("one 50 150")
	narrow.send(api.ViewMessage{Type: api.ViewUse, Cols: 60, Rows: 20})
	narrow.press("two\n")
	wide.untilText("two 20 60")
	wide.press("three\n")
	narrow.untilText("three 50 150")
	narrow.send(api.ViewMessage{Type: api.ViewHide})
	narrow.press("four\n")
	if narrow.untilText("four "); !strings.Contains(r.read(id), "four 50 150") {
		t.Errorf("a hidden viewer set the size:\n%s", r.read(id))
	}
}

func TestTheSafeViewShowsTextAndTakesKeys(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, `read a; printf '\033[31mgot %s' "$a"; cat`).ID
	v, m := r.attach(id, client.ViewOptions{Safe: true})
	ctx := patient(t)
	err := v.Input(ctx, []byte("keys\r"))
	for err == nil && !strings.Contains(m.Text, "got") {
		m, _, err = v.Next(ctx)
	}
	if err != nil || m.Text != "keys\ngot keys\n" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestWaitLooksInTheScrollbackAndNeverForEver(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, "echo nee''dle; seq 1 5000; exit 0").ID
	r.exit(id)
	bt.WaitText(t, r.Client, id, "needle")
	if _, err := bt.Try(r.Client, api.OpWait, api.WaitRequest{Terminal: id, Text: "never"}); api.CodeOf(err) != api.CodeFailed {
		t.Errorf("waiting for ever on an ended program gave %v", err)
	}
}

func TestEventsCarryRowsAndTopics(t *testing.T) {
	r := newRig(t, "")
	first := r.terminal("first")
	events, err := r.Client.Events(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer events.Close()
	ctx := patient(t)
	e, err := events.Next(ctx)
	if err != nil || !e.Full || len(e.Terminals) != 1 || string(e.Topics["layout"]) != "null" || e.Topics["settings"] == nil {
		t.Fatalf("the first event is %+v, %v", e, err)
	}
	bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: first})
	r.layout("x")
	for removed, layout := false, false; !removed || !layout; {
		if e, err = events.Next(ctx); err != nil {
			t.Fatal(err)
		}
		removed = removed || len(e.Removed) == 1 && e.Removed[0] == first
		layout = layout || string(e.Topics["layout"]) == `{"tabs":["x"]}`
	}
}

func TestAPreviewIsTheScreenAndThenAllOfIt(t *testing.T) {
	r := newRig(t, "")
	long, short := bt.Script(t, r.Client, "seq -f '%080.0f' 1 5000").ID, bt.Script(t, r.Client, "seq 100").ID
	r.exit(long)
	r.exit(short)
	if _, first := r.attach(short, client.ViewOptions{Preview: true}); first.Preview {
		t.Errorf("a short scrollback was held back: %+v", first)
	}
	v, first := r.attach(long, client.ViewOptions{Preview: true})
	if !first.Preview || first.Bytes > 10_000 {
		t.Fatalf("the first snapshot is %+v", first)
	}
	m := &mirror{t: t, view: v, screen: screen.New(first.Cols, first.Rows, 10000)}
	m.untilText(fmt.Sprintf("%080d", 5000))
	want := r.read(long)
	if m.until(func(all string) bool { return all == want }); m.snapshots != 1 {
		t.Errorf("%d further snapshots", m.snapshots)
	}
}
