//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func installInProject(t *testing.T, config, toml string) *bt.Installed {
	t.Helper()
	b := bt.Install(t, config)
	b.Dir = bt.Repository(t)
	const script = `printf %s "$0" >berth.toml && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm commands`
	inFolder(t, b.Dir, script, toml)
	return b
}

func inFolder(t *testing.T, dir, script string, args ...string) {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-c", script}, args...)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
}

func killServingHost(t *testing.T, b *bt.Installed) {
	t.Helper()
	var victim int
	bt.Eventually(t, "a host serves", func() bool { s, _ := b.Client.Status(t.Context()); victim = s.PID; return s.Running })
	bt.Signal(t, victim, syscall.SIGKILL)
	bt.Eventually(t, "the next host serves", func() bool { s, _ := b.Client.Status(t.Context()); return s.Running && s.PID != victim })
}

func TestProjectTrustPrintsAllThatItAllows(t *testing.T) {
	t.Parallel()
	b := installInProject(t, "", `setup = "echo ok\u001b[2K\r\u202e\u200b #\nrun web:"`+"\n[run]\nweb = 'echo on $BERTH_PORT'")
	if r := b.Run("new", "--worktree", "a", "--", "true"); r.Code != 0 || !strings.Contains(r.Stderr, "without setup, which is not trusted") {
		t.Errorf("an untrusted setup: %+v", r)
	}
	if r := b.Run("run", "web"); r.Code != 3 || !strings.Contains(r.Stderr, "berth project trust") {
		t.Errorf("an untrusted run command: %+v", r)
	}
	if got := b.Must("project", "show"); !strings.Contains(got, "run web (not trusted):") {
		t.Errorf("show printed %s", got)
	}
	want := "setup:\n    " + `echo ok\x1b[2K\r\u202e\u200b #` + "\n    run web:\nrun web:\n    echo on $BERTH_PORT\nTrusted"
	if got := b.Must("project", "trust"); !strings.HasPrefix(got, want) {
		t.Errorf("trust printed\n%s\nwant\n%s", got, want)
	}
	b.Must("wait", b.Must("run", "web"), "--text", "on 2")

	inFolder(t, b.Dir, `printf '\nsetp = 1' >berth.toml && git -c user.name=Test -c user.email=test@example.com commit -qam broken`)
	for code, args := range [][]string{{"new", "--worktree", "b", "--", "true"}, {"project", "trust"}} {
		if r := b.Run(args...); r.Code != code || !strings.Contains(r.Stderr, `berth.toml, line 2: unknown key "setp"`) {
			t.Errorf("%s: %+v", args, r)
		}
	}

	inFolder(t, b.Dir, `rm berth.toml && git config filter.up.clean 'tr a-z A-Z' && echo 'file filter=up' >.gitattributes`)
	if got := bt.JSON[api.Commands](b, "project", "trust").Commands; len(got) != 1 || got[0] != (api.Command{Role: "filter", Name: "up", Text: "tr a-z A-Z", Trusted: true}) {
		t.Errorf("without berth.toml: %+v", got)
	}
	b.Must("project", "untrust")
	if got := b.Must("project", "show"); !strings.Contains(got, "filter up (not trusted):") {
		t.Errorf("after untrust: %s", got)
	}
}

func TestKillingTheHostAroundSetupStartsEachProgramOnce(t *testing.T) {
	t.Parallel()
	b := installInProject(t, crashConfig+`
[agents.mine]
command = ["sh", "-c", 'echo "agent $1" >>log', "mine"]
prompt = ["{prompt}"]
`, `setup = "echo setup >>log"`)
	b.Must("project", "trust")
	random := rand.New(rand.NewPCG(13, 1))
	for i := range 12 {
		d := bt.JSON[api.Terminal](b, "new", "--worktree", fmt.Sprint("task", i), "--agent", "mine", "--prompt", "go")
		time.Sleep(time.Duration(random.IntN(25_000)) * time.Microsecond)
		killServingHost(t, b)
		ended := bt.JSON[api.Terminal](b, "wait", d.ID, "--exit")
		if log, _ := os.ReadFile(filepath.Join(d.Cwd, "log")); string(log) != "setup\nagent go\n" || ended.Run != 2 || ended.Duty != nil {
			t.Errorf("kill %d: the log is %q, and the terminal %+v", i, log, ended)
		}
	}
}

func TestOneCheckAnswersAllWhoWaitAndOutlivesTheHost(t *testing.T) {
	t.Parallel()
	b := installInProject(t, "", `check = "echo x >>.git/runs; until [ -e .git/gate ]; do sleep .02; done; echo 2 tests failed; exit 1"`)
	b.Must("project", "trust")
	var waiting sync.WaitGroup
	for range 2 {
		waiting.Go(func() {
			if r := b.Run("project", "check"); r.Code != 1 || !strings.Contains(r.Stderr, "2 tests failed") {
				t.Errorf("got %+v", r)
			}
		})
	}
	runs := func() string { data, _ := os.ReadFile(filepath.Join(b.Dir, ".git/runs")); return string(data) }
	bt.Eventually(t, "the check is recorded", func() bool { s, _ := b.Client.Status(t.Context()); return s.Collections["running_checks"].Size == 1 })
	killServingHost(t, b)
	if all := bt.JSON[[]api.Terminal](b, "ls"); len(all) != 1 || all[0].Run != 1 || all[0].Status != api.StatusRunning || len(runs()) > 2 {
		t.Errorf("after the kill: runs %q, terminals %+v", runs(), all)
	}
	inFolder(t, b.Dir, "touch .git/gate")
	waiting.Wait()
}

func TestCommandsThatWillNotRunAsMeantAreWarnedOf(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	s.sh(s.Dir, `printf 'setup = "true"\n[run]\ncheck = "true"\n' >berth.toml`)
	s.expect(0, "check is below [run]", "project", "trust")
	s.expect(0, "only what is committed", "new", "--worktree", "fix", "--", "true")
}
