package config

import (
	"reflect"
	"strings"
	"testing"
)

const twoProfiles = `[agents.work] # at the office
extends = "claude"
command = ["ccw", "--model", "sonnet"]
env = { CLAUDE_CONFIG_DIR = "~/.claude-work" }

[agents.mine]
command = ["mine"]
prompt = []
ready = '^>$'
`

func TestABadProfileCostsOnlyItself(t *testing.T) {
	for text, want := range map[string]string{
		"command = ['x']\nready = '(open'":     "12 ready is not a regular expression",
		"command = 'x --fast'":                 "11 command must be a list",
		"comand = ['x']":                       "11 unknown key",
		"extends = 'clod'":                     "11 extends names \"clod\"",
		"extends = 'bad'":                      "11 extends goes round",
		"ready = '>'":                          "10 command is missing",
		"command = ['x']\nprompt = ['--task']": "12 prompt must hold {prompt}",
		"command = ['x']\nenv = { A = 1 }":     "12 env.A",
	} {
		c, err := Load(file(t, twoProfiles+"[agents.bad]\n"+text+"\n[terminal]\nscrollback = 77\n"))
		if err != nil || c.Terminal.Scrollback != 77 || len(c.Agents) != 2 || len(c.BadProfiles) != 1 {
			t.Errorf("%s gave %v and %+v", text, err, c.BadProfiles)
			continue
		}
		line, cause, _ := strings.Cut(want, " ")
		if got := Warning("f", c.BadProfiles[0]); !strings.Contains(got, "line "+line+":") || !strings.Contains(got, cause) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

func TestProfilesSurviveBeingPrinted(t *testing.T) {
	before, _ := Load(file(t, twoProfiles))
	after, err := Load(file(t, Format(before)))
	if err != nil || len(before.Agents) != 2 || !reflect.DeepEqual(before.Agents, after.Agents) {
		t.Errorf("%+v became %+v, %v", before.Agents, after.Agents, err)
	}
}

func TestAProfileIsEditedInPlace(t *testing.T) {
	path := file(t, twoProfiles)
	for _, values := range []map[string]any{
		{"agents.new.command": []any{"new"}, "agents.new.env.A": "b"},
		{"agents.work.env.OTHER": "1", "agents.work.command": nil},
		{"agents.mine": nil},
	} {
		if err := Set(path, values); err != nil {
			t.Fatal(values, err)
		}
	}
	c, _ := Load(path)
	work := c.Agents["work"]
	if len(c.Agents) != 2 || c.Agents["new"].Env["A"] != "b" || len(work.Env) != 2 || work.Command != nil || !strings.Contains(contents(t, path), "# at the office") {
		t.Errorf("the file is now:\n%s", contents(t, path))
	}
	before := contents(t, path)
	if err := Set(path, map[string]any{"agents.new.ready": "(open"}); err == nil || contents(t, path) != before {
		t.Errorf("a mistake was saved: %v", err)
	}
}
