//go:build unix

package agents

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// limited starts a program that notes what is typed into it, and has reached a limit that ends in an hour.
func (w world) limited() (id, typed string) {
	typed = filepath.Join(w.t.TempDir(), "typed")
	id = bt.Script(w.t, w.Client, "exec cat >"+typed).ID
	w.limit(id)
	return id, typed
}

func (w world) limit(id string) {
	bt.Do(w.t, w.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateWorking})
	bt.Do(w.t, w.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateDone, Outcome: api.OutcomeLimited, Text: "Try again in 1 hour"})
}

func (w world) journaled(kind api.Kind) (count int) {
	for _, e := range bt.Do(w.t, w.Client, api.OpJournal, api.JournalRequest{}) {
		if e.Kind == kind {
			count += int(e.Count)
		}
	}
	return count
}

func TestTwentyLimitedAgentsEachContinueOnce(t *testing.T) {
	t.Parallel()
	w := start(t, "[limits]\ncontinue = true")
	var files []string
	for range 20 {
		id, typed := w.limited()
		equal(t, "limited for", w.show(id).LimitedUntil.Sub(w.Clock.Now()), time.Hour)
		files = append(files, typed)
	}
	w.RestartHost()
	w.Clock.Advance(time.Hour)
	equal(t, "continued early", w.journaled(api.KindContinueAdmitted), 0)
	w.Clock.Advance(time.Minute + 20*time.Second)
	equal(t, "continued in the first 20 s", w.journaled(api.KindContinueAdmitted), 2)
	for range 6 {
		w.RestartHost()
		w.Clock.Advance(time.Minute)
	}
	w.Clock.Advance(24 * time.Hour)
	for _, typed := range files {
		bt.Eventually(t, "it is continued", func() bool { return contents(typed) != "" })
	}
	w.RestartHost()
	time.Sleep(1500 * time.Millisecond)
	for _, typed := range files {
		equal(t, "typed", contents(typed), "Continue.\n")
	}
	equal(t, "continued", w.journaled(api.KindContinueAdmitted), 20)
}

func TestContinuingIsAskedForAndHasABudget(t *testing.T) {
	t.Parallel()
	w := start(t, "[recovery.limit]\nmax = 2")
	id, typed := w.limited()
	w.Clock.Advance(2 * time.Hour)
	equal(t, "continued unasked", w.journaled(api.KindContinueAdmitted), 0)
	w.set("limits.continue", "true")
	for times := 1; times <= 2; times++ {
		w.Clock.Advance(2 * time.Hour)
		bt.Eventually(t, "it is continued", func() bool { return strings.Count(contents(typed), "\n") == times })
		w.limit(id)
	}
	w.RestartHost()
	w.Clock.Advance(2 * time.Hour)
	equal(t, "refused", w.journaled(api.KindContinueRefused), 1)
	equal(t, "queued", w.show(id).Queued, 0)
}

func TestAPromptQueuedDuringALimitFollowsItsEnd(t *testing.T) {
	t.Parallel()
	w := start(t, "[limits]\ncontinue = true")
	id, typed := w.limited()
	equal(t, "paused", w.queue(id, "later on").Paused, true)
	equal(t, "continuable", w.show(id).Continuable, true)
	w.Clock.Advance(2 * time.Hour)
	bt.Eventually(t, "it is continued", func() bool { return contents(typed) == "Continue.\n" })
	bt.Do(t, w.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateWorking})
	bt.Do(t, w.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateDone})
	bt.Eventually(t, "the queue follows", func() bool { return contents(typed) == "Continue.\nlater on\n" })
}

// The real binary goes by the machine's clock, so its agents are continued over five minutes.
func TestSoakTwentyLimitedAgentsOutliveTheirHosts(t *testing.T) {
	bt.NeedSoak(t)
	b := bt.Install(t, manyCrashes+"[limits]\ncontinue = true")
	for range 20 {
		id := b.Must("new", "--", "sh", "-c", `berth state done --outcome limited --text 'Try again in 1 second'; exec cat >typed-$BERTH_TERMINAL`)
		reaches(b, id, api.StateDone)
	}
	typed := func() (all string) {
		files, _ := filepath.Glob(filepath.Join(b.Dir, "typed-*"))
		for _, file := range files {
			all += contents(file) + ";"
		}
		return all
	}
	for deadline := time.Now().Add(8 * time.Minute); strings.Count(typed(), "\n") < 20 && time.Now().Before(deadline); {
		killHost(t, b)
		time.Sleep(15100 * time.Millisecond) // just after each admission, as the prompt is on its way
	}
	killHost(t, b)
	time.Sleep(20 * time.Second)
	equal(t, "typed", typed(), strings.Repeat("Continue.\n;", 20))
}
