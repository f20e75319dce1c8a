package worktree

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"berth/backend/api"
)

// A doneTurn is the two trees that are kept of a turn.
type doneTurn struct {
	Span
	after string
}

func (f clone) turn(work func()) doneTurn {
	f.t.Helper()
	before := f.snap()
	work()
	after := f.snap()
	span, err := f.SpanOf(f.t.Context(), f.checkout(), before, after)
	check(f.t, err)
	return doneTurn{span, after.Tree}
}

func (f clone) planUndo(turn doneTurn) Reversal {
	f.t.Helper()
	r, err := f.Reverse(f.t.Context(), f.checkout(), turn.Before, turn.after)
	check(f.t, err)
	return r
}

func (f clone) carryOut(r Reversal) {
	f.t.Helper()
	if len(r.Conflicts)+len(r.Unheld) > 0 {
		f.t.Fatalf("conflicts %q, unheld %q", r.Conflicts, r.Unheld)
	}
	check(f.t, r.Apply(f.t.Context()))
}

// onDisk returns every file of the checkout, ignored or not.
func (f clone) onDisk() map[string]string {
	all := map[string]string{}
	check(f.t, filepath.WalkDir(f.path, func(path string, e fs.DirEntry, err error) error {
		name, _ := filepath.Rel(f.path, path)
		switch {
		case err != nil:
			return err
		case name == ".git":
			return fs.SkipDir
		case e.Type()&fs.ModeSymlink != 0:
			target, _ := os.Readlink(path)
			all[name] = "link to " + target
		case !e.IsDir():
			info, _ := e.Info()
			all[name] = fmt.Sprint(info.Mode()&0o100, " ", f.read(name))
		}
		return nil
	}))
	return all
}

func (f clone) expectOnDisk(want map[string]string) {
	f.t.Helper()
	if got := f.onDisk(); !maps.Equal(got, want) {
		f.t.Errorf("the files are\n%q\nwant\n%q", got, want)
	}
}

func (f clone) gitState() string {
	return f.read(".git/index") + f.read(".git/HEAD") + f.git("for-each-ref", "refs/heads", "refs/stash") + f.git("log", "--all", "--oneline")
}

func TestUndoReversesEveryKindOfChangeAndNothingOfGits(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	repo.write("moved.txt", numbered(20), "run.sh", "x\n", "folder/in.txt", "in\n", "file", "f\n", "linked/x", "x\n", "local.ini", "a\n")
	repo.commit("More")
	repo.git("update-index", "--assume-unchanged", "local.ini")
	repo.write("staged.txt", "staged\n", "mine.txt", "untracked\n", ".env", "secret", "local.ini", "mine\n", ".git/hooks/post-index-change", "#!/bin/sh\ntouch ran\n")
	check(t, os.Chmod(filepath.Join(repo.path, ".git/hooks/post-index-change"), 0o700))
	repo.git("-c", "core.hooksPath=/dev/null", "add", "staged.txt")
	files, state := repo.onDisk(), repo.gitState()

	turn := repo.turn(func() {
		repo.unlink("moved.txt", "folder", "file", "mine.txt", "linked")
		repo.write("a.txt", "edited\n", "deep/er/moved.txt", numbered(20), "folder", "a file now\n", "file/in.txt", "a folder now\n",
			"caf\xe9.txt", "\x00\x01", "local.ini", "the agent's\n")
		check(t, os.Chmod(filepath.Join(repo.path, "run.sh"), 0o700))
		check(t, os.Symlink("src", filepath.Join(repo.path, "linked")))
	})
	if turn.Count != len(turn.Files)-1 {
		t.Errorf("%q, of which one was moved, count as %d", turn.Files, turn.Count)
	}
	changed := repo.onDisk()
	undo := repo.planUndo(turn)
	repo.carryOut(undo)
	repo.expectOnDisk(files)
	if info, _ := os.Stat(filepath.Join(repo.path, "a.txt")); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
	if _, err := os.Stat(filepath.Join(repo.path, "deep")); err == nil {
		t.Error("a folder that the turn made is left, empty")
	}
	if again := repo.planUndo(turn); len(again.Files)+len(again.Conflicts) > 0 {
		t.Errorf("a second undo would change %q, with conflicts %q", again.Files, again.Conflicts)
	}
	repo.carryOut(repo.planUndo(doneTurn{Span{Before: undo.Before}, undo.After}))
	repo.expectOnDisk(changed)
	if repo.gitState() != state {
		t.Error("the index, HEAD, a branch or the log has changed")
	}
}

func TestUndoKeepsLaterChangesOrNamesThem(t *testing.T) {
	repo := newRepo(t)
	repo.write("long.txt", numbered(30))
	repo.commit("More")
	turn := repo.turn(func() {
		repo.write("long.txt", numbered(30, "line 3\n", "bad\n"), "new.txt", "bad\n")
		repo.commit("The agent commits")
	})
	repo.write("long.txt", numbered(30, "line 3\n", "worse\n"), "new.txt", "edited\n")
	if got := repo.planUndo(turn).Conflicts; !slices.Equal(got, []string{"long.txt", "new.txt"}) {
		t.Errorf("conflicts %q", got)
	}
	repo.unlink("long.txt")
	repo.write("renamed.txt", numbered(30, "line 3\n", "bad\n", "line 25\n", "good\n"), "new.txt", "bad\n")
	repo.carryOut(repo.planUndo(turn))
	if got := repo.read("renamed.txt"); got != numbered(30, "line 25\n", "good\n") || repo.read("new.txt") != "" {
		t.Errorf("after the undo:\n%s", got)
	}
}

func TestUndoSparesWhatOnlyTheIgnoreRulesChanged(t *testing.T) {
	repo := newRepo(t)
	repo.write(".env", "secret", "notes.txt", "mine\n")
	files := repo.onDisk()
	turn := repo.turn(func() { repo.write(".gitignore", "notes.txt\n", "new.txt", "new\n") })
	if !slices.Equal(turn.Files, []string{".gitignore", "new.txt"}) {
		t.Errorf("the turn changed %q", turn.Files)
	}
	repo.carryOut(repo.planUndo(turn))
	repo.expectOnDisk(files)
}

func TestWhatNoCheckpointHoldsIsNamedBeforeItGoes(t *testing.T) {
	repo := newRepo(t)
	repo.write("old.bin", "", "grows.log", "small\n", "out", "a file\n")
	grow := func(name string) { check(t, os.Truncate(filepath.Join(repo.path, name), maxNewBytes+1)) }
	grow("old.bin")
	turn := repo.turn(func() {
		repo.write("dump.sql", "", "a.txt", "edited\n")
		repo.unlink("out")
		grow("dump.sql")
		grow("grows.log")
	})
	var leftOut []string
	for _, f := range turn.LeftOut {
		leftOut = append(leftOut, fmt.Sprint(f.Path, " ", f.Why))
	}
	if !slices.Equal(leftOut, []string{"dump.sql huge", "grows.log huge"}) || !slices.Equal(turn.Files, []string{"a.txt", "out"}) {
		t.Errorf("the turn changed %q, and left out %q", turn.Files, leftOut)
	}
	repo.write("out/.env", "secret")
	undo := repo.planUndo(turn)
	if !slices.Equal(undo.Unheld, []string{"grows.log", "out/"}) {
		t.Fatalf("unheld: %q", undo.Unheld)
	}
	check(t, undo.Apply(t.Context()))
	if repo.read("grows.log") != "small\n" || repo.read("out") != "a file\n" || len(repo.read("dump.sql")) <= maxNewBytes {
		t.Error("the forced undo did not bring back what it held, or deleted a huge file unasked")
	}

	discard, err := repo.Discard(t.Context(), repo.checkout(), repo.change("dump.sql", ""), 0)
	if err != nil || !slices.Equal(discard.Unheld, []string{"dump.sql"}) {
		t.Fatalf("discarding a huge file: unheld %q, %v", discard.Unheld, err)
	}
	check(t, discard.Apply(t.Context()))
	if _, left := repo.onDisk()["dump.sql"]; left {
		t.Error("it is still there")
	}
}

func TestAFloodOfNewFilesIsLeftOutByItsFolder(t *testing.T) {
	loose := []Loose{{Path: "src/new.go", New: true}, {Path: "docs/a.md", New: true}, {Path: "src/old.go"}}
	for i := range maxNewFiles {
		loose = append(loose, Loose{Path: fmt.Sprint("src/venv/lib/", i), New: true, Bytes: 1})
	}
	var got []string
	for _, f := range withoutFloods(loose, []string{"src/old.go"}) {
		got = append(got, strings.TrimSpace(fmt.Sprint(f.Path, " ", f.Why)))
	}
	slices.Sort(got)
	if want := []string{"docs/a.md", "src/new.go", "src/old.go", "src/venv/ many"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestAFilterRunsOnlyOnceItIsTrusted(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	mark := filepath.Join(t.TempDir(), "ran")
	rot13 := fmt.Sprintf("touch '%s'; tr a-z n-za-m", mark)
	for key, value := range map[string]string{"filter.x.clean": rot13, "filter.x.smudge": rot13, "filter.x.required": "true", "merge.y.driver": rot13} {
		repo.git("config", key, value)
	}
	repo.write(".gitattributes", "*.key filter=x\n*.txt merge=y\n", "a.key", "old\n", "long.txt", numbered(30))
	repo.commit("Encrypted")
	check(t, os.Remove(mark))

	turn := repo.turn(func() {
		repo.write("a.key", "plaintext\n", "b.key", "plaintext\n", "long.txt", numbered(30, "line 3\n", "bad\n"))
	})
	repo.write("long.txt", numbered(30, "line 3\n", "bad\n", "line 25\n", "good\n"))
	repo.carryOut(repo.planUndo(turn))
	repo.expectChanges(false, "", "modified a.key +0 -0 filtered", "added b.key +0 -0 filtered", "modified long.txt +1 -1")
	_, err := repo.Status(t.Context(), repo.checkout())
	check(t, err)
	if _, err := os.Stat(mark); err == nil || len(turn.LeftOut) != 2 {
		t.Errorf("a command of the repository ran, or the turn left out %v", turn.LeftOut)
	}
	if objects := repo.git("cat-file", "--batch-all-objects", "--batch"); strings.Contains(objects, "plaintext") {
		t.Error("what was to be encrypted is stored plain")
	}
	filters, err := repo.Filters(t.Context(), repo.checkout())
	if err != nil || !slices.Equal(filters, []api.Command{{Role: api.RoleFilter, Name: "x", Text: rot13}}) {
		t.Errorf("the filters to trust are %v, %v", filters, err)
	}

	repo.Trusts = func(_, command string) bool { return command == rot13 }
	turn = repo.turn(func() { repo.write("a.key", "spoilt\n") })
	repo.carryOut(repo.planUndo(turn))
	if got := repo.read("a.key"); got != "plaintext\n" || repo.git("cat-file", "blob", turn.after+":a.key") != "fcbvyg" {
		t.Errorf("with the filter trusted, the undo gave %q", got)
	}
	repo.Trusts = nil
	repo.write("a.key", "spoilt\n")
	repo.git("add", "a.key")
	if undo := repo.planUndo(turn); len(undo.Files) > 0 {
		t.Errorf("without it, an undo would write %q as git stores it", undo.Files)
	}
}

func TestDiscardTakesOneHunkOrOneFile(t *testing.T) {
	repo := newRepo(t)
	text := func(edits ...string) string { return strings.TrimSuffix(numbered(40, edits...), "\n") }
	repo.write("long.txt", text())
	repo.commit("More")
	repo.write("long.txt", text("line 1\n", "", "line 20\n", "caf\xe9\nmore\n", "line 40\n", "end\n\n"), "src/c.go", "package b\n")
	repo.unlink("src/b.go")
	seen := repo.change("long.txt", "")
	discard := func(f Change, hunk int) {
		r, err := repo.Discard(t.Context(), repo.checkout(), f, hunk)
		check(t, err)
		repo.carryOut(r)
	}
	for hunk, want := range []string{text("line 20\n", "caf\xe9\nmore\n", "line 40\n", "end\n\n"), text("line 40\n", "end\n\n"), text()} {
		discard(seen, hunk+1) // of the diff as it was first seen
		if got := repo.read("long.txt"); got != want {
			t.Errorf("without hunk %d:\n%s", hunk+1, got)
		}
	}
	if _, err := repo.Discard(t.Context(), repo.checkout(), seen, 4); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a hunk too many gave %v", err)
	}
	discard(repo.change("src/c.go", "src/b.go"), 0)
	repo.expectChanges(false, "")
}

func TestAReversalThatWasCutShortIsFinished(t *testing.T) {
	repo := newRepo(t)
	repo.write("1", "old\n", "2", "old\n", "3", "old\n", "4", "old\n", "5", "old\n")
	want := repo.onDisk()
	undo := repo.planUndo(repo.turn(func() { repo.write("1", "new\n", "2", "new\n", "3", "new\n", "4", "new\n", "5", "new\n", "6", "new\n") }))
	repo.write("1", "old\n", stagedName(1), "ol", stagingFolder+"/.gitignore", "*", "5", "the person's\n")
	repo.unlink("3")
	strayed, err := repo.FinishReversal(t.Context(), repo.checkout(), undo.Before, undo.After)
	if err != nil || !slices.Equal(strayed, []string{"5"}) {
		t.Errorf("left alone %q, %v", strayed, err)
	}
	want["5"] = repo.onDisk()["5"]
	repo.expectOnDisk(want)
}

func TestAnyTurnCanBeUndoneAndBroughtBack(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	names := rapid.SampledFrom([]string{"a", "a/b", "a/b/c", "d", "d/e", "a.txt", "src", "src/b.go"})
	for seed := range 15 {
		files := repo.onDisk()
		turn := repo.turn(func() {
			for i, name := range rapid.SliceOfN(names, 1, 4).Example(seed) {
				for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
					if info, err := os.Lstat(filepath.Join(repo.path, dir)); err == nil && !info.IsDir() {
						repo.unlink(dir)
					}
				}
				repo.unlink(name)
				if (seed+i)%3 != 0 {
					repo.write(name, fmt.Sprintln(seed, i))
				}
			}
			if seed%4 == 0 {
				repo.git("add", "-A")
			}
		})
		changed, undo := repo.onDisk(), repo.planUndo(turn)
		repo.carryOut(undo)
		repo.expectOnDisk(files)
		_, err := repo.FinishReversal(t.Context(), repo.checkout(), undo.After, undo.Before)
		check(t, err)
		repo.expectOnDisk(changed)
	}
}

func TestPinsOutlastCollectionAndShowInNoLog(t *testing.T) {
	repo := newRepo(t)
	state, pins := repo.gitState(), Pins{Repository: repo.checkout().Repository(), Owner: "one"}
	turn := repo.turn(func() { repo.write("a.txt", "edited\n") })
	check(t, repo.Pin(t.Context(), pins, turn.Before, turn.after, turn.after))
	check(t, repo.Pin(t.Context(), Pins{Repository: pins.Repository, Owner: "other"}, turn.Before))
	repo.git("gc", "--prune=now")
	repo.git("fsck", "--strict")
	repo.carryOut(repo.planUndo(turn))
	check(t, repo.UnpinAllBut(t.Context(), pins, map[string]bool{turn.after: true}))
	want := "refs/berth/one/" + turn.after + "\nrefs/berth/other/" + turn.Before
	if got := repo.git("for-each-ref", "--format=%(refname)", "refs/berth"); got != want || repo.gitState() != state {
		t.Errorf("the refs are\n%s\nor git's own state has changed", got)
	}
}
