package agent

import (
	"path/filepath"
	"strings"

	"berth/backend/api"
)

func init() {
	register(&Adapter{
		Name:  "claude",
		Title: "Claude Code",
		batch: `-p --print -h --help -v --version --bg --background --cloud --desktop --tmux accept-program
			agents attach auth auto-mode config doctor gateway import install kill logs mcp plugin plugins purge
			remote-control respawn rm setup-token stop ultrareview update upgrade`,
		kept: `--model= --fallback-model= --effort= --agent= --agents= --permission-mode= --settings=
			--setting-sources= --system-prompt= --append-system-prompt= --plugin-dir= --max-budget-usd=
			--add-dir... --mcp-config... --tools... --allowedTools... --allowed-tools... --disallowedTools...
			--disallowed-tools... --strict-mcp-config --restricted --safe-mode --bare --verbose --chrome --no-chrome
			--dangerously-skip-permissions --allow-dangerously-skip-permissions`,
		picks: "-c --continue -r --resume --session-id --from-pr --teleport",

		// A plugin, because --settings would be replaced by the user's own.
		wire: func(w *wiring) {
			w.args = []string{"--mcp-config", filepath.Join(w.kit, "mcp.json"), "--plugin-dir", filepath.Join(w.kit, "plugin")}
		},
		resume: func(session string) []string { return []string{"--resume", session} },
		prompt: func(text string) []string { return []string{"--", text} },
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

		hook: commonHook,
		title: func(title string) api.State {
			switch first(title) {
			case '✳':
				return api.StateIdle
			case '◐', '◑':
				return api.StateWorking
			}
			return ""
		},
		empty: func(s Screen) bool { return emptyAfter(s, '❯') },
	})
}
