package agents

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

const lowLimit = "[terminal]\nmax_memory = '64MiB'\n"

// hog starts a shell whose child takes 100 MB in silence and holds it, and returns the child's pid.
func (w world) hog() (id string, pid int) {
	id = bt.Script(w.t, w.Client, `perl -e '$| = 1; $a = "x"; $a x= 1e8; print "$$ holds\n"; sleep 600'; echo "child: $?"; cat`).ID
	bt.WaitText(w.t, w.Client, id, "holds")
	pid, _ = strconv.Atoi(strings.Fields(bt.Do(w.t, w.Client, api.OpRead, api.ReadRequest{Terminal: id}).Text)[0])
	return id, pid
}

func isStopped(pid int) bool {
	return strings.Contains(contents(fmt.Sprintf("/proc/%d/stat", pid)), ") T ")
}

func (w world) awaitPause(pid int) api.Approval {
	w.t.Helper()
	w.Clock.Advance(5 * time.Second)
	card := w.card()
	bt.Eventually(w.t, "it is paused", func() bool { return isStopped(pid) })
	return card
}

func TestATerminalOverItsMemoryIsPausedUntilItsCardEnds(t *testing.T) {
	for name, end := range map[string]func(world, api.Approval){
		"Continue": func(w world, card api.Approval) {
			bt.Do(w.t, w.Client, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
		},
		"a higher limit": func(w world, _ api.Approval) {
			w.set("terminal.max_memory", `"8GB"`)
			w.Clock.Advance(5 * time.Second)
		},
		"expiry": func(w world, _ api.Approval) { w.Clock.Advance(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, lowLimit)
			other := w.plain()
			id, pid := w.hog()
			card := w.awaitPause(pid)
			equal(t, "the card names it", card.Terminal == id && strings.Contains(card.Text, fmt.Sprintf("perl (pid %d)", pid)), true)
			bt.Do(t, w.Client, api.OpSend, api.SendRequest{Terminal: other, Text: "goes on", Enter: true})
			bt.WaitText(t, w.Client, other, "goes on")
			w.RestartHost()
			w.Clock.Advance(time.Minute)
			equal(t, "paused under the next host", isStopped(pid) && w.card().ID == card.ID, true)

			end(w, card)
			bt.Eventually(t, "it goes on", func() bool { return !isStopped(pid) && !isStopped(w.show(id).PID) })
			w.Clock.Advance(time.Minute)
			time.Sleep(300 * time.Millisecond)
			equal(t, "asked again", len(w.cards()), 0)
			equal(t, "it still runs", strings.Contains(contents(fmt.Sprintf("/proc/%d/stat", pid)), ") S "), true)
		})
	}
}

func TestEndEndsOnlyTheProcessThatTheCardNames(t *testing.T) {
	w := start(t, lowLimit)
	id, pid := w.hog()
	bt.Do(t, w.Client, api.OpDecide, api.DecideRequest{ID: w.awaitPause(pid).ID})
	bt.WaitText(t, w.Client, id, "child: 137")
	equal(t, "status", w.show(id).Status, api.StatusRunning)
}

func TestAPausedTerminalCanBeClosed(t *testing.T) {
	w := start(t, lowLimit)
	id, pid := w.hog()
	w.awaitPause(pid)
	w.close(id)
	bt.Eventually(t, "its processes are gone", func() bool {
		stat := contents(fmt.Sprintf("/proc/%d/stat", pid))
		return stat == "" || strings.Contains(stat, ") Z ")
	})
	equal(t, "cards", len(w.cards()), 0)
}

func TestAProgramThatStopsItselfGoesOn(t *testing.T) {
	w := start(t, "")
	id := bt.Script(t, w.Client, "echo suspending; kill -STOP $$; echo awake; cat").ID
	bt.Eventually(t, "it goes on", func() bool {
		w.Clock.Advance(time.Second)
		return strings.Contains(bt.Do(t, w.Client, api.OpRead, api.ReadRequest{Terminal: id}).Text, "awake")
	})
}
