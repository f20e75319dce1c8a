package projects_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	bt "berth/backend/internal/testkit/berthtest"
)

const gatedSetup = `setup = '''printf '\a\033]9;hello\a'; ` + gated + `'''`

func (p *project) expectStartedOnce(d api.Terminal, prompt string) {
	p.t.Helper()
	bt.WaitText(p.t, p.Client, d.ID, "ready")
	if now := p.show(d.ID); read(d.Cwd, "started") != prompt+"\n" || now.Duty != nil || now.Budgets.Process.Used != 0 {
		p.t.Errorf("started with %q, as %+v", read(d.Cwd, "started"), now)
	}
}

func TestTheAgentStartsAfterSetupWithItsPromptAndItsQueue(t *testing.T) {
	p := start(t, gatedSetup)
	p.trust(p.root)
	d := p.agent("task", "fix it")
	if want := (api.Duty{Role: api.RoleSetup, Root: d.Worktree, First: true}); d.Duty == nil || *d.Duty != want || d.Worktree != d.Cwd {
		t.Fatalf("got %+v", d)
	}
	bt.WaitText(t, p.Client, d.ID, "begun")
	queued := bt.Do(t, p.Client, api.OpQueueAdd, api.QueueRequest{Terminal: d.ID, Text: "then this"})
	if queued.Paused || queued.Obstacle != "" {
		t.Errorf("queued as %+v", queued)
	}
	for _, r := range []api.WaitRequest{{Exit: true}, {State: api.StateIdle}, {State: api.StateWorking}, {State: api.StateWaiting}} {
		r.Terminal, r.Timeout = d.ID, 1
		if _, err := bt.Try(p.Client, api.OpWait, r); api.CodeOf(err) != api.CodeTimeout {
			t.Errorf("%+v during setup: got %v", r, err)
		}
	}
	if alerts := p.alerts(); len(alerts) > 0 || read(d.Cwd, "started") != "" {
		t.Errorf("during setup: alerts %v, started %q", alerts, read(d.Cwd, "started"))
	}
	p.open("0")
	p.expectStartedOnce(d, "fix it")
	bt.Eventually(t, "the queued prompt is typed", func() bool { return read(d.Cwd, "typed") == "then this\n" })

	if again := p.agent("task", "more"); again.Duty != nil || p.runs() != 1 {
		t.Errorf("a second terminal has %+v, and setup ran %d times", again.Duty, p.runs())
	}
}

func TestWaitingForTheExitOutlastsSetup(t *testing.T) {
	p := start(t, `setup = "cd ..; true"`)
	p.trust(p.root)
	d := bt.Do(t, p.Client, api.OpNew, api.NewRequest{Cwd: p.root, Worktree: "task", Command: []string{"sh", "-c", "exit 7"}})
	if ended := p.exit(d.ID); *ended.ExitCode != 7 || ended.Run != 2 || ended.Cwd != d.Cwd {
		t.Errorf("got %+v", ended)
	}
}

func TestAFailedSetupNeedsThePersonWhoMayRetryOrSkipIt(t *testing.T) {
	p := start(t, gatedSetup)
	p.trust(p.root)
	d := p.agent("task", "fix it")
	p.open("5")
	if ended := p.exit(d.ID); *ended.ExitCode != 5 || ended.State != api.StateWaiting || ended.Run != 1 || read(d.Cwd, "started") != "" {
		t.Errorf("got %+v", ended)
	}
	if alerts := p.alerts(); len(alerts) != 1 || alerts[0].Text != "Setup failed with exit code 5." {
		t.Errorf("alerts: %+v", alerts)
	}
	if _, err := bt.Try(p.Client, api.OpWait, api.WaitRequest{Terminal: d.ID, State: api.StateDone}); err == nil || !strings.Contains(err.Error(), "setup") {
		t.Errorf("a wait for the agent: got %v", err)
	}
	bt.Do(t, p.Client, api.OpSeen, api.Ref{Terminal: d.ID})
	p.RestartHost()
	if alerts := p.alerts(); len(alerts) != 0 {
		t.Errorf("told again: %+v", alerts)
	}

	p.write(d.Cwd, "berth.toml", `setup = "touch changed"`)
	_, err := bt.Try(p.Client, api.OpRestart, api.Ref{Terminal: d.ID})
	refused(t, err, "not trusted")
	p.trust(d.Cwd)
	bt.Do(t, p.Client, api.OpRestart, api.Ref{Terminal: d.ID})
	p.expectStartedOnce(d, "fix it")
	if _, err := os.Stat(filepath.Join(d.Cwd, "changed")); err != nil {
		t.Error(err)
	}

	for branch, code := range map[string]string{"failed": "1", "running": ""} {
		runs := p.runs()
		other := p.agent(branch, "go on")
		p.awaitRuns(runs + 1)
		if code != "" {
			p.open(code)
			p.exit(other.ID)
		}
		for range 2 {
			bt.Do(t, p.Client, api.OpSkipSetup, api.SkipRequest{Terminal: other.ID})
		}
		p.expectStartedOnce(other, "go on")
	}
}

func TestSetupAndItsPromptOutliveTheHostAndTheMachine(t *testing.T) {
	p := start(t, gatedSetup)
	p.trust(p.root)
	d := p.agent("unwatched", "one")
	p.awaitRuns(1)
	p.StopHost(keeper.LeaveRestart)
	p.open("0")
	bt.Eventually(t, "setup has ended", func() bool { return read(p.root, ".git/gate") == "" })
	p.StartHost()
	p.expectStartedOnce(d, "one")

	d = p.agent("rebooted", "two")
	p.awaitRuns(2)
	p.Reboot()
	if now := p.show(d.ID); now.Status != api.StatusStopped || now.Duty == nil || now.State != api.StateIdle {
		t.Fatalf("after a reboot: %+v", now)
	}
	bt.Do(t, p.Client, api.OpRestart, api.Ref{Terminal: d.ID})
	p.open("0")
	p.expectStartedOnce(d, "two")
	bt.Eventually(t, "its worktree is known", func() bool { return p.show(d.ID).Worktree == d.Cwd })
}

func TestAgentsStartedTogetherShareOneSetup(t *testing.T) {
	p := start(t, gatedSetup+"\n[run]\nweb = 'echo serving; sleep 600'")
	p.trust(p.root)
	var both [2]api.Terminal
	var starting sync.WaitGroup
	for i := range both {
		starting.Go(func() { both[i] = p.agent("task", "go") })
	}
	starting.Wait()
	if both[0].Duty == nil || both[1].Duty == nil || both[0].Duty.Waits == both[1].Duty.Waits {
		t.Fatalf("got %+v and %+v", both[0].Duty, both[1].Duty)
	}
	dir := both[0].Cwd
	web := bt.Do(t, p.Client, api.OpRun, api.RunRequest{Folder: dir, Name: "web"})
	if shell := bt.Do(t, p.Client, api.OpNew, api.NewRequest{Cwd: p.root, Worktree: "task"}); shell.Duty != nil || !web.Duty.Waits {
		t.Errorf("a shell has %+v, and a run command %+v", shell.Duty, web.Duty)
	}
	p.open("4")
	for _, d := range append(both[:], web) {
		if ended := p.exit(d.ID); *ended.ExitCode != 4 {
			t.Errorf("got %+v", ended)
		}
	}
	if alerts := p.alerts(); len(alerts) != 1 || p.runs() != 1 {
		t.Errorf("%d runs, and alerts %+v", p.runs(), alerts)
	}
	bt.Do(t, p.Client, api.OpRestart, api.Ref{Terminal: both[1].ID})
	p.open("0")
	bt.Eventually(t, "both have started", func() bool { return read(dir, "started") == "go\ngo\n" })
	bt.WaitText(t, p.Client, web.ID, "serving")
	if now := p.show(web.ID); p.runs() != 2 || now.Duty.Role != api.RoleRun {
		t.Errorf("setup ran %d times, and the run command is %+v", p.runs(), now.Duty)
	}
}

func TestAnUntrustedSetupIsOfferedUntilItHasRun(t *testing.T) {
	p := start(t, gatedSetup)
	d := p.agent("task", "go")
	p.expectStartedOnce(d, "go")
	unprepared := func() bool { return bt.Do(t, p.Client, api.OpProjectFile, api.FolderRef{Folder: d.Cwd}).Unprepared }
	r := api.RunRequest{Folder: d.Cwd}
	_, err := bt.Try(p.Client, api.OpSetup, r)
	if refused(t, err, "not trusted"); !unprepared() || p.runs() != 0 {
		t.Errorf("unprepared: %v, runs: %d", unprepared(), p.runs())
	}
	p.trust(p.root)
	setup := bt.Do(t, p.Client, api.OpSetup, r)
	if again := bt.Do(t, p.Client, api.OpSetup, r); again.ID != setup.ID {
		t.Errorf("terminals %s and %s", setup.ID, again.ID)
	}
	p.open("0")
	if ended := p.exit(setup.ID); *ended.ExitCode != 0 || unprepared() || p.runs() != 1 {
		t.Errorf("unprepared: %v, runs: %d, %+v", unprepared(), p.runs(), ended)
	}
}

func TestAProgramThatCannotFollowItsSetupSaysSo(t *testing.T) {
	p := start(t, `setup = 'rm "$BERTH_ROOT/.git/tool"'`)
	p.trust(p.root)
	tool := filepath.Join(p.root, ".git", "tool")
	if err := os.WriteFile(tool, []byte("#!/bin/sh\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	d := bt.Do(t, p.Client, api.OpNew, api.NewRequest{Cwd: p.root, Worktree: "task", Command: []string{tool}})
	if ended := p.exit(d.ID); !strings.HasPrefix(ended.Problem, "Not started") || ended.State != api.StateWaiting {
		t.Errorf("got %+v", ended)
	}
}
