package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

// Copilot CLI runs its PermissionRequest hook before its own rules, even for what those allow. So a
// card comes from its notification that a prompt is up, and cannot answer.
var copilot = &integration{
	// Its hook for an error does not say whether the turn goes on.
	errorMark: regexp.MustCompile(`^ ✗ `),

	wire: func(w *wiring) {
		w.args = []string{"--additional-mcp-config", "@" + filepath.Join(w.kit, "mcp.json"), "--plugin-dir", filepath.Join(w.kit, "plugin")}
	},
	kit: func(berth string) map[string]string {
		hooks := object{}
		// By these names, as against its own, an event gets the common payload.
		for event := range strings.FieldsSeq("SessionStart UserPromptSubmit Notification Stop") {
			hooks[event] = []object{{
				"type": "command", "bash": `"$` + envBerth + `" hook copilot`, "powershell": powerShellHook("copilot"),
			}}
		}
		server := object{"type": "local", "command": berth, "args": []string{"mcp"}, "tools": []string{"*"}}
		return map[string]string{
			"mcp.json":           document(object{"mcpServers": object{"berth": server}}),
			"plugin/plugin.json": document(object{"name": "berth", "description": "Tells Berth what this agent is doing"}),
			"plugin/hooks.json":  document(object{"version": 1, "hooks": hooks}),
		}
	},

	count: copilotCount,
	hook:  copilotHook,
	// The prompt is a bar of one row between two edges.
	empty: func(s Screen) bool {
		x, y := s.Cursor()
		row := func(dy int) string { return cells(s.Rows(), y+dy, 0, 1000) }
		return x == 2 && row(0) == "┃" && first(row(-1)) == '╻' && first(row(1)) == '╹'
	},
}

func copilotHook(payload []byte) Event {
	var p struct {
		Event     string `json:"hook_event_name"`
		Session   string `json:"session_id"`
		SessionID string `json:"sessionId"` // in a notification
		Source    string `json:"source"`
		Prompt    string `json:"prompt"`
		Notice    string `json:"notification_type"`
		Message   string `json:"message"`
		At        any    `json:"timestamp"`
	}
	if json.Unmarshal(payload, &p) != nil {
		return Event{}
	}
	home := cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(environ.Home(os.Environ()), ".copilot"))
	transcript := filepath.Join(home, "session-state", cmp.Or(p.Session, p.SessionID), "events.jsonl")
	// Its transcript lags, so only one that has come as far as this hook tells of the present turn.
	present := func() copilotTurn {
		current := func(t copilotTurn) bool { return !t.at.Before(copilotTime(p.At)) }
		if turn := awaitTranscript(transcript, (*copilotTurn).read, current); current(turn) {
			return turn
		}
		return copilotTurn{}
	}
	switch {
	case p.Event == "SessionStart":
		return Event{Kind: EventSession, Session: p.Session, Resumed: p.Source == "resume"}
	case p.Event == "UserPromptSubmit":
		return promptEvent(p.Session, p.Prompt, transcript)
	case p.Event == "Stop":
		return Event{Kind: EventStop, Text: present().final}
	case p.Notice != "permission_prompt":
		return Event{}
	}
	switch asked := present().asked; {
	case asked != nil && asked.FullCommandText != "":
		return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalCommand, Tool: "Shell", Text: asked.FullCommandText}}
	case asked != nil && asked.Diff != "":
		changes := asked.Diff[strings.Index(asked.Diff, "\n@@ ")+1:] // without the header
		return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalEdit, Tool: "Edit", Path: asked.FileName, Text: changes}}
	}
	return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalText, Text: p.Message}}
}
