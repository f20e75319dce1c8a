package projects_test

import (
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/host/projects"
	bt "berth/backend/internal/testkit/berthtest"
)

const gatedCheck = `check = '''printf '\a'; seq 500; ` + gated + `'''`

// check begins a check, and returns what waits for its result.
func (p *project) check() func() api.Check {
	var checking sync.WaitGroup
	var result api.Check
	checking.Go(func() { result, _ = bt.Try(p.Client, api.OpCheck, api.CheckRequest{Folder: p.root}) })
	return func() api.Check {
		checking.Wait()
		return result
	}
}

// awaitChore waits until the nth run has begun, and the host has recorded that.
func (p *project) awaitChore(n int) {
	p.t.Helper()
	p.awaitRuns(n)
	bt.Eventually(p.t, "it is recorded", func() bool {
		return bt.Do(p.t, p.Client, api.OpStatus, api.None{}).Collections["running_checks"].Size == 1
	})
}

func TestACheckKeepsItsTerminalOnlyWhileItFails(t *testing.T) {
	p := start(t, gatedCheck)
	_, err := bt.Try(p.Client, api.OpCheck, api.CheckRequest{Folder: p.root})
	refused(t, err, "not trusted")
	p.trust(p.root)

	p.open("3")
	failed := p.check()()
	if failed.Result != api.CheckFailed || failed.ExitCode != 3 || !strings.HasSuffix(failed.Output, "500\nbegun\nends with 3") ||
		strings.Count(failed.Output, "\n") != 59 || !strings.Contains(failed.Command, "seq 500") {
		t.Errorf("got %+v", failed)
	}
	if alerts := p.alerts(); len(alerts) != 0 {
		t.Errorf("alerts: %+v", alerts)
	}
	p.write(p.root, "berth.toml", "check = 'echo only this; exit 2'")
	p.trust(p.root)
	if again := p.check()(); again.Terminal != failed.Terminal || again.Output != "only this" || again.State == failed.State {
		t.Errorf("after %+v got %+v", failed, again)
	}

	p.git("checkout", "berth.toml")
	p.open("0")
	passed := p.check()()
	if passed.Result != api.CheckPassed || passed.Terminal != "" || passed.State != failed.State || len(p.terminals()) != 0 {
		t.Errorf("got %+v, and terminals %+v", passed, p.terminals())
	}
	if closed := bt.Do(t, p.Client, api.OpHistory, api.None{}); len(closed) != 0 {
		t.Errorf("the history has %+v", closed)
	}
}

func TestClosingItsTerminalFailsACheck(t *testing.T) {
	p := start(t, gatedCheck)
	p.trust(p.root)
	for i, undoable := range []bool{true, false} {
		result := p.check()
		p.awaitChore(i + 1)
		bt.Do(t, p.Client, api.OpClose, api.CloseRequest{Terminal: "check", Undoable: undoable})
		if got := result(); got.Result != api.CheckFailed || !strings.HasSuffix(got.Output, "Its terminal was closed.") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestWithoutAWindowACheckTakesAfterItsCheckoutsTerminal(t *testing.T) {
	p := start(t, `check = 'test "$DATABASE" = mine'`)
	p.trust(p.root)
	bt.Do(t, p.Client, api.OpNew, api.NewRequest{Cwd: p.root, Command: []string{"true"}, Caller: &api.Surroundings{Env: []string{"DATABASE=mine"}}})
	if got := p.check()(); got.Result != api.CheckPassed {
		t.Errorf("got %+v", got)
	}
}

func TestTeardownIsARefusalUnlessItPassesInTime(t *testing.T) {
	p := start(t, "check = 'true'")
	teardown := func() error { return p.Host.Projects.Teardown(t.Context(), p.checkout(p.root)) }
	if err := teardown(); err != nil {
		t.Errorf("without one: %v", err)
	}
	p.write(p.root, "berth.toml", "teardwn = 'x'")
	refused(t, teardown(), "line 1")
	p.write(p.root, "berth.toml", "teardown = '''"+gated+"'''")
	refused(t, teardown(), "not trusted")
	p.trust(p.root)
	p.open("2")
	refused(t, teardown(), "exit code 2:\nbegun\nends with 2")

	var slow sync.WaitGroup
	slow.Go(func() { refused(t, teardown(), "stopped after 5 minutes") })
	p.awaitChore(2)
	p.Clock.Advance(projects.TeardownTime)
	slow.Wait()
	if d := p.show("teardown"); d.Status != api.StatusStopped {
		t.Errorf("got %+v", d)
	}
	p.open("0")
	if err := teardown(); err != nil || len(p.terminals()) != 0 {
		t.Errorf("got %v, and terminals %+v", err, p.terminals())
	}
}
