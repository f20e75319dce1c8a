package worktree

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

// A Reversal is what it takes to undo some changes in a checkout's files, and keep all others.
// Nothing has been changed until it is applied.
type Reversal struct {
	Before, After string   // the trees of the files as they are, and as they would be
	Files         []string // that would change
	Conflicts     []string // with any, it can't be applied
	// Unheld would be deleted or overwritten, though Before does not hold them.
	Unheld    []string
	LeftAlone []Loose
	// Verbatim goes with Before, as from [Git.Verbatim].
	Verbatim string

	wantedVerbatim string // that of the state which it goes back to

	c      Checkout
	git    Git
	deltas []delta
	stamps []string // of Unheld
}

// Stamp changes whenever what would be lost does.
func (r Reversal) Stamp() string { return stamp(r.Unheld, r.stamps) }

// Reverse plans to take back, in the files of c, the changes that led from one tree to another.
func (g Git) Reverse(ctx context.Context, c Checkout, from, to string) (Reversal, error) {
	r, err := g.reverse(ctx, c, from, to, "")
	r.wantedVerbatim = g.VerbatimOf(ctx, c.common, from)
	return r, err
}

// Discard plans to take back the changes of one file, or of one of its hunks, which count from 1.
func (g Git) Discard(ctx context.Context, c Checkout, f Change, hunk int) (Reversal, error) {
	if err := f.check(); err != nil {
		return Reversal{}, err
	}
	paths := slices.Compact([]string{f.Path, cmp.Or(f.OldPath, f.Path)})
	old, err := g.entries(ctx, c.Root, f.From, paths...)
	if err != nil {
		return Reversal{}, err
	}
	var sides []side
	for _, name := range paths {
		sides = append(sides, old[name])
	}
	if hunk != 0 {
		if sides, err = g.withoutHunk(ctx, c, f, hunk, sides); err != nil {
			return Reversal{}, err
		}
	}
	from, err := g.edit(ctx, c, f.To, sides)
	if err != nil {
		return Reversal{}, err
	}
	whole := f.Path
	if hunk != 0 {
		whole = ""
	}
	r, err := g.reverse(ctx, c, from, f.To, whole)
	r.wantedVerbatim = g.VerbatimOf(ctx, c.common, f.From)
	return r, err
}

// reverse also takes back the file whole, if it is one that no snapshot holds.
func (g Git) reverse(ctx context.Context, c Checkout, from, to, whole string) (Reversal, error) {
	g, err := g.guarded(ctx, c.Root)
	if err != nil {
		return Reversal{}, err
	}
	now, x, err := g.snapshot(ctx, c)
	if err != nil {
		return Reversal{}, api.Errorf(api.CodeRefused, "nothing was changed, as no checkpoint could be taken first: %v", err)
	}
	defer x.discard()
	r := Reversal{Before: now.Tree, After: now.Tree, c: c, git: g}
	merged, err := g.mergeTrees(ctx, c.Root, to, from, now.Tree)
	r.Conflicts = merged.Conflicts
	if err != nil || len(r.Conflicts) > 0 {
		return r, err
	}
	deltas, err := g.deltas(ctx, c.Root, now.Tree, merged.Tree)
	if err != nil {
		return r, err
	}
	named := func(d delta) bool { return d.new.path == whole }
	if f, leftOut := leftOutOf(now.LeftOut, whole); leftOut && strings.TrimSuffix(f.Path, "/") == whole && !slices.ContainsFunc(deltas, named) {
		own, err := g.entries(ctx, c.Root, now.Tree, whole)
		if err != nil {
			return r, err
		}
		deltas = append(deltas, delta{old: own[whole], new: own[whole]})
	}
	if err := r.take(ctx, deltas, merged.Tree); err != nil {
		return r, err
	}
	if r.Verbatim, err = g.Verbatim(ctx, c, now); err != nil {
		return r, err
	}
	r.findUnheld(now)
	return r, r.findMoving(ctx, x)
}

// take keeps the deltas that can be applied.
func (r *Reversal) take(ctx context.Context, deltas []delta, target string) error {
	var paths []string
	for _, d := range deltas {
		paths = append(paths, d.new.path)
	}
	filtered, err := r.git.filtered(ctx, r.c, paths)
	if err != nil {
		return err
	}
	var kept []side
	for _, d := range deltas {
		switch name := d.new.path; {
		case d.submodule():
			kept, r.LeftAlone = append(kept, d.old), append(r.LeftAlone, Loose{Path: name, Why: api.OmitRepository})
		case filtered[name]: // it would be written as it is stored
			kept, r.LeftAlone = append(kept, d.old), append(r.LeftAlone, Loose{Path: name, Why: api.OmitFiltered})
		default:
			r.deltas, r.Files = append(r.deltas, d), append(r.Files, name)
		}
	}
	r.After, err = r.git.edit(ctx, r.c, target, kept)
	return err
}

func (r *Reversal) findUnheld(now Snapshot) {
	held := map[string]bool{}
	for _, d := range r.deltas {
		if _, leftOut := leftOutOf(now.LeftOut, d.old.path); d.old.exists() && !leftOut {
			held[d.old.path] = true
		}
	}
	for _, d := range r.deltas {
		if name := d.new.path; !held[name] {
			r.Unheld = append(r.Unheld, inTheWay(r.c, name, held)...)
		}
	}
	slices.Sort(r.Unheld)
	r.Unheld = slices.Compact(r.Unheld)
	for _, name := range r.Unheld {
		f, _ := measure(r.c, name, true)
		r.stamps = append(r.stamps, stamp(f.Bytes, f.Modified.UnixNano()))
	}
}

// inTheWay returns what would have to go for a file to take a path, apart from what is held.
func inTheWay(c Checkout, name string, held map[string]bool) (lost []string) {
	parts := strings.Split(name, "/")
	for i := range parts {
		at := path.Join(parts[:i+1]...)
		switch info, err := os.Lstat(filepath.Join(c.Root, at)); {
		case err != nil, !info.IsDir() && held[at]:
			return nil
		case !info.IsDir():
			return []string{at}
		}
	}
	_ = fs.WalkDir(os.DirFS(c.Root), name, func(inner string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() && !held[inner] {
			lost = []string{name + "/"}
			return fs.SkipAll
		}
		return nil
	})
	return lost
}

// findMoving takes a file that has changed since the snapshot for a conflict: an agent is writing it.
func (r *Reversal) findMoving(ctx context.Context, x index) error {
	out, err := x.run(ctx, "", "diff-files", "-z", "--name-only", "--ignore-submodules=dirty")
	for _, name := range split(out, "\x00") {
		if slices.Contains(r.Files, name) && !slices.Contains(r.Unheld, name) {
			r.Conflicts = append(r.Conflicts, name)
		}
	}
	return err
}
