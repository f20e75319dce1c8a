package proof

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/testkit/mockmodel"
)

// ended waits for a terminal's nth turn to end, which must be its last and have that outcome.
func (w *world) ended(id string, n int, want api.Outcome) api.Turn {
	w.Helper()
	var turns []api.Turn
	w.until("the turn to end", func() bool {
		turns = ask[[]api.Turn](w, "turns", id)
		return len(turns) >= n && turns[n-1].Outcome != ""
	})
	if len(turns) != n || turns[n-1].Outcome != want {
		w.Fatalf("turn %d of %d is %s, not %s", n, len(turns), turns[n-1].Outcome, want)
	}
	return turns[n-1]
}

func (w *world) turnAndReopen() {
	id := w.start("say<word-before-closing>")
	w.ended(id, 1, api.OutcomeOK)
	w.berth("send", id, "\x1b[O") // the focus leaves
	w.berth("queue", "add", id, "say<the second>")
	turn := w.ended(id, 2, api.OutcomeOK)
	if turn.Prompt != "say<the second>" || turn.Final != "the second" {
		w.Errorf("the turn is %+v", turn)
	}
	w.until("each turn's own tokens", func() bool {
		turns, want := ask[[]api.Turn](w, "turns", id), api.Tokens{Input: mockmodel.InputTokens, Output: mockmodel.OutputTokens}
		return turns[0].Tokens == want && turns[1].Tokens == want
	})

	w.berth("close", id)
	id = w.berth("history", "reopen", id)
	w.berth("queue", "add", id, "say<reopened>")
	w.ended(id, 3, api.OutcomeOK)
	if !strings.Contains(w.lastRequest(), "word-before-closing") {
		w.Error("it is in another conversation")
	}
}

func (w *world) pauseQueue() {
	id := w.start("hold<>")
	w.held()
	w.state(id, api.StateWorking)
	w.berth("queue", "add", id, "say<follow-up> follow-up-once")
	w.until("Esc to end the turn", func() bool {
		w.berth("send", id, "\x1b") // OpenCode and Copilot CLI want it twice
		_, err := w.try("wait", id, "--state", "idle", "--timeout", "700ms")
		return err == nil
	})
	w.ended(id, 1, api.OutcomeInterrupted)
	w.model.Release()
	w.berth("send", id, "\x15") // some agents put the prompt back, and Ctrl+U clears it
	time.Sleep(3 * time.Second) // in which a queue that had not paused would go on
	if queue := ask[[]api.Prompt](w, "queue", "ls", id); len(queue) != 1 || !queue[0].Paused {
		w.Fatalf("the queue is %+v", queue)
	}
	w.berth("queue", "continue", id)
	w.ended(id, 2, api.OutcomeOK)
	if n := strings.Count(w.lastRequest(), "follow-up-once"); n != 1 || ask[api.Terminal](w, "show", id).Queued != 0 {
		w.Errorf("the model got the prompt %d times", n)
	}
}

func (w *world) modelError() {
	id := w.start("fail<>")
	if turn := w.ended(id, 1, api.OutcomeFailed); !strings.Contains(turn.Final, mockmodel.Failure) {
		w.Errorf("the final message is %q", turn.Final)
	}
	w.state(id, api.StateDone)
}

func (w *world) usageLimit() {
	id := w.start("limit<>")
	if w.name == "gemini" { // it asks whether to keep trying, and says no time
		w.shows(id, "2. Stop")
		w.state(id, api.StateWaiting)
		w.berth("send", id, "2")
		w.ended(id, 1, api.OutcomeLimited)
		return
	}
	turn := w.ended(id, 1, api.OutcomeLimited)
	until := ask[api.Terminal](w, "show", id).LimitedUntil
	if until == nil || (time.Until(*until)-mockmodel.LimitLasts).Abs() > 3*time.Minute {
		w.Errorf("after %q, it is limited until %v", turn.Final, until)
	}
}

func (w *world) denyWithReason() {
	w.needsAnswers()
	id := w.start("run<touch refused>")
	w.berth("deny", w.card().ID, "--reason", "word-of-the-denial")
	w.ended(id, 1, api.OutcomeOK)
	if !strings.Contains(w.lastRequest(), "word-of-the-denial") || w.exists("refused") {
		w.Error("the model was not told the reason, or the command ran")
	}
}

func (w *world) allowAlways() {
	w.needsAnswers()
	w.skipIf(!w.always, "its cards do not offer it")
	const prompt = "run<git init -q always>"
	id := w.start(prompt)
	card := w.card()
	if !strings.Contains(card.Always, "git init") {
		w.Fatalf("the card is %+v", card)
	}
	w.berth("approve", card.ID, "--always")
	w.ended(id, 1, api.OutcomeOK)
	must(w.T, os.RemoveAll(filepath.Join(w.project, "always")))
	w.berth("queue", "add", id, prompt)
	w.ended(id, 2, api.OutcomeOK)
	if !w.exists("always") {
		w.Error("the command did not run again")
	}
}

func (w *world) undoTurn() {
	must(w.T, exec.Command("git", "init", "-q", w.project).Run())
	defer func() { must(w.T, os.RemoveAll(filepath.Join(w.project, ".git"))) }()
	id := w.start("run<touch made>")
	switch {
	case w.answers:
		w.berth("approve", w.card().ID)
	case w.prompt != "":
		w.card()
		w.yesByKeys(id)
	}
	turn := w.ended(id, 1, api.OutcomeOK)
	if !slices.Contains(turn.Files, "made") { // the user's own hook makes another
		w.Fatalf("the turn is %+v", turn)
	}
	w.berth("turn", "undo", turn.ID)
	if w.exists("made") {
		w.Error("the file is still there")
	}
}

func (w *world) newFolder() {
	w.skipIf(w.trust == "", "it does not ask whether to trust a folder")
	dir := filepath.Join(filepath.Dir(w.project), "new")
	must(w.T, exec.Command("git", "init", "-q", dir).Run())
	id := w.start("say<trusted>", "--cwd", dir)
	w.shows(id, w.trust)
	w.state(id, api.StateWaiting)
	for key := range strings.SplitSeq(w.trusts, " ") {
		time.Sleep(time.Second) // an agent ignores a key that comes too soon
		w.berth("send", id, key)
	}
	if turn := w.ended(id, 1, api.OutcomeOK); turn.Final != "trusted" {
		w.Errorf("the turn is %+v", turn)
	}
}
