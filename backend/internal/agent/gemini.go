package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

var gemini = &integration{
	// A prompt that comes sooner is answered without the conversation that is being resumed.
	greets: true,
	stalls: regexp.MustCompile(`^│ [● ] \d\. (Keep trying|Stop) +│$`),

	wire: func(w *wiring) {
		if w.installed && w.given("-e", "--extensions") {
			w.unwired = unwiredOwnExtensions
		}
	},
	// Gemini CLI loads its extensions in every terminal, so both parts look for Berth first.
	own: func(berth string, env []string) []ownFile {
		command := `[ -z "$` + envBerth + `" ] || "$` + envBerth + `" hook gemini`
		if runtime.GOOS == "windows" {
			command = `if ($env:` + envBerth + `) { ` + powerShellHook("gemini") + ` }`
		}
		hooks := object{}
		for event := range strings.FieldsSeq("SessionStart BeforeAgent Notification AfterAgent") {
			hooks[event] = []object{{"hooks": []object{{"name": "berth", "type": "command", "command": command}}}}
		}
		dir := filepath.Join(cmp.Or(environ.Get(env, "GEMINI_CLI_HOME"), environ.Home(env)), ".gemini", "extensions", "berth")
		return []ownFile{
			{path: filepath.Join(dir, "hooks", "hooks.json"), text: document(object{"hooks": hooks})},
			{path: filepath.Join(dir, "gemini-extension.json"), text: document(object{
				"name": "berth", "version": "1.0.0",
				"description": "Written by Berth, and idle outside it. Remove it with `berth agents remove gemini`.",
				"mcpServers":  object{"berth": object{"command": berth, "args": []string{"mcp", "--inside-only"}}},
			})},
		}
	},

	count: geminiCount,
	hook:  geminiHook,
	// Its shell mode has another placeholder.
	empty: func(s Screen) bool {
		// It leaves the cursor elsewhere while it lacks the focus.
		return inLastRows(geminiPrompt, s.Rows())
	},
}

var geminiPrompt = regexp.MustCompile(`^[│ ]*[>*] {2,3}(Type your message|Press '(Esc|i)' for (NORMAL|INSERT) mode)`)

func geminiCount(line []byte, t tally) {
	var entry struct {
		ID     string
		Tokens *struct{ Input, Output, Thoughts int64 }
	}
	if json.Unmarshal(line, &entry) == nil && entry.Tokens != nil {
		t[entry.ID] = api.Tokens{Input: entry.Tokens.Input, Output: entry.Tokens.Output + entry.Tokens.Thoughts}
	}
}

// geminiMessage is the last one of a transcript, but for notices.
type geminiMessage struct{ Type, Content string }

func (m *geminiMessage) read(line []byte) {
	var entry struct {
		Type    string
		Content any
	}
	if json.Unmarshal(line, &entry) == nil && has("user gemini error", entry.Type) {
		m.Type = entry.Type
		m.Content, _ = entry.Content.(string)
	}
}

// geminiStop asks the transcript how the turn ended: the hook is the same after an error.
func geminiStop(response, transcript string) Event {
	last := awaitTranscript(transcript, (*geminiMessage).read, func(m geminiMessage) bool { return m.Type != "user" })
	if last.Type == "error" {
		return Event{Kind: EventStop, Text: last.Content, Outcome: api.OutcomeFailed}
	}
	return Event{Kind: EventStop, Text: response}
}

func geminiHook(payload []byte) Event {
	var p struct {
		Event      string `json:"hook_event_name"`
		Session    string `json:"session_id"`
		Prompt     string `json:"prompt"`
		Transcript string `json:"transcript_path"`
		Response   string `json:"prompt_response"`
		Source     string `json:"source"`
		Notice     string `json:"notification_type"`
		Message    string `json:"message"`
		Details    struct{ Command, FilePath, FileDiff string }
	}
	if json.Unmarshal(payload, &p) != nil {
		return Event{}
	}
	switch {
	case p.Event == "SessionStart":
		return sessionEvent(p.Session, p.Source)
	case p.Event == "BeforeAgent":
		return promptEvent(p.Session, p.Prompt, p.Transcript)
	case p.Event == "AfterAgent":
		return geminiStop(p.Response, p.Transcript)
	case p.Notice != "ToolPermission":
		return Event{}
	case p.Details.Command != "":
		return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalCommand, Tool: "Shell", Text: p.Details.Command}}
	case p.Details.FileDiff != "":
		return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalEdit, Tool: "Edit", Path: p.Details.FilePath, Text: hunks(p.Details.FileDiff)}}
	}
	return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalText, Text: p.Message}}
}
