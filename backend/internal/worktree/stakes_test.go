package worktree

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

var shortID = regexp.MustCompile(`^[0-9a-f]{7,} `)

// stakes returns those of a worktree, with each commit by its subject alone.
func (f clone) stakes(which string) Stakes {
	f.t.Helper()
	s := f.inspect(which).Stakes
	for _, list := range [][]string{s.Unmerged, s.Stranded} {
		for i := range list {
			list[i] = shortID.ReplaceAllString(list[i], "")
		}
	}
	return s
}

func (f clone) expectStakes(which string, want Stakes) {
	f.t.Helper()
	if got := f.stakes(which); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		f.t.Errorf("at stake: %+v, want %+v", got, want)
	}
}

// stopped runs a git command that is to end in a conflict.
func (f clone) stopped(args ...string) {
	f.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = f.path, f.Env
	if cmd.Run() == nil {
		f.t.Fatalf("git %v did not stop", args)
	}
}

func (f clone) remove(which string) (branchDeleted bool) {
	f.t.Helper()
	d := f.inspect(which)
	removal, err := f.Remove(f.t.Context(), d, f.plan("").Note)
	trash, _ := filepath.Glob(filepath.Join(filepath.Dir(d.Root), ".berth-*"))
	if err != nil || !removal.Removed || present(d.Root) || len(trash) > 0 || strings.Contains(f.at(d.common).git("worktree", "list"), d.Root) {
		f.t.Fatalf("removing gave %+v, %v, and left %q", removal, err, trash)
	}
	return removal.BranchDeleted
}

func TestRemovalNamesAllThatWouldBeLostAndOnlyThat(t *testing.T) {
	type list = []string
	for name, c := range map[string]struct {
		want Stakes
		do   func(repo, tree clone)
	}{
		"a copy, and what is rebuilt": {Stakes{}, func(_, tree clone) {
			tree.write("node_modules/x/y.js", "", "src/__pycache__/b.pyc", "", "certs/pyvenv.cfg", "", "certs/bin/python", "")
		}},
		"a copy whose original has changed": {Stakes{}, func(repo, _ clone) { repo.write(".env", "KEY=22") }},
		"the last copy":                     {Stakes{Ignored: list{".env"}}, func(repo, _ clone) { _ = os.Remove(filepath.Join(repo.path, ".env")) }},
		"an edited copy":                    {Stakes{Ignored: list{".env"}}, func(_, tree clone) { tree.write(".env", "KEY=2") }},
		"an ignored file of its own":        {Stakes{Ignored: list{"certs/"}}, func(_, tree clone) { tree.write("certs/deep/key", "") }},
		"a build folder of no project":      {Stakes{Ignored: list{"build/"}}, func(_, tree clone) { tree.write("build/notes", "", "src/dist/a.js", "") }},
		"an autostash": {Stakes{Uncommitted: list{"a.txt"}, Stashed: list{"src/b.go"}, Unmerged: list{"Change a.txt"}}, func(repo, tree clone) {
			tree.commitFiles("a.txt", "mine")
			repo.commitFiles("a.txt", "theirs")
			tree.write("src/b.go", "edited")
			tree.stopped("rebase", "--autostash", "main")
		}},
		"an earlier detached HEAD": {Stakes{Stranded: list{"Change left"}}, func(_, tree clone) {
			tree.git("checkout", "--detach")
			tree.commitFiles("left", "")
			tree.git("checkout", "work")
		}},
		"commits that were amended or picked": {Stakes{Unmerged: list{"Change picked", "Amended"}}, func(_, tree clone) {
			tree.git("checkout", "--detach")
			tree.commitFiles("picked", "")
			picked := tree.git("rev-parse", "HEAD")
			tree.git("checkout", "work")
			tree.commitFiles("first", "")
			tree.git("commit", "--amend", "-m", "Amended")
			tree.git("cherry-pick", picked)
		}},
		"a nested worktree": {Stakes{Nested: list{"certs/inner/"}, Uncommitted: list{"certs/inner/draft"}}, func(_, tree clone) {
			tree.git("worktree", "add", "-b", "inner", "certs/inner")
			tree.write("certs/inner/draft", "")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newRepo(t)
			repo.commitFiles(".gitignore", ".env\nnode_modules/\ncerts/\n__pycache__/\nbuild/\ndist/\n", "src/package.json", "{}")
			repo.write(".env", "KEY=1")
			c.do(repo, repo.add("work", ".env*"))
			repo.expectStakes("work", c.want)
			if deleted := repo.remove("work"); deleted != (c.want.Unmerged == nil) {
				t.Errorf("the branch was deleted: %v", deleted)
			}
		})
	}
}

func TestASquashedBranchGoesWithItsSettings(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	repo.write("node_modules/shared.js", "kept")
	tree := repo.add("fix/v1.2")
	tree.commitFiles("a.txt", "mine")
	tree.git("branch", "--set-upstream-to=main")
	tree.write("node_modules/cache/x", "")
	check(t, os.Symlink(filepath.Join(repo.path, "node_modules"), filepath.Join(tree.path, "node_modules", "linked")))
	check(t, os.Chmod(filepath.Join(tree.path, "node_modules", "cache"), 0o500))
	repo.squash("fix/v1.2")
	repo.expectStakes("fix/v1.2", Stakes{})
	if !repo.inspect("fix/v1.2").Merged || !repo.remove("fix/v1.2") || strings.Contains(repo.read(".git/config"), "fix/") || repo.read("node_modules/shared.js") != "kept" {
		t.Errorf("left the branches %q and the settings %q", repo.git("branch"), repo.read(".git/config"))
	}
}

func TestARemovalIsDecidedByOneRename(t *testing.T) {
	repo := newRepo(t)
	tree := repo.add("work")
	d := repo.inspect("work")
	u := Unfinished{From: d.common, Path: d.Root, Branch: "work", Commit: d.spentAt, Trash: d.Root + "-trash"}
	if removal, err := repo.FinishRemoval(t.Context(), u); err != nil || removal.Removed || !reflect.DeepEqual(repo.inspect("work"), d) {
		t.Fatalf("before the rename: %+v, %v", removal, err)
	}
	tree.commitFiles("late", "")
	check(t, os.Rename(u.Path, u.Trash))
	for range 2 {
		if removal, err := repo.FinishRemoval(t.Context(), u); err != nil || !removal.Removed || removal.BranchDeleted || present(u.Trash) {
			t.Fatalf("after the rename: %+v, %v", removal, err)
		}
	}
	if got := repo.git("log", "-1", "--format=%s", "work"); got != "Change late" {
		t.Errorf("the branch is at %q", got)
	}
}

func TestAStrangersFilterDoesNotRunToNameTheStakes(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	repo.commitFiles(".gitattributes", "a.txt filter=x\n")
	tree, mark := repo.beside("theirs"), repo.beside("ran").path
	repo.git("worktree", "add", tree.path)
	repo.git("config", "filter.x.clean", "touch '"+mark+"'; cat")
	tree.write("a.txt", "ONE\ntwo\nthree\n")
	repo.standings(noAttempts)
	if repo.expectStakes("theirs", Stakes{Uncommitted: []string{"a.txt"}}); present(mark) {
		t.Error("the filter ran")
	}
}

func TestARemovalThatGitCannotRecordLeavesTheFolder(t *testing.T) {
	repo := newRepo(t)
	tree := repo.add("fix")
	tree.write("draft", "mine\n")
	_, err := repo.Remove(t.Context(), repo.inspect("fix"), func(Unfinished) error {
		repo.write(".git/config", "[broken")
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "is as it was") || tree.read("draft") != "mine\n" {
		t.Errorf("the draft is %q, after %v", tree.read("draft"), err)
	}
}
