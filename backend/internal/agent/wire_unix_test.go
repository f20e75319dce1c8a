//go:build unix

package agent

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/environ"
)

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := refresh(path, text); err != nil {
		t.Fatal(err)
	}
}

// stubs returns a PATH that has every built-in agent.
func stubs(t *testing.T) string {
	dir := t.TempDir()
	for _, a := range Builtin().All() {
		put(t, filepath.Join(dir, a.Command[0]), "#!/bin/sh\n")
	}
	return "PATH=" + dir
}

func TestAFlagsValueIsNoSubcommand(t *testing.T) {
	k, env := Kit{t.TempDir(), "/bin/berth"}, []string{stubs(t), "HOME=" + t.TempDir()}
	for _, line := range []string{"codex -C app", "claude --add-dir config", "opencode --agent debug", "claude fix the config"} {
		argv := strings.Fields(line)
		if _, start, err := k.Wire(Builtin().Find(argv[0]), Command{Argv: argv, Env: env}, ""); start.Agent != argv[0] {
			t.Errorf("%s is not wired up: %v", line, err)
		}
	}
}

func TestResumeIsNeverWiderThanTheLaunch(t *testing.T) {
	k, a, env := Kit{t.TempDir(), "/bin/berth"}, Builtin().Find("claude"), []string{stubs(t)}
	for _, c := range []struct{ flags, first, last, want string }{
		{"--dangerously-skip-permissions", "bypassPermissions", "plan", "--allow-dangerously-skip-permissions --permission-mode plan"},
		{"--dangerously-skip-permissions", "bypassPermissions", "bypassPermissions", "--dangerously-skip-permissions"},
		{"--permission-mode plan", "plan", "acceptEdits", "--permission-mode plan"},
		{"", "default", "acceptEdits", ""},
		{"", "default", "plan", "--permission-mode plan"},
	} {
		conv := Conversation{Agent: "claude", Session: "s", Begun: true, Flags: strings.Fields(c.flags), FirstMode: c.first, Mode: c.last}
		got, _, _ := k.Resume(a, Command{Argv: a.Command, Env: env}, conv)
		if flags := strings.Join(got.Argv[5:len(got.Argv)-2], " "); flags != c.want {
			t.Errorf("%+v resumed with %q", c, flags)
		}
	}
}

func TestAnAgentThatCannotBeWiredSaysWhy(t *testing.T) {
	k, env := Kit{t.TempDir(), "/bin/berth"}, []string{stubs(t), "HOME=" + t.TempDir()}
	for _, line := range []string{"codex -p mine", "gemini -e mine"} {
		argv := strings.Fields(line)
		a := Builtin().Find(argv[0])
		if err := k.Install(a, env); err != nil {
			t.Fatal(err)
		}
		if _, start, _ := k.Wire(a, Command{Argv: argv, Env: env}, ""); start.Hooks || unwiredTexts[start.Unwired] == "" {
			t.Errorf("%s: %+v", line, start)
		}
	}
}

func TestResumeKeepsTheFlagsAndDropsThePrompt(t *testing.T) {
	k, a := Kit{t.TempDir(), "/bin/berth"}, Builtin().Find("claude")
	argv := strings.Fields("claude --model m do-it --disallowedTools A B --settings=s.json --verbose")
	env := []string{stubs(t)}
	first, start, _ := k.Wire(a, Command{Argv: argv, Env: env}, "-a prompt")
	if tail := first.Argv[len(first.Argv)-2:]; !slices.Equal(tail, []string{"--", "-a prompt"}) || !slices.Contains(first.Argv, start.Session) {
		t.Fatalf("launched %q", first.Argv)
	}
	unused, _, _ := k.Resume(a, Command{Argv: argv, Env: env}, start.Conversation)
	if slices.Contains(unused.Argv, "--resume") {
		t.Errorf("resumed a conversation that never began: %q", unused.Argv)
	}
	start.Begun = true
	again, _, _ := k.Resume(a, Command{Argv: argv, Env: env}, start.Conversation)
	want := "--model m --disallowedTools A B --settings=s.json --verbose --resume " + start.Session
	if got := strings.Join(again.Argv[5:], " "); got != want {
		t.Errorf("resumed with %q, want %q", got, want)
	}
}

func TestWhatHoldsNoConversationIsLeftAlone(t *testing.T) {
	k := Kit{t.TempDir(), "/bin/berth"}
	for _, c := range []Command{
		{Argv: []string{"claude", "mcp", "list"}},
		{Argv: []string{"claude", "-p", "hello"}},
		{Argv: []string{"codex", "-m", "x", "exec", "hello"}},
		{Argv: []string{"gemini"}, Env: []string{EnvAgent + "=gemini"}},
	} {
		c.Env = append(c.Env, stubs(t))
		got, start, _ := k.Wire(Builtin().Find(c.Argv[0]), c, "")
		if !slices.Equal(got.Argv[1:], c.Argv[1:]) || start.Agent != "" || environ.Get(got.Env, EnvAgent) != "off" {
			t.Errorf("%q became %+v", c.Argv, got)
		}
	}
}

func TestTheUsersOwnLaunchSettingsSurvive(t *testing.T) {
	k, env := Kit{t.TempDir(), "/bin/berth"}, []string{stubs(t), "HOME=" + t.TempDir(), `OPENCODE_CONFIG_CONTENT={"plugin":["mine"],"mcp":{"theirs":{}}}`}
	c, _, _ := k.Wire(Builtin().Find("opencode"), Command{Argv: []string{"opencode"}, Env: env}, "")
	for _, want := range []string{`"mine"`, `"theirs"`, "berth.js", `"/bin/berth"`} {
		if got := environ.Get(c.Env, "OPENCODE_CONFIG_CONTENT"); !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
	if err := k.Install(Builtin().Find("codex"), env); err != nil {
		t.Fatal(err)
	}
	if c, _, _ = k.Wire(Builtin().Find("codex"), Command{Argv: []string{"codex", "--profile=work"}, Env: env}, ""); slices.Contains(c.Argv, "-p") {
		t.Errorf("two profiles: %q", c.Argv)
	}
}

func TestOwnFilesNeedConsentAndGoWithoutTrace(t *testing.T) {
	for _, a := range []*Adapter{Builtin().Find("codex"), Builtin().Find("gemini")} {
		home := t.TempDir()
		k, env := Kit{t.TempDir(), "/bin/berth"}, []string{stubs(t), "HOME=" + home}
		files := k.Describe(a, env).Files
		_, start, _ := k.Wire(a, Command{Argv: []string{a.Name}, Env: env}, "")
		if written, _ := os.ReadDir(home); len(written) > 0 || !start.NeedsSetup {
			t.Fatalf("%s: unasked, wrote %v; needs setup: %v", a.Name, written, start.NeedsSetup)
		}
		if err := k.Install(a, env); err != nil || k.Setup(a, env) != api.SetupInstalled {
			t.Fatal(err, k.Setup(a, env))
		}
		if err := k.Decline(a, env); err != nil || k.Setup(a, env) != api.SetupDeclined {
			t.Fatal(err, k.Setup(a, env))
		}
		for _, path := range append(files, filepath.Join(home, ".gemini", "extensions", "berth")) {
			if _, err := os.Stat(path); err == nil {
				t.Errorf("%s is left", path)
			}
		}
		put(t, files[0], "the user's own")
		if err := k.Install(a, env); api.CodeOf(err) != api.CodeRefused {
			t.Errorf("installing over the user's file: %v", err)
		}
		_ = k.Decline(a, env)
		if text, _ := os.ReadFile(files[0]); string(text) != "the user's own" {
			t.Errorf("the user's file now holds %q", text)
		}
	}
}

func TestAnAgentTypedIntoAShellIsWiredUp(t *testing.T) {
	for _, shell := range []string{"sh", "bash", "bash -l", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			argv := strings.Fields(shell)
			if _, err := exec.LookPath(argv[0]); err != nil {
				t.Skip(err)
			}
			home := filepath.Join(t.TempDir(), "it's home")
			bin := filepath.Join(home, "bin")
			k := Kit{filepath.Join(home, "kit"), filepath.Join(home, "berth")}
			put(t, k.Berth, "#!/bin/sh\necho \"wired: $1 $2 $3, $MINE\"\n")
			put(t, filepath.Join(bin, "claude"), "#!/bin/sh\necho bare\n")
			// The user's files put the real agent first again.
			for _, name := range []string{".bashrc", ".bash_profile", ".zshrc", ".config/fish/config.fish"} {
				put(t, filepath.Join(home, name), "export PATH=\"$HOME/bin:$PATH\"\nexport MINE=read\n")
			}
			env := []string{"HOME=" + home, "PATH=" + bin + ":/usr/bin:/bin", "TERM=dumb"}
			if shell == "sh" {
				env = append(env, "MINE=read")
			}
			c := k.Terminal(Command{Argv: argv, Env: env}, Builtin())
			cmd := exec.Command(c.Argv[0], append(c.Argv[1:], "-i")...)
			cmd.Env, cmd.Dir, cmd.Stdin = c.Env, home, strings.NewReader("claude 'a b'\n")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal of whoever runs the tests
			if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "wired: launch claude a b, read") {
				t.Errorf("the shell printed %q", out)
			}
			if found, err := Locate(Command{Argv: []string{"claude"}, Env: c.Env}); found.Argv[0] != filepath.Join(bin, "claude") {
				t.Errorf("past the shim is %q: %v", found.Argv, err)
			}
		})
	}
}
