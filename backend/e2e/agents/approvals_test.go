//go:build unix

package agents

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/mail"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

// evictAfter is when an approval's record goes, at the default timeout.
const evictAfter = 2*time.Hour + 5*time.Minute

func TestARequestDelivered100TimesMakesOneCardAndOneNotification(t *testing.T) {
	w := start(t, "")
	r := api.AskRequest{From: w.plain(), Text: "deploy?", Key: "k", AskedAt: w.Clock.Now()}
	var notified atomic.Int64
	for range 2 {
		var deliveries sync.WaitGroup
		for range 50 {
			deliveries.Go(func() {
				if a, err := bt.Try(w.Client, api.OpAsk, r); err != nil || a.ID != "1" || a.Status != api.ApprovalPending {
					t.Errorf("got %+v, %v", a, err)
				}
				alerts, _ := bt.Try(w.Client, api.OpClaimAlerts, api.ClaimRequest{}) // as 50 windows would
				notified.Add(int64(len(alerts)))
			})
		}
		deliveries.Wait()
		w.RestartHost()
	}
	equal(t, "cards", len(w.cards()), 1)
	equal(t, "records", w.size("approvals"), 1)
	equal(t, "notifications", notified.Load(), 1)
	equal(t, "state", w.show(r.From).State, api.StateWaiting)
}

func TestADecisionOutlivesItsCardAndEvictionIsHarmless(t *testing.T) {
	for allow, want := range map[bool]api.ApprovalStatus{true: api.ApprovalApproved, false: api.ApprovalDenied} {
		w := start(t, "")
		r := api.AskRequest{From: w.plain(), Text: "deploy?", Key: "k", AskedAt: w.Clock.Now()}
		id := bt.Do(t, w.Client, api.OpAsk, r).ID
		bt.Do(t, w.Client, api.OpDecide, api.DecideRequest{ID: id, Allow: allow})
		fails(t, api.CodeRefused, w.Client, api.OpDecide, api.DecideRequest{ID: id, Allow: !allow})
		r.Wait = true
		w.RestartHost()
		w.Clock.Advance(evictAfter - time.Microsecond)
		equal(t, "redelivered", bt.Do(t, w.Client, api.OpAsk, r).Status, want)
		w.Clock.Advance(time.Microsecond)
		equal(t, "records after eviction", w.size("approvals"), 0)
		equal(t, "redelivered after eviction", bt.Do(t, w.Client, api.OpAsk, r).Status, api.ApprovalExpired)
		equal(t, "records, cards and alerts", w.size("approvals")+len(w.cards())+len(w.alerts()), 0)
	}
}

func TestNothingButAPersonApproves(t *testing.T) {
	for name, end := range map[string]func(world, string){
		"timeout": func(w world, _ string) { w.Clock.Advance(time.Hour) },
		"exit":    func(w world, id string) { bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: id, Text: "\x04"}) },
		"restart": func(w world, id string) { bt.Do(t, w.Client, api.OpRestart, api.Ref{Terminal: id}) },
		"close":   world.close,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, "")
			r := api.AskRequest{From: w.plain(), Text: "deploy?", Key: "k", Wait: true}
			answer := make(chan api.ApprovalStatus)
			go func() {
				a, _ := bt.Try(w.Client, api.OpAsk, r)
				answer <- a.Status
			}()
			card := w.card()
			w.state(r.From, api.StateWaiting)
			end(w, r.From)
			equal(t, "answer", <-answer, api.ApprovalExpired)
			fails(t, api.CodeRefused, w.Client, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
			equal(t, "cards and alerts", len(w.cards())+len(w.alerts()), 0)
		})
	}
	w := start(t, "")
	bt.Do(t, w.Client, api.OpAsk, api.AskRequest{From: w.plain(), Text: "deploy?"})
	w.Reboot()
	equal(t, "after a reboot", bt.Do(t, w.Client, api.OpApprovals, api.ApprovalsRequest{All: true})[0].Status, api.ApprovalExpired)
}

func TestAKeyBelongsToOneTextInOneRun(t *testing.T) {
	w := start(t, "")
	id := w.plain()
	first := bt.Do(t, w.Client, api.OpAsk, api.AskRequest{From: id, Text: "a", Key: "k"})
	for _, r := range []api.AskRequest{
		{From: id, Text: "b", Key: "k"},
		{From: id, Text: "b", AskedAt: w.Clock.Now().Add(time.Minute)},
		{From: id, Text: " "},
		{From: id, Text: strings.Repeat("x", api.MaxTextBytes+1)},
		{Text: "from nowhere"},
	} {
		fails(t, api.CodeInvalid, w.Client, api.OpAsk, r)
	}
	fails(t, api.CodeNotFound, w.Client, api.OpDecide, api.DecideRequest{ID: "x"})
	equal(t, "records", w.size("approvals"), 1)
	bt.Do(t, w.Client, api.OpRestart, api.Ref{Terminal: id})
	if next := bt.Do(t, w.Client, api.OpAsk, api.AskRequest{From: id, Text: "b", Key: "k"}); next.ID == first.ID || next.Status != api.ApprovalPending {
		t.Errorf("in the next run: %+v", next)
	}
}

func TestAProgramHasFewerRights(t *testing.T) {
	w := start(t, "")
	asker, other := w.plain(), w.plain()
	card := bt.Do(t, w.as(asker), api.OpAsk, api.AskRequest{Text: "deploy?"})
	for _, c := range []*client.Client{w.as(other), w.As(0)} {
		fails(t, api.CodeForbidden, c, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
		fails(t, api.CodeForbidden, c, api.OpSend, api.SendRequest{Terminal: asker, Text: "y"})
		fails(t, api.CodeForbidden, c, api.OpAsk, api.AskRequest{From: asker, Text: "x"})
		fails(t, api.CodeForbidden, c, api.OpSetState, api.StateRequest{From: asker, State: api.StateIdle})
		fails(t, api.CodeForbidden, c, api.OpDelegate, api.DelegateRequest{From: asker, To: other, Text: "x"})
		fails(t, api.CodeForbidden, c, api.OpReply, api.ReplyRequest{From: asker, Text: "x"})
		fails(t, api.CodeForbidden, c, api.OpClaimAlerts, api.ClaimRequest{})
		if got := bt.Do(t, c, agent.OpToken, []int{w.show(asker).PID}); got.Terminal == asker {
			t.Error("a program was given another terminal's token")
		}
	}
	fails(t, api.CodeForbidden, w.as(asker), api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
	bt.Do(t, w.Client, api.OpDecide, api.DecideRequest{ID: card.ID})
	bt.Do(t, w.as(other), api.OpSend, api.SendRequest{Terminal: asker, Text: "y"})

	p := w.puppet("claude")
	p.status("blocked:kind=permission") // its own prompt, with no card
	fails(t, api.CodeForbidden, w.as(other), api.OpSend, api.SendRequest{Terminal: p.id, Text: "1"})
}

func TestACardAndItsPromptAreOneEvent(t *testing.T) {
	w := start(t, "")
	p := w.puppet("claude")
	for _, promptFirst := range []bool{true, false} {
		p.status("working")
		notified := 0
		if promptFirst {
			p.status("blocked")
			notified += len(w.alerts())
		}
		answer := p.ask("make")
		card := w.card()
		notified += len(w.alerts())
		p.status("blocked")
		bt.Do(t, w.Client, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
		equal(t, "answer", <-answer, api.ApprovalApproved)
		equal(t, "notifications", notified+len(w.alerts()), 1)
	}
}

func TestACardAnsweredInTheTerminalGoes(t *testing.T) {
	w := start(t, "")
	p := w.puppet("claude")
	scripts := bt.Do(t, p.own, api.OpAsk, api.AskRequest{Text: "a script's own"})
	for name, answer := range map[string]func(){
		"the prompt closes": func() { p.status("blocked"); p.status("working") },
		"the turn ends":     func() { p.hook("Stop") },
		"the tool has run": func() {
			bt.Do(t, p.own, agent.OpReport, p.event(`{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"make"}}`))
		},
	} {
		hook := p.ask("make")
		bt.Eventually(t, "the card is up", func() bool { return len(w.cards()) == 2 })
		answer()
		equal(t, name, <-hook, api.ApprovalAnswered)
		equal(t, "the card that is left", w.card().ID, scripts.ID)
	}
}

func TestTurningToCodexBringsUpItsOwnPrompt(t *testing.T) {
	w := start(t, "")
	p := w.puppet("codex")
	hook := p.ask("make")
	card := w.card()
	bt.Do(t, w.Client, api.OpSeen, api.Ref{Terminal: p.id})
	equal(t, "the hook's answer", agent.Builtin().Find("codex").Answer(nil, api.Approval{Status: <-hook}), "")
	equal(t, "answerable", w.card().Answerable, false)
	fails(t, api.CodeRefused, w.Client, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
	p.status("blocked")
	p.status("working")
	equal(t, "cards", len(w.cards()), 0)
}

func TestANotificationGoesOutOnceAndNeverForTheTabInView(t *testing.T) {
	w := start(t, "")
	id := w.plain()
	finish := func() {
		for _, state := range []api.State{api.StateWorking, api.StateDone} {
			bt.Do(t, w.as(id), api.OpSetState, api.StateRequest{State: state})
		}
	}
	finish()
	since := w.show(id).StateSince
	w.Clock.Advance(time.Minute)
	w.RestartHost()
	equal(t, "done since", w.show(id).StateSince, since)
	equal(t, "after a new host", len(w.alerts()), 1)
	w.RestartHost()
	equal(t, "again", len(w.alerts()), 0)
	equal(t, "until seen", w.show(id).State, api.StateDone)
	finish()
	equal(t, "in view", len(w.alerts(id))+len(w.alerts()), 0)
	finish()
	bt.Do(t, w.Client, api.OpSeen, api.Ref{Terminal: id})
	equal(t, "seen", len(w.alerts()), 0)
	equal(t, "seen", w.show(id).State, api.StateIdle)
}

func TestADenialSaysWhyAndAlwaysReachesTheAgent(t *testing.T) {
	b := install(t, "", `for _ in 1 2; do echo '{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"ls"},
		"permission_suggestions":[{"type":"addRules","behavior":"allow","destination":"session","rules":[{"toolName":"Bash"}]}]}' |
		berth hook claude; done; berth ask more; cat`)
	id := b.Must("new", "--agent", "claude")
	b.Must("deny", onlyCard(t, b).ID, "--reason", "use make")
	shows(b, id, "and said: use make")
	b.Must("approve", onlyCard(t, b).ID, "--always")
	shows(b, id, "updatedPermissions")
	equal(t, "always, where it is not offered", b.Run("approve", onlyCard(t, b).ID, "--always").Code, 3)
}

func TestACardGoesHoweverItsAskerEnds(t *testing.T) {
	t.Parallel()
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	cards := func(n int) func() bool {
		return func() bool { return len(bt.JSON[[]api.Approval](b, "approvals")) == n }
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		ask := b.Command(t.Context(), "ask", "--from", id, "deploy?")
		if err := ask.Start(); err != nil {
			t.Fatal(err)
		}
		bt.Eventually(t, "the card is up", cards(1))
		_, _ = ask.Process.Signal(signal), ask.Wait()
		bt.Eventually(t, "the card has gone", cards(0))
		equal(t, "state", bt.JSON[api.Terminal](b, "show", id).State, api.StateIdle)
	}
}

// All but the last records are stored in one transaction, because a commit for each takes a minute.
func TestTheMostApprovalsAndDelegationsAreSweptWithoutTraffic(t *testing.T) { fillAndSweep(t, 97_000) }

func TestSoakTheMostApprovalsAndDelegationsAreSweptWithoutTraffic(t *testing.T) {
	bt.NeedSoak(t)
	fillAndSweep(t, 0)
}

// seed stores n decided approvals and nearly the most delegations for terminal 1, between two hosts.
func (w world) seed(n int) {
	w.StopHost(keeper.LeaveRestart)
	now := w.Clock.Now()
	db, _, err := store.Open(w.Home.DB, now)
	if err != nil {
		w.t.Fatal(err)
	}
	err = db.Update(func(tx *store.Tx) (err error) {
		for i := 0; i < n && err == nil; i++ {
			if _, err = tx.AddApproval(store.Approval{
				Terminal: 1, Run: 1, Key: strconv.Itoa(i), Status: api.ApprovalDenied, Text: "x",
				AskedAt: now, Deadline: now.Add(time.Hour), EvictAt: now.Add(evictAfter),
			}); err == nil && i < mail.MaxPending-500 {
				_, err = tx.AddMessage(store.Message{To: 1, At: now, Pending: true, Text: "x"}, n)
			}
		}
		return err
	})
	if err := errors.Join(err, db.Close()); err != nil {
		w.t.Fatal(err)
	}
	w.StartHost()
}

func fillAndSweep(t *testing.T, seeded int) {
	const n = 100_000
	w, ctx := start(t, ""), context.Background()
	id := w.plain()
	w.seed(seeded)
	for i := seeded; i < n; i++ {
		if i%1000 == 0 {
			w.Clock.Advance(time.Second)
		}
		// A third of the approvals are decided. The rest expire a moment after they are asked.
		a, err := w.Host.Approvals.Ask(ctx, api.AskRequest{From: id, Text: "x", Key: strconv.Itoa(i), AskedAt: w.Clock.Now().Add(time.Second - time.Hour)})
		if err == nil && i%3 == 0 {
			_, err = w.Host.Approvals.Decide(ctx, api.DecideRequest{ID: a.ID})
		}
		if err != nil {
			t.Fatal(i, err)
		}
	}
	for range mail.MaxPending - w.size("delegations") {
		if _, err := w.Host.Mail.Delegate(ctx, api.DelegateRequest{To: id, Text: "x"}); err != nil {
			t.Fatal(err)
		}
	}
	fails(t, api.CodeRefused, w.Client, api.OpAsk, api.AskRequest{From: id, Text: "one too many"})
	fails(t, api.CodeRefused, w.Client, api.OpDelegate, api.DelegateRequest{To: id, Text: "one too many"})
	equal(t, "approvals", w.size("approvals"), n)
	equal(t, "delegations", w.size("delegations"), mail.MaxPending)
	equal(t, "messages, each with its text", w.size("messages"), mail.MaxPending)
	w.Clock.Advance(evictAfter)
	equal(t, "approvals and delegations", w.size("approvals")+w.size("pending_approvals")+w.size("delegations")+w.size("alerts"), 0)
	w.Clock.Advance(30 * 24 * time.Hour)
	equal(t, "messages", w.size("messages"), 0)
	w.delegate("", id, "room again")
}
