package agent

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

var claude = &integration{
	// A plugin, because --settings would be replaced by the user's own.
	wire: func(w *wiring) {
		w.args = []string{"--mcp-config", filepath.Join(w.kit, "mcp.json"), "--plugin-dir", filepath.Join(w.kit, "plugin")}
	},
	kit: func(berth string) map[string]string {
		hooks := object{}
		for event := range strings.FieldsSeq("SessionStart UserPromptSubmit PermissionRequest PostToolUse PostToolUseFailure Stop StopFailure") {
			hook := object{"type": "command", "command": berth, "args": []string{"hook", "claude"}, "timeout": hookSeconds(event)}
			hooks[event] = []object{{"hooks": []object{hook}}}
		}
		return map[string]string{
			"mcp.json":                          document(object{"mcpServers": object{"berth": object{"command": berth, "args": []string{"mcp"}}}}),
			"plugin/.claude-plugin/plugin.json": document(object{"name": "berth", "description": "Tells Berth what this agent is doing"}),
			"plugin/hooks/hooks.json":           document(object{"hooks": hooks}),
		}
	},

	narrow: claudeNarrow,
	count:  claudeCount,
	hook:   commonHook,
	empty:  func(s Screen) bool { return emptyAfter(s, '❯') },
}

// claudeModes are its permission modes, from the narrowest.
var claudeModes = []string{"plan", "dontAsk", "default", "acceptEdits", "auto", "bypassPermissions"}

// claudeNarrow resumes in the mode that was last reported, unless that is wider than at launch.
func claudeNarrow(a *Adapter, command, flags []string, c Conversation) ([]string, []string) {
	launched := c.FirstMode
	without := func(args []string) (rest []string) {
		for arg := range a.arguments(args) {
			switch arg.flag {
			case "--dangerously-skip-permissions":
				launched = "bypassPermissions"
				rest = append(rest, "--allow-dangerously-skip-permissions") // so that the person can go back
			case "--permission-mode":
				launched = strings.TrimPrefix(arg.words[len(arg.words)-1], arg.flag+"=")
			default:
				rest = append(rest, arg.words...)
			}
			args = args[len(arg.words):]
		}
		return append(rest, args...)
	}
	narrowCommand, narrowFlags := without(command), without(flags)
	if last := slices.Index(claudeModes, c.Mode); last < 0 || last >= slices.Index(claudeModes, launched) {
		return command, flags
	}
	return narrowCommand, append(narrowFlags, "--permission-mode", c.Mode)
}

func claudeCount(line []byte, t tally) {
	var entry struct {
		Message struct {
			ID    string
			Usage struct {
				Input   int64 `json:"input_tokens"`
				Written int64 `json:"cache_creation_input_tokens"`
				Cached  int64 `json:"cache_read_input_tokens"`
				Output  int64 `json:"output_tokens"`
			}
		}
	}
	if json.Unmarshal(line, &entry) == nil {
		u := entry.Message.Usage
		t[entry.Message.ID] = api.Tokens{Input: u.Input + u.Written + u.Cached, Output: u.Output}
	}
}
