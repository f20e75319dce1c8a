package agent

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

func init() {
	register(&Adapter{
		Name:        "codex",
		Title:       "Codex",
		HidesPrompt: true,
		batch: `-h --help -V --version --remote --cloud agents exec e review login logout mcp mcp-server plugin
			app app-server remote-control completion update doctor sandbox debug apply cloud queue archive delete
			migrate-rollouts migrate-nfs-db unarchive exec-server features help`,
		kept: `-m= --model= -c= --config= -p= --profile= -s= --sandbox= -a= --ask-for-approval= --enable=
			--disable= --add-dir= --local-provider= --oss --search --no-alt-screen --approve-for-me
			--dangerously-bypass-approvals-and-sandbox`,

		wire: func(w *wiring) {
			// A shared daemon would run the hooks with some other terminal's environment.
			if !mentions(w.given, "--no-daemon") {
				w.args = []string{"--no-daemon"}
			}
			// Codex takes one profile, and the user's comes first.
			if w.installed && !mentions(w.given, "-p --profile") {
				w.args = append(w.args, "-p", "berth")
			}
			w.args = append(w.args, "-c", fmt.Sprintf(
				`mcp_servers.berth={command=%s,args=["mcp"],env_vars=["BERTH_HOME","BERTH_TERMINAL","BERTH_TOKEN","XDG_DATA_HOME","XDG_CONFIG_HOME"]}`,
				strings.TrimSpace(document(w.berth))))
		},
		resume: func(session string) []string { return []string{"resume", session} },
		prompt: func(text string) []string { return []string{"--", text} },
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
				dir = filepath.Join(userHome(env), ".codex")
			}
			return []ownFile{{path: filepath.Join(dir, "berth.config.toml"), text: text, shared: true}}
		},

		hook: commonHook,
		title: func(title string) api.State {
			switch r := first(title); {
			case strings.Contains(title, "] Action Required"):
				return api.StateWaiting
			case r >= '⠁' && r <= '⣿':
				return api.StateWorking
			}
			return api.StateIdle
		},
		empty: func(s Screen) bool { return emptyAfter(s, '›') },
	})
}
