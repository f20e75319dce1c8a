//go:build unix

package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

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
