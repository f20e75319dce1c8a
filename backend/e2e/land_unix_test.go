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

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// workOn makes a worktree with no terminal in it, and runs a script there.
func (s shop) workOn(branch, script string) (root string) {
	s.t.Helper()
	id := s.Must("new", "--worktree", branch, "--", "true")
	root = row(s.Installed, id).Cwd
	s.Must("close", id)
	s.sh(root, script)
	return root
}

func TestLandUpdateAndPushFromAShell(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	root := s.workOn("fix", "echo theirs >new")
	s.sh(s.Dir, "echo mine >new; git commit -q --allow-empty -m Later; git init -q --bare ~/remote; git remote add up ~/remote")
	s.Env = append(s.Env, "GIT_AUTHOR_NAME=From the shell") // which the running host lacks
	s.expect(0, "committed on fix\nmerged main into fix", "worktree", "update", "fix", "-m", "Add new")
	s.expect(3, "in the way. Commit them, or move them aside.\n  new", "worktree", "land", "fix")
	s.expect(3, `"kind": "in_the_way"`, "worktree", "land", "fix", "--json")
	s.expect(1, "no worktree", "worktree", "land", "nothing")
	s.sh(root, "echo left >left")
	s.expect(0, "pushed fix to up\nberth: warning: these are not committed, and so were not pushed:\n  left", "worktree", "push", "fix")
	s.sh(s.Dir, "rm new")
	s.expect(0, "landed fix on main", "worktree", "land", "fix", "--squash", "-m", "Fix it")
	s.expect(0, "fix has landed on main already\nremoved "+root, "worktree", "land", "fix", "--remove")
	if got := s.sh(s.Dir, "cat new left; git log -1 --format='%an: %s'"); got != "theirs\nleft\nFrom the shell: Fix it" {
		t.Errorf("the main folder has %q", got)
	}
}

func TestTheCheckHasItsCallersEnvironmentAndWaitsForNobody(t *testing.T) {
	t.Parallel()
	s := openShop(t, "")
	s.sh(s.Dir, `git config core.pager 'sleep 600'; echo "check = 'git log && echo in \$VENV, \$CI && test \$VENV = right'" >berth.toml; git add -A; git commit -qm Check`)
	s.Must("project", "trust")
	s.Dir = filepath.Join(s.workOn("fix", "mkdir src; echo new >src/new"), "src")
	s.Env = append(s.Env, "VENV=wrong", "CI=")
	s.expect(3, "in wrong, true", "worktree", "land", ".")
	s.Env = append(s.Env, "VENV=right")
	s.expect(0, "the check passed", "project", "check")
	s.expect(0, "landed fix", "worktree", "land", ".")
	if left := bt.JSON[[]api.Terminal](s.Installed, "ls"); len(left) > 0 {
		t.Errorf("the checks have left %+v", left)
	}
}

// killingGit counts the gits that Berth runs, in ~/gits. The one whose number is in ~/fatal kills the host, and goes on.
const killingGit = `#!/bin/sh
echo "$*" >>~/gits
if read -r at host <~/fatal && [ "$(grep -c '' ~/gits)" -ge "$at" ] && mv ~/fatal ~/struck; then
	touch ~/orphan; kill -9 "$host"; %[1]s "$@"; rm ~/orphan; exit
fi 2>/dev/null
exec %[1]s "$@"
`

func TestALandingThatAKillCutsShortIsFinishedOrTakenBack(t *testing.T) {
	const seed = 13
	for i, flags := range [][]string{{}, {"--squash"}, {"--remove"}, {"--squash", "--remove"}} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) {
			t.Parallel()
			s, bin, random := openShop(t, "[recovery.host]\nmax = 100\n"), t.TempDir(), rand.New(rand.NewPCG(seed, uint64(i)))
			if err := os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil, killingGit, s.sh(s.Dir, "command -v git")), 0o700); err != nil {
				t.Fatal(err)
			}
			s.sh(s.Dir, "echo 0 | tee shared mine >gone; git add -A; git commit -qm More; echo staged >>mine; git add mine; echo unstaged >>mine; echo own >untracked; : >~/fatal")
			if i%2 == 1 { // which adds an update, and a terminal that outlives the host
				s.sh(s.Dir, `echo "check = 'test -s shared'" >berth.toml; git add berth.toml; git commit -qm Check berth.toml`)
				s.Must("project", "trust")
			}
			const edits = "git status --porcelain; git diff; git diff --cached; cat untracked .env"
			before := s.sh(s.Dir, edits)
			killer := *s.Installed
			killer.Env = append(slices.Clone(s.Env), "PATH="+bin+":"+os.Getenv("PATH"))

			// The first round counts the gits. The next kills at the one that moves the base, and the rest anywhere.
			var gits []string
			for round := range 5 {
				branch := fmt.Sprint("task", round)
				root := s.workOn(branch, fmt.Sprintf("echo %[1]s | tee shared >%[1]s; rm -f gone task%[2]d", branch, round-1))
				s.sh(s.Dir, "git commit -q --allow-empty --only -m Later; : >~/gits")
				base, land := s.sh(s.Dir, "git rev-parse main"), append([]string{"worktree", "land", branch}, flags...)
				if round == 0 {
					killer.Must(land...)
					gits = strings.Split(s.sh(s.Dir, "cat ~/gits"), "\n")
					continue
				}
				at := random.IntN(len(gits))
				if round == 1 {
					at = slices.IndexFunc(gits, func(args string) bool { return strings.Contains(args, "--ff-only") })
				}
				host := hostStatus(s.Installed).PID
				s.sh(s.Dir, fmt.Sprintf("echo %d %d >~/fatal", at+1, host))
				if killer.Run(land...).Code == 0 && lives(host) {
					strike(t, host, syscall.SIGKILL)
				}
				bt.Eventually(t, "the host's last git has ended", func() bool { return s.sh(s.Dir, "[ ! -e ~/orphan ] || echo runs") == "" })
				s.sh(s.Dir, ": >~/fatal")

				moment := fmt.Sprintf("seed %d, killed at git %s", seed, gits[at])
				landed := s.sh(s.Dir, "git rev-parse main") != base
				holder := root
				if landed {
					holder = s.Dir
				}
				if got := s.sh(holder, "cat shared "+branch); got != branch+"\n"+branch || s.sh(s.Dir, edits) != before {
					t.Fatalf("%s: the work is %q, and the main folder has\n%s", moment, got, s.sh(s.Dir, edits))
				}
				// A removal that was under way is finished by the next host, and then there is nothing to ask for.
				if r := s.Run(land...); r.Code != 0 && (!landed || s.sh(s.Dir, "ls -d "+root+" 2>/dev/null || true") != "") {
					t.Fatalf("%s: the second landing gave %+v", moment, r)
				}
				if slices.Contains(flags, "--remove") {
					bt.Eventually(t, moment+": the worktree is gone", func() bool {
						_, err := os.Stat(root)
						return err != nil && len(bt.JSON[[]api.Worktree](s.Installed, "worktree", "ls")) == 1
					})
				}
				got := s.sh(s.Dir, "cat shared task*; git rev-list --first-parent --count "+base+"..main; find .git -name '*.lock' -o -name MERGE_HEAD; git fsck --no-dangling")
				if got != branch+"\n"+branch+"\n1" || s.sh(s.Dir, edits) != before {
					t.Fatalf("%s: the main folder has %q, and\n%s", moment, got, s.sh(s.Dir, edits))
				}
			}
		})
	}
}
