package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

var qwen = &integration{
	hidesPrompt: true,
	greets:      true,

	// Its file of defaults is the one place for hooks that a launch can name. They add to the user's.
	wire: func(w *wiring) {
		const variable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
		w.args = []string{"--mcp-config", filepath.Join(w.kit, "mcp.json")}
		theirs := cmp.Or(environ.Get(w.env, variable), qwenSystemDefaults(w.env))
		if _, err := os.Stat(theirs); err == nil && filepath.Base(theirs) != qwenDefaults {
			w.unwired = unwiredOwnDefaults
			return
		}
		w.env = environ.Set(w.env, variable+"="+filepath.Join(w.kit, qwenDefaults))
	},
	kit: func(berth string) map[string]string {
		hooks := object{}
		for event := range strings.FieldsSeq("SessionStart UserPromptSubmit PermissionRequest PostToolUse PostToolUseFailure Stop StopFailure") {
			// It takes a timeout of 1,000 or more for milliseconds.
			hook := object{"type": "command", "shell": "bash", "command": `"$` + envBerth + `" hook qwen`, "timeout": 1000 * hookSeconds(event)}
			if runtime.GOOS == "windows" {
				hook["shell"], hook["command"] = "powershell", powerShellHook("qwen")
			}
			hooks[event] = []object{{"hooks": []object{hook}}}
		}
		return map[string]string{
			"mcp.json":   document(object{"mcpServers": object{"berth": object{"command": berth, "args": []string{"mcp"}, "alwaysLoadTools": true}}}),
			qwenDefaults: document(object{"hooks": hooks}),
		}
	},

	count: qwenCount,
	hook:  qwenHook,
	// It descends from Gemini CLI, and has its prompt.
	empty: func(s Screen) bool { return inLastRows(geminiPrompt, s.Rows()) },
}

const qwenDefaults = "berth-defaults.json"

// qwenSystemDefaults is where it looks for a machine's defaults.
func qwenSystemDefaults(env []string) string {
	dir := "/etc/qwen-code"
	switch settings := environ.Get(env, "QWEN_CODE_SYSTEM_SETTINGS_PATH"); {
	case settings != "":
		dir = filepath.Dir(settings)
	case runtime.GOOS == "darwin":
		dir = "/Library/Application Support/QwenCode"
	case runtime.GOOS == "windows":
		dir = `C:\ProgramData\qwen-code`
	}
	return filepath.Join(dir, "system-defaults.json")
}

func qwenHook(payload []byte) Event {
	e := commonHook(payload)
	if e.Kind == EventPrompt && strings.TrimSpace(e.Text) == "" { // a tool's result is on its way to the model
		return Event{}
	}
	// It writes its answer down in the background, and the turn's tokens with it.
	var p commonPayload
	if e.Kind == EventStop && e.Outcome == "" && json.Unmarshal(payload, &p) == nil {
		awaitTranscript(p.Transcript, (*qwenTurn).read, func(t qwenTurn) bool { return !t.unanswered })
	}
	return e
}

// qwenTurn is how far the last turn of a transcript has come.
type qwenTurn struct{ unanswered bool }

func (t *qwenTurn) read(line []byte) {
	var entry struct {
		Type    string
		Message struct{ Parts []struct{ FunctionCall any } }
	}
	if json.Unmarshal(line, &entry) != nil || !has("user tool_result assistant", entry.Type) {
		return
	}
	t.unanswered = entry.Type != "assistant"
	for _, part := range entry.Message.Parts {
		t.unanswered = t.unanswered || part.FunctionCall != nil
	}
}

func qwenCount(line []byte, t tally) {
	var entry struct {
		UUID  string
		Usage struct {
			Input  int64 `json:"promptTokenCount"`
			Output int64 `json:"candidatesTokenCount"`
		} `json:"usageMetadata"`
	}
	if json.Unmarshal(line, &entry) == nil {
		t[entry.UUID] = api.Tokens(entry.Usage)
	}
}
