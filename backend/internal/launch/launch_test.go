package launch

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func program(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func exe(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func TestMarksOfTheOuterTerminalAreDropped(t *testing.T) {
	dropped := []string{"CLAUDECODE=1", "CLAUDE_CODE_ENTRYPOINT=cli", "TMUX=/tmp/t,1,0", "TMUX_PANE=%1", "TERM=screen",
		"TERM_PROGRAM=iTerm.app", "ITERM_SESSION_ID=w0", "BERTH_TOKEN=secret", "BERTH_TERMINAL=4", "COLUMNS=80",
		"CODEX_SANDBOX=seatbelt", "GEMINI_CLI=1", "OPENCODE=1", "VSCODE_GIT_ASKPASS_MAIN=x", "GIT_ASKPASS=x"}
	kept := []string{"CLAUDE_CONFIG_DIR=/c", "CLAUDE_CODE_USE_BEDROCK=1", "CODEX_HOME=/x", "GEMINI_API_KEY=k",
		"OPENCODE_CONFIG=/o", "TMUX_TMPDIR=/t", "BERTH_HOME=/b", "LANG=de_DE.UTF-8", "PATH=/bin", `=C:=C:\`}
	base := slices.Concat(dropped, kept)
	want := append(slices.Clone(kept), "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=berth")
	if got := Environ(base); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if !slices.Equal(base, slices.Concat(dropped, kept)) {
		t.Error("the caller's slice was changed")
	}
}

func TestResolveUsesTheGivenPath(t *testing.T) {
	bin, dir := t.TempDir(), t.TempDir()
	claude := program(t, bin, exe("claude"), "")
	local := program(t, dir, exe("local"), "")
	env := []string{"PATH=/nowhere", "PATH=." + string(os.PathListSeparator) + bin}
	for name, want := range map[string]string{"claude": claude, "./local": local, local: local} {
		path, args, err := Resolve([]string{name, "a b"}, dir, env)
		if err != nil || path != want || !slices.Equal(args, []string{name, "a b"}) {
			t.Errorf("%s: got %q %q %v", name, path, args, err)
		}
	}
	for name, want := range map[string]string{
		"claud":     `cannot start "claud": not on PATH (did you mean "claude"?)`,
		"cluade":    `(did you mean "claude"?)`,
		"local":     `(did you mean "./local"?)`,
		"claude -c": "separate words)",
		"zebra":     `cannot start "zebra": not on PATH`,
		"./missing": "no such file",
		bin:         "it is a folder",
		"":          "without a name",
		"a\x00":     "NUL byte",
	} {
		if _, _, err := Resolve([]string{name}, dir, env); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
	}
}

func TestOpenRefusesWhatIsNeitherWebNorFile(t *testing.T) {
	for _, target := range []string{"--help", "ms-msdt:/id", "javascript:alert(1)", "", filepath.Join(t.TempDir(), "gone")} {
		if got, err := openable(target); err == nil {
			t.Errorf("%q would be opened as %q", target, got)
		}
	}
	t.Chdir(t.TempDir())
	program(t, ".", "-n", "")
	if got, err := openable("-n"); err != nil || !filepath.IsAbs(got) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOpenNeverRunsAFile(t *testing.T) {
	dir := t.TempDir()
	if got, err := openable(program(t, dir, exe("tool"), "")); got != dir {
		t.Errorf("got %q, %v; want its folder", got, err)
	}
	notes := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(notes, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := openable(notes); got != notes {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheDefaultShellCanBeStarted(t *testing.T) {
	t.Setenv("SHELL", "/uninstalled/fish")
	if _, _, err := Resolve(Shell(""), "", os.Environ()); err != nil {
		t.Error(err)
	}
	if shells := Shells(); len(shells) == 0 || shells[0] != Shell("")[0] {
		t.Errorf("Shells() = %q, want %q first", shells, Shell(""))
	}
}
