package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

var codex = &integration{
	hidesPrompt: true,
	errorMark:   regexp.MustCompile(`^■ `),

	wire: func(w *wiring) {
		// A shared daemon would run the hooks with some other terminal's environment.
		if !w.given("--no-daemon") {
			w.args = []string{"--no-daemon"}
		}
		// Codex takes one profile, and the user's comes first.
		if w.given("-p", "--profile") {
			w.unwired = unwiredOwnProfile
		} else if w.installed {
			w.args = append(w.args, "-p", "berth")
		}
		w.args = append(w.args, "-c", fmt.Sprintf(
			`mcp_servers.berth={command=%s,args=["mcp"],env_vars=["BERTH_HOME","BERTH_TERMINAL","BERTH_TOKEN","XDG_DATA_HOME","XDG_CONFIG_HOME"]}`,
			strings.TrimSpace(document(w.berth))))
	},
	own: func(_ string, env []string) []ownFile {
		// The command names no path: Codex has the user review a hook again whenever it changes.
		command := `"$` + envBerth + `" hook codex`
		if runtime.GOOS == "windows" {
			command = "berth hook codex"
		}
		text := "# Written by Berth, and read only by `codex -p berth`. Remove it with `berth agents remove codex`.\n"
		for event := range strings.FieldsSeq("SessionStart UserPromptSubmit PermissionRequest PostToolUse Stop Interrupt") {
			text += fmt.Sprintf("\n[[hooks.%s]]\n[[hooks.%[1]s.hooks]]\ntype = 'command'\ncommand = '%s'\n", event, command)
			if event != "Interrupt" { // which Codex holds to a short limit of its own
				text += fmt.Sprintf("timeout = %d\n", hookSeconds(event))
			}
		}
		dir := environ.Get(env, "CODEX_HOME")
		if dir == "" {
			dir = filepath.Join(environ.Home(env), ".codex")
		}
		return []ownFile{{path: filepath.Join(dir, "berth.config.toml"), text: text, shared: true}}
	},

	count: codexCount,
	hook:  commonHook,
	empty: func(s Screen) bool { return emptyAfter(s, '›') },
}

// codexCount knows a count that is repeated by the running total beside it.
func codexCount(line []byte, t tally) {
	var entry struct {
		Payload struct {
			Info struct {
				Total json.RawMessage `json:"total_token_usage"`
				Last  struct {
					Input  int64 `json:"input_tokens"`
					Output int64 `json:"output_tokens"`
				} `json:"last_token_usage"`
			}
		}
	}
	if json.Unmarshal(line, &entry) == nil {
		info := entry.Payload.Info
		t[string(info.Total)] = api.Tokens(info.Last)
	}
}
