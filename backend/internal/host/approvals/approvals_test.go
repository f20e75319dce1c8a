package approvals_test

import (
	"context"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/approvals"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/lowerfloors"
)

type desk struct {
	*lowerfloors.Floors
	cards *approvals.Service
	t     *testing.T
}

func openDesk(t *testing.T) *desk {
	d := &desk{Floors: lowerfloors.Start(t, t.TempDir()), t: t}
	d.Add("claude")
	d.start()
	return d
}

func (d *desk) start() {
	d.cards = approvals.New(d.State, d.Feed, d.Settings, d)
	if err := d.cards.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.State.StartSweeps()
}

func (d *desk) all() (all []api.Approval) {
	err := d.cards.List(d.t.Context(), api.ApprovalsRequest{All: true}, func(part []api.Approval) error {
		all = append(all, part...)
		return nil
	})
	if err != nil {
		d.t.Fatal(err)
	}
	return all
}

func (d *desk) expect(status api.ApprovalStatus) api.Approval {
	d.t.Helper()
	all := d.all()
	if len(all) != 1 || all[0].Status != status {
		d.t.Fatalf("want one card that is %s, got %+v", status, all)
	}
	return all[0]
}

// wait starts an asker, and returns what ends it and gives its answer.
func (d *desk) wait() (leave func() api.ApprovalStatus) {
	ctx, cancel := context.WithCancel(d.t.Context())
	answer := make(chan api.ApprovalStatus)
	go func() {
		a, _ := d.cards.Ask(ctx, api.AskRequest{From: "1", Text: "deploy?", Key: "k", Wait: true})
		answer <- a.Status
	}()
	bt.Eventually(d.t, "the card is up", func() bool {
		all := d.all()
		return len(all) == 1 && all[0].Status == api.ApprovalPending
	})
	return func() api.ApprovalStatus {
		cancel()
		return <-answer
	}
}

func TestACardGoesWithItsAskerAndComesBackWithIt(t *testing.T) {
	d := openDesk(t)
	d.wait()()
	card := d.expect(api.ApprovalWithdrawn)
	if _, err := d.cards.Decide(t.Context(), api.DecideRequest{ID: card.ID, Allow: true}); api.CodeOf(err) != api.CodeRefused {
		t.Errorf("allowing what nobody waits for gave %v", err)
	}
	leave := d.wait()
	if back := d.expect(api.ApprovalPending); back.ID != card.ID || !back.Deadline.Equal(card.Deadline) {
		t.Errorf("it came back as %+v", back)
	}
	if _, err := d.cards.Decide(t.Context(), api.DecideRequest{ID: card.ID, Allow: true}); err != nil {
		t.Fatal(err)
	}
	if got := leave(); got != api.ApprovalApproved {
		t.Errorf("its asker heard %q", got)
	}
}

func TestACardPutUpWithoutAWaitOutlastsALaterWaiter(t *testing.T) {
	d := openDesk(t)
	if _, err := d.cards.Ask(t.Context(), api.AskRequest{From: "1", Text: "deploy?", Key: "k"}); err != nil {
		t.Fatal(err)
	}
	d.wait()()
	d.Restart()
	d.start()
	d.Clock.Advance(59 * time.Minute)
	d.expect(api.ApprovalPending)
}

func TestAnAskerHasAMinuteToFindTheNextHost(t *testing.T) {
	d := openDesk(t)
	leave := d.wait()
	d.Restart()
	leave()
	d.start()
	d.Clock.Advance(time.Minute - time.Second)
	d.expect(api.ApprovalPending)
	d.Clock.Advance(time.Second)
	d.expect(api.ApprovalWithdrawn)
}

func TestACardWhoseHookHasDiedPointsToTheTerminal(t *testing.T) {
	d := openDesk(t)
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	d.State.Do(func() {
		_, _ = d.cards.AskLocked(gone, d.OfLocked(1), agent.Card{Text: "rm -r build", Answerable: true})
	})
	if card := d.expect(api.ApprovalPending); card.Answerable {
		t.Error("Allow is offered, and would reach nobody")
	}
}

func TestACardExpiresOnTimeAcrossASleep(t *testing.T) {
	d := openDesk(t)
	leave := d.wait()
	d.Clock.Sleep(9 * time.Hour)
	d.Clock.Advance(5 * time.Second)
	if got := leave(); got != api.ApprovalExpired {
		t.Errorf("its asker heard %q", got)
	}
}
