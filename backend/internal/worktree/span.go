package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Span is what happened between two snapshots.
type Span struct {
	// Before is the first one's tree, with the files of which it knew nothing as the second has them.
	Before string
	Files  []string
	Count  int // of Files, where the two names of a renamed one are one
	// LeftOut have changed too, but are not held at both ends.
	LeftOut []Loose
}

// SpanOf compares a snapshot of c with the one that has just been taken.
func (g Git) SpanOf(ctx context.Context, c Checkout, before, after Snapshot) (Span, error) {
	var s Span
	for _, f := range after.LeftOut {
		if !slices.ContainsFunc(before.LeftOut, f.unchanged) {
			s.LeftOut = append(s.LeftOut, f)
		}
	}
	for _, f := range before.LeftOut {
		if _, still := leftOutOf(after.LeftOut, f.Path); !still && !f.unchangedIn(c) {
			s.LeftOut = append(s.LeftOut, f)
		}
	}
	deltas, err := g.deltas(ctx, c.Root, before.Tree, after.Tree)
	if err != nil {
		return s, err
	}
	unseen, err := g.unseen(ctx, c, before, deltas)
	if err != nil {
		return s, err
	}
	var unknown []side
	for _, d := range deltas {
		_, atFirst := leftOutOf(before.LeftOut, d.new.path)
		_, atLast := leftOutOf(after.LeftOut, d.new.path)
		switch {
		case atFirst || !atLast && unseen[d.new.path]:
			unknown = append(unknown, d.new)
		case !atLast:
			s.Files = append(s.Files, d.new.path)
		}
	}
	if s.Before, err = g.edit(ctx, c, before.Tree, unknown); err != nil {
		return s, err
	}
	s.Count = len(s.Files)
	if slices.ContainsFunc(deltas, func(d delta) bool { return !d.new.exists() }) {
		deltas, err = g.deltas(ctx, c.Root, s.Before, after.Tree, withRenames)
	}
	for _, d := range deltas {
		if d.old.path != d.new.path {
			s.Count--
		}
	}
	return s, err
}

func (f Loose) unchanged(other Loose) bool {
	return f.Path == other.Path && f.Bytes == other.Bytes && f.Modified.Equal(other.Modified)
}

func (f Loose) unchangedIn(c Checkout) bool {
	now, exists := measure(c, f.Path, f.New)
	return exists && f.unchanged(now)
}

// unseen returns the files that only seem to have come or gone, because what is ignored has changed.
// Undoing a turn that took .env off the list must not delete it.
func (g Git) unseen(ctx context.Context, c Checkout, before Snapshot, deltas []delta) (map[string]bool, error) {
	unseen := map[string]bool{}
	var added []string
	rulesChanged := false
	for _, d := range deltas {
		rulesChanged = rulesChanged || isIgnoreFile(d.old.path) && d.old.exists()
		if !d.old.exists() {
			added = append(added, "./"+d.new.path) // so that no name is read as a pathspec's magic
		}
		if !d.new.exists() && stillThere(c, d.old.path) {
			unseen[d.old.path] = true
		}
	}
	if !rulesChanged || len(added) == 0 {
		return unseen, nil
	}
	ignored, err := g.ignoredIn(ctx, c, before.Tree, added)
	for _, name := range ignored {
		unseen[strings.TrimPrefix(name, "./")] = true
	}
	return unseen, err
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// stillThere reports whether a file has that very path: not by way of a link, nor in other capitals.
func stillThere(c Checkout, name string) bool {
	full := filepath.Join(c.Root, name)
	if info, err := os.Lstat(full); err != nil || info.IsDir() || resolve(filepath.Dir(full)) != filepath.Dir(full) {
		return false
	}
	for ; name != "."; name = path.Dir(name) {
		siblings, _ := os.ReadDir(filepath.Join(c.Root, path.Dir(name)))
		if !slices.ContainsFunc(siblings, func(e os.DirEntry) bool { return e.Name() == path.Base(name) }) {
			return false
		}
	}
	return true
}

// ignoredIn returns those of paths that the rules in a tree ignore.
func (g Git) ignoredIn(ctx context.Context, c Checkout, tree string, paths []string) ([]string, error) {
	x, err := g.newIndex(ctx, c)
	if err != nil {
		return nil, err
	}
	defer x.discard()
	if _, err := x.run(ctx, "", "read-tree", tree); err != nil {
		return nil, err
	}
	rules, err := x.run(ctx, "", "ls-files", "-z", "--", ":(glob)**/.gitignore")
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(filepath.Dir(x.path), "rules")
	if _, err := x.run(ctx, rules, "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return nil, err
	}
	there := call{dir: dir, stdin: joinFields(paths), env: []string{"GIT_DIR=" + c.gitDir, "GIT_WORK_TREE=" + dir}}
	out, err := x.git.run(ctx, there, "check-ignore", "--no-index", "-z", "--stdin")
	if saidNo(err) {
		err = nil
	}
	return split(out, "\x00"), err
}
