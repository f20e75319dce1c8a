package projects_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestTrustIsOfTheTextsThatWereSeenAndOfOneRepository(t *testing.T) {
	p := start(t, "check = 'true'")
	seen := p.trustRequest(p.root)
	p.write(p.root, "berth.toml", "check = 'false'")
	_, err := bt.Try(p.Client, api.OpTrust, seen)
	refused(t, err, "have changed")
	p.trust(p.root)

	other := bt.Repository(t)
	p.write(other, "berth.toml", "check = 'false'")
	for dir, want := range map[string]bool{p.root: true, other: false} {
		if got := bt.Do(t, p.Client, api.OpCommands, api.FolderRef{Folder: dir}).Commands[0]; got.Trusted != want {
			t.Errorf("%s: got %+v", dir, got)
		}
	}
	entries := bt.Do(t, p.Client, api.OpJournal, api.JournalRequest{})
	if !slices.ContainsFunc(entries, func(e api.Entry) bool { return e.Kind == api.KindTrusted && e.Detail.By == api.ActorPerson }) {
		t.Errorf("the journal has %+v", entries)
	}
}

func TestAnAgentAsksForTrustAndWhatItRunsHasItsRights(t *testing.T) {
	p := start(t, "[run]\nweb = 'sleep 600'")
	agent := p.As(store.ParseID(p.agent("", "").ID))
	for _, allow := range []bool{false, true} {
		var asking sync.WaitGroup
		var err error
		r := p.trustRequest(p.root)
		asking.Go(func() { _, err = bt.Try(agent, api.OpTrust, r) })
		var cards []api.Approval
		bt.Eventually(t, "there is a card", func() bool {
			cards = bt.Do(t, p.Client, api.OpApprovals, api.ApprovalsRequest{})
			return len(cards) == 1
		})
		bt.Do(t, p.Client, api.OpDecide, api.DecideRequest{ID: cards[0].ID, Allow: allow})
		asking.Wait()
		trusted := bt.Do(t, p.Client, api.OpCommands, api.FolderRef{Folder: p.root}).Commands[0].Trusted
		if !strings.Contains(cards[0].Text, "    sleep 600") || trusted != allow || (err == nil) != allow {
			t.Errorf("allow %v: trusted %v, %v, card %q", allow, trusted, err, cards[0].Text)
		}
	}
	r := api.RunRequest{Folder: p.root, Name: "web"}
	for _, byAgent := range []bool{true, false, true} {
		starter := p.Client
		if byAgent {
			starter = agent
		}
		web := bt.Do(t, starter, api.OpRun, r)
		p.RestartHost()
		_, err := bt.Try(p.As(store.ParseID(web.ID)), api.OpTurnsSeen, api.TurnRef{ID: "1"})
		if (api.CodeOf(err) == api.CodeForbidden) != byAgent {
			t.Errorf("started by an agent: %v; what only the person may do gave %v", byAgent, err)
		}
		bt.Do(t, p.Client, api.OpStopRun, r)
	}
}
