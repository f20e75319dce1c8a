package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

// shop is a Berth whose commands run in a repository with one commit and an ignored .env.
type shop struct {
	*berthtest.Installed
	t *testing.T
}

func openShop(t *testing.T, config string) shop {
	berthtest.NeedUnix(t)
	s := shop{berthtest.Install(t, config), t}
	s.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	s.sh(s.Dir, `git init -qb main; git config user.name test; git config user.email test@example.com
		echo .env > .gitignore; git add -A; git commit -qm Begin; echo KEY=1 > .env`)
	return s
}

func (s shop) sh(dir, script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s shop) expect(code int, text string, args ...string) berthtest.Result {
	s.t.Helper()
	r := s.Run(args...)
	if r.Code != code || !strings.Contains(r.Stdout+r.Stderr, text) {
		s.t.Errorf("berth %q: %+v, want %d and %q", args, r, code, text)
	}
	return r
}

func TestAWorktreeWithAnEditedEnvIsNotRemovedUnasked(t *testing.T) {
	s := openShop(t, "")
	id := s.Must("new", "--worktree", "fix/login", "--", "sh", "-c", "cat .env; cat")
	berthtest.WaitText(t, s.Client, id, "KEY=1")
	row := berthtest.JSON[api.Terminal](s.Installed, "show", id)
	list := berthtest.JSON[[]api.Worktree](s.Installed, "worktree", "ls")
	if len(list) != 2 || list[1].Branch != "fix/login" || list[1].Path != row.Cwd || fmt.Sprint(list[1].Terminals) != "["+id+"]" || row.Project != s.Dir {
		t.Fatalf("%+v, for %+v", list, row)
	}
	s.expect(3, "terminal "+id, "worktree", "remove", "fix/login")
	s.Must("close", id)
	s.sh(row.Cwd, "echo KEY=2 > .env")
	s.expect(3, "ignored files:\n    .env", "worktree", "remove", "fix/login")
	var removal api.Removal
	if err := json.Unmarshal([]byte(s.expect(3, ".env", "worktree", "remove", "fix/login", "--json").Stdout), &removal); err != nil || removal.Removed {
		t.Errorf("%+v, %v", removal, err)
	}
	s.sh(row.Cwd, "rm .env; git commit -q --allow-empty -m 'Half done'")
	s.expect(3, "Half done", "worktree", "remove", "fix/login")
	s.expect(0, "the branch fix/login is kept, and holds its unmerged commits", "worktree", "remove", "fix/login", "--force")
	if _, err := os.Stat(row.Cwd); err == nil {
		t.Error("the folder is still there")
	}
	s.expect(1, "no worktree", "worktree", "remove", "fix/login")
	s.expect(1, "main folder", "worktree", "remove", "main")
	s.expect(1, "cannot be a branch's name", "new", "--worktree", "a b")
	s.Dir = t.TempDir()
	s.expect(1, "not in a git repository", "worktree", "ls")
	s.expect(1, "not in a git repository", "new", "--worktree", "x")
}

func TestAProgramThatCannotStartLeavesNoWorktree(t *testing.T) {
	s := openShop(t, "")
	s.sh(s.Dir, `printf '#!/bin/sh\n' > untracked.sh; chmod +x untracked.sh`)
	s.expect(1, "untracked.sh", "new", "--worktree", "doomed", "--", "./untracked.sh")
	if left := s.sh(s.Dir, "git branch --list doomed; git worktree list | tail -n +2"); left != "" {
		t.Errorf("left %q", left)
	}
}

func TestWorktreesAskedForAtOnceAreAllMade(t *testing.T) {
	s := openShop(t, "")
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() { s.expect(0, "", "new", "--worktree", fmt.Sprint("task-", i/2), "--", "cat") })
	}
	all.Wait()
	list := berthtest.JSON[[]api.Worktree](s.Installed, "worktree", "ls")
	for _, w := range list[1:] {
		if len(list) != 5 || len(w.Terminals) != 2 {
			t.Fatalf("%+v", list)
		}
	}
}

func TestASilentTerminalGetsItsBranchToo(t *testing.T) {
	s := openShop(t, "")
	first := s.Must("new", "--", "cat")
	ctx, cancel := context.WithTimeout(t.Context(), berthtest.Patience)
	defer cancel()
	events, err := s.Client.Events(ctx)
	if err != nil {
		t.Fatal(err)
	}
	defer events.Close()
	await := func(id, branch string, added int) {
		t.Helper()
		for statuses := (map[string]api.GitStatus{}); statuses[id].Branch != branch || statuses[id].Added != added; {
			event, err := events.Next(ctx)
			if err != nil {
				t.Fatalf("%v, with %+v", err, statuses)
			}
			_ = json.Unmarshal(event.Topics[string(api.TopicGit)], &statuses) // most events lack it
		}
	}
	await(first, "main", 0)
	second := s.Must("new", "--worktree", "quiet", "--", "sh", "-c", "read go; seq 4 > out.txt; echo done")
	await(second, "quiet", 0)
	s.Must("send", second, "--enter", "go")
	await(second, "quiet", 4)
}
