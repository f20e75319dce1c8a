package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
)

func TestProjectIsTheMainFolder(t *testing.T) {
	repo, plain := newRepo(t), t.TempDir()
	tree := repo.add("fix/login")
	for dir, want := range map[string]string{
		repo.path:                              repo.path,
		filepath.Join(repo.path, "src"):        repo.path,
		filepath.Join(repo.path, "gone", "by"): repo.path,
		filepath.Join(tree.path, "src"):        repo.path,
		plain:                                  plain,
		"":                                     "",
	} {
		if got := Project(dir); got != want {
			t.Errorf("Project(%q) = %q, want %q", dir, got, want)
		}
	}
}

func TestAddCopiesTheListedIgnoredFilesOnly(t *testing.T) {
	repo := newRepo(t)
	repo.write(".env", "KEY=1", "src/.env", "KEY=2", "node_modules/x/.env", "no", "certs/dev/key.pem", "pem", "notes.txt", "untracked", "a.txt", "dirty")
	tree := repo.add("fix/login", ".env", "certs/", "notes.txt", "absent")
	for name, want := range map[string]string{
		".env": "KEY=1", "src/.env": "KEY=2", "certs/dev/key.pem": "pem", "node_modules/x/.env": "", "notes.txt": "", "a.txt": "one\ntwo\nthree\n",
	} {
		if got := tree.read(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if got := tree.git("branch", "--show-current"); got != "fix/login" || !strings.HasSuffix(filepath.ToSlash(tree.path), "trees/my-shop/fix-login") {
		t.Errorf("branch %q in %s", got, tree.path)
	}
}

func TestAddReusesWhatExists(t *testing.T) {
	repo := newRepo(t)
	first := repo.add("a/b")
	if again := repo.at(filepath.Join(repo.path, "src")).add("a/b"); again.path != filepath.Join(first.path, "src") {
		t.Errorf("asked again from src, got %s", again.path)
	}
	if alike := repo.add("a-b"); alike.path != first.path+"-2" {
		t.Errorf("a branch of a like name went to %s", alike.path)
	}
	first.write("theirs.txt", "x")
	first.commit("Theirs")
	clone := repo.at(filepath.Join(t.TempDir(), "clone"))
	repo.git("clone", repo.path, clone.path)
	if clone.add("a/b").read("theirs.txt") != "x" {
		t.Error("origin's branch was not checked out")
	}
}

func TestBranchNamesStayText(t *testing.T) {
	repo := newRepo(t)
	for _, name := range []string{"--force", "-", "a b", "../up", "@{-1}", "HEAD", "a..b", "x\x00", "x\n", "main", strings.Repeat("x", 300)} {
		if _, err := repo.Add(t.Context(), repo.plan(name)); api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%q gave %v", name, err)
		}
	}
	needsUnix(t)
	for _, name := range []string{"$(id);`id`'\"<b>", "修正/é", "%"} {
		tree := repo.add(name)
		if status, err := repo.Status(t.Context(), tree.checkout()); err != nil || status.Branch != name || strings.ContainsAny(filepath.Base(tree.path), "$`'\"<% ") {
			t.Errorf("%q gave %+v, %v", name, status, err)
		}
	}
}

func TestFailedAddLeavesNothing(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	repo.git("branch", "old")
	unchanged := func(why string) {
		t.Helper()
		left, _ := os.ReadDir(repo.plan("").Parent)
		if branches, list := repo.git("branch", "--format=%(refname:short)"), repo.git("worktree", "list"); branches != "main\nold" || strings.Contains(list, "\n") || len(left) > 0 {
			t.Errorf("%s left %q, %q and %v", why, branches, list, left)
		}
	}
	for _, branch := range []string{"new", "old"} {
		made, err := repo.Add(t.Context(), repo.plan(branch))
		check(t, err)
		repo.TakeBack(*made.New, repo.plan("").Note)
		unchanged("TakeBack")
	}
	ctx, cancel := context.WithCancel(t.Context())
	plan := repo.plan("new")
	plan.Step = func(string) { cancel() }
	if _, err := repo.Add(ctx, plan); err == nil {
		t.Error("a cancelled Add succeeded")
	}
	unchanged("cancelling")
	repo.write(".git/hooks/post-checkout", "#!/bin/sh\necho no luck >&2\nexit 1\n")
	check(t, os.Chmod(filepath.Join(repo.path, ".git/hooks/post-checkout"), 0o755))
	if _, err := repo.Add(t.Context(), repo.plan("new")); err == nil || !strings.Contains(err.Error(), "no luck") {
		t.Errorf("a failing hook gave %v", err)
	}
	unchanged("a failing hook")

	empty := emptyRepo(t)
	if _, err := empty.Add(t.Context(), empty.plan("new")); err == nil || !strings.Contains(err.Error(), "no commit yet") {
		t.Errorf("a repository without commits gave %v", err)
	}
}

func TestInspectNamesAllThatWouldBeLost(t *testing.T) {
	repo := newRepo(t)
	repo.git("config", "status.showUntrackedFiles", "no")
	tree := repo.add("work")
	if d := repo.inspect("work"); d.Beyond(Stakes{}) {
		t.Fatalf("a fresh worktree has %+v", d)
	}
	tree.write("c.txt", "c")
	tree.commit("Add c")
	tree.git("update-index", "--assume-unchanged", "c.txt")
	tree.git("update-index", "--skip-worktree", "src/b.go", ".gitignore")
	tree.write(".env", "KEY=1", "node_modules/x/y.js", "", "a.txt", "changed", "new/file.txt", "new", "c.txt", "hidden", "src/b.go", "hidden")
	d := repo.inspect("work").Describe()
	if !slices.Equal(d.Uncommitted.Names, []string{"a.txt", "c.txt", "new/file.txt", "src/b.go"}) ||
		!slices.Equal(d.Ignored.Names, []string{".env"}) ||
		d.Unmerged.Total != 1 || !strings.HasSuffix(d.Unmerged.Names[0], " Add c") || d.Base != "main" {
		t.Errorf("got %+v", d)
	}
	tree.write("late.txt", "")
	if repo.inspect(tree.path).Describe().Stamp == d.Stamp {
		t.Error("one more file left the stamp as it was")
	}
}

func TestRemoveDeletesOnlyASpentBranchOfBerths(t *testing.T) {
	repo := newRepo(t)
	repo.git("branch", "users")
	for _, branch := range []string{"merged", "unmerged", "users", "vanished"} {
		tree := repo.add(branch)
		if branch != "users" {
			tree.write(branch, "x")
			tree.commit("Work")
		}
		switch branch {
		case "merged":
			repo.git("merge", branch)
		case "vanished":
			check(t, os.RemoveAll(tree.path))
		}
		d := repo.inspect(branch)
		if d.Beyond(Stakes{}) != (branch == "unmerged" || branch == "vanished") {
			t.Errorf("%s: %+v", branch, d)
		}
		removal, err := repo.Remove(t.Context(), d, repo.plan("").Note)
		check(t, err)
		_, gone := os.Stat(tree.path)
		if kept := repo.git("branch", "--list", branch) != ""; gone == nil || kept == (branch == "merged") || removal.BranchDeleted == kept {
			t.Errorf("%s: branch kept %v, %+v", branch, kept, removal)
		}
	}
	if list, err := repo.List(t.Context(), repo.checkout()); err != nil || len(list) != 1 || !list[0].Main || list[0].Branch != "main" {
		t.Errorf("left %+v, %v", list, err)
	}
}

func TestDetachedCommitsAreAtStake(t *testing.T) {
	repo := newRepo(t)
	repo.git("branch", "-m", "trunk")
	tree := repo.at(filepath.Join(t.TempDir(), "loose"))
	repo.git("worktree", "add", "--detach", tree.path)
	tree.write("c.txt", "c")
	tree.commit("Only here")
	if d := repo.inspect(tree.path); len(d.Unmerged) != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestSomeWorktreesAreNeverRemoved(t *testing.T) {
	repo := newRepo(t)
	repo.git("worktree", "lock", repo.add("locked").path)
	for which, want := range map[string]api.Code{"main": api.CodeInvalid, "locked": api.CodeRefused, "none": api.CodeNotFound, "": api.CodeNotFound} {
		if _, err := repo.Inspect(t.Context(), repo.checkout(), which); api.CodeOf(err) != want {
			t.Errorf("%q gave %v", which, err)
		}
	}
}
