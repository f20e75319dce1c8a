package agent

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"berth/backend/api"
)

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
