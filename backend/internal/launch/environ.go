// Package launch knows how programs are found and started on each system:
// their environment, the user's shell, and processes that outlive their parent.
package launch

import (
	"runtime"
	"slices"
	"strings"

	"berth/backend/internal/environ"
)

// inherited lists what describes the terminal, multiplexer, agent or launcher
// that Berth itself was started from. A user's settings for those programs
// (CLAUDE_CONFIG_DIR, CODEX_HOME, TMUX_TMPDIR) are not among them. A final *
// matches any ending.
var inherited = strings.Fields(`
	BERTH_TERMINAL BERTH_TOKEN BERTH_AGENT BERTH_RESUME BERTH_PASSED BERTH_HANDED BERTH_INCIDENTAL
	TERM TERMCAP COLORTERM COLORFGBG COLUMNS LINES TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID
	TERMINAL_EMULATOR LC_TERMINAL LC_TERMINAL_VERSION WINDOWID SSH_TTY GPG_TTY SHLVL PWD OLDPWD _
	TMUX TMUX_PANE STY WINDOW ZELLIJ ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME
	VTE_VERSION XTERM_VERSION XTERM_SHELL XTERM_LOCALE GNOME_TERMINAL_* KONSOLE_* TILIX_ID TERMINATOR_*
	ITERM_* ALACRITTY_* GHOSTTY_* WARP_* CMUX_* WT_SESSION WT_PROFILE_ID ConEmu*
	KITTY_WINDOW_ID KITTY_PID KITTY_LISTEN_ON KITTY_PUBLIC_KEY KITTY_INSTALLATION_DIR KITTY_SHELL_INTEGRATION
	WEZTERM_PANE WEZTERM_UNIX_SOCKET WEZTERM_EXECUTABLE WEZTERM_EXECUTABLE_DIR
	VSCODE_PID VSCODE_CWD VSCODE_IPC_* VSCODE_INJECTION VSCODE_NONCE VSCODE_SHELL_* VSCODE_GIT_*
	INSIDE_EMACS NVIM VIM_TERMINAL
	CLAUDECODE CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA
	CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_EXECPATH
	CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_THREAD_ID CODEX_CI CODEX_MANAGED_BY_*
	GEMINI_CLI GEMINI_CLI_NO_RELAUNCH GEMINI_CLI_IDE_* GEMINI_SESSION_ID GEMINI_PROJECT_DIR
	OPENCODE OPENCODE_PID CURSOR_AGENT CURSOR_TRACE_ID AI_AGENT
	DESKTOP_STARTUP_ID XDG_ACTIVATION_TOKEN GIO_LAUNCHED_DESKTOP_FILE GIO_LAUNCHED_DESKTOP_FILE_PID
	INVOCATION_ID JOURNAL_STREAM NOTIFY_SOCKET MAKEFLAGS MAKELEVEL MFLAGS
`)

// Environ returns the environment for a new terminal: base without the marks
// of whatever Berth was started from, with Berth's own, and with a UTF-8
// locale if base names none.
func Environ(base []string) []string {
	// VS Code's password helper cannot work without the variables dropped here.
	askpass := environ.Get(base, "VSCODE_GIT_ASKPASS_MAIN") != ""
	env := slices.DeleteFunc(slices.Clone(base), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return isListed(inherited, name) || askpass && name == "GIT_ASKPASS"
	})
	env = append(env, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=berth")
	if environ.Get(env, "LC_ALL")+environ.Get(env, "LC_CTYPE")+environ.Get(env, "LANG") == "" {
		env = slices.DeleteFunc(env, func(pair string) bool { return pair == "LANG=" })
		switch runtime.GOOS {
		case "linux":
			env = append(env, "LANG=C.UTF-8")
		case "darwin":
			env = append(env, "LANG=en_US.UTF-8")
		}
	}
	return env
}

// EnvIncidental marks a keeper, and so its hosts, that nobody asked for by name: some command needed one.
const EnvIncidental = "BERTH_INCIDENTAL"

// essential lists what describes the user and the machine, and no login, project or agent.
var essential = strings.Fields(`
	HOME USER LOGNAME SHELL PATH LANG LANGUAGE LC_* TZ TMPDIR XDG_CONFIG_* XDG_DATA_* XDG_CACHE_HOME XDG_STATE_HOME XDG_RUNTIME_DIR
	ALLUSERSPROFILE APPDATA LOCALAPPDATA COMPUTERNAME ComSpec CommonProgram* HOMEDRIVE HOMEPATH NUMBER_OF_PROCESSORS OS PATHEXT
	PROCESSOR_* Program* PSModulePath PUBLIC SystemDrive SystemRoot TEMP TMP USERDOMAIN USERNAME USERPROFILE windir
`)

// Essentials returns the part of env that any process of this user would have.
func Essentials(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !isListed(essential, name)
	})
}

func isListed(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if prefix, ok := strings.CutSuffix(pattern, "*"); ok {
			return len(name) >= len(prefix) && environ.SameName(name[:len(prefix)], prefix)
		}
		return environ.SameName(name, pattern)
	})
}
