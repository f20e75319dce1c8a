package agent

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"berth/backend/api"
)

// TurnEvent is the beginning of a turn or, with an Outcome, its end. Text is its prompt or its
// final message.
type TurnEvent struct {
	Text    string
	Outcome api.Outcome
	Tokens  api.Tokens
	// Delegation, at its end, is the one that began it.
	Delegation int64
}

// Prompted says that Berth is about to type a prompt.
func (t *Tracker) Prompted(text string) {
	t.Prompt, t.prompt, t.escaped = Summary(text), text, false
}

// Submitted says that Enter has been pressed on it. An agent that only rules tell of may be done
// before its screen is next looked at, so its turn begins here.
func (t *Tracker) Submitted(now time.Time) {
	if t.ruled() && !t.InTurn {
		t.set(api.StateWorking, byScreen, now)
		t.sawWork = false
	}
}

// beginTurn does nothing within a turn, where a further prompt is a part of it.
func (t *Tracker) beginTurn(prompt string, now time.Time) {
	if t.Doubt != "" {
		t.endTurn(TurnEvent{Outcome: t.Doubt}, now)
	}
	if t.InTurn {
		return
	}
	t.ending.Turns = append(t.ending.Turns, TurnEvent{Text: cmp.Or(prompt, t.prompt, t.Prompt)})
	t.InTurn, t.OfTurn, t.commandRuns = true, true, false
	t.Result, t.Last, t.Until, t.Prompt, t.prompt = "", "", time.Time{}, "", ""
}

func (t *Tracker) endTurn(end TurnEvent, now time.Time) {
	if !t.InTurn {
		return
	}
	end.Delegation = t.Answering
	if !t.Hooked {
		end.Delegation, t.Typed = t.Typed, 0
	}
	t.ending.Turns = append(t.ending.Turns, end)
	t.InTurn, t.Doubt, t.Result, t.Last = false, "", end.Outcome, gist(end.Text)
	if end.Outcome == api.OutcomeLimited {
		t.Until = LimitEnd(end.Text, now)
	}
}

// follow keeps turns in step with a state that no hook has told.
func (t *Tracker) follow(state api.State, by source, now time.Time) {
	telling := by == byTitle || by == byScreen || by == byStatus
	switch {
	case !telling:
	case state == api.StateWorking && t.InTurn:
		t.Doubt = ""
	// An agent also works as it starts. Its hooks, if it has them, tell a turn from that.
	case state == api.StateWorking && !t.Wired && !t.Hooked:
		t.beginTurn("", now)
	case !t.InTurn || t.Doubt != "" || state == api.StateWorking || state == api.StateWaiting:
	case t.escaped || t.Own == api.StateWaiting && state == api.StateIdle:
		t.endTurn(TurnEvent{Outcome: api.OutcomeInterrupted}, now)
	case state == api.StateDone:
		t.Doubt = api.OutcomeOK
	case by == byStatus:
		t.Doubt = api.OutcomeInterrupted
	default: // it has come to rest by itself, and no hook has said that it finished
		t.Doubt = api.OutcomeFailed
	}
}

// Sight is a terminal's screen at one moment.
type Sight struct {
	Rows []string
	// Old is how many of the Rows were there before the agent started.
	Old int
	// Quiet says that there has been output since the last prompt, and none for a while.
	Quiet bool
	// Late says that a hook about the Doubt would have come by now.
	Late bool
}

// ruled reports whether rules for the screen are all that tells of the agent.
func (t *Tracker) ruled() bool {
	a := t.Adapter()
	return a != nil && a.screen.ready != nil && t.guessing() && !t.Wired
}

// Watches reports whether See has anything to learn from the screen.
func (t *Tracker) Watches() bool {
	a := t.Adapter()
	return t.Doubt != "" || a != nil && (a.screen.ready != nil || a.screen.any() && !t.Turned || a.code.stalls != nil && (t.InTurn || t.Asking))
}

// See takes the screen, and reports whether it must be seen again though nothing more is printed.
func (t *Tracker) See(s Sight, now time.Time) (again bool) {
	a := t.Adapter()
	if a == nil {
		a = &Adapter{code: &integration{}}
	}
	if !t.Turned {
		s.Rows = a.screen.withoutOldWork(s.Rows, s.Old)
	}
	state, spinning := a.screen.onScreen(s.Rows)
	if state == api.StateWaiting {
		t.text = a.screen.question(s.Rows)
	}
	t.Asking = state == api.StateWaiting && !t.Turned && !t.ruled() || t.InTurn && inLastRows(a.code.stalls, s.Rows)
	switch {
	case t.ruled():
		again = t.followScreen(state, spinning, s.Quiet, now)
	// Its hooks miss an interrupt and an answer, and it has no title that would tell.
	case t.Hooked && a.screen.ready != nil && !a.title.any():
		again = t.followScreenAsTitle(state, s.Quiet, now)
	}
	if t.Doubt == "" {
		return again
	}
	if t.Hooked && !s.Late {
		return true
	}
	turn := a.screen.lastTurn(s.Rows)
	end := TurnEvent{Outcome: t.Doubt, Text: cmp.Or(t.said, a.screen.lastWords(turn))}
	shown := a.errorIn(s.Rows)
	if shown != "" && t.Doubt == api.OutcomeFailed {
		end.Text = shown
	}
	if limit := a.limitIn(turn); limit != "" {
		end = TurnEvent{Outcome: api.OutcomeLimited, Text: cmp.Or(shown, limit)}
	}
	t.endTurn(end, now)
	if end.Outcome != api.OutcomeInterrupted && t.Own == api.StateIdle && (t.Source == byTitle || t.Source == byScreen) && t.Hooked {
		t.set(api.StateDone, t.Source, now)
	}
	return again
}

func (t *Tracker) followScreenAsTitle(state api.State, quiet bool, now time.Time) (again bool) {
	t.shows(state, byScreen, now)
	// A prompt can be answered between two looks.
	if state == api.StateWorking && t.Cards && t.keyAt.After(t.Since) {
		t.ending.Answered = true
	}
	// A turn can fail there too, so that no work was seen.
	unseen := state == api.StateIdle && t.InTurn && t.Doubt == "" && t.Status == ""
	if unseen && quiet {
		t.Turn = false
		t.set(state, byScreen, now)
	}
	return unseen
}

func (t *Tracker) followScreen(state api.State, spinning, quiet bool, now time.Time) (again bool) {
	switch {
	case state == "":
	case state != api.StateIdle:
		t.set(state, byScreen, now)
		t.sawWork = true
	case spinning && !quiet:
		// Above a prompt, only a row that goes on changing is work. In one that was read at rest, keys echo.
		if t.busy() || !t.Draft && t.keyAt.After(t.ownAt) {
			t.set(api.StateWorking, byScreen, now)
		}
		return true
	case !t.busy():
		t.set(api.StateIdle, byScreen, now)
	case !t.sawWork && !quiet: // it may be the prompt from before the turn
		return true
	case t.escaped || !t.InTurn:
		t.set(api.StateIdle, byScreen, now)
	default:
		t.set(api.StateDone, byScreen, now)
	}
	return false
}

// commandMark follows a shell's marks, for the outcome of its commands.
// own says that the mark is from the terminal's shell, and not from one that an agent runs.
func (t *Tracker) commandMark(kind, status string, own bool, now time.Time) {
	code, err := strconv.Atoi(status)
	switch {
	case t.Agent != "":
		if own && kind == "D" && outcomeOf(code) == api.OutcomeFailed && t.InTurn && !t.escaped {
			t.exited(code, now)
			t.set(api.StateDone, byExit, now)
		}
	case kind == "C":
		t.commandRuns = true
	case kind == "D" && t.commandRuns && err == nil:
		t.commandRuns = false
		t.Result, t.Last, t.OfTurn = outcomeOf(code), "", false
	}
}

// exited ends a turn whose program has exited, unless the turn was stopped or seemed to be over.
func (t *Tracker) exited(code int, now time.Time) {
	if t.escaped || t.Doubt != "" {
		return
	}
	end := TurnEvent{Outcome: outcomeOf(code)}
	if end.Outcome == api.OutcomeFailed {
		end.Text = fmt.Sprintf("It exited with code %d.", code)
	}
	t.endTurn(end, now)
}

func outcomeOf(exitCode int) api.Outcome {
	const ctrlC, ctrlZ, ctrlZOnMac = 130, 148, 146
	switch exitCode {
	case 0:
		return api.OutcomeOK
	case ctrlC, ctrlZ, ctrlZOnMac:
		return api.OutcomeInterrupted
	}
	return api.OutcomeFailed
}
