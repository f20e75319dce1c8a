package landing_test

import (
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAnAgentsWorkIsNotLandedUnderItAndItMustAsk(t *testing.T) {
	s := open(t)
	w, bin := s.main.task("fix", "echo new >new"), s.folder()
	bin.sh(`printf '#!/bin/sh\nexec cat\n' >claude; chmod +x claude`)
	agent := s.As(store.ParseID(bt.Do(t, s.Client, api.OpNew, api.NewRequest{Agent: "claude", Path: bin.dir, Cwd: w.dir}).ID))
	bt.Do(t, agent, api.OpSetState, api.StateRequest{State: api.StateWorking})
	w.refused(api.HitchOther, "middle of a turn")
	w.prints("git status --porcelain", "?? new")

	answer := func(allow bool, question string, ask func() error) {
		t.Helper()
		ended := make(chan error)
		go func() { ended <- ask() }()
		var cards []api.Approval
		bt.Eventually(t, "there is a card", func() bool {
			cards = bt.Do(t, s.Client, api.OpApprovals, api.ApprovalsRequest{})
			return len(cards) > 0
		})
		bt.Do(t, s.Client, api.OpDecide, api.DecideRequest{ID: cards[0].ID, Allow: allow})
		if err := <-ended; allow != (err == nil) || !strings.HasPrefix(cards[0].Text, question) {
			t.Errorf("%q gave %v", cards[0].Text, err)
		}
	}
	asking := func(op api.Op[api.LandRequest, api.Landed]) func() error {
		return func() error { _, err := bt.Try(agent, op, api.LandRequest{WorktreeRef: w.ref()}); return err }
	}
	answer(false, "Commit all", asking(api.OpCommit))
	answer(false, "Commit in fix", asking(api.OpUpdate))
	answer(false, "Land fix", asking(api.OpLand))
	answer(false, "Push fix", func() error { _, err := bt.Try(agent, api.OpPush, api.PushRequest{WorktreeRef: w.ref()}); return err })
	w.prints("git status --porcelain", "?? new")
	answer(true, "Land fix", asking(api.OpLand))
	s.main.prints("cat new", "new")
}

func TestAnyProgramsTurnHoldsALandingBack(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo half >new")
	program := s.As(store.ParseID(bt.Do(t, s.Client, api.OpNew, api.NewRequest{Command: []string{"cat"}, Cwd: w.dir}).ID))
	bt.Do(t, program, api.OpSetState, api.StateRequest{State: api.StateWorking})
	w.refused(api.HitchOther, "middle of a turn")
	bt.Do(t, program, api.OpSetState, api.StateRequest{State: api.StateDone})
	w.lands(plain, commit, merge)
}
