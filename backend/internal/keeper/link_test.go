package keeper

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pty"
)

// byHand returns a link whose keeper the test plays. Until it receives, the pipe is full.
func byHand(t *testing.T, hello Hello, held ...Program) (*Link, *wire) {
	fromHost, toKeeper := io.Pipe()
	fromKeeper, toHost := io.Pipe()
	w := newWire(fromHost, toHost)
	go func() {
		for _, p := range held {
			_ = w.send(frame{kind: kindProgram, id: p.ID, payload: encode(p)})
		}
		_ = w.send(frame{kind: kindHello, payload: encode(hello)})
	}()
	l, err := Dial(fromKeeper, toKeeper)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _ = fromHost.Close(), toHost.Close()
		<-l.Done()
	})
	return l, w
}

// noAbilities is the hello of a keeper that lists no abilities.
var noAbilities = Hello{Protocol: 1, Version: "0.1.0", PID: 77}

func expect(t *testing.T, w *wire, k kind) frame {
	t.Helper()
	f, err := w.receive()
	if err != nil || f.kind != k {
		t.Fatalf("got %+v, %v, and not kind %d", f, err, k)
	}
	return f
}

func wantError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, which does not say %q", err, says)
	}
}

func TestAFrozenKeeperHoldsUpNoCallerAndWhatWaitsIsBounded(t *testing.T) {
	l, w := byHand(t, noAbilities, Program{ID: 1, Run: 1})
	l.callPatience = time.Millisecond
	for i := range 100_000 {
		l.SetMeta(1, fmt.Append(nil, i))
		l.Resize(1, 80, i%1000, pty.Cell{})
	}
	l.End(1)
	_, err := l.Status()
	wantError(t, err, "(pid 77) does not answer and seems to be frozen")
	wantError(t, l.Flush(), "frozen")
	wantError(t, l.Type(1, api.Keys{Run: 1, Data: []byte("x")}), "may not have been typed")

	var meta string
	var frames, rows int
	for f, _ := w.receive(); f.kind != kindEnd; f, _ = w.receive() {
		frames++
		if f.kind == kindMeta {
			meta = string(f.payload)
		} else {
			rows = int(uint16(f.n))
		}
	}
	if meta != "99999" || rows != 999 || frames > 2*tidyEvery/headerSize {
		t.Errorf("%d frames came, and the last said %q and %d", frames, meta, rows)
	}
	l.Quit()
	expect(t, w, kindQuit) // and none of the calls that gave up
}

func TestAProgramThatStartsAfterItsDeadlineIsEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, w := byHand(t, noAbilities)
		failed := make(chan error)
		go func() {
			_, err := l.Spawn(4, Spawn{Run: 1})
			failed <- err
		}()
		request := expect(t, w, kindSpawn)
		wantError(t, <-failed, "was not started")
		_, err := l.Spawn(4, Spawn{Run: 1})
		wantError(t, err, "was not started")
		_ = w.send(frame{kind: kindResult, n: request.n, payload: encode(result{PID: 9})})
		if f := expect(t, w, kindForget); f.id != 4 {
			t.Errorf("program %d was ended", f.id)
		}
	})
}

func TestAThawedKeeperStartsNothingThatTheHostGaveUpOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a Unix shell")
	}
	k := New()
	ran := filepath.Join(t.TempDir(), "ran")
	r := k.spawn(1, Spawn{Run: 1, Path: "/bin/sh", Args: []string{"sh", "-c", ": >" + ran}, Cols: 80, Rows: 24, By: time.Now().Add(-time.Second)})
	k.Close()
	if _, err := os.Stat(ran); err == nil || api.CodeOf(r.err()) != api.CodeTimeout {
		t.Errorf("got %+v, and the program's file gives %v", r, err)
	}
}

func TestEachKeyIsTypedOnceAcrossHostsAndOnlyIntoItsRun(t *testing.T) {
	k := New()
	defer k.Close()
	l, hangUp := connect(t, k)
	spawnScript(t, l, "stty -echo; printf Q; read a; echo \"$a\"")
	l.Follow(1, 0).Next()
	send := func(sender string, seq int64, again bool, text string) error {
		return l.Type(1, api.Keys{Run: 1, Sender: sender, Seq: seq, Again: again, Data: []byte(text)})
	}
	errs := []error{send("v", 1, false, "a"), send("w", 1, false, "b")}
	hangUp()
	l, hangUp = connect(t, k)
	defer hangUp()
	errs = append(errs, send("v", 1, true, "a"), send("v", 3, true, "c"), send("", 0, false, "d"), send("", 0, false, "d"))
	wantError(t, l.Type(1, api.Keys{Run: 2, Data: []byte("OOPS")}), "dropped")
	wantError(t, k.typeKeys(1, api.Keys{Run: 2, Data: []byte("OOPS")}), "dropped")

	wantError(t, send("v", 4, false, strings.Repeat("x", api.MaxInputBytes+1)), "4 MiB")
	errs = append(errs, send("v", 5, false, "e"))
	wantError(t, send("v", 4, true, "x"), "may not have been typed")
	for i := range maxSenders {
		errs = append(errs, send(fmt.Sprint(i), 1, false, ""))
	}
	wantError(t, send("w", 1, true, "b"), "may not have been typed")
	errs = append(errs, send("w", 2, false, "\n"))
	if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
		t.Fatal(errs)
	}
	if got := string(drain(l.Follow(1, 1))); got != "abcdde\r\n" {
		t.Errorf("the program read %q", got)
	}
}

func TestAKeeperWithNoAbilitiesGetsPlainInputAndNothingTwice(t *testing.T) {
	l, w := byHand(t, noAbilities, Program{ID: 1, Run: 2})
	wantError(t, l.Type(1, api.Keys{Run: 1, Sender: "v", Seq: 1, Data: []byte("a")}), "dropped")
	wantError(t, l.Type(1, api.Keys{Run: 2, Sender: "v", Seq: 2, Again: true, Data: []byte("b")}), "may not have been typed")
	typed := make(chan error)
	go func() { typed <- l.Type(1, api.Keys{Run: 2, Sender: "v", Seq: 3, Data: []byte("c")}) }()
	f := expect(t, w, kindInput)
	got := string(f.payload)
	_ = w.send(frame{kind: kindResult, n: f.n, payload: encode(result{})})
	if err := <-typed; err != nil || got != "c" {
		t.Errorf("the keeper got %q: %v", got, err)
	}
}

func TestAPingIsAnsweredOnlyOnceTheProbeReturns(t *testing.T) {
	l, w := byHand(t, hello())
	probed, unstuck := make(chan struct{}), make(chan struct{})
	l.OnPing(func() {
		close(probed)
		<-unstuck
	})
	_ = w.send(frame{kind: kindPing})
	<-probed
	l.Quit()
	expect(t, w, kindQuit)
	close(unstuck)
	expect(t, w, kindPong)
}
