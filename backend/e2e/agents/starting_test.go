//go:build unix

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/environ"
	bt "berth/backend/internal/testkit/berthtest"
)

// talker begins a turn, and notes its arguments.
const talker = `echo '{"hook_event_name":"UserPromptSubmit","session_id":"abc"}' | berth hook claude
	echo "$*" >>launches; echo "up $(grep -c '' launches), with [$SETTING]"; cat`

func put(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func lastLaunch(b *bt.Installed) string {
	lines := strings.Split(strings.TrimSpace(contents(filepath.Join(b.Dir, "launches"))), "\n")
	return lines[len(lines)-1]
}

func withBash(t *testing.T, b *bt.Installed, bashrc string) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	b.Env = append(b.Env, "SHELL="+bash)
	put(t, filepath.Join(environ.Home(b.Env), ".bashrc"), bashrc)
	put(t, filepath.Join(environ.Home(b.Env), ".bash_profile"), ". ~/.bashrc")
}

func TestAnAgentStartsWiredThroughAChainOfWrappers(t *testing.T) {
	// Each runs the first claude on the PATH that is not itself, or one that it has been through.
	const wrapper = `export THROUGH="$THROUGH:$0"; IFS=:
		for dir in $PATH; do case "$THROUGH:" in *":$dir/claude:"*) ;; *) [ -x "$dir/claude" ] && exec "$dir/claude" --wrapped "$@" ;; esac; done`
	b := bt.Install(t, "")
	path := []string{script(t, "claude", wrapper), script(t, "claude", wrapper), script(t, "claude", talker), "/usr/bin", "/bin"}
	b.Env = append(b.Env, "PATH="+strings.Join(path, ":"))
	direct, shell := b.Must("new", "--agent", "claude"), b.Must("new")
	shows(b, direct, "up 1")
	b.Must("send", shell, "--enter", "claude")
	shows(b, shell, "up 2")
	for line := range strings.Lines(contents(filepath.Join(b.Dir, "launches"))) {
		equal(t, line, fmt.Sprint(strings.Count(line, "--wrapped"), strings.Count(line, "--plugin-dir")), "2 1")
	}
	reaches(b, direct, api.StateWorking)
	reaches(b, shell, api.StateWorking)
}

func TestAnAgentGetsWhatTheShellsFilesExport(t *testing.T) {
	b := install(t, "", talker)
	withBash(t, b, "case $- in *i*) ;; *) return ;; esac\necho Welcome\nexport SETTING='from .bashrc'")
	shows(b, b.Must("new", "--agent", "claude"), "with [from .bashrc]")
}

func TestAnAgentOnlyOnAProjectsPathIsWiredUp(t *testing.T) {
	b := bt.Install(t, "")
	b.Env = append(b.Env, "PATH=/usr/bin:/bin")
	withBash(t, b, "")
	id := b.Must("new")
	project := script(t, "claude", talker)
	b.Must("send", id, "--enter", "PATH="+project+":$PATH")
	b.Must("send", id, "--enter", "claude")
	shows(b, id, "up 1")
	equal(t, "wired", strings.Contains(lastLaunch(b), "--plugin-dir"), true)
	equal(t, "agent", bt.JSON[api.Terminal](b, "show", id).Agent, "claude")

	inner := b.Must("new")
	b.Must("send", inner, "--enter", "PATH="+project+":$PATH bash --norc")
	b.Must("send", inner, "--enter", "claude")
	shows(b, inner, "up 2")
	equal(t, "agent in a shell of the project's", bt.JSON[api.Terminal](b, "show", inner).Agent, "claude")
}

func TestResumeGoesThroughTheSameScriptAndStoresNoSecret(t *testing.T) {
	for _, typed := range []bool{false, true} {
		b := install(t, "", talker)
		b.Env = append(b.Env, "OUTER_KEY=outer-secret")
		put(t, filepath.Join(b.Dir, "go"), "#!/bin/sh\nexport SETTING=work API_KEY=inner-secret\nclaude --model m\n")
		var id string
		if typed {
			id = b.Must("new")
			b.Must("send", id, "--enter", "./go")
		} else {
			id = b.Must("new", "--", "./go")
		}
		shows(b, id, "up 1")
		b.Must("host", "stop")
		equal(t, "a secret is in", fmt.Sprint(holders(t, b.Home.Dir, "er-secret")), "[]")
		b.Must("resume", id)
		shows(b, id, "up 2, with [work]")
		equal(t, lastLaunch(b), strings.HasSuffix(lastLaunch(b), "--model m --resume abc"), true)
	}
}

func TestAProfileStartsAndResumesItsOwnWay(t *testing.T) {
	b := bt.Install(t, "[agents.work]\nextends = 'claude'\ncommand = ['ccw', '--model', 'sonnet']\nenv = { SETTING = '~/work' }\n"+
		"[agents.bad]\nready = '('")
	b.Env = append(b.Env, "PATH="+script(t, "ccw", `exec claude "$@"`)+":"+script(t, "claude", talker)+":/usr/bin:/bin")
	id := b.Must("new", "--agent", "work")
	shows(b, id, "up 1, with ["+environ.Home(b.Env)+"/work]")
	reaches(b, id, api.StateWorking)
	b.Must("host", "stop")
	b.Must("resume", id)
	shows(b, id, "up 2, with ["+environ.Home(b.Env)+"/work]")
	line := lastLaunch(b)
	equal(t, line, strings.Count(line, "--model sonnet") == 1 && strings.Count(line, "--plugin-dir") == 1 && strings.HasSuffix(line, "--resume abc"), true)
	if r := b.Run("new", "--agent", "bad"); r.Code == 0 || !strings.Contains(r.Stderr, "line 5") {
		t.Errorf("a bad profile gave %+v", r)
	}
}

func TestAProfilesProgramIsFoundOnItsOwnPath(t *testing.T) {
	b := bt.Install(t, "[agents.mine]\ncommand = ['tucked-away']\nenv = { PATH = '"+script(t, "tucked-away", "echo found; cat")+":/usr/bin:/bin' }")
	shows(b, b.Must("new", "--agent", "mine"), "found")
	if said := b.Run("doctor").Stdout; !strings.Contains(said, "/tucked-away") {
		t.Errorf("the doctor does not find it:\n%s", said)
	}
}

func TestAnAgentThatRefusesBerthsFlagsStartsWithoutThem(t *testing.T) {
	for _, typed := range []bool{false, true} {
		b := install(t, "", `case "$*" in *--mcp-config*) echo "You cannot use --mcp-config with an enterprise MCP config"; exit 1 ;; esac
			echo "up with [$*]"; cat`)
		var id string
		if typed {
			id = b.Must("new")
			b.Must("send", id, "--enter", "claude -- work")
		} else {
			id = b.Must("new", "--agent", "claude", "--prompt", "work")
		}
		shows(b, id, "up with [-- work]")
		equal(t, "it says why", strings.Contains(bt.JSON[api.Terminal](b, "show", id).Unwired, "refused"), true)
	}
}

func TestATerminalTakesAfterItsOwnCaller(t *testing.T) {
	const tell = `echo "[$DATABASE_URL] [$MINE] $(umask)"; cat`
	for starter, want := range map[string]string{"ls": "[] [yes] 0027", "host start": "[prod] [yes] 0027"} {
		b := bt.Install(t, "")
		as := func(umask, variable string, args ...string) string {
			cmd := exec.Command("sh", slices.Concat([]string{"-c", `umask $0; exec "$@"`, umask, b.Binary}, args)...)
			cmd.Env = append(slices.Clone(b.Env), variable)
			out, err := cmd.Output()
			if err != nil {
				t.Fatal(args, err)
			}
			return strings.TrimSpace(string(out))
		}
		as("077", "DATABASE_URL=prod", strings.Fields(starter)...)
		id := as("027", "MINE=yes", "new", "--", "sh", "-c", tell)
		shows(b, id, want)
		killHost(t, b)
		b.Must("restart", id)
		bt.Eventually(t, "it restarts as it began", func() bool { return strings.Count(b.Must("read", id, "--all"), want) == 2 })
	}
}
