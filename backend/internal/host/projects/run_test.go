package projects_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestARunCommandHasOneTerminalAndOnlyEverATrustedText(t *testing.T) {
	p := start(t, "[run]\nweb = 'echo first; sleep 600'")
	r := api.RunRequest{Folder: p.root, Name: "web"}
	_, err := bt.Try(p.Client, api.OpRun, r)
	refused(t, err, `run command "web"`)
	if _, err := bt.Try(p.Client, api.OpRun, api.RunRequest{Folder: p.root, Name: "wbe"}); err == nil || !strings.HasSuffix(err.Error(), "it has web") {
		t.Errorf("a wrong name: got %v", err)
	}
	p.trust(p.root)
	var double sync.WaitGroup
	for range 4 {
		double.Go(func() { bt.Do(t, p.Client, api.OpRun, r) })
	}
	double.Wait()
	all := p.terminals()
	if len(all) != 1 || all[0].Run != 1 || all[0].Name != "web" || all[0].Shell {
		t.Fatalf("got %+v", all)
	}
	web := api.Ref{Terminal: all[0].ID}
	bt.WaitText(t, p.Client, web.Terminal, "first")

	p.write(p.root, "berth.toml", "[run]\nweb = 'echo second; sleep 600'")
	_, err = bt.Try(p.Client, api.OpRestart, web)
	refused(t, err, "not trusted")
	if d := bt.Do(t, p.Client, api.OpRun, r); d.PID != all[0].PID {
		t.Errorf("a refused restart left %+v", d)
	}
	bt.Do(t, p.Client, api.OpStopRun, r)
	if d := p.show(web.Terminal); d.Status != api.StatusStopped || d.Outcome != "" {
		t.Errorf("stopped: %+v", d)
	}
	p.Reboot()
	_, err = bt.Try(p.Client, api.OpRun, r)
	refused(t, err, "not trusted")
	p.trust(p.root)
	if d := bt.Do(t, p.Client, api.OpRun, r); d.ID != web.Terminal {
		t.Errorf("got %+v", d)
	}
	bt.WaitText(t, p.Client, web.Terminal, "second")

	bt.Do(t, p.Client, api.OpClose, api.CloseRequest{Terminal: web.Terminal})
	bt.Do(t, p.Client, api.OpUntrust, api.FolderRef{Folder: p.root})
	_, _ = bt.Try(p.Client, api.OpHistoryReopen, api.ReopenRequest{Terminal: web.Terminal})
	revived := p.terminals()[0]
	_, err = bt.Try(p.Client, api.OpRestart, api.Ref{Terminal: revived.ID})
	if refused(t, err, "not trusted"); revived.Status != api.StatusStopped {
		t.Errorf("back from the history: %+v", revived)
	}
}

func TestTrustIsOfTheTextsThatWereSeenAndOfOneRepository(t *testing.T) {
	p := start(t, "check = 'true'")
	seen := p.trustRequest(p.root)
	p.write(p.root, "berth.toml", "check = 'false'")
	_, err := bt.Try(p.Client, api.OpTrust, seen)
	refused(t, err, "have changed")
	p.trust(p.root)

	other := bt.Repository(t)
	p.write(other, "berth.toml", "check = 'false'")
	for dir, want := range map[string]bool{p.root: true, other: false} {
		if got := bt.Do(t, p.Client, api.OpCommands, api.FolderRef{Folder: dir}).Commands[0]; got.Trusted != want {
			t.Errorf("%s: got %+v", dir, got)
		}
	}
	entries := bt.Do(t, p.Client, api.OpJournal, api.JournalRequest{})
	if !slices.ContainsFunc(entries, func(e api.Entry) bool { return e.Kind == api.KindTrusted && e.Detail.By == api.ActorPerson }) {
		t.Errorf("the journal has %+v", entries)
	}
}

func TestAnAgentAsksForTrustAndWhatItRunsHasItsRights(t *testing.T) {
	p := start(t, "[run]\nweb = 'sleep 600'")
	agent := p.As(store.ParseID(p.agent("", "").ID))
	for _, allow := range []bool{false, true} {
		var asking sync.WaitGroup
		var err error
		r := p.trustRequest(p.root)
		asking.Go(func() { _, err = bt.Try(agent, api.OpTrust, r) })
		var cards []api.Approval
		bt.Eventually(t, "there is a card", func() bool {
			cards = bt.Do(t, p.Client, api.OpApprovals, api.ApprovalsRequest{})
			return len(cards) == 1
		})
		bt.Do(t, p.Client, api.OpDecide, api.DecideRequest{ID: cards[0].ID, Allow: allow})
		asking.Wait()
		trusted := bt.Do(t, p.Client, api.OpCommands, api.FolderRef{Folder: p.root}).Commands[0].Trusted
		if !strings.Contains(cards[0].Text, "    sleep 600") || trusted != allow || (err == nil) != allow {
			t.Errorf("allow %v: trusted %v, %v, card %q", allow, trusted, err, cards[0].Text)
		}
	}
	r := api.RunRequest{Folder: p.root, Name: "web"}
	for _, byAgent := range []bool{true, false, true} {
		starter := p.Client
		if byAgent {
			starter = agent
		}
		web := bt.Do(t, starter, api.OpRun, r)
		p.RestartHost()
		_, err := bt.Try(p.As(store.ParseID(web.ID)), api.OpTurnsSeen, api.TurnRef{ID: "1"})
		if (api.CodeOf(err) == api.CodeForbidden) != byAgent {
			t.Errorf("started by an agent: %v; what only the person may do gave %v", byAgent, err)
		}
		bt.Do(t, p.Client, api.OpStopRun, r)
	}
}

// variables returns BERTH_ROOT, BERTH_WORKTREE and BERTH_PORT as a new terminal has them.
func (p *project) variables(r api.NewRequest) []string {
	p.t.Helper()
	dir := p.t.TempDir()
	r.Command = []string{"sh", "-c", `printf '%s\n%s\n%s' "$BERTH_ROOT" "$BERTH_WORKTREE" "$BERTH_PORT" >"$0/variables"`, dir}
	r.Caller = &api.Surroundings{Env: append(slices.Clone(p.Env), "BERTH_ROOT=/other", "BERTH_WORKTREE=/other", "BERTH_PORT=1")}
	d := p.exit(bt.Do(p.t, p.Client, api.OpNew, r).ID)
	bt.Do(p.t, p.Client, api.OpClose, api.CloseRequest{Terminal: d.ID})
	return strings.Split(read(dir, "variables"), "\n")
}

func TestEachWorktreeHasItsOwnVariablesAndPorts(t *testing.T) {
	p := start(t, "")
	if got := p.variables(api.NewRequest{Cwd: t.TempDir()}); strings.Join(got, "") != "" {
		t.Errorf("outside a repository: %q", got)
	}
	main := p.variables(api.NewRequest{Cwd: p.root})
	port, _ := strconv.Atoi(main[2])
	if main[0] != p.root || main[1] != p.root || port < 20000 {
		t.Fatalf("the main folder: %q", main)
	}
	if l, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port+13)); err == nil { // or else it is taken anyway
		defer func() { _ = l.Close() }()
	}
	task := p.variables(api.NewRequest{Cwd: p.root, Worktree: "task"})
	if next, _ := strconv.Atoi(task[2]); task[0] != p.root || filepath.Base(task[1]) != "task" || next == port || next == port+10 || next%10 != 0 {
		t.Errorf("after %d, a worktree has %q", port, task)
	}
	p.Reboot()
	inside := filepath.Join(task[1], "deep")
	if err := os.Mkdir(inside, 0o700); err != nil {
		t.Fatal(err)
	}
	if got := p.variables(api.NewRequest{Cwd: inside}); !slices.Equal(got, task) {
		t.Errorf("after a reboot: %q, want %q", got, task)
	}
	if got := p.variables(api.NewRequest{Cwd: inside, Env: []string{"BERTH_PORT=80"}}); got[2] != "80" {
		t.Errorf("with --env: %q", got)
	}
	bt.Do(t, p.Client, api.OpRemoveWorktree, api.RemoveWorktreeRequest{Folder: p.root, Branch: "task", Force: true})
	p.StopHost(keeper.LeaveRestart) // so that nothing else holds the lock
	if port := p.Host.Projects.PortLocked(task[1]); port != 0 {
		t.Errorf("a removed worktree keeps %d", port)
	}
}

func TestCommandsGetThePathOfTheUsersShell(t *testing.T) {
	p := start(t, "[run]\ntool = 'my-tool'")
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "my-tool"), []byte("#!/bin/sh\necho found in $PWD.\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	p.write(bin, "rc", "PATH="+bin+":$PATH\n")
	p.trust(p.root)
	caller := &api.Surroundings{Env: append(slices.Clone(p.Env), "ENV="+filepath.Join(bin, "rc"), "ZDOTDIR="+bin, "HOME="+bin)}
	p.write(bin, ".bashrc", read(bin, "rc"))
	p.write(bin, ".zshrc", read(bin, "rc"))
	d := bt.Do(t, p.Client, api.OpRun, api.RunRequest{Folder: filepath.Join(p.root, ".git"), Name: "tool", Caller: caller})
	bt.WaitText(t, p.Client, d.ID, "found in "+p.root+".")
}
