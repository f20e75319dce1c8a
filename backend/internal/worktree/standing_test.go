package worktree

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
)

// standings returns every worktree, by branch.
func (f clone) standings(attemptsOf func(string) string) map[string]api.Worktree {
	f.t.Helper()
	list, err := f.List(f.t.Context(), f.checkout())
	check(f.t, err)
	check(f.t, new(Gauge).Measure(f.t.Context(), f.Git, f.checkout(), list, attemptsOf))
	all := map[string]api.Worktree{}
	for _, w := range list {
		all[w.Branch] = w
	}
	return all
}

func (f clone) squash(branch string) {
	f.t.Helper()
	f.git("merge", "--squash", branch)
	f.git("commit", "-m", "Squash")
}

// tenLines has one line of its own at each end.
func tenLines(first, last string) string { return first + "\n2\n3\n4\n5\n6\n7\n8\n9\n" + last + "\n" }

func TestMergedByEveryRoute(t *testing.T) {
	work := func(tree clone) {
		tree.commitFiles("new.txt", "new")
		tree.commitFiles("ten.txt", tenLines("mine", "10"))
	}
	busy := func(repo clone) {
		for i := range maxGuesses + 2 {
			repo.commitFiles("ten.txt", tenLines("1", fmt.Sprint("theirs ", i)))
		}
	}
	rewrite := func(repo clone) { repo.commitFiles("ten.txt", tenLines("rewritten", "10"), "new.txt", "rewritten") }
	for name, c := range map[string]struct {
		merged bool
		do     func(repo, tree clone)
	}{
		"fresh":        {false, func(_, _ clone) {}},
		"left behind":  {false, func(repo, _ clone) { rewrite(repo) }},
		"only updated": {false, func(repo, tree clone) { rewrite(repo); tree.git("merge", "main") }},
		"only rebased": {false, func(repo, tree clone) { rewrite(repo); tree.git("rebase", "main") }},
		"only a merge": {false, func(repo, tree clone) { rewrite(repo); tree.git("merge", "--no-ff", "main") }},
		"reset":        {false, func(_, tree clone) { work(tree); tree.git("reset", "--hard", "main") }},
		"reverted":     {false, func(_, tree clone) { tree.commitFiles("x", "x"); tree.git("revert", "--no-edit", "HEAD") }},
		"unmerged":     {false, func(repo, tree clone) { work(tree); busy(repo) }},
		"half picked":  {false, func(repo, tree clone) { work(tree); busy(repo); repo.git("cherry-pick", "work") }},
		"indented since": {false, func(repo, tree clone) {
			work(tree)
			busy(repo)
			repo.squash("work")
			tree.commitFiles("ten.txt", tenLines("  mine", "10"))
		}},
		"fast-forward":       {true, func(repo, tree clone) { work(tree); repo.git("merge", "--ff-only", "work") }},
		"merge":              {true, func(repo, tree clone) { work(tree); repo.git("merge", "--no-ff", "work"); rewrite(repo) }},
		"squash":             {true, func(repo, tree clone) { work(tree); repo.squash("work") }},
		"squash, rewritten":  {true, func(repo, tree clone) { work(tree); busy(repo); repo.squash("work"); rewrite(repo) }},
		"squash merged back": {true, func(repo, tree clone) { work(tree); repo.squash("work"); tree.git("merge", "main") }},
		"rebase, rewritten":  {true, func(repo, tree clone) { work(tree); busy(repo); repo.git("cherry-pick", "..work"); rewrite(repo) }},
		"rebased first":      {true, func(repo, tree clone) { work(tree); busy(repo); tree.git("rebase", "main"); repo.git("merge", "work") }},
		"upstream only": {true, func(repo, tree clone) {
			work(tree)
			repo.squash("work")
			repo.git("remote", "add", "up", repo.path)
			repo.git("fetch", "up")
			repo.git("branch", "--set-upstream-to=up/main")
			repo.git("reset", "--hard", "HEAD~")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := newRepo(t)
			repo.git("config", "core.logAllRefUpdates", "false")
			repo.commitFiles("ten.txt", tenLines("1", "10"))
			c.do(repo, repo.add("work"))
			if w := repo.standings(noAttempts)["work"]; w.Merged != c.merged || w.Base != "main" || w.Dirty || c.merged && len(w.Conflicts) > 0 {
				t.Errorf("got %+v", w)
			}
		})
	}
}

func TestStandingCountsUncommittedWorkAndWritesNothing(t *testing.T) {
	repo := newRepo(t)
	repo.commitFiles("ten.txt", tenLines("1", "10"))
	trees := map[string]clone{}
	for _, name := range []string{"first", "also-first", "last", "try-1", "try-2", "file", "folder", "gone"} {
		trees[name] = repo.add(name)
	}
	trees["first"].commitFiles("ten.txt", tenLines("a", "10"))
	trees["also-first"].write("ten.txt", tenLines("b", "10"), "a.txt", "mine\n")
	trees["last"].write("ten.txt", tenLines("1", "c"))
	trees["try-1"].write("try", "1")
	trees["try-2"].write("try", "2")
	trees["file"].write("x", "")
	trees["folder"].write("x/y", "")
	trees["gone"].commitFiles("gone", "")
	check(t, os.RemoveAll(trees["gone"].path))
	repo.commitFiles("a.txt", "theirs\n")
	before := repo.git("count-objects")
	got := map[string]string{}
	for branch, w := range repo.standings(func(root string) string { return map[bool]string{true: "try"}[strings.Contains(root, "try-")] }) {
		got[branch] = fmt.Sprint(w.Ahead, w.Behind, w.Dirty, w.Conflicts)
		for _, clash := range w.Clashes {
			got[branch] += fmt.Sprint(" ", clash.Branch, clash.Files)
		}
	}
	want := map[string]string{
		"main": "0 0 false []", "first": "1 1 false [] also-first[ten.txt]", "also-first": "0 1 true [a.txt] first[ten.txt]",
		"last": "0 1 true []", "try-1": "0 1 true []", "try-2": "0 1 true []", "gone": "1 1 false []",
		"file": "0 1 true [] folder[x]", "folder": "0 1 true [] file[x]",
	}
	if !reflect.DeepEqual(got, want) || repo.git("count-objects") != before {
		t.Errorf("got %q, and %s after %s", got, repo.git("count-objects"), before)
	}
}

func TestStatusNamesTheSiblingsThatItOutdates(t *testing.T) {
	repo, gauge := newRepo(t), new(Gauge)
	one, two := repo.add("one"), repo.add("two")
	expect := func(at clone, clashes, behind int, outdated ...string) {
		t.Helper()
		status, roots, err := gauge.Status(t.Context(), repo.Git, at.checkout(), noAttempts)
		if err != nil || status.Clashes != clashes || status.Behind != behind || !slices.Equal(roots, outdated) {
			t.Errorf("got %+v, %q, %v", status, roots, err)
		}
	}
	one.write("a.txt", "1\n")
	expect(one, 0, 0)
	two.write("a.txt", "2\n")
	expect(two, 1, 0, one.path)
	expect(one, 1, 0)
	two.git("checkout", "a.txt")
	expect(two, 0, 0, one.path)
	expect(one, 0, 0)
	repo.commitFiles("c.txt", "")
	expect(repo, 0, 0, one.path, two.path)
	expect(one, 0, 1)
	expect(two, 0, 1)
}

func TestAnOldGitStillGivesAStanding(t *testing.T) {
	needsUnix(t)
	repo, bin := newRepo(t), t.TempDir()
	repo.add("one").commitFiles("a.txt", "1\n")
	repo.add("two").commitFiles("a.txt", "2\n")
	repo.add("three").commitFiles("a.txt", "3\n")
	repo.squash("one")
	git, _ := exec.LookPath("git")
	check(t, os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\ncase \"$*\" in *merge-tree*) exit 129;; esac\nexec "+git+" \"$@\"\n"), 0o755))
	repo.Env = append(slices.Clone(repo.Env), "PATH="+bin)
	all := repo.standings(noAttempts)
	if two := all["two"]; !all["one"].Merged || two.Merged || two.Ahead != 1 || len(two.Conflicts)+len(two.Clashes) > 0 {
		t.Errorf("got %+v", all)
	}
}

func TestABaseIsAnyRef(t *testing.T) {
	source := newRepo(t)
	first := source.git("rev-parse", "HEAD")
	source.git("tag", "-a", "-m", "One", "v1")
	source.git("branch", "theirs")
	source.commitFiles("a.txt", "later")
	repo := source.at(filepath.Join(resolve(t.TempDir()), "clone"))
	source.git("clone", source.path, repo.path)
	repo.git("branch", "old", first)
	add := func(branch, base string) (Made, error) {
		plan := repo.plan(branch)
		plan.Base = base
		return repo.Add(t.Context(), plan)
	}
	for i, c := range [][2]string{
		{"old", "refs/heads/old"}, {"origin/theirs", "refs/remotes/origin/theirs"}, {"theirs", "refs/remotes/origin/theirs"},
		{"v1", "refs/tags/v1"}, {first[:8], first}, {"main~", first},
	} {
		made, err := add(fmt.Sprint("b", i), c[0])
		check(t, err)
		tree := repo.at(made.Root)
		if p, _ := repo.locate(t.Context(), tree.checkout()); p.bases[0] != c[1] || tree.git("rev-parse", "HEAD") != first {
			t.Errorf("%s gave %s", c[0], p.bases)
		}
	}
	for _, base := range []string{"none", "origin/none", "--all", "main:a.txt", "a\x00", "main..old", "^main"} {
		if _, err := add("bad", base); api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%q gave %v", base, err)
		}
	}
	if _, err := add("b0", "old"); err != nil {
		t.Errorf("asking again gave %v", err)
	}
	if _, err := add("b0", "main"); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("another base gave %v", err)
	}
}

// BenchmarkFiftyWorktrees measures a first listing, where each has changed a file of its own or all the same one.
func BenchmarkFiftyWorktrees(b *testing.B) {
	for _, name := range []string{"apart", "clashing"} {
		repo := newRepo(b)
		for i := range 50 {
			path := fmt.Sprint(i, ".txt")
			if name == "clashing" {
				path = "a.txt"
			}
			repo.add(fmt.Sprint("task-", i)).commitFiles(path, fmt.Sprint(i))
		}
		repo.commitFiles("later.txt", "")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				repo.standings(noAttempts)
			}
		})
	}
}
