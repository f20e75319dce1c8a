//go:build unix

package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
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

func TestTheNotifierGetsEachAlertWithNoWindow(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	b := bt.Install(t, fmt.Sprintf("[notifications]\ncommand = ['sh', '-c', 'cat >>\"$0\"', '%s']", log))
	id := b.Must("new", "--name", "build", "--", "sh", "-c", `berth ask 'Deploy $(now)?'; berth state done --text 'It broke' --outcome failed; cat`)
	b.Must("approve", onlyCard(t, b).ID)
	bt.Eventually(t, "both are sent", func() bool { return strings.Count(contents(log), "\n") == 2 })
	killHost(t, b)
	b.Must("ls")
	var got string
	for line := range strings.Lines(contents(log)) {
		var a api.Alert
		if err := json.Unmarshal([]byte(line), &a); err != nil || a.Terminal != id {
			t.Fatal(line, err)
		}
		got += fmt.Sprintf("%s/%s/%s;", a.State, a.Outcome, a.Text)
	}
	equal(t, "alerts", got, "waiting//Deploy $(now)?;done/failed/It broke;")
}

func TestANotifierThatFailsIsToldOf(t *testing.T) {
	w := start(t, "[notifications]\ncommand = ['sh', '-c', 'echo no such topic >&2; exit 1']")
	bt.Do(t, w.Client, api.OpSetState, api.StateRequest{From: w.plain(), State: api.StateDone})
	bt.Eventually(t, "there is a notice", func() bool {
		return strings.Contains(fmt.Sprint(bt.Do(t, w.Client, api.OpStatus, api.None{}).Notices), "no such topic")
	})
}
