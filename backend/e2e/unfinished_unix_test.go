//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAWorktreeThatAKillCutsShortIsFinishedOrTakenBack(t *testing.T) {
	for _, hook := range []string{"reference-transaction", "post-checkout"} {
		t.Run(hook, func(t *testing.T) {
			t.Parallel()
			s, marks := openShop(t, ""), t.TempDir()
			// git waits in the hook, the first time, until the host is dead.
			script := "#!/bin/sh\nmkdir " + marks + "/held 2>/dev/null || exit 0\nwhile [ -d " + marks + " ] && [ ! -e " + marks + "/go ]; do sleep 0.05; done\n"
			if err := os.WriteFile(filepath.Join(s.Dir, ".git", "hooks", hook), []byte(script), 0o700); err != nil {
				t.Fatal(err)
			}
			s.Must("host", "start")
			first := s.Command(t.Context(), "new", "--worktree", "try", "--", "cat")
			if err := first.Start(); err != nil {
				t.Fatal(err)
			}
			bt.Eventually(t, "git is in its hook", func() bool { _, err := os.Stat(marks + "/held"); return err == nil })
			host := hostStatus(s.Installed).PID
			bt.Signal(t, host, syscall.SIGSTOP) // so that it does not see its client go
			_, _ = first.Process.Kill(), first.Wait()
			strike(t, host, syscall.SIGKILL)
			if err := os.WriteFile(marks+"/go", nil, 0o600); err != nil {
				t.Fatal(err)
			}

			d := row(s.Installed, s.Must("new", "--worktree", "try", "--", "cat"))
			if env, _ := os.ReadFile(filepath.Join(d.Cwd, ".env")); string(env) != "KEY=1\n" {
				t.Errorf("the worktree's .env is %q", env)
			}
			if left, _ := os.ReadDir(filepath.Dir(d.Cwd)); len(left) != 1 || len(bt.JSON[[]api.Worktree](s.Installed, "worktree", "ls")) != 2 {
				t.Errorf("the folder of worktrees has %v", left)
			}
			if status := s.sh(d.Cwd, "git status --porcelain"); strings.TrimSpace(status) != "" {
				t.Errorf("the worktree has %s", status)
			}
		})
	}
}
