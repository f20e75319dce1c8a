package agent

import (
	"time"

	"berth/backend/api"
)

// Tracker works out what one terminal's program is doing. It is pure: its owner feeds it, stores
// it as JSON, and acts on its Outcome. The zero Tracker is idle.
//
// The best witness that a run has decides alone, because hooks and output travel separately and
// would contradict each other: OSC 7501, then hooks, then titles, then the rest.
type Tracker struct {
	Run          int          `json:"run"`
	Conversation Conversation `json:"conversation,omitzero"`
	// Agent is the one that has the terminal now.
	Agent      string `json:"agent,omitempty"`
	PID        int    `json:"pid,omitempty"` // the agent's, if a shim started it
	NeedsSetup bool   `json:"needs_setup,omitempty"`
	Wired      bool   `json:"wired,omitempty"` // it was launched with hooks
	// Lost says that Conversation's agent ended with its run, and has not been brought back.
	Lost bool `json:"lost,omitempty"`

	Own    api.State `json:"own,omitempty"` // the program's state, apart from cards and calls
	Source source    `json:"source,omitempty"`
	Call   source    `json:"call,omitempty"`  // an unanswered bell or notification
	Cards  bool      `json:"cards,omitempty"` // an approval is pending
	Shown  api.State `json:"shown,omitempty"`
	Since  time.Time `json:"since"`

	Root   api.State `json:"root,omitempty"`   // OSC 7501's record without an id
	Status api.State `json:"status,omitempty"` // all its records together
	Title  api.State `json:"title,omitempty"`
	Hooked bool      `json:"hooked,omitempty"`
	Job    int       `json:"job,omitempty"` // the foreground process, unless it is the terminal's own

	Turned    bool  `json:"turned,omitempty"`    // the agent has been seen to work
	Turn      bool  `json:"turn,omitempty"`      // hooks have begun one, and nothing has ended it
	Typed     int64 `json:"typed,omitempty"`     // the delegation last typed in
	Answering int64 `json:"answering,omitempty"` // the delegation that began the turn
	Draft     bool  `json:"draft,omitempty"`     // keys have been typed since the last Enter

	parts   map[string]api.State // OSC 7501's records with an id
	decided bool                 // a card, not the keyboard, answered the prompt that is up
	escaped bool                 // the last key was Esc or Ctrl+C
	keyAt   time.Time
	ownAt   time.Time
	text    string // what the program said with its state
	outcome Outcome
}

// Outcome is what has ended, for a Tracker's owner to act on.
type Outcome struct {
	// Answered says that the agent's own prompt has gone, and with it the cards that it showed.
	Answered bool
	// Over says that the turn or the agent has ended, and with it all the agent's cards.
	Over bool
	// Reply is the delegation that Final answers.
	Reply int64
	Final string
}

// Ended returns what has ended since the last call.
func (t *Tracker) Ended() Outcome {
	out := t.outcome
	t.outcome = Outcome{}
	return out
}

// Settle reports whether the state has changed since the last call. If the new one deserves a
// notification, news has it.
func (t *Tracker) Settle(now time.Time) (news api.Alert, changed bool) {
	state, _ := t.state()
	text := t.text
	if t.text = ""; state == t.Shown {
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
	case t.Own == "":
		return api.StateIdle, byNothing
	}
	return t.Own, t.Source
}

// Activity is the Tracker as a tab shows it.
func (t *Tracker) Activity() api.Activity {
	state, by := t.state()
	a := api.Activity{Agent: t.Agent, State: state, StateSince: t.Since, StateSource: sourceTexts[by], NeedsSetup: t.NeedsSetup}
	if t.Lost {
		a.Resumable = t.Conversation.Agent
	}
	return a
}

// set leaves "done" standing against "idle": only being seen ends it.
func (t *Tracker) set(state api.State, by source, now time.Time) {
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

// Begin starts afresh for a new run, whose program is the agent of s, if s names one.
func (t *Tracker) Begin(run int, s Start, now time.Time) {
	*t = Tracker{Run: run, Conversation: t.Conversation, Lost: t.Lost, Since: now}
	if s.Agent != "" {
		t.Launch(s, 0)
	}
}

// Launch records that an agent takes the terminal, as the foreground process job.
func (t *Tracker) Launch(s Start, job int) {
	t.forget()
	t.Own, t.Call, t.Draft = "", "", false
	t.Conversation, t.Lost = s.Conversation, false
	t.Agent, t.PID, t.NeedsSetup, t.Wired, t.Job = s.Agent, s.PID, s.NeedsSetup, s.Hooks, job
}

// forget drops all that the program which has gone said of itself.
func (t *Tracker) forget() {
	t.outcome.Over = t.outcome.Over || t.Agent != ""
	t.Agent, t.PID, t.NeedsSetup, t.Wired = "", 0, false, false
	t.Root, t.Status, t.Title, t.parts = "", "", "", nil
	t.Hooked, t.Turned, t.Turn, t.Typed, t.Answering = false, false, false, 0, 0
}

// End records the end of the run. own says that the agent, if any, was the terminal's program.
func (t *Tracker) End(status api.Status, own bool, now time.Time) {
	name := t.Agent
	// A shutdown may end an agent just ahead of the shell that it ran in. A conversation whose id
	// was never learnt can't be brought back.
	c := t.Conversation
	t.Lost = t.Lost || c.Agent != "" && (c.Session != "" || !c.Begun) && (own || status == api.StatusStopped)
	t.forget()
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

// Report takes the program's own word for its state.
func (t *Tracker) Report(state api.State, now time.Time) {
	t.Own, t.Source, t.Call, t.ownAt = state, byReport, "", now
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
	t.Hooked, t.NeedsSetup = true, false
	if e.Session != "" {
		c := &t.Conversation
		c.Begun = e.Kind == EventPrompt || e.Resumed || c.Begun && c.Session == e.Session
		c.Agent, c.Session = t.Agent, e.Session
	}
	var state api.State
	switch e.Kind {
	case EventPrompt:
		if e.Message != 0 && e.Message == t.Typed {
			t.Answering = e.Message
		} else if !t.Turn {
			t.Answering = 0
		}
		t.Turn, state = true, api.StateWorking
	case EventStop:
		// Sent again, or after an interrupt, it ends nothing.
		if t.Turn || t.Answering != 0 || t.busy() {
			state = api.StateDone
		}
		t.outcome.Reply, t.outcome.Final = t.Answering, e.Text
		t.Turn, t.Answering, t.outcome.Over = false, 0, true
	case EventInterrupt:
		t.Turn, t.Answering, t.outcome.Over, state = false, 0, true, api.StateIdle
	}
	if state != "" && t.Status == "" {
		t.set(state, byHook, now)
	}
}

// Blocked reports whether the terminal awaits an approval, on a card or in an agent's own prompt.
func (t *Tracker) Blocked() bool {
	return t.Cards || t.Agent != "" && t.Own == api.StateWaiting && t.Source != byReport
}

// Prompting reports whether the agent has said that a prompt is up, which no card has answered.
func (t *Tracker) Prompting() bool { return t.Own == api.StateWaiting && !t.decided }

// Resting reports whether nothing says that the program works or waits.
func (t *Tracker) Resting() bool {
	return !t.Cards && !t.busy() && (t.Title == "" || t.Title == api.StateIdle)
}

// Ready reports whether a message may be typed now: the agent is at rest, and its prompt is empty.
// seen says that the screen shows as much, and pastes that the agent has asked for bracketed paste.
func (t *Tracker) Ready(s Screen, pastes bool) (ready, seen bool) {
	a := Find(t.Agent)
	if a == nil || !t.Resting() {
		return false, false
	}
	// An agent may draw its prompt before it can take one. One that has had a turn is past that.
	if !t.Hooked && (a.title != nil && t.Own == "" || a.greets && t.Wired && !t.Turned) {
		return false, false
	}
	if pastes && a.empty(s) {
		return true, true
	}
	// A stand-in for an agent has no prompt to see. It says when it is idle, and its keys tell the rest.
	return !t.Hooked && !t.Draft && (t.Source == byReport || t.Source == byStatus && !pastes), false
}
