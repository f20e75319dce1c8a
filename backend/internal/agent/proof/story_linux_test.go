package proof

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/testkit/mockmodel"
)

// story is a day with one agent. Each step is a row of the table in docs/agents.md.
func story(t *testing.T, s subject) {
	if !isolated(t) {
		return
	}
	w := newWorld(t, s)
	if s.consent {
		w.berth("agents", "setup", s.name)
	}
	w.aside("turn and reopen", w.turnAndReopen)
	w.aside("Esc pauses the queue", w.pauseQueue)
	w.aside("model error", w.modelError)
	w.aside("usage limit", w.usageLimit)
	w.aside("reason", w.denyWithReason)
	w.aside("always", w.allowAlways)
	w.aside("undo", w.undoTurn)
	w.aside("new folder", w.newFolder)

	var tab, shell string
	w.step("prompt", func() { tab = w.firstPrompt() })
	w.step("allow", func() { w.allow(tab) })
	w.step("done", func() { w.state(tab, api.StateDone) })
	w.step("edit denied", func() { w.denyEdit(tab) })
	w.step("answered in the terminal", func() { w.answerByKeys(tab) })
	w.step("MCP", func() { w.useMCP(tab) })
	w.step("subagent", func() { w.subagent(tab) })
	w.step("delegation past a draft", func() { w.delegatePastDraft(tab) })
	w.step("typed into a shell", func() { shell = w.typeIntoShell() })
	w.step("reboot and resume", func() { w.resume(tab, shell) })
	w.step("quit to the shell", func() { w.quit(shell) })
	if s.name == "gemini" {
		w.step("inert outside Berth", w.outsideBerth)
	}
	w.step("own files and hooks", w.ownFiles)
	if s.consent {
		w.step("without consent", w.withoutConsent)
	}
}

// skipIf leaves out a step that this agent cannot take, and says why.
func (w *world) skipIf(cannot bool, why string) {
	w.Helper()
	if cannot {
		w.Skip(why)
	}
}

func (w *world) needsPermissions() {
	w.Helper()
	w.skipIf(w.prompt == "", "it asks for no permissions")
}

func (w *world) needsAnswers() {
	w.Helper()
	w.needsPermissions()
	w.skipIf(!w.answers, "only its own prompt takes an answer")
}

func (w *world) held() { w.until("the model to be asked", func() bool { return w.model.Held() > 0 }) }

func (w *world) lastRequest() string {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func (w *world) trustHooks(id string) {
	if w.review == "" || w.reviewed {
		return
	}
	w.reviewed = true
	w.shows(id, w.review)
	w.state(id, api.StateWaiting)
	w.until("the hooks to be trusted", func() bool {
		w.berth("send", id, "2")
		screen := w.berth("read", id)
		return !strings.Contains(screen, w.review) || strings.Contains(screen, "› 2.")
	})
	w.berth("send", id, "\r")
}

// start opens a tab with the agent. options are those of `berth new`.
func (w *world) start(prompt string, options ...string) string {
	id := w.berth(slices.Concat([]string{"new", "--agent", w.name, "--prompt=" + prompt}, options, []string{"--", w.name}, strings.Fields(w.flags))...)
	w.trustHooks(id)
	return id
}

func (w *world) firstPrompt() string {
	prompt := "-n hold<> run<touch allowed> say<word-of-the-tab>\n" + strings.Repeat("it's \"quoted\", `a` $b \\ and\n", 220) + "ends"
	id := w.start(prompt)
	w.held()
	w.state(id, api.StateWorking)
	var request any
	must(w.T, json.Unmarshal([]byte(w.lastRequest()), &request))
	if len(prompt) < 6000 || !strings.Contains(fmt.Sprint(request), prompt) {
		w.Errorf("the prompt of %d bytes did not arrive whole", len(prompt))
	}
	w.model.Release()
	return id
}

// yesByKeys answers in the agent's own prompt, which a look at the terminal brings up.
func (w *world) yesByKeys(id string) {
	w.berth("seen", id)
	w.shows(id, w.prompt)
	// An agent ignores a key that comes too soon after its prompt.
	w.until("the prompt to be answered", func() bool {
		w.berth("send", id, w.yes)
		for range 20 {
			if time.Sleep(150 * time.Millisecond); !strings.Contains(w.berth("read", id), w.prompt) {
				return true
			}
		}
		return false
	})
}

func (w *world) allow(id string) {
	w.needsPermissions()
	card := w.card()
	if card.Terminal != id || card.Kind != api.ApprovalCommand || card.Text != "touch allowed" || card.Answerable != w.answers {
		w.Fatalf("the card is %+v", card)
	}
	if card.Always != "" && !w.always {
		w.Errorf("the card offers to always allow %q, which no step proves", card.Always)
	}
	w.state(id, api.StateWaiting)
	w.berth("host", "restart")
	if again := w.card(); again.ID != card.ID || w.exists("allowed") {
		w.Fatalf("after a new host, the card is %+v", again)
	}
	if _, err := w.try("approve", card.ID); (err == nil) != w.answers {
		w.Fatalf("approve: %v", err)
	} else if err != nil {
		w.yesByKeys(id)
	}
	w.state(id, api.StateDone)
	if !w.exists("allowed") {
		w.Error("the command did not run")
	}
}

func (w *world) atRest(id string) {
	w.Helper()
	w.until("the turn to end", func() bool {
		state := ask[api.Terminal](w, "show", id).State
		return state == api.StateIdle || state == api.StateDone
	})
}

func (w *world) denyEdit(id string) {
	w.needsPermissions()
	w.berth("delegate", id, "write<"+filepath.Join(w.project, "denied")+">")
	card := w.card()
	if card.Kind != api.ApprovalEdit || !strings.Contains(card.Text, "\n+"+mockmodel.Written) || !strings.Contains(card.Path+card.Text, "/denied") {
		w.Fatalf("the card is %+v", card)
	}
	if w.answers {
		w.berth("deny", card.ID)
	} else {
		w.shows(id, w.prompt)
		w.berth("send", id, "\x1b")
	}
	w.atRest(id)
	if w.exists("denied") {
		w.Error("the file was written")
	}
}

func (w *world) answerByKeys(id string) {
	w.needsPermissions()
	message := w.berth("delegate", id, "run<touch started; until test -e finish; do sleep 0.2; done> say<by keys>")
	w.card()
	w.yesByKeys(id)
	w.until("the card to go while the command runs", func() bool { return w.exists("started") && len(w.cards()) == 0 })
	w.state(id, api.StateWorking)
	must(w.T, os.WriteFile(filepath.Join(w.project, "finish"), nil, 0o600))
	if got := w.reply(message); got != "by keys" {
		w.Errorf("the reply is %q", got)
	}
}

func (w *world) useMCP(id string) {
	w.skipIf(w.noMCP, "it has no MCP")
	other := w.berth("new", "--", "cat")
	message := w.berth("delegate", id, `call<delegate {"terminal":"`+other+`","text":"through MCP"}> say<sent>`)
	var sent []api.Message
	w.until("the agent's own delegation", func() bool {
		for _, card := range w.cards() {
			if card.Answerable {
				w.berth("approve", card.ID)
			} else {
				w.yesByKeys(id)
				w.until("the card to go", func() bool { return len(w.cards()) == 0 })
			}
		}
		sent = ask[[]api.Message](w, "messages", other)
		return len(sent) > 0
	})
	if sent[0].From != id || sent[0].Text != "through MCP" {
		w.Fatalf("it sent %+v", sent[0])
	}
	w.reply(message)
	w.berth("reply", "--from", other, "say<heard back>")
	w.shows(id, "heard back")
	w.until("the reply to reach the model", func() bool { return strings.Contains(w.lastRequest(), "heard back") })
	w.state(id, api.StateDone)
	w.berth("close", other)
}

func (w *world) subagent(id string) {
	w.skipIf(w.name != "claude", "the mock model can start only Claude Code's subagents")
	message := w.berth("delegate", id, `call<Agent {"description":"part","prompt":"hold\u003c\u003e"}> say<the whole>`)
	w.held()
	w.shows(id, "Waiting for 1 background agent")
	pending := slices.ContainsFunc(ask[[]api.Message](w, "messages"), func(m api.Message) bool { return m.ID == message && m.Pending })
	if state := ask[api.Terminal](w, "show", id).State; state != api.StateWorking || !pending {
		w.Errorf("while the subagent runs, the state is %s, and the delegation pending: %v", state, pending)
	}
	w.model.Release()
	w.reply(message)
	w.state(id, api.StateDone)
}

func (w *world) delegatePastDraft(id string) {
	w.berth("send", id, "hold<> say<mine>")
	w.shows(id, "say<mine>")
	message := w.berth("delegate", id, "!two lines\nsay<word-of-the-message>")
	w.berth("host", "restart") // which gives a wrong delivery time to happen
	w.berth("send", id, " draft")
	w.shows(id, "say<mine> draft")
	w.until("the draft to be sent", func() bool {
		w.berth("send", id, "\r")
		_, err := w.try("wait", id, "--state", "working", "--timeout", "5s")
		return err == nil
	})
	w.held()
	if strings.Contains(w.lastRequest(), "word-of-the-message") {
		w.Fatal("the message was glued to the draft")
	}
	w.model.Release()
	if got := w.reply(message); got != "word-of-the-message" {
		w.Errorf("the reply is %q", got)
	}
}

func (w *world) typeIntoShell() string {
	id := w.berth("new")
	w.shows(id, "shell>")
	w.berth("send", id, "--enter", w.name+" "+w.flags)
	w.until("the agent to be noticed", func() bool { return ask[api.Terminal](w, "show", id).Agent == w.name })
	message := w.berth("delegate", id, "run<touch from-shell> say<word-of-the-shell>")
	if w.answers {
		w.berth("approve", w.card().ID)
	} else if w.prompt != "" {
		w.card()
		w.yesByKeys(id)
	}
	if got := w.reply(message); got != "word-of-the-shell" || !w.exists("from-shell") {
		w.Errorf("the reply is %q", got)
	}
	w.state(id, api.StateDone)
	return id
}

func (w *world) resume(tab, shell string) {
	// One more turn, because an agent may write the last one down a moment after it ends.
	w.reply(w.berth("delegate", shell, "say<noted>"))
	w.reboot()
	for _, term := range ask[[]api.Terminal](w, "ls") {
		if term.Status != api.StatusStopped || term.Resumable != w.name {
			w.Fatalf("after the reboot: %+v", term)
		}
	}
	if got := strings.Fields(w.berth("resume", "--all")); !slices.Equal(got, []string{tab, shell}) {
		w.Fatalf("resumed %q", got)
	}
	if got := w.berth("resume", "--all"); got != "" {
		w.Errorf("resumed %q again", got)
	}
	for id, words := range map[string][2]string{tab: {"word-of-the-tab", "word-of-the-shell"}, shell: {"word-of-the-shell", "word-of-the-tab"}} {
		w.until("the agent to be back", func() bool { return ask[api.Terminal](w, "show", id).Agent == w.name })
		w.reply(w.berth("delegate", id, "say<back again>"))
		if r := w.lastRequest(); !strings.Contains(r, words[0]) || strings.Contains(r, words[1]) {
			w.Errorf("terminal %s is not in its own conversation", id)
		}
	}
}

func (w *world) quit(id string) {
	w.until("the agent to quit", func() bool {
		w.berth("send", id, "\x03")
		return ask[api.Terminal](w, "show", id).Agent == ""
	})
	w.berth("delegate", id, "touch never")
	w.berth("send", id, "--enter", "touch after")
	w.until("the shell to run a command", func() bool { return w.exists("after") })
	if w.exists("never") || strings.Contains(w.berth("read", id), "touch never") {
		w.Error("a message was typed into the shell")
	}
}

func (w *world) ownFiles() {
	if !w.exists("own-hook") {
		w.Error("the user's own hook never ran")
	}
	if w.consent {
		w.berth("agents", "remove", w.name)
	}
	for name, want := range w.usersFiles {
		if got, _ := os.ReadFile(filepath.Join(w.home, name)); string(got) != want {
			w.Errorf("%s now holds:\n%s", name, got)
		}
	}
}

func (w *world) outsideBerth() {
	cmd := exec.Command(filepath.Join(w.home, "bin", w.name), "--prompt", "say<outside>")
	cmd.Env, cmd.Dir = w.env, w.project
	out, err := cmd.CombinedOutput()
	if text := strings.ToLower(string(out)); err != nil || !strings.Contains(text, "outside") || strings.Contains(text, "berth") {
		w.Errorf("%v: %s", err, out)
	}
	if strings.Contains(w.lastRequest(), "list_terminals") {
		w.Error("the model was offered Berth's tools")
	}
}

func (w *world) withoutConsent() {
	w.reviewed = false // the user's own hooks are asked about anew
	id := w.start("hold<>")
	w.held()
	w.state(id, api.StateWorking)
	w.model.Release()
	w.state(id, api.StateDone)
	w.berth("delegate", id, "run<touch unwired>")
	w.shows(id, w.prompt)
	w.state(id, api.StateWaiting)
	if !strings.Contains(w.lastRequest(), "berth reply --to") {
		w.Error("the agent was not told how to reply")
	}
}
