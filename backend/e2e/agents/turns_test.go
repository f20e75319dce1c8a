//go:build unix

package agents

import (
	"fmt"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func (w world) turns(id string) []api.Turn {
	return bt.Do(w.t, w.Client, api.OpTurns, api.TurnsRequest{Terminal: id})
}

func TestAnyProgramMakesTurns(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", `berth state working --text build; berth state done --text 'The build fails' --outcome failed
		echo one; read -r _; berth state working --text mend; berth state done --text 'All tests pass'; echo two; cat`)
	shows(b, id, "one")
	b.Must("seen", id)
	seen := bt.JSON[api.Terminal](b, "show", id)
	equal(t, "after a glance", fmt.Sprintln(seen.State, seen.Outcome, seen.LastMessage), "idle failed The build fails\n")
	b.Must("send", id, "--enter", "")
	shows(b, id, "two")
	killHost(t, b)
	equal(t, "turns", turnsOf(b, id), "build/failed/The build fails;mend/ok/All tests pass;")
	turns := bt.JSON[[]api.Turn](b, "turns")
	equal(t, "unseen", fmt.Sprint(turns[0].Unseen, turns[1].Unseen), "false true")
	equal(t, "an unknown outcome", b.Run("state", "done", "--from", id, "--outcome", "fine").Code, 2)
}

func TestATerminalKeepsItsNewestTurns(t *testing.T) {
	w := start(t, "")
	id := w.plain()
	for i := range api.MaxTurnsEach + 1 {
		bt.Do(t, w.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateDone, Text: fmt.Sprint(i)})
	}
	kept := w.turns(id)
	equal(t, "kept", fmt.Sprint(len(kept), " from ", kept[0].Final), fmt.Sprint(api.MaxTurnsEach, " from 1"))
	w.close(id)
	equal(t, "turns", w.size("turns"), 0)
}

func TestAnInterruptedDelegationSaysSo(t *testing.T) {
	t.Parallel()
	w := start(t, "[delegations]\nstale_after = \"10m\"")
	p := w.puppet("claude")
	w.delegate("", p.id, "first")
	w.Clock.Advance(time.Hour) // in the queue
	p.greet()
	p.take("first")
	p.hook("Stop", "last_assistant_message", "late, and threaded")
	equal(t, "the reply's thread", thread(w.messages()[1]), "1")

	w.delegate("", p.id, "second")
	p.take("second")
	p.hook("Interrupt")
	equal(t, "outcome", w.messages()[2].Outcome, api.OutcomeInterrupted)
}
