package host_test

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/screen"
	bt "berth/backend/internal/testkit/berthtest"
)

// answer sends numbered keys, and returns what the host says of them.
func answer(t *testing.T, v *client.View, keys api.Keys) api.ViewMessage {
	t.Helper()
	ctx := patient(t)
	err := v.Send(ctx, api.ViewMessage{Type: api.ViewInput, Keys: &keys})
	for err == nil {
		var m *api.ViewMessage
		if m, _, err = v.Next(ctx); m != nil && m.Seq == keys.Seq {
			return *m
		}
	}
	t.Fatal(err)
	return api.ViewMessage{}
}

func TestKeysArriveOnceAndNeverInTheNextRun(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, "stty -echo; echo up; exec cat").ID
	bt.WaitText(t, r.Client, id, "up")
	send := func(run int, seq int64, again bool, text string, want api.ViewType) {
		t.Helper()
		v, snapshot := r.attach(id, client.ViewOptions{})
		if snapshot.Run != r.show(id).Run {
			t.Errorf("the snapshot is of run %d", snapshot.Run)
		}
		keys := api.Keys{Run: run, Sender: "page", Seq: seq, Again: again, Data: []byte(text + "\n")}
		if m := answer(t, v, keys); m.Type != want || want == api.ViewDropped && m.Text == "" {
			t.Errorf("%s gave %+v", text, m)
		}
	}
	send(1, 1, false, "once", api.ViewTaken)
	r.RestartHost()
	send(1, 1, true, "once", api.ViewTaken)
	send(1, 2, true, "lost-on-the-way", api.ViewTaken)
	bt.WaitText(t, r.Client, id, "lost-on-the-way")
	bt.Do(t, r.Client, api.OpRestart, api.Ref{Terminal: id})
	send(1, 3, false, "OOPS", api.ViewDropped)
	send(2, 4, false, "for-the-new", api.ViewTaken)
	bt.WaitText(t, r.Client, id, "for-the-new")
	if text := r.read(id); strings.Count(text, "once") != 1 || strings.Contains(text, "OOPS") {
		t.Errorf("the programs read:\n%s", text)
	}
}

func TestKeysAndOutputDoNotWaitForTheStateLock(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, `while read -r line; do printf '\033]0;%s\a<%s>\n' "$line" "$line"; done`).ID
	v, _ := r.attach(id, client.ViewOptions{})
	release := r.Host.HoldLock()
	defer release()
	ctx := patient(t)
	for _, word := range []string{"one", "two", "three"} {
		err := v.Input(ctx, []byte(word+"\n"))
		for shown := ""; err == nil && !strings.Contains(shown, "<"+word+">"); {
			var output []byte
			_, output, err = v.Next(ctx)
			shown += string(output)
		}
		if err != nil {
			t.Fatalf("%s: %v", word, err)
		}
	}
	release()
	bt.Eventually(t, "the title has caught up", func() bool { return r.show(id).Title == "three" })
}

func TestABusyScreenHoldsUpNoOtherTerminal(t *testing.T) {
	r := newRig(t, "")
	busy, other := r.terminal(""), bt.Script(t, r.Client, "exec cat").ID
	terminal, err := r.Host.Terminals.Find(busy)
	if err != nil {
		t.Fatal(err)
	}
	resized := make(chan error)
	// As during the rewrap of a million lines.
	terminal.Term.Screen(func(*screen.Screen) {
		go func() {
			_, err := bt.Try(r.Client, api.OpResize, api.ResizeRequest{Terminal: busy, Cols: 50, Rows: 10})
			resized <- err
		}()
		for i := range 20 {
			bt.Do(t, r.Client, api.OpResize, api.ResizeRequest{Terminal: other, Cols: 60 + i, Rows: 30})
			bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: other, Text: "x"})
			bt.Do(t, r.Client, api.OpRename, api.RenameRequest{Terminal: busy, Name: "busy"})
		}
		bt.WaitText(t, r.Client, other, strings.Repeat("x", 20))
	})
	if err := <-resized; err != nil || r.show(busy).Cols != 50 {
		t.Errorf("its own resize gave %v", err)
	}
}

func TestALargePasteReachesASlowReaderWhole(t *testing.T) {
	r := newRig(t, "")
	data := make([]byte, 1<<20)
	for i := range data {
		data[i] = byte(i * 31 % 251)
	}
	got := filepath.Join(t.TempDir(), "got")
	id := bt.Script(t, r.Client, "stty raw -echo; echo ready; sleep 0.3; head -c 1048576 > "+got).ID
	bt.WaitText(t, r.Client, id, "ready")
	bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: id, Data: data, Paste: true})
	r.RestartHost() // what the keeper has taken is safe
	r.exit(id)
	if read, _ := os.ReadFile(got); sha256.Sum256(read) != sha256.Sum256(data) {
		t.Errorf("it read %d bytes that differ", len(read))
	}
}

func TestAPasteCannotEndItself(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, `printf '\033[?2004h'; stty -echo; echo ready; head -n 1 | cat -v`).ID
	bt.WaitText(t, r.Client, id, "ready")
	bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: id, Text: "a\x1b[20\x1b[201~1~b", Paste: true, Enter: true})
	r.exit(id)
	if got := r.read(id); got != "ready\n^[[200~ab^[[201~\n" {
		t.Errorf("got %q", got)
	}
}

func TestAProgramThatDoesNotReadBlocksNoOther(t *testing.T) {
	r := newRig(t, "")
	deaf, other := bt.Script(t, r.Client, "stty raw -echo; echo ready; sleep 600").ID, r.terminal("")
	bt.WaitText(t, r.Client, deaf, "ready")
	chunk := api.SendRequest{Terminal: deaf, Text: strings.Repeat("x", 3<<20)}
	bt.Do(t, r.Client, api.OpSend, chunk)
	if _, err := bt.Try(r.Client, api.OpSend, chunk); api.CodeOf(err) != api.CodeRefused {
		t.Errorf("a full queue gave %v", err)
	}
	r.press(other, "hello")
	bt.WaitText(t, r.Client, other, "hello")
}
