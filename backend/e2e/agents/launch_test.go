//go:build unix

package agents

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestConsentIsAskedOnce(t *testing.T) {
	w := start(t, "")
	first := w.puppet("codex")
	equal(t, "needs setup", w.show(first.id).NeedsSetup, true)
	equal(t, "a profile without consent", strings.Contains(contents(filepath.Join(first.dir, "args")), "-p\x00berth"), false)
	file := bt.Do(t, w.Client, api.OpSetUpAgent, api.SetupRequest{Agent: "codex", Install: true}).Files[0]
	equal(t, "needs setup", w.show(first.id).NeedsSetup, false)
	equal(t, "a profile", strings.Contains(contents(filepath.Join(w.puppet("codex").dir, "args")), "-p\x00berth"), true)
	equal(t, "removed", bt.Do(t, w.Client, api.OpSetUpAgent, api.SetupRequest{Agent: "codex"}).Setup, api.SetupDeclined)
	equal(t, "the file", contents(file), "")
	w.RestartHost()
	equal(t, "needs setup after declining", w.show(w.puppet("codex").id).NeedsSetup, false)
}

func TestAnAgentThatFailsRestartsInItsConversation(t *testing.T) {
	w := start(t, "")
	dir := script(t, "claude", `echo "with: $*" | tr ' ' '\n' | tail -n 2 | xargs; read -r _; exit 1`)
	id := bt.Do(t, w.Client, api.OpNew, api.NewRequest{Agent: "claude", Path: dir, Cwd: dir, Restart: true}).ID
	bt.Do(t, w.as(id), agent.OpReport, agent.Event{Agent: "claude", Kind: agent.EventPrompt, Session: "abc"})
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: id, Enter: true})
	bt.WaitText(t, w.Client, id, "--resume abc")
}

func TestAnAgentThatQuitItsShellIsNotResumed(t *testing.T) {
	for gone, want := range map[time.Duration]string{time.Second: "claude", time.Minute: ""} {
		w := start(t, "")
		id := bt.Do(t, w.Client, api.OpNew, api.NewRequest{Cwd: script(t, "claude", "echo up; read -r _")}).ID
		bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: id, Text: "./claude", Enter: true})
		bt.Eventually(t, "the agent is noticed", func() bool { return w.show(id).Agent == "claude" })
		bt.Do(t, w.as(id), agent.OpReport, agent.Event{Agent: "claude", Kind: agent.EventPrompt, Session: "abc"})
		bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: id, Enter: true})
		bt.Eventually(t, "the agent has left", func() bool { return w.show(id).Agent == "" })
		w.Clock.Advance(gone)
		w.Reboot()
		equal(t, "resumable "+gone.String()+" after it left", w.show(id).Resumable, want)
	}
}
