//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pty"
	bt "berth/backend/internal/testkit/berthtest"
)

// mergedTask starts a terminal in a new worktree, whose one commit is then squashed into main.
func (s shop) mergedTask(branch string, command ...string) api.Terminal {
	s.t.Helper()
	d := row(s.Installed, s.Must(append([]string{"new", "--worktree", branch}, command...)...))
	s.sh(d.Cwd, fmt.Sprintf("echo %[1]s > %[1]s.txt; git add -A; git commit -qm %[1]s; cd %[2]q; git merge -q --squash %[1]s; git commit -qm Squash", branch, s.Dir))
	return d
}

func (s shop) tidy(args ...string) map[string]api.Tidied {
	all := map[string]api.Tidied{}
	for _, one := range bt.JSON[[]api.Tidied](s.Installed, append([]string{"worktree", "prune"}, args...)...) {
		all[one.Branch] = one
	}
	return all
}

func isThere(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestPruneRemovesTheMergedAndSaysWhyTheRestStay(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	shell, resting, working := s.mergedTask("shell"), s.mergedTask("resting"), s.mergedTask("working")
	s.Must("state", "done", "--from", resting.ID)
	s.Must("state", "working", "--from", working.ID)
	command := s.mergedTask("command")
	s.Must("send", command.ID, "--enter", "sh -c 'echo run$?; exec sleep 600'")
	bt.WaitText(t, s.Client, command.ID, "run0")
	s.mergedTask("program", "--", "cat")
	s.sh(s.mergedTask("dirty").Cwd, "touch draft")
	s.sh(s.mergedTask("secret").Cwd, "echo KEY=2 > .env")
	s.sh(s.mergedTask("further").Cwd, "touch more; git add more; git commit -qm More")
	s.Must("new", "--worktree", "fresh")
	reviewed := s.mergedTask("reviewed").Cwd
	bt.Do(t, s.Client, api.OpAddComment, api.AddCommentRequest{
		Folder: reviewed, State: s.sh(reviewed, "git rev-parse HEAD^{tree}"), Path: "reviewed.txt", Line: 1, Text: "Why\nthis?",
	})
	want := map[string]string{
		"shell": "", "resting": "", "working": "busy", "command": "busy", "program": "busy", "dirty": "uncommitted files: draft", "secret": ".env",
		"further": "not merged into main", "fresh": "no commits", "reviewed": "reviewed.txt:1: Why this?",
	}
	for _, args := range [][]string{{"--dry-run"}, nil} {
		got := s.tidy(args...)
		for branch, why := range want {
			one, gone := got[branch], why == "" && args == nil
			if !strings.Contains(one.Skipped, why) || (one.Skipped == "") != (why == "") || one.Removed != gone || one.BranchDeleted != gone || isThere(one.Path) == gone {
				t.Errorf("%q left %s as %+v", args, branch, one)
			}
		}
	}
	if history := s.Must("history"); lives(shell.PID) || strings.Count(history, "\n") != 2 {
		t.Errorf("the shell lives: %v, and the history is %s", lives(shell.PID), history)
	}
	s.expect(0, "kept: it is busy", "worktree", "prune")
	s.expect(0, "merged, uncommitted", "worktree", "ls")
}

func TestRemoveClosesAMergedWorktreesIdleShellAndNoOther(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	idle, waiting, forced := s.mergedTask("idle"), s.mergedTask("waiting"), s.mergedTask("forced")
	s.Must("send", waiting.ID, "--enter", "berth wait "+forced.ID+" --exit && echo deployed")
	bt.Eventually(t, "it waits", func() bool {
		job, _ := pty.Foreground(waiting.PID)
		return slices.Contains(job.Args, "wait")
	})
	s.expect(3, "running programs", "worktree", "remove", "waiting")
	s.expect(0, "its branch, which was merged", "worktree", "remove", "idle")
	s.expect(0, "removed", "worktree", "remove", "forced", "--force")
	if lives(idle.PID) || !lives(waiting.PID) || !lives(forced.PID) {
		t.Errorf("idle lives: %v, waiting: %v, forced: %v", lives(idle.PID), lives(waiting.PID), lives(forced.PID))
	}
}

func TestAnAgentAsksBeforeItPrunes(t *testing.T) {
	t.Parallel()
	s, bin := openShop(t, ""), t.TempDir()
	done := s.mergedTask("done")
	s.sh(bin, `printf '#!/bin/sh\nberth worktree prune --dry-run\nberth worktree prune\necho denied $?\nberth worktree prune\nexec cat\n' >claude; chmod +x claude`)
	agent := bt.Do(t, s.Client, api.OpNew, api.NewRequest{Agent: "claude", Path: bin, Cwd: s.Dir}).ID
	for _, step := range [][2]string{{"would be removed", "deny"}, {"denied 3", "approve"}} {
		bt.WaitText(t, s.Client, agent, step[0])
		var cards []api.Approval
		bt.Eventually(t, "a card is up", func() bool {
			cards = bt.JSON[[]api.Approval](s.Installed, "approvals")
			return len(cards) == 1
		})
		if !isThere(done.Cwd) || !strings.Contains(cards[0].Text, "Remove all merged worktrees of "+s.Dir) {
			t.Fatalf("the worktree is there: %v, before any answer to %q", isThere(done.Cwd), cards[0].Text)
		}
		s.Must(step[1], cards[0].ID)
	}
	bt.WaitText(t, s.Client, agent, "removed, with its branch")
}

func TestRemovalRunsTheTeardownAndEndsWhatServes(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	s.sh(s.Dir, `cat > berth.toml <<'END'
teardown = 'test ! -e "$BERTH_ROOT/.git/stuck" || { echo still up; exit 4; }; ls > "$BERTH_ROOT/.git/torn"'
[run]
web = "trap '' HUP; echo serving; exec sleep 600"
END
git add -A; git commit -qm Commands`)
	first, second := s.mergedTask("first"), s.mergedTask("second")
	s.Must("close", first.ID)
	s.Must("close", second.ID)
	s.expect(3, "not trusted", "worktree", "remove", "first")
	s.Must("project", "trust")
	web := bt.Do(t, s.Client, api.OpRun, api.RunRequest{Folder: first.Cwd, Name: "web"})
	bt.WaitText(t, s.Client, web.ID, "serving")
	s.sh(s.Dir, "touch .git/stuck")
	s.expect(3, "still up", "worktree", "remove", "first")
	if !lives(web.PID) || !isThere(first.Cwd) {
		t.Fatal("a failed teardown did not stop the removal")
	}
	ask := api.RemoveWorktreeRequest{Folder: s.Dir, Branch: "second"}
	ask.Accept = bt.Do(t, s.Client, api.OpRemoveWorktree, ask).Stamp
	if removal := bt.Do(t, s.Client, api.OpRemoveWorktree, ask); !removal.Removed || !strings.Contains(removal.Teardown, "exit code 4") {
		t.Errorf("accepting the failure gave %+v", removal)
	}
	s.sh(s.Dir, "rm .git/stuck")
	s.expect(0, "its branch, which was merged", "worktree", "remove", "first")
	if left := bt.JSON[[]api.Terminal](s.Installed, "ls"); lives(web.PID) || len(left) > 0 || !strings.Contains(s.sh(s.Dir, "cat .git/torn"), "first.txt") {
		t.Errorf("the server lives: %v, with %+v", lives(web.PID), left)
	}
}

func TestWorkThatATerminalSavesAsItClosesIsKept(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	d := s.mergedTask("work", "--", "sh", "-c", `trap 'sleep 0.3; echo last > saved.txt; exit' HUP; echo ready; while :; do sleep 0.05; done`)
	bt.WaitText(t, s.Client, d.ID, "ready")
	ask := api.RemoveWorktreeRequest{Folder: s.Dir, Branch: "work", Close: true}
	ask.Accept = bt.Do(t, s.Client, api.OpRemoveWorktree, ask).Stamp
	if removal := bt.Do(t, s.Client, api.OpRemoveWorktree, ask); removal.Removed || !slices.Equal(removal.Uncommitted.Names, []string{"saved.txt"}) {
		t.Errorf("got %+v", removal)
	}
}

func TestAnAgentOccupiesItsWorktreeAndIsNamedOnceItHasExited(t *testing.T) {
	t.Parallel()
	s, bin := openShop(t, ""), t.TempDir()
	s.sh(bin, `printf '#!/bin/sh\necho ready; read line\n' > claude; chmod +x claude`)
	d := row(s.Installed, s.Must("new", "--worktree", "work", "--attempts", "task", "--", filepath.Join(bin, "claude")))
	s.Must("new", "--worktree", "plain", "--", "cat")
	bt.WaitText(t, s.Client, d.ID, "ready")
	if p := bt.Do(t, s.Client, api.OpProject, api.FolderRef{Folder: s.Dir + " "}); p.Folder != s.Dir || !slices.Equal(p.Occupied, []string{"work"}) {
		t.Errorf("got %+v", p)
	}
	s.Must("send", d.ID, "--enter", "bye")
	s.Must("wait", d.ID, "--exit")
	s.expect(3, "agents that have exited", "worktree", "remove", "work")
	standing := func() api.Worktree { return bt.JSON[[]api.Worktree](s.Installed, "worktree", "ls")[2] }
	if w := standing(); w.Attempts != "task" || w.Port == 0 {
		t.Errorf("got %+v", w)
	}
	s.sh(s.Dir, "git worktree remove --force work")
	s.Must("new", "--worktree", "work", "--", "cat")
	if w := standing(); w.Attempts != "" || w.Path != d.Cwd {
		t.Errorf("the next at its path is %+v", w)
	}
}

func TestARemovalThatAKillCutsShortIsFinishedOrNeverBegan(t *testing.T) {
	t.Parallel()
	s, random := openShop(t, "[recovery.host]\nmax = 100\n"), rand.New(rand.NewPCG(13, 1))
	s.sh(s.Dir, "echo node_modules >> .gitignore; mkdir src; for i in $(seq 200); do echo $i > src/$i; done; git add -A; git commit -qm Files")
	dirty := s.mergedTask("dirty")
	s.sh(dirty.Cwd, "echo draft > draft")
	folder, fates := filepath.Dir(dirty.Cwd), map[bool]int{}
	for round := range 12 {
		branch, forced := fmt.Sprint("task", round), round%2 == 1
		d := s.mergedTask(branch)
		s.sh(d.Cwd, "cp -R src node_modules; git branch -q --set-upstream-to=main")
		args := []string{"worktree", "prune"}
		if forced {
			s.sh(d.Cwd, "echo unmerged > more; git add more; git commit -qm More")
			args = []string{"worktree", "remove", "--force", branch}
		}
		host, removal := hostStatus(s.Installed).PID, s.Command(t.Context(), args...)
		if err := removal.Start(); err != nil {
			t.Fatal(err)
		}
		// Most kills aim at the short time after the folder has gone.
		pause := time.Duration(random.IntN(150_000)) * time.Microsecond
		if round%3 > 0 {
			for began := time.Now(); isThere(d.Cwd) && time.Since(began) < bt.Patience; {
				time.Sleep(200 * time.Microsecond)
			}
			pause /= 5
		}
		time.Sleep(pause)
		bt.Signal(t, host, syscall.SIGSTOP) // so that it does not see its client go
		_, _ = removal.Process.Kill(), removal.Wait()
		strike(t, host, syscall.SIGKILL)

		list := bt.JSON[[]api.Worktree](s.Installed, "worktree", "ls")
		i := slices.IndexFunc(list, func(w api.Worktree) bool { return w.Branch == branch })
		stays := i >= 0
		fates[stays]++
		if left, _ := os.ReadDir(folder); len(left) != len(list)-1 || stays && (list[i].Dirty || list[i].Missing || list[i].Merged == forced) {
			t.Fatalf("round %d left %v, and %+v", round, left, list)
		}
		hasBranch, hasSettings := s.sh(s.Dir, "git branch --list "+branch) != "", strings.Contains(s.sh(s.Dir, "cat .git/config"), `"`+branch+`"`)
		if hasBranch != (stays || forced) || hasSettings != hasBranch || forced && s.sh(s.Dir, "git show "+branch+":more") != "unmerged" {
			t.Fatalf("round %d: it stays: %v, its branch: %v, its settings: %v", round, stays, hasBranch, hasSettings)
		}
		if stays {
			s.sh(d.Cwd, "diff -r src node_modules; test -s .env")
			s.Must(args...)
		}
		s.sh(s.Dir, fmt.Sprintf("git show main:%s.txt; test -s %q/draft; test -z \"$(find .git -name '.berth-*' -o -name '*.lock')\"", branch, dirty.Cwd))
	}
	if s.sh(s.Dir, "git fsck --no-dangling"); fates[false] == 0 {
		t.Errorf("no removal was finished: %v", fates)
	}
	t.Logf("%d never began, and %d were finished", fates[true], fates[false])
}
