package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

func init() {
	register(&Adapter{
		Name:  "gemini",
		Title: "Gemini CLI",
		batch: `-p --prompt -h --help -v --version --acp --experimental-acp -l --list-extensions --list-models
			--list-sessions --delete-session mcp extensions extension skills skill hooks hook gemma models`,
		kept: `-m= --model= --approval-mode= --include-directories= --policy... --admin-policy... -e... --extensions...
			--allowed-tools... --allowed-mcp-server-names... -s --sandbox -y --yolo --skip-trust --screen-reader`,
		picks: "-r --resume --session-id --session-file",
		// A prompt that comes sooner is answered without the conversation that is being resumed.
		greets: true,

		resume: func(session string) []string { return []string{"--resume", session} },
		prompt: func(text string) []string { return []string{"--prompt-interactive=" + text} },
		// Gemini CLI loads its extensions in every terminal, so both parts look for Berth first.
		own: func(berth string, env []string) []ownFile {
			command := `[ -z "$` + envBerth + `" ] || "$` + envBerth + `" hook gemini`
			if runtime.GOOS == "windows" {
				command = `if ($env:` + envBerth + `) { $input | & $env:` + envBerth + ` hook gemini }`
			}
			hooks := object{}
			for event := range strings.FieldsSeq("SessionStart BeforeAgent Notification AfterAgent") {
				hooks[event] = []object{{"hooks": []object{{"name": "berth", "type": "command", "command": command}}}}
			}
			dir := filepath.Join(cmp.Or(environ.Get(env, "GEMINI_CLI_HOME"), userHome(env)), ".gemini", "extensions", "berth")
			return []ownFile{
				{path: filepath.Join(dir, "hooks", "hooks.json"), text: document(object{"hooks": hooks})},
				{path: filepath.Join(dir, "gemini-extension.json"), text: document(object{
					"name": "berth", "version": "1.0.0",
					"description": "Written by Berth, and idle outside it. Remove it with `berth agents remove gemini`.",
					"mcpServers":  object{"berth": object{"command": berth, "args": []string{"mcp", "--inside-only"}}},
				})},
			}
		},

		hook: geminiHook,
		title: func(title string) api.State {
			return map[rune]api.State{'◇': api.StateIdle, '✦': api.StateWorking, '⏲': api.StateWorking, '✋': api.StateWaiting}[first(title)]
		},
		// Its shell mode has another placeholder.
		empty: func(s Screen) bool {
			x, y := s.Cursor()
			return strings.HasPrefix(cells(s.Rows(), y, x, 40), "  Type your message")
		},
	})
}

func geminiHook(payload []byte) Event {
	var p struct {
		Event    string `json:"hook_event_name"`
		Session  string `json:"session_id"`
		Prompt   string `json:"prompt"`
		Response string `json:"prompt_response"`
		Source   string `json:"source"`
		Notice   string `json:"notification_type"`
		Message  string `json:"message"`
		Details  struct{ Command, FilePath, FileDiff string }
	}
	if json.Unmarshal(payload, &p) != nil {
		return Event{}
	}
	switch {
	case p.Event == "SessionStart":
		return sessionEvent(p.Session, p.Source)
	case p.Event == "BeforeAgent":
		return promptEvent(p.Session, p.Prompt)
	case p.Event == "AfterAgent":
		return Event{Kind: EventStop, Text: p.Response}
	case p.Notice != "ToolPermission":
		return Event{}
	case p.Details.Command != "":
		return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalCommand, Tool: "Shell", Text: p.Details.Command}}
	case p.Details.FileDiff != "":
		return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalEdit, Tool: "Edit", Path: p.Details.FilePath, Text: hunks(p.Details.FileDiff)}}
	}
	return Event{Kind: EventAsk, Card: Card{Kind: api.ApprovalText, Text: p.Message}}
}
