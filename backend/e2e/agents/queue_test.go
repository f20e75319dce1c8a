//go:build unix

package agents

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// mineProfile describes an agent that Berth does not know. mineScript plays it, and notes each prompt in its folder.
const mineProfile = `
[agents.mine]
command = ["mine"]
resume = ["--continue"]
ready = '^>$'
working = 'esc to stop'
waiting = '\(y/n\)'
`

const mineScript = `echo "started with: $*"
while printf '> ' && IFS= read -r prompt; do
	printf '%s\n' "$prompt" >>prompts
	case $prompt in
	ask) printf 'Sure? (y/n) '; read -r _ ;;
	slow) printf 'esc to stop'; read -r _ ;;
	esac
	printf '\033[H\033[2Jdid %s\n' "$prompt"
done`

func installMine(t *testing.T, config string) *bt.Installed {
	b := bt.Install(t, config+mineProfile)
	b.Env = append(b.Env, "PATH="+script(t, "mine", mineScript)+":/usr/bin:/bin")
	return b
}

const manyCrashes = "[recovery.host]\nmax = 100\n"

func TestAnUnknownAgentGetsStateTheQueueAndResume(t *testing.T) {
	t.Parallel()
	b := installMine(t, "")
	id := b.Must("new", "--agent", "mine", "--prompt", "slow")
	shows(b, id, "esc to stop")
	reaches(b, id, api.StateWorking)
	wrong, last := b.Must("queue", "add", id, "wrong"), b.Must("queue", "add", id, "lats")
	b.Must("queue", "move", b.Must("queue", "add", id, "ask"), "1")
	b.Must("queue", "edit", last, "it's \"$last\"")
	b.Must("queue", "cancel", wrong)
	equal(t, "queued", bt.JSON[api.Terminal](b, "show", id).Queued, 2)
	b.Must("send", id, "--enter", "")
	reaches(b, id, api.StateWaiting)
	b.Must("send", id, "--enter", "y")
	shows(b, id, "did it's")
	reaches(b, id, api.StateDone)
	equal(t, "turns", turnsOf(b, id), `slow/ok/did slow;ask/ok/did ask;it's "$last"/ok/did it's "$last";`)
	equal(t, "cancelling what is typed", b.Run("queue", "cancel", last).Code, 1)

	b.Must("host", "stop")
	b.Must("resume", id)
	shows(b, id, "started with: --continue")
}

func TestEachPromptIsTypedOnceAcrossCrashes(t *testing.T) {
	t.Parallel()
	b, rng := installMine(t, manyCrashes), rand.New(rand.NewPCG(1, 2))
	id, want := b.Must("new", "--agent", "mine"), ""
	for i := range 8 {
		b.Must("queue", "add", id, fmt.Sprint("prompt ", i))
		want += fmt.Sprintln("prompt", i)
	}
	for range 12 {
		time.Sleep(time.Duration(rng.IntN(1800)) * time.Millisecond)
		killHost(t, b)
	}
	shows(b, id, "did prompt 7")
	reaches(b, id, api.StateDone)
	equal(t, "typed", contents(filepath.Join(b.Dir, "prompts")), want)
	equal(t, "left", len(bt.JSON[[]api.Prompt](b, "queue", "ls", id)), 0)
}

func (w world) queue(id, text string) api.Prompt {
	w.t.Helper()
	return bt.Do(w.t, w.Client, api.OpQueueAdd, api.QueueRequest{Terminal: id, Text: text})
}

func TestTheQueuePausesAfterATurnThatDidNotEndWell(t *testing.T) {
	for name, end := range map[string]func(*puppet){
		"Esc": func(p *puppet) {
			p.status("working")
			bt.Do(p.t, p.Client, api.OpSend, api.SendRequest{Terminal: p.id, Text: "\x1b"})
			p.status("idle")
		},
		"a failure": func(p *puppet) { p.hook("StopFailure", "error", "server_error") },
		"a limit":   func(p *puppet) { p.hook("StopFailure", "error", "rate_limit") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t, "").puppet("claude")
			p.greet()
			p.hook("UserPromptSubmit", "prompt", "work")
			p.queue(p.id, "commit and push")
			end(p)
			p.RestartHost()
			p.untyped("commit")
			equal(t, "paused", p.show(p.id).QueuePaused, true)
			bt.Do(t, p.Client, api.OpQueueContinue, api.Ref{Terminal: p.id})
			bt.Eventually(t, "it is typed", func() bool { return strings.Contains(p.keys(), "commit and push") })
		})
	}
}

func TestAPowerCutInterruptsPausesAndKeepsWhatIsUnread(t *testing.T) {
	t.Parallel()
	w := start(t, "")
	working, finished := w.puppet("claude"), w.puppet("claude")
	working.hook("UserPromptSubmit", "prompt", "work", "session_id", "a")
	w.queue(working.id, "commit and push")
	finished.hook("UserPromptSubmit", "prompt", "test", "session_id", "b")
	finished.hook("Stop", "last_assistant_message", "All tests pass.")
	finished.prompt("a draft")
	w.queue(finished.id, "then this")
	w.Reboot()
	equal(t, "the queue of one at rest is paused", w.show(finished.id).QueuePaused, true)
	cut, unread := w.show(working.id), w.show(finished.id)
	equal(t, "the working one", fmt.Sprintln(cut.Outcome, cut.Resumable, cut.Queued, cut.QueuePaused), "interrupted claude 1 true\n")
	equal(t, "the finished one", fmt.Sprintln(unread.State, unread.Outcome, unread.LastMessage), "done ok All tests pass.\n")

	tty := filepath.Join(working.dir, "tty")
	if err := os.Remove(tty); err != nil {
		t.Fatal(err)
	}
	bt.Do(t, w.Client, api.OpResume, api.Ref{Terminal: working.id})
	bt.Eventually(t, "it is resumed", func() bool { return strings.Contains(contents(filepath.Join(working.dir, "args")), "--resume") })
	bt.Eventually(t, "it names its new terminal", func() bool { return contents(tty) != "" })
	working.greet()
	working.untyped("commit")
}

func TestAnAgentAsksBeforeItQueuesAsThePerson(t *testing.T) {
	w := start(t, "")
	p, other := w.puppet("claude"), w.plain()
	for _, allow := range []bool{false, true} {
		answer := make(chan error, 1)
		go func() {
			_, err := bt.Try(p.own, api.OpQueueAdd, api.QueueRequest{Terminal: other, Text: "push to main"})
			answer <- err
		}()
		card := w.card()
		equal(t, "the card has the text", strings.HasSuffix(card.Text, "push to main"), true)
		equal(t, "queued unasked", w.show(other).Queued, 0)
		bt.Do(t, w.Client, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: allow})
		equal(t, "it went ahead", <-answer == nil, allow)
	}
	equal(t, "queued", w.show(other).Queued, 1)
}

func TestAFullQueueRefusesAndGoesWithItsTerminal(t *testing.T) {
	w := start(t, "")
	id := w.plain()
	for range api.MaxPromptsEach {
		w.queue(id, "work")
	}
	fails(t, api.CodeRefused, w.Client, api.OpQueueAdd, api.QueueRequest{Terminal: id, Text: "more"})
	w.close(id)
	equal(t, "prompts", w.size("prompts"), 0)
}

func TestAPromptThatIsBeingEditedIsNotTyped(t *testing.T) {
	t.Parallel()
	p := start(t, "").puppet("claude")
	p.greet()
	p.hook("UserPromptSubmit", "prompt", "work")
	wrong := p.queue(p.id, "drop the prod table")
	p.queue(p.id, "drop the next")
	bt.Do(t, p.Client, api.OpQueueChange, api.ChangePromptRequest{ID: wrong.ID, Hold: new(true)})
	equal(t, "paused while the agent works", p.show(p.id).QueuePaused, false)
	p.hook("Stop")
	p.RestartHost()
	p.untyped("drop")
	equal(t, "paused", p.show(p.id).QueuePaused, true)
	bt.Do(t, p.Client, api.OpQueueChange, api.ChangePromptRequest{ID: wrong.ID, Text: "drop the test table", Hold: new(false)})
	bt.Eventually(t, "it is typed", func() bool { return strings.Contains(p.keys(), "drop the test table") })
}

func TestOnlyTheLastOfAQueueIsNews(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	b := installMine(t, fmt.Sprintf("[notifications]\ncommand = ['sh', '-c', 'cat >>\"$0\"', '%s']\n", log))
	id := b.Must("new", "--agent", "mine", "--prompt", "slow")
	shows(b, id, "esc to stop")
	b.Must("queue", "add", id, "second")
	b.Must("queue", "add", id, "third")
	b.Must("send", id, "--enter", "")
	bt.Eventually(t, "the last is told", func() bool { return strings.Contains(contents(log), "did third") })
	equal(t, "alerts", strings.Count(contents(log), "\n"), 1)
}

func TestAQueueThatCannotGoOnSaysWhy(t *testing.T) {
	w := start(t, "[agents.bare]\ncommand = ['cat']")
	equal(t, "a plain program", w.queue(w.plain(), "work").Obstacle, api.ObstacleNoAgent)
	bare := bt.Do(t, w.Client, api.OpNew, api.NewRequest{Agent: "bare", Prompt: "work"}).ID
	equal(t, "a profile without rules", w.show(bare).Obstacle, api.ObstacleNoRule)
	p := w.puppet("claude")
	p.greet()
	bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: p.id, Text: "half"})
	p.prompt("half")
	equal(t, "a draft", w.queue(p.id, "work").Obstacle, api.ObstacleDraft)
	ended := bt.Script(t, w.Client, "exit 1").ID
	bt.Eventually(t, "it has exited", func() bool { return w.show(ended).Status == api.StatusExited })
	equal(t, "one that has exited", w.queue(ended, "work").Paused, true)
}
