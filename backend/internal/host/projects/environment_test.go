package projects_test

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	bt "berth/backend/internal/testkit/berthtest"
)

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
