package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	if e.Mode = clip.To(e.Mode, api.MaxKeyBytes); e.Outcome.Check() != nil {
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

type backgroundTask struct{ Type, Status string }

// commonPayload is what Claude Code's hooks get, and others have taken up.
type commonPayload struct {
	Event      string           `json:"hook_event_name"`
	Session    string           `json:"session_id"`
	Transcript string           `json:"transcript_path"`
	Mode       string           `json:"permission_mode"`
	Subagent   string           `json:"agent_id"`
	Source     string           `json:"source"`
	Prompt     string           `json:"prompt"`
	Final      string           `json:"last_assistant_message"`
	Error      any              `json:"error"`
	Tokens     api.Tokens       `json:"tokens"` // from Berth's own plugins
	Background []backgroundTask `json:"background_tasks"`
	Request    string           `json:"request_id"`
	Tool       string           `json:"tool_name"`
	Input      json.RawMessage  `json:"tool_input"`
	Offered    json.RawMessage  `json:"permission_suggestions"`
}

func commonHook(payload []byte) Event {
	var p commonPayload
	if json.Unmarshal(payload, &p) != nil {
		return Event{}
	}
	e := p.event()
	if p.Subagent == "" {
		e.Mode = p.Mode
	}
	return e
}

func (p commonPayload) event() Event {
	switch p.Event {
	case "PermissionRequest", "PostToolUse", "PostToolUseFailure":
		card := toolCard(p.Tool, p.Input)
		card.Key = p.Request
		card.Match = fmt.Sprintf("%x", sha256.Sum256([]byte(p.Request+p.Tool+card.Path+card.Text)))
		if p.Event != "PermissionRequest" {
			return Event{Kind: EventAnswered, Card: Card{Key: card.Key, Match: card.Match}}
		}
		if card.Text == "" {
			return Event{}
		}
		var offered []suggestion
		if json.Unmarshal(p.Offered, &offered) == nil {
			card.Always = always(offered)
		}
		return Event{Kind: EventAsk, Card: card}
	}
	if p.Subagent != "" {
		return Event{}
	}
	switch p.Event {
	case "SessionStart":
		return sessionEvent(p.Session, p.Source)
	case "UserPromptSubmit":
		return promptEvent(p.Session, p.Prompt, p.Transcript)
	case "Interrupt":
		return Event{Kind: EventInterrupt, Tokens: p.Tokens}
	case "StopFailure":
		if p.Error == "rate_limit" {
			return Event{Kind: EventStop, Text: p.Final, Outcome: api.OutcomeLimited, Tokens: p.Tokens}
		}
		return Event{Kind: EventStop, Text: p.Final, Outcome: api.OutcomeFailed, Tokens: p.Tokens}
	case "Stop":
		// The turn goes on when a subagent reports back. A shell in the background may never end.
		if !slices.ContainsFunc(p.Background, func(t backgroundTask) bool { return t.Status == "running" && has("subagent workflow", t.Type) }) {
			return Event{Kind: EventStop, Text: p.Final, Tokens: p.Tokens}
		}
	}
	return Event{}
}

func sessionEvent(session, source string) Event {
	return Event{Kind: EventSession, Session: session, Resumed: source != "startup" && source != "clear"}
}

// pasteMark is a line that Claude Code puts before and after each longer paste, and does not show.
var pasteMark = regexp.MustCompile(`(?m)^</?pasted_content id="\w+">$\n?`)

func promptEvent(session, prompt, transcript string) Event {
	if pasteMark.MatchString(prompt) {
		prompt = strings.TrimSpace(pasteMark.ReplaceAllString(prompt, ""))
	}
	return Event{Kind: EventPrompt, Session: session, Message: delegationIn(prompt), Text: prompt, Transcript: transcriptEnd(transcript)}
}

// toolCard shows a tool's input as a command or an edit where it is one, and otherwise whole.
func toolCard(tool string, raw json.RawMessage) Card {
	var in struct {
		Command, Diff string
		Content       *string
		Path          string  `json:"file_path"`
		Old           *string `json:"old_string"`
		New           string  `json:"new_string"`
		All           bool    `json:"replace_all"`
		Unsandboxed   bool    `json:"dangerouslyDisableSandbox"`
	}
	known := json.Unmarshal(raw, &in) == nil
	// These want a choice, which a yes cannot give.
	c := Card{Tool: tool, Kind: api.ApprovalEdit, Path: in.Path, Answerable: !has("AskUserQuestion ExitPlanMode ask_user_question exit_plan_mode", tool)}
	switch {
	case known && has("Bash bash PowerShell run_shell_command", tool) && in.Command != "":
		c.Kind, c.Text = api.ApprovalCommand, in.Command
		if c.Unsandboxed = in.Unsandboxed; in.Unsandboxed {
			c.Tool += ", outside the sandbox"
		}
	case known && tool == "apply_patch" && in.Command != "":
		c.Text = in.Command
	case known && tool == "edit" && in.Diff != "":
		c.Text = hunks(in.Diff)
	case known && has("Write write_file", tool) && in.Content != nil:
		c.Text = "@@ the whole file @@\n" + marked("+", *in.Content)
	case known && has("Edit edit", tool) && in.Old != nil:
		c.Text = "@@ one occurrence @@\n"
		if in.All {
			c.Text = "@@ every occurrence @@\n"
		}
		c.Text += marked("-", *in.Old) + marked("+", in.New)
	default:
		// Indenting multiplies what is deeply nested, and so much would be cut anyway.
		var text bytes.Buffer
		if len(raw) > api.MaxTextBytes || json.Indent(&text, raw, "", "  ") != nil {
			text.Write(raw)
		}
		c.Kind, c.Path, c.Text = api.ApprovalText, "", text.String()
	}
	return c
}

func marked(mark, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}

// hunks drops the header of a diff of one file, which the card names anyway.
func hunks(diff string) string {
	if at := strings.Index(diff, "\n@@ "); at >= 0 && strings.Count("\n"+diff, "\nIndex: ") == 1 {
		return diff[at+1:]
	}
	return diff
}
