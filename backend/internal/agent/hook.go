package agent

import (
	"regexp"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
)

// MaxPayload is the largest hook payload that is read.
const MaxPayload = 16 << 20

// EventKind is what an Event tells. An Event without one tells nothing.
type EventKind string

// The kinds of Event.
const (
	EventLaunch    EventKind = "launch"    // a shim is about to become the agent
	EventSession   EventKind = "session"   // the agent is in another conversation
	EventPrompt    EventKind = "prompt"    // a turn begins, with Text
	EventAsk       EventKind = "ask"       // it wants permission
	EventAnswered  EventKind = "answered"  // it no longer does, for the Card of this Key or Match
	EventStop      EventKind = "stop"      // the turn ended with Text, and with Outcome unless it went well
	EventInterrupt EventKind = "interrupt" // the turn was cut short
)

// Event is what a hook's payload comes to, whichever agent sent it. Its size is bounded.
type Event struct {
	Agent   string      `json:"agent"`
	Kind    EventKind   `json:"kind"`
	Session string      `json:"session,omitempty"`
	Resumed bool        `json:"resumed,omitempty"` // the Session has a past
	Message int64       `json:"message,omitempty"` // the delegation that the prompt is
	Text    string      `json:"text,omitempty"`
	Outcome api.Outcome `json:"outcome,omitempty"`
	Tokens  api.Tokens  `json:"tokens,omitzero"`
	Mode    string      `json:"mode,omitempty"` // its permission mode
	// Transcript is where the turn that begins will be written down.
	Transcript Transcript `json:"transcript,omitzero"`
	Card       Card       `json:"card,omitzero"`
	Start      Start      `json:"start,omitzero"`
}

// Card is an agent's request for permission.
type Card struct {
	Key         string           `json:"key"`
	AskedAt     time.Time        `json:"asked_at"`
	Match       string           `json:"match"` // the same in the event that follows the tool's run
	Kind        api.ApprovalKind `json:"kind"`
	Tool        string           `json:"tool"`
	Path        string           `json:"path"`
	Text        string           `json:"text"`
	Answerable  bool             `json:"answerable"`
	Truncated   bool             `json:"truncated"`
	Unsandboxed bool             `json:"unsandboxed,omitempty"`
	Always      string           `json:"always,omitempty"`
}

// sessionID is strict because an id becomes an argument.
var sessionID = regexp.MustCompile(`^\w[\w-]{0,127}$`)

// Hook reads one payload of the agent's hooks.
func (a *Adapter) Hook(payload []byte) Event {
	if a.code.hook == nil {
		return Event{}
	}
	e := a.code.hook(payload)
	e.Agent = a.Kind
	if e.Outcome == api.OutcomeFailed && matches(a.limited, e.Text) {
		e.Outcome = api.OutcomeLimited
	}
	return e.Bounded()
}

// Bounded returns e with every text within its limit.
func (e Event) Bounded() Event {
	if !sessionID.MatchString(e.Session) {
		e.Session = ""
	}
	if len(e.Text) > api.MaxTextBytes {
		const rest = "\n[cut short: the rest is in the terminal]"
		e.Text = clip.To(e.Text, api.MaxTextBytes-len(rest)) + rest
	}
	const maxPath = 4096
	if len(e.Transcript.Path) > maxPath {
		e.Transcript = Transcript{}
	}
	e.Mode = clip.To(e.Mode, api.MaxKeyBytes)
	if e.Outcome.Check() != nil {
		e.Outcome = api.OutcomeFailed
	}
	c := &e.Card
	if len(c.Always) > maxPath { // what cannot be shown whole is not offered
		c.Always = ""
	}
	if len(c.Text) > api.MaxTextBytes || len(c.Path) > maxPath {
		c.Text, c.Path = clip.To(c.Text, api.MaxTextBytes), clip.To(c.Path, maxPath)
		c.Truncated, c.Answerable = true, false
	}
	c.Tool, c.Key, c.Match = clip.To(c.Tool, api.MaxKeyBytes), clip.To(c.Key, api.MaxKeyBytes), clip.To(c.Match, api.MaxKeyBytes)
	return e
}

// hookSeconds is how long an agent lets a hook run. A card ends by Berth's own timeout first.
func hookSeconds(event string) int {
	if event == "PermissionRequest" {
		return 7 * 24 * 60 * 60
	}
	return 30
}
