package agent

import (
	"cmp"
	"time"

	"berth/backend/api"
)

// Tracker works out what one terminal's program is doing. It is pure: its owner feeds it, stores
// it as JSON, and acts on each Ending. The zero Tracker is idle.
//
// The best witness that a run has decides alone, because hooks and output travel separately and
// would contradict each other: OSC 7501, then hooks, then titles, then the rest.
type Tracker struct {
	Run          int          `json:"run"`
	Conversation Conversation `json:"conversation,omitzero"`
	// Agent is the one that has the terminal now.
	Agent      string  `json:"agent,omitempty"`
	PID        int     `json:"pid,omitempty"` // the agent's, if a shim started it
	NeedsSetup bool    `json:"needs_setup,omitempty"`
	Wired      bool    `json:"wired,omitempty"` // it was launched with hooks
	Unwired    unwired `json:"unwired,omitempty"`
	Program    string  `json:"program,omitempty"` // that was given Berth's flags
	// Lost says that Conversation's agent ended with its run, and has not been brought back.
	Lost bool `json:"lost,omitempty"`

	Own    api.State `json:"own,omitempty"` // the program's state, apart from cards and calls
	Source source    `json:"source,omitempty"`
	Call   source    `json:"call,omitempty"`   // an unanswered bell or notification
	Asking bool      `json:"asking,omitempty"` // the screen shows a question that no hook tells of
	Cards  bool      `json:"cards,omitempty"`  // an approval is pending
	Shown  api.State `json:"shown,omitempty"`
	Since  time.Time `json:"since"`

	Root   api.State `json:"root,omitempty"`   // OSC 7501's record without an id
	Status api.State `json:"status,omitempty"` // all its records together
	Title  api.State `json:"title,omitempty"`  // or, where that tells nothing, what the screen does
	Hooked bool      `json:"hooked,omitempty"`
	Job    int       `json:"job,omitempty"` // the foreground process, unless it is the terminal's own

	Turned    bool  `json:"turned,omitempty"`    // the agent has been seen to work
	Turn      bool  `json:"turn,omitempty"`      // hooks have begun one, and nothing has ended it
	Typed     int64 `json:"typed,omitempty"`     // the delegation last typed in
	Answering int64 `json:"answering,omitempty"` // the delegation that began the turn
	Draft     bool  `json:"draft,omitempty"`     // keys have been typed since the last Enter

	InTurn bool `json:"in_turn,omitempty"` // a turn has begun, by whatever witness, and has not ended
	// Doubt is the outcome of a turn that seems to be over, unless a hook or the screen tells another.
	Doubt  api.Outcome `json:"doubt,omitempty"`
	Prompt string      `json:"prompt,omitempty"` // the start of what Berth typed, until its turn begins
	Result api.Outcome `json:"result,omitempty"` // of the last turn or command
	OfTurn bool        `json:"of_turn,omitempty"`
	Last   string      `json:"last,omitempty"` // the start of that turn's final message
	Until  time.Time   `json:"until,omitzero"` // when its usage limit ends
	// Reports says that the program which has the terminal tells its own state.
	Reports bool `json:"reports,omitempty"`

	// Agents is what it knows agents by. Without one, it knows the built-in ones.
	Agents *Catalog `json:"-"`

	prompt      string               // all of Prompt
	said        string               // what the program said with the state that ended a turn
	sawWork     bool                 // the screen has shown the present turn at work
	commandRuns bool                 // a shell has begun one, which has made no turn
	parts       map[string]api.State // OSC 7501's records with an id
	decided     bool                 // a card, not the keyboard, answered the prompt that is up
	escaped     bool                 // the last key was Esc or Ctrl+C
	keyAt       time.Time
	ownAt       time.Time
	text        string // what the program said with its state
	ending      Ending
}

// Ending is what has ended, for a Tracker's owner to act on.
type Ending struct {
	// Answered says that the agent's own prompt has gone, and with it the cards that it showed.
	Answered bool
	// Over says that the turn or the agent has ended, and with it all the agent's cards.
	Over bool
	// Reply is the delegation that Final answers.
	Reply int64
	Final string
	Turns []TurnEvent
}

func (t *Tracker) agents() *Catalog {
	if t.Agents == nil {
		return Builtin()
	}
	return t.Agents
}

// Adapter returns that of the agent which has the terminal, or nil.
func (t *Tracker) Adapter() *Adapter {
	if t.Agent == "" {
		return nil
	}
	if a := t.agents().Find(t.Conversation.Profile); a != nil && a.Kind == t.Agent {
		return a
	}
	return t.agents().Find(t.Agent)
}

// Ended returns what has ended since the last call.
func (t *Tracker) Ended() Ending {
	out := t.ending
	t.ending = Ending{}
	return out
}

// Settle reports whether the state has changed since the last call. If the new one deserves a
// notification, news has it.
func (t *Tracker) Settle(now time.Time) (news api.Alert, changed bool) {
	state, _ := t.state()
	text := t.text
	t.text = ""
	if state == t.Shown {
		return news, false
	}
	// A card that interrupts "done" does not make it news again.
	if state == api.StateWaiting || state == api.StateDone && !t.ownAt.Before(t.Since) {
		news = api.Alert{State: state, Text: Summary(text), At: now}
	}
	t.Shown, t.Since = state, now
	return news, true
}

func (t *Tracker) state() (api.State, source) {
	switch {
	case t.Cards:
		return api.StateWaiting, byCard
	case t.Call != "":
		return api.StateWaiting, t.Call
	case t.Asking:
		return api.StateWaiting, byScreen
	case t.Own == "":
		return api.StateIdle, byNothing
	}
	return t.Own, t.Source
}

// Activity is the Tracker as a tab shows it.
func (t *Tracker) Activity() api.Activity {
	state, by := t.state()
	a := api.Activity{
		Agent: t.Agent, State: state, StateSince: t.Since, StateSource: sourceTexts[by], NeedsSetup: t.NeedsSetup,
		Unwired: unwiredTexts[t.Unwired], Outcome: cmp.Or(t.Result, t.Doubt), LastMessage: t.Last,
	}
	if t.Own == api.StateWorking && !t.InTurn && t.Agent == "" { // a command runs
		a.OfCommand, a.Outcome, a.LastMessage = true, "", ""
	} else {
		a.OfCommand = t.Agent == "" && !t.OfTurn && !t.Reports
	}
	if t.Lost {
		a.Resumable = t.Conversation.Agent
	}
	if t.Lost || t.Agent != "" {
		a.Profile = t.Conversation.Profile
	}
	if !t.Until.IsZero() {
		a.LimitedUntil = new(t.Until)
	}
	return a
}

// set leaves "done" standing against "idle": only being seen ends it.
func (t *Tracker) set(state api.State, by source, now time.Time) {
	t.follow(state, by, now)
	if state == api.StateIdle && t.Own == api.StateDone {
		return
	}
	if state == api.StateWorking && t.Agent != "" {
		t.Conversation.Begun, t.Turned = true, true
	}
	if state != t.Own {
		t.Call, t.ownAt = "", now
	}
	t.Own, t.Source = state, by
}

func (t *Tracker) busy() bool { return t.Own == api.StateWorking || t.Own == api.StateWaiting }

// Begin starts afresh for a new run, whose program is the agent of s, if s names one. What the last
// turn came to stays in sight.
func (t *Tracker) Begin(run int, s Start, now time.Time) {
	t.forget(now)
	next := Tracker{Run: run, Conversation: t.Conversation, Lost: t.Lost, Since: now, Agents: t.Agents, ending: t.ending}
	if t.OfTurn {
		next.Result, next.OfTurn, next.Last, next.Until = t.Result, true, t.Last, t.Until
	}
	*t = next
	if s.Agent != "" {
		t.Launch(s, 0, now)
	}
}

// Launch records that an agent takes the terminal, as the foreground process job.
func (t *Tracker) Launch(s Start, job int, now time.Time) {
	t.forget(now)
	t.Own, t.Call, t.Draft, t.commandRuns = "", "", false, false
	if !s.Begun || !t.OfTurn {
		t.Result, t.Last, t.Until = "", "", time.Time{}
	}
	t.Conversation, t.Lost = s.Conversation, false
	t.Agent, t.PID, t.NeedsSetup, t.Wired, t.Job = s.Agent, s.PID, s.NeedsSetup, s.Hooks, job
	t.Unwired, t.Program = s.Unwired, s.Program
}

// forget drops all that the program which has gone said of itself.
func (t *Tracker) forget(now time.Time) {
	t.endTurn(TurnEvent{Outcome: cmp.Or(t.Doubt, api.OutcomeInterrupted)}, now)
	t.ending.Over = t.ending.Over || t.Agent != ""
	t.Agent, t.PID, t.NeedsSetup, t.Wired, t.Unwired, t.Program = "", 0, false, false, "", ""
	t.Root, t.Status, t.Title, t.parts, t.Asking, t.Reports = "", "", "", nil, false, false
	t.Hooked, t.Turned, t.Turn, t.Typed, t.Answering = false, false, false, 0, 0
}

// End records the end of the run. own says that the agent, if any, was the terminal's program.
func (t *Tracker) End(status api.Status, exitCode int, own bool, now time.Time) {
	name := t.Agent
	// A shutdown may end an agent just ahead of the shell that it ran in.
	if own || status == api.StatusStopped || t.Agent != "" && len(t.Conversation.Via) > 0 {
		t.Lost = t.Lost || t.CanResume()
	}
	if status == api.StatusExited {
		t.exited(exitCode, now)
		if !t.OfTurn {
			t.Result = outcomeOf(exitCode)
		}
	}
	t.forget(now)
	if own {
		t.Agent = name
	}
	t.Job, t.Call, t.Cards = 0, "", false
	if t.Own == api.StateWorking && status == api.StatusExited && !t.escaped {
		t.set(api.StateDone, byExit, now)
	} else {
		t.set(api.StateIdle, byExit, now)
	}
}

// CanResume reports whether there is a way back into the Conversation. There is none into one whose
// id was never learnt.
func (t *Tracker) CanResume() bool {
	a := t.agents().Of(t.Conversation)
	return a != nil && a.canResume(t.Conversation)
}

// Report takes the program's own word for its state.
func (t *Tracker) Report(r api.StateRequest, now time.Time) {
	switch r.State {
	case api.StateWorking:
		t.beginTurn(r.Text, now)
	case api.StateDone:
		if !t.InTurn && (t.Own != api.StateDone || gist(r.Text) != t.Last) { // one that is repeated makes no turn
			t.beginTurn("", now)
		}
		t.endTurn(TurnEvent{Text: r.Text, Outcome: cmp.Or(r.Outcome, api.OutcomeOK)}, now)
		if !r.Until.IsZero() {
			t.Until = r.Until
		}
	case api.StateIdle:
		t.endTurn(TurnEvent{Text: r.Text, Outcome: cmp.Or(r.Outcome, api.OutcomeOK)}, now)
	}
	t.Conversation.Begun = t.Conversation.Begun || t.Agent != "" && t.OfTurn
	t.Own, t.Source, t.Call, t.ownAt, t.text, t.Reports = r.State, byReport, "", now, r.Text, true
}

// Seen records that a person has looked at the terminal.
func (t *Tracker) Seen() {
	t.Call = ""
	if t.Own == api.StateDone {
		t.Own = api.StateIdle
	}
}

// Decided records that a card was answered from outside the terminal.
func (t *Tracker) Decided() { t.decided = true }

// Hook takes an event from the hooks of the agent that has the terminal.
func (t *Tracker) Hook(e Event, now time.Time) {
	t.Hooked, t.NeedsSetup, t.Unwired = true, false, ""
	if e.Session != "" {
		c := &t.Conversation
		c.Begun = e.Kind == EventPrompt || e.Resumed || c.Begun && c.Session == e.Session
		c.Agent, c.Session = t.Agent, e.Session
	}
	if c := &t.Conversation; e.Mode != "" {
		c.FirstMode, c.Mode = cmp.Or(c.FirstMode, e.Mode), e.Mode
	}
	var state api.State
	switch e.Kind {
	case EventPrompt:
		if e.Message != 0 && e.Message == t.Typed {
			t.Answering = e.Message
		} else if !t.Turn {
			t.Answering = 0
		}
		t.beginTurn(e.Text, now)
		t.Turn, t.Asking, t.escaped, state = true, false, false, api.StateWorking
	case EventStop:
		// Sent again, or after an interrupt, it ends nothing.
		if t.Turn || t.InTurn || t.Answering != 0 || t.busy() {
			state = api.StateDone
		}
		t.endTurn(TurnEvent{Text: e.Text, Outcome: cmp.Or(e.Outcome, api.OutcomeOK), Tokens: e.Tokens}, now)
		if e.Outcome == "" {
			t.ending.Reply, t.ending.Final = t.Answering, e.Text
		}
		t.Turn, t.Answering, t.ending.Over = false, 0, true
	case EventInterrupt:
		t.endTurn(TurnEvent{Outcome: api.OutcomeInterrupted, Tokens: e.Tokens}, now)
		t.Turn, t.Answering, t.ending.Over, state = false, 0, true, api.StateIdle
	}
	if state != "" && t.Status == "" {
		t.set(state, byHook, now)
	}
}

// Blocked reports whether the terminal awaits an approval, on a card or in an agent's own prompt.
func (t *Tracker) Blocked() bool {
	return t.Cards || t.Asking || t.Agent != "" && t.Own == api.StateWaiting && t.Source != byReport
}

// Prompting reports whether the agent has said that a prompt is up, which no card has answered.
func (t *Tracker) Prompting() bool { return t.Own == api.StateWaiting && !t.decided }

// Resting reports whether nothing says that the program works or waits.
func (t *Tracker) Resting() bool {
	return !t.Cards && !t.Asking && !t.InTurn && !t.busy() && (t.Title == "" || t.Title == api.StateIdle)
}

// Ready reports whether a message may be typed now: the agent is at rest, and its prompt is empty.
// seen says that the screen shows as much, and pastes that the agent has asked for bracketed paste.
func (t *Tracker) Ready(s Screen, pastes bool) (ready, seen bool) {
	a := t.Adapter()
	if !t.Resting() || a == nil && !t.Reports {
		return false, false
	}
	if a != nil {
		// An agent may draw its prompt before it can take one. One that has had a turn is past that.
		if !t.Hooked && (a.title.any() && t.Own == "" || a.code.greets && t.Wired && !t.Turned) {
			return false, false
		}
		if a.code.empty != nil && pastes && a.code.empty(s) {
			return true, true
		}
		if a.code.empty == nil && a.screen.ready != nil {
			ready = a.screen.atPrompt(s, t.Draft)
			return ready, ready && pastes
		}
	}
	// A stand-in for an agent has no prompt to see. It says when it is idle, and its keys tell the rest.
	blind := t.Source == byReport || t.Source == byStatus && !pastes || t.Source == byTitle && a != nil && a.code.empty == nil
	return !t.Hooked && !t.Draft && blind, false
}
