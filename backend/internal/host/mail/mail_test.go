package mail_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/mail"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/lowerfloors"
)

// office is the mail, with a keyboard that the test reads.
type office struct {
	*lowerfloors.Floors
	mail *mail.Service
	t    *testing.T

	mu      sync.Mutex
	typed   []api.Keys
	failure error
}

func openOffice(t *testing.T, dir string) *office {
	o := &office{Floors: lowerfloors.Start(t, dir), t: t}
	o.start()
	return o
}

func (o *office) start() {
	o.mail = mail.New(o.State, o.Feed, o.Settings, o.Journal, o.Budgets, o, o, nil)
	o.mail.Start()
	o.State.StartSweeps()
}

func (o *office) Type(_ *terminals.Terminal, keys api.Keys) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.typed = append(o.typed, keys)
	return o.failure
}

func (o *office) awaitKeys(n int) []api.Keys {
	o.t.Helper()
	var typed []api.Keys
	bt.Eventually(o.t, "keys are typed", func() bool {
		o.mu.Lock()
		defer o.mu.Unlock()
		typed = o.typed
		return len(typed) >= n
	})
	return typed
}

// idleAgent adds an agent that has said that it is idle.
func (o *office) idleAgent() *activity.Program {
	p := o.Add("claude")
	p.Report(api.StateRequest{State: api.StateIdle}, o.Clock.Now())
	return p
}

func (o *office) list(r api.MessagesRequest) (all []api.Message) {
	o.t.Helper()
	err := o.mail.List(o.t.Context(), r, func(part []api.Message) error {
		all = append(all, part...)
		return nil
	})
	if err != nil {
		o.t.Fatal(err)
	}
	return all
}

func (o *office) delegate(ctx context.Context, text string) error {
	_, err := o.mail.Delegate(ctx, api.DelegateRequest{To: "1", Text: text})
	return err
}

func TestAProgramOutsideATerminalHasABudgetAndItsOwnName(t *testing.T) {
	o := openOffice(t, t.TempDir())
	o.idleAgent()
	program, admitted := caller.With(t.Context(), caller.Caller{Program: true, Agent: true}), 0
	for range 50 {
		if err := o.delegate(program, "work"); err == nil {
			admitted++
		} else if api.CodeOf(err) != api.CodeRefused {
			t.Fatal(err)
		}
	}
	if admitted != 20 {
		t.Errorf("%d were admitted", admitted)
	}
	if m := o.list(api.MessagesRequest{})[0]; !m.FromProgram {
		t.Errorf("it is listed as a person's: %+v", m)
	}
	if typed := string(o.awaitKeys(1)[0].Data); !strings.Contains(typed, "from a program outside Berth") {
		t.Errorf("the agent read %q", typed)
	}
	if err := o.delegate(t.Context(), "a person's are free"); err != nil {
		t.Error(err)
	}
}

func TestAPendingDelegationKeepsItsTextAndOneTooManyIsRefused(t *testing.T) {
	o := openOffice(t, t.TempDir())
	o.Add("")
	for range mail.MaxPending {
		if err := o.delegate(t.Context(), "work"); err != nil {
			t.Fatal(err)
		}
	}
	if err := o.delegate(t.Context(), "one too many"); api.CodeOf(err) != api.CodeRefused {
		t.Errorf("one too many gave %v", err)
	}
	if _, err := o.mail.Reply(t.Context(), api.ReplyRequest{From: "1", To: "2", Text: "done"}); err != nil {
		t.Fatal(err)
	}
	if err := o.delegate(t.Context(), "room again"); err != nil {
		t.Error(err)
	}
	all := o.list(api.MessagesRequest{})
	if oldest := all[0]; len(all) != mail.MaxPending+2 || oldest.ID != "1" || !oldest.Pending || oldest.Text != "work" {
		t.Errorf("%d are kept, from %+v", len(all), oldest)
	}
}

func TestAListComesInPartsAndWhole(t *testing.T) {
	o := openOffice(t, t.TempDir())
	o.Add("")
	for range 200 {
		if err := o.delegate(t.Context(), "work"); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		request     api.MessagesRequest
		first, last string
		count       int
	}{
		{api.MessagesRequest{}, "1", "200", 200},
		{api.MessagesRequest{Limit: 70}, "131", "200", 70},
		{api.MessagesRequest{Limit: 999, Terminal: "1"}, "1", "200", 200},
		{api.MessagesRequest{After: "10", First: 100}, "11", "110", 100},
	} {
		if all := o.list(c.request); len(all) != c.count || all[0].ID != c.first || all[len(all)-1].ID != c.last {
			t.Errorf("%+v gave %d, from %s to %s", c.request, len(all), all[0].ID, all[len(all)-1].ID)
		}
	}
}

func TestAMessageThatMayNotHaveBeenTypedIsSentAgainUnderItsNumber(t *testing.T) {
	o := openOffice(t, t.TempDir())
	p := o.idleAgent()
	o.failure = api.Errorf(api.CodeTimeout, "the keeper does not answer")
	if err := o.delegate(t.Context(), "work"); err != nil {
		t.Fatal(err)
	}
	first := o.awaitKeys(1)[0]
	o.Restart()
	o.typed, o.failure = nil, nil
	o.start()
	if !o.list(api.MessagesRequest{})[0].Queued {
		t.Fatal("it counts as typed, and may not be")
	}
	o.State.Do(func() { o.mail.SettledLocked(p) })
	if again := o.awaitKeys(1)[0]; !again.Again || again.Seq != first.Seq || again.Sender != first.Sender || first.Sender == "" {
		t.Errorf("first %+v, and then %+v", first, again)
	}
	bt.Eventually(t, "it leaves the queue", func() bool { return !o.list(api.MessagesRequest{})[0].Queued })
}

func TestADelegationGoesStaleOnTimeAcrossASleep(t *testing.T) {
	o := openOffice(t, t.TempDir())
	o.Add("")
	if err := o.delegate(t.Context(), "work"); err != nil {
		t.Fatal(err)
	}
	o.Clock.Sleep(48 * time.Hour)
	o.Clock.Advance(5 * time.Second)
	if m := o.list(api.MessagesRequest{})[0]; m.Pending {
		t.Errorf("it is %+v", m)
	}
}

func TestAReplyIsKeptOnceThoughAnotherMachineGivesOutItsIDAgain(t *testing.T) {
	o := openOffice(t, t.TempDir())
	errand := store.Errand{Message: "far:1", Sender: o.idleAgent().Terminal.ID}
	old := api.Message{ID: "2", From: "1", Text: "before the wipe", At: o.Clock.Now()}
	fresh := api.Message{ID: "2", From: "1", Text: "after it", At: old.At.Add(time.Hour)}
	for _, reply := range []api.Message{old, old, fresh} {
		if err := o.mail.Fetched(errand, reply); err != nil {
			t.Fatal(err)
		}
	}
	if all := o.list(api.MessagesRequest{}); len(all) != 2 || all[1].Text != fresh.Text {
		t.Errorf("it has kept %+v", all)
	}
}
