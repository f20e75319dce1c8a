package host_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestShellsMarkTheirPromptsAndEndAKilledProgramsMouseReports(t *testing.T) {
	files := map[string]string{
		".bashrc":                  `export PROMPT_COMMAND='PS1="ready:$? "'`,
		".zshrc":                   `PS1='ready:%? '`,
		".config/fish/config.fish": `function fish_prompt; printf 'ready:%s ' $status; end`,
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			bt.NeedUnix(t)
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(err)
			}
			home := t.TempDir()
			_ = os.MkdirAll(filepath.Join(home, ".config", "fish"), 0o700)
			_ = os.MkdirAll(filepath.Join(home, ".local", "share", "fish", "generated_completions"), 0o700)
			for name, text := range files {
				if err := os.WriteFile(filepath.Join(home, name), []byte(text+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			r := newRig(t, "")
			id := bt.Do(t, r.Client, api.OpNew, api.NewRequest{Command: []string{path}, Cwd: home, Env: []string{"HOME=" + home}}).ID
			run := func(line, prompt string) {
				bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: id, Text: line, Enter: true})
				bt.WaitText(t, r.Client, id, prompt)
			}
			bt.WaitText(t, r.Client, id, "ready:0")
			run(`sh -c 'echo 1; printf 2; exit 3'`, "ready:3")

			v, _ := r.attach(id, showing)
			m := &mirror{t: t, view: v}
			text := func(a *api.Answer, _ string) string {
				if len(a.Spans) != 1 {
					t.Fatalf("nothing is marked in\n%s", r.read(id))
				}
				a, _ = m.ask(api.Question{Text: &a.Spans[0]})
				return strings.TrimSpace(a.Text)
			}
			if got := text(m.ask(api.Question{Output: &api.Place{Line: math.MaxInt32}})); got != "1\n2" {
				t.Errorf("the command's output is %q", got)
			}
			if got := text(m.ask(api.Question{Prompt: &api.PromptQuestion{Line: -1}})); !strings.HasPrefix(got, "ready:0 sh") {
				t.Errorf("the first prompt is %q", got)
			}

			run(`sh -c 'printf "\033[?1003h\033[?1006h"; kill -9 $$'`, "ready:137")
			if ansi := bt.Do(t, r.Client, api.OpRead, api.ReadRequest{Terminal: id, ANSI: true}).Text; strings.Contains(ansi, "\x1b[?1003h") {
				t.Error("mouse reports are still on at the prompt")
			}
		})
	}
}
