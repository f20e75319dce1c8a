package host_test

import (
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

var showing = client.ViewOptions{Page: "one", Screen: true, Show: true}

func TestShowingIsFreeUnlessTheViewIsBroken(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	expect := func(what string, want api.ViewType, used int) {
		t.Helper()
		for range 4 {
			v, m := r.attach(id, showing)
			v.Close()
			if got := r.show(id).Budgets.View.Used; m.Type != want || got != used {
				t.Fatalf("%s: got %s with %d used, want %s with %d", what, m.Type, got, want, used)
			}
		}
	}
	remount := func(reason api.Reason) {
		bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: r.show(id).Generation, Page: "one", Reason: reason})
	}
	expect("a sound view", api.ViewSnapshot, 0)
	remount(api.ReasonException)
	remount(api.ReasonRetry)
	expect("a sound view whose Retry was refused", api.ViewSnapshot, 1)
	remount(api.ReasonException)
	expect("a broken view", api.ViewRefused, 1)
	r.Clock.Advance(15 * time.Second)
	expect("after the cooldown", api.ViewSnapshot, 2)
}

func TestAPageThatShowsInALoopIsPaced(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	for range 100 {
		v, err := r.Client.Attach(t.Context(), id, showing)
		if err != nil {
			t.Fatal(err)
		}
		v.Close()
	}
	began := time.Now()
	_, m := r.attach(id, showing)
	if waited := time.Since(began); waited < 500*time.Millisecond {
		t.Errorf("the hundred and first showing got %s after only %v", m.Type, waited)
	}
	if m.Type != api.ViewSnapshot || r.show(id).Budgets.View.Used != 0 {
		t.Errorf("a showing that waited got %s, with %d remounts used", m.Type, r.show(id).Budgets.View.Used)
	}
}

func TestAProgramIsToldItsSizeInPixels(t *testing.T) {
	if _, err := exec.LookPath("perl"); err != nil || runtime.GOOS != "linux" {
		t.Skip("this asks Linux for the size, through perl")
	}
	r := newRig(t, "")
	id := bt.Script(t, r.Client, `read _; perl -e 'ioctl STDIN, 0x5413, $_ = "x" x 8; print join ",", unpack "S4"'; cat`).ID
	v, _ := r.attach(id, showing)
	(&mirror{t: t, view: v}).send(api.ViewMessage{Type: api.ViewUse, Cols: 50, Rows: 10, CellWidth: 7, CellHeight: 15})
	bt.Eventually(t, "the viewer is in use", func() bool { return r.show(id).Cols == 50 })
	bt.Do(t, r.Client, api.OpResize, api.ResizeRequest{Terminal: id, Cols: 60, Rows: 20})
	bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: id, Enter: true})
	bt.WaitText(t, r.Client, id, "20,60,420,300")
}

func (m *mirror) ask(q api.Question) (*api.Answer, string) {
	m.t.Helper()
	m.send(api.ViewMessage{Type: api.ViewAsk, Seq: 7, Question: &q})
	ctx := patient(m.t)
	for {
		message, _, err := m.view.Next(ctx)
		if err != nil {
			m.t.Fatal(err)
		}
		if message != nil && message.Type == api.ViewAnswer && message.Seq == 7 {
			return message.Answer, message.Text
		}
	}
}

func TestAViewerOfTheScreenAloneCanAskForAllTheRest(t *testing.T) {
	const lines = 25_000
	r := newRig(t, "[terminal]\nscrollback = 30000\n")
	id := bt.Script(t, r.Client, fmt.Sprintf("seq %d; echo end; cat", lines)).ID
	bt.WaitText(t, r.Client, id, "end")
	v, first := r.attach(id, showing)
	if first.Bytes > 2000 || first.Extent.Top.Line != int64(lines+2-first.Rows) {
		t.Errorf("the snapshot has %d bytes, and starts at %+v", first.Bytes, first.Extent)
	}
	m := &mirror{t: t, view: v}

	var text, want strings.Builder
	for at := (&api.Place{}); at != nil; {
		a, _ := m.ask(api.Question{Text: &api.Span{From: *at, To: api.Place{Line: lines - 1, Cell: math.MaxInt32}}})
		text.WriteString(a.Text)
		at = a.Next
	}
	for i := range lines {
		fmt.Fprintln(&want, i+1)
	}
	if text.String()+"\n" != want.String() {
		t.Errorf("the parts of the text come to %d bytes, want %d", text.Len(), want.Len()-1)
	}

	for backward, at := range map[bool]*api.Place{false: {}, true: {Line: math.MaxInt64}} {
		found := 0
		for at != nil {
			a, _ := m.ask(api.Question{Find: &api.FindQuestion{Pattern: api.Pattern{Text: "00[01]$", Regex: true}, From: *at, Backward: backward, Limit: 100}})
			found, at = found+len(a.Spans), a.Next
		}
		if found != 49 {
			t.Errorf("found %d lines with backward %t, want 49", found, backward)
		}
	}

	for _, bad := range []api.Question{{}, {Find: &api.FindQuestion{}}, {Find: &api.FindQuestion{Pattern: api.Pattern{Text: "(", Regex: true}}}} {
		if a, why := m.ask(bad); a != nil || why == "" {
			t.Errorf("%+v was answered with %+v and %q", bad, a, why)
		}
	}
	if a, _ := m.ask(api.Question{Rows: &api.RowsQuestion{At: api.Place{Line: -5}, Before: -1, After: math.MaxInt}}); len(a.Rows) != api.MaxRowsAsked+1 {
		t.Errorf("got %d rows for a question beyond every limit", len(a.Rows))
	}
}
