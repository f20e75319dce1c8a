package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
)

func (f clone) expectChanges(uncommitted bool, base string, want ...string) {
	f.t.Helper()
	all, err := f.Changes(f.t.Context(), f.checkout(), uncommitted)
	check(f.t, err)
	var got []string
	for _, c := range all.Files {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s +%d -%d %s%s", c.Kind, c.Path, c.Added, c.Removed, c.Omitted, c.OldPath)))
	}
	if !slices.Equal(got, want) || all.Base != base {
		f.t.Errorf("against %q: %q\nwant against %q: %q", all.Base, got, base, want)
	}
}

// change names a file's difference from the base.
func (f clone) change(path, oldPath string) Change {
	f.t.Helper()
	all, err := f.Changes(f.t.Context(), f.checkout(), false)
	check(f.t, err)
	return Change{From: all.From, To: all.To, Path: path, OldPath: oldPath}
}

func (f clone) expectDiff(path, oldPath string, want api.Diff) {
	f.t.Helper()
	if got, err := f.Diff(f.t.Context(), f.checkout(), f.change(path, oldPath)); err != nil || got != want {
		f.t.Errorf("diff of %q: %.200q %q, %v\nwant %+v", path, got.Hunks, got.Omitted, err, want)
	}
}

func TestChangesRunFromTheForkPointAndIncludeNewFiles(t *testing.T) {
	repo := newRepo(t)
	repo.git("switch", "-c", "release")
	repo.write("release.txt", "r\n")
	repo.commit("Release")
	tree := repo.add("work")
	repo.write("later.txt", "the base moves on\n")
	repo.commit("Later")
	tree.git("mv", "src/b.go", "src/c.go")
	tree.commit("Rename")
	tree.write("a.txt", "one\n2\nthree\n", "new/file.md", "x\ny", ".env", "ignored")
	check(t, os.Remove(filepath.Join(tree.path, "release.txt")))

	tree.expectChanges(false, "release", "modified a.txt +1 -1", "added new/file.md +2 -0", "deleted release.txt +0 -1", "renamed src/c.go +0 -0 src/b.go")
	tree.expectChanges(true, "", "modified a.txt +1 -1", "added new/file.md +2 -0", "deleted release.txt +0 -1")
	tree.expectDiff("a.txt", "", api.Diff{Hunks: "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"})
	tree.expectDiff("new/file.md", "", api.Diff{Hunks: "@@ -0,0 +1,2 @@\n+x\n+y\n\\ No newline at end of file\n"})
	tree.expectDiff("src/c.go", "src/b.go", api.Diff{})
	tree.expectDiff(".env", "", api.Diff{})
	status, err := tree.Status(t.Context(), tree.checkout())
	if err != nil || status.Branch != "work" || !status.Linked || status.Files != 4 || status.Added != 3 || status.Removed != 2 {
		t.Errorf("status %+v, %v", status, err)
	}
	tree.write("a.txt", "one\n22\nthree\n")
	if next, _ := tree.Status(t.Context(), tree.checkout()); next.Stamp == status.Stamp {
		t.Error("an edit with the same counts left the stamp as it was")
	}
}

func TestEveryCheckoutHasABase(t *testing.T) {
	repo := emptyRepo(t)
	repo.write("a.txt", "a\n", "b.txt", "b\n")
	repo.git("add", "a.txt")
	repo.expectChanges(false, "", "added a.txt +1 -0", "added b.txt +1 -0")
	repo.commit("Begin")
	repo.expectChanges(false, "")

	clone := repo.at(filepath.Join(t.TempDir(), "clone"))
	repo.git("clone", repo.path, clone.path)
	clone.write("c.txt", "c\n")
	clone.commit("Not pushed")
	clone.expectChanges(false, "origin/main", "added c.txt +1 -0")
	clone.git("switch", "-c", "feature")
	clone.write("d.txt", "d\n")
	clone.commit("Feature")
	clone.expectChanges(false, "main", "added d.txt +1 -0")
	clone.git("switch", "--detach")
	clone.expectChanges(false, "main", "added d.txt +1 -0")
	clone.git("switch", "--orphan", "apart")
	clone.write("e.txt", "e\n")
	clone.commit("Unrelated")
	clone.expectChanges(false, "")
}

func TestHugeAndBinaryFilesAreSummarised(t *testing.T) {
	repo := newRepo(t)
	repo.write("logo.png", "\x00a", "touched.png", "\x00a", "grown.log", "x\n")
	repo.commit("More")
	repo.write("logo.png", "\x00b", "new.bin", "\x00", "long.txt", strings.Repeat("x\n", hugeLines+1), "wide.js", strings.Repeat("x", maxDiffBytes+1), "dump.sql", "")
	for _, name := range []string{"grown.log", "dump.sql"} {
		check(t, os.Truncate(filepath.Join(repo.path, name), 128<<20))
	}
	for _, name := range []string{"touched.png", "a.txt"} {
		check(t, os.Chtimes(filepath.Join(repo.path, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	repo.git("init", "inner")
	repo.expectChanges(false, "", "added dump.sql +0 -0 huge", "modified grown.log +0 -0 huge", "added inner +0 -0 repository",
		"modified logo.png +0 -0 binary", "added long.txt +5001 -0 huge", "added new.bin +0 -0 binary", "added wide.js +1 -0")
	for name, why := range map[string]api.Omission{"logo.png": api.OmitBinary, "long.txt": api.OmitHuge, "wide.js": api.OmitHuge} {
		repo.expectDiff(name, "", api.Diff{Omitted: why})
	}
	repo.git("add", "wide.js")
	repo.expectDiff("wide.js", "", api.Diff{Omitted: api.OmitHuge})
}

func TestAFloodOfNewFilesHidesNoEdit(t *testing.T) {
	repo := newRepo(t)
	for i := range api.MaxListedFiles + 5 {
		repo.write(fmt.Sprint("0/", i), "")
	}
	repo.write("src/b.go", "edited\n")
	all, err := repo.Changes(t.Context(), repo.checkout(), false)
	if err != nil || all.Total != api.MaxListedFiles+6 || len(all.Files) != api.MaxListedFiles || all.Files[api.MaxListedFiles-1].Path != "src/b.go" {
		t.Errorf("%d of %d files, %v", len(all.Files), all.Total, err)
	}
}

func TestPathsStayText(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	names := []string{"*", "--stat", ":(top)a b c d e", "new\nline\t\"é\""}
	var want []string
	for _, name := range names {
		repo.write(name, name[:1]+"\n")
		want = append(want, "added "+name+" +1 -0")
	}
	outside := repo.at(t.TempDir())
	outside.write("secret", "secret\n")
	check(t, os.Symlink(filepath.Join(outside.path, "secret"), filepath.Join(repo.path, "z")))
	for range 2 { // new, and then staged
		repo.expectChanges(false, "", append(want, "added z +1 -0")...)
		for _, name := range names {
			repo.expectDiff(name, "", api.Diff{Hunks: "@@ -0,0 +1 @@\n+" + name[:1] + "\n"})
		}
		repo.expectDiff("z", "", api.Diff{Hunks: "@@ -0,0 +1 @@\n+" + outside.path + "/secret\n\\ No newline at end of file\n"})
		repo.git("add", "-A")
	}
	for _, path := range []string{"../x", "/x", ""} {
		if _, err := repo.Diff(t.Context(), repo.checkout(), repo.change(path, "")); api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%q gave %v", path, err)
		}
	}
}

func TestLookingWritesNoIndexAndRunsNoHelper(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	repo.write("logo.png", "\x00", ".gitattributes", "*.txt diff=mine\n")
	repo.commit("More")
	for _, key := range []string{"core.fsmonitor", "diff.external", "diff.mine.textconv"} {
		repo.git("config", key, "touch ran; false")
	}
	repo.write("a.txt", "edited\n")
	for _, name := range []string{"logo.png", "src/b.go"} { // "git status" and "git diff" would record these times
		check(t, os.Chtimes(filepath.Join(repo.path, name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	repo.Env = append(repo.Env, "GIT_DIR="+t.TempDir())
	before := repo.read(".git/index")
	repo.expectDiff("a.txt", "", api.Diff{Hunks: "@@ -1,3 +1 @@\n-one\n-two\n-three\n+edited\n"})
	repo.expectChanges(false, "", "modified a.txt +1 -3")
	if repo.read(".git/index") != before {
		t.Error("the index was rewritten")
	}
}

func BenchmarkStatus(b *testing.B) {
	repo := newRepo(b)
	for i := range 2000 {
		repo.write(fmt.Sprintf("d%d/f%d", i%50, i), "x\n")
	}
	repo.commit("More")
	tree := repo.add("work")
	tree.write("a.txt", "edited\n", "new.txt", "new\n")
	for c := tree.checkout(); b.Loop(); {
		_, err := tree.Status(b.Context(), c)
		check(b, err)
	}
}

func TestEachChangeIsSaidAsItIs(t *testing.T) {
	needsUnix(t)
	repo := newRepo(t)
	repo.write("run.sh", "x\n", "kept.txt", "kept\n", "certs/key", "key\n")
	repo.git("add", "--force", "certs/key")
	repo.commit("More")
	check(t, os.Rename(filepath.Join(repo.path, "a.txt"), filepath.Join(repo.path, "b.txt")))
	check(t, os.Chmod(filepath.Join(repo.path, "run.sh"), 0o700))
	repo.git("rm", "--cached", "kept.txt", "certs/key")
	repo.write("caf\xe9.txt", "text\n")
	repo.expectChanges(false, "", `added "caf\xe9.txt" +1 -0`, "renamed b.txt +0 -0 a.txt", "untracked certs/key +0 -1", "untracked kept.txt +0 -0", "modified run.sh +0 -0")
	repo.expectDiff("caf\xe9.txt", "", api.Diff{Hunks: "@@ -0,0 +1 @@\n+text\n"})
	if all, _ := repo.Changes(t.Context(), repo.checkout(), false); all.Files[4].Mode != api.ModeExecutable {
		t.Errorf("chmod +x is %+v", all.Files[4])
	}
}
