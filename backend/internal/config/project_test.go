package config

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
)

const sampleProject = `# Café
setup = """
npm ci
npm run build
"""
check = 'npm test'
teardown = ""

[run]
web = "npm run dev -- --port $BERTH_PORT"
"api v2" = "go run ."
`

func TestAProjectReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := []api.Command{
		{Role: api.RoleSetup, Text: "npm ci\nnpm run build"}, {Role: api.RoleCheck, Text: "npm test"},
		{Role: api.RoleRun, Name: "web", Text: "npm run dev -- --port $BERTH_PORT"}, {Role: api.RoleRun, Name: "api v2", Text: "go run ."},
	}
	for _, text := range []string{sampleProject, strings.ReplaceAll(sampleProject, "\n", "\r\n"), strings.TrimSpace(sampleProject)} {
		for _, enc := range []encoding{{}, {mark: true}, {binary.LittleEndian, true}, {binary.BigEndian, true}, {binary.LittleEndian, false}} {
			if got, err := ParseProject(enc.encode([]byte(text))); err != nil || !slices.Equal(got, want) {
				t.Errorf("%v of %q: got %v, %v", enc, text, got, err)
			}
		}
	}
	for _, text := range []string{`run = { web = "x" }`, `run.web = "x"`} {
		if got, err := ParseProject([]byte(text)); err != nil || !slices.Equal(got, []api.Command{{Role: api.RoleRun, Name: "web", Text: "x"}}) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestAMistakeInAProjectIsNamedWithItsLine(t *testing.T) {
	many := "[run]\n"
	for i := range api.MaxRunCommands + 1 {
		many += fmt.Sprintf("n%d = 'x'\n", i)
	}
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"\nsteup = 'x'", 2, `unknown key "steup" (did you mean "setup"?)`},
		{"Check = 'x'", 1, `did you mean "check"?`},
		{"setup = 'x'\n[scripts]\nweb = 'y'", 2, "the keys are setup, check"},
		{"setup = ['npm', 'ci']", 1, "setup must be one command in quotes"},
		{"check = true", 1, "check must be one command"},
		{"[setup]\ncommand = 'x'", 1, "setup must be one command"},
		{"run = 'npm start'", 1, "run is a table"},
		{"[[run]]\nweb = 'x'", 1, "run is a table"},
		{"[run]\nweb = 3000", 2, "run.web must be one command"},
		{"[run.web]\ncommand = 'x'", 1, "run.web must be one command"},
		{"[run]\n\"a\\u202eb\" = 'x'", 2, "visible text"},
		{"setup = 'a'\n\nsetup = 'b'", 3, "already"},
		{"[run]\nweb = 'a'\nweb = 'b'", 3, "already"},
		{"[run]\n[run]", 2, "already"},
		{"setup = npm ci", 1, "write the command in quotes"},
		{"setup = “npm ci”", 1, "straight quotes"},
		{"# one\nsetup = 'caf\xe9'", 2, "save the file as UTF-8"},
		{`setup = "a\u0000b"`, 1, "NUL"},
		{"setup = '" + strings.Repeat("x", api.MaxScriptBytes+1) + "'", 1, "longer than 16 KiB"},
		{many, api.MaxRunCommands + 2, "more than 100"},
	} {
		got, err := ParseProject([]byte(c.text))
		if prefix := fmt.Sprintf("berth.toml, line %d: ", c.line); got != nil || err == nil ||
			!strings.HasPrefix(err.Error(), prefix) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, %v; want %s%s", c.text, got, err, prefix, c.want)
		}
	}
}

func TestAHugeProjectFileIsRefused(t *testing.T) {
	root := t.TempDir()
	if got, err := LoadProject(root); got != nil || err != nil {
		t.Errorf("without a file: got %v, %v", got, err)
	}
	if err := os.WriteFile(filepath.Join(root, ProjectFile), []byte(strings.Repeat("#\n", api.MaxProjectBytes)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadProject(root); err == nil || !strings.Contains(err.Error(), "larger than 256 KiB") {
		t.Errorf("got %v", err)
	}
}
