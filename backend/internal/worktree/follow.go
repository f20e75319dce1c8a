package worktree

import (
	"context"
	"errors"
)

// A Place is a line of a file in a tree, from 1.
type Place struct {
	Tree, Path string
	Line       int
}

// A Follower finds lines again in other trees. It remembers what it has compared.
type Follower struct {
	git    Git
	c      Checkout
	deltas map[[2]string]map[string]delta // by two trees, and then by the old path
	hunks  map[[2]string][]hunk           // by two files' ids
}

// Follower returns one for the repository of c.
func (g Git) Follower(c Checkout) *Follower {
	return &Follower{g, c, map[[2]string]map[string]delta{}, map[[2]string][]hunk{}}
}

// Follow returns where a line is in another tree. If it was changed or deleted, found is false and
// the place is where that happened. A line that was only moved along or indented is still itself.
func (f *Follower) Follow(ctx context.Context, p Place, tree string) (_ Place, found bool, err error) {
	changed, err := f.compare(ctx, p.Tree, tree)
	d, differs := changed[p.Path]
	p.Tree = tree
	switch {
	case err != nil || differs && !d.new.exists():
		return p, false, err
	case !differs:
		return p, true, nil
	}
	p.Path = d.new.path
	hunks, err := f.diff(ctx, d)
	shift := 0
	for _, h := range hunks {
		if p.Line < h.old.start {
			break
		}
		if p.Line < h.old.start+h.old.count {
			p.Line = h.new.start
			return p, false, nil
		}
		shift += h.new.count - h.old.count
	}
	p.Line += shift
	return p, err == nil && hunks != nil, err
}

func (f *Follower) compare(ctx context.Context, from, to string) (map[string]delta, error) {
	key := [2]string{from, to}
	if f.deltas[key] == nil {
		deltas, err := f.git.deltas(ctx, f.c.Root, from, to, withRenames)
		if err != nil {
			return nil, err
		}
		f.deltas[key] = map[string]delta{}
		for _, d := range deltas {
			f.deltas[key][d.old.path] = d
		}
	}
	return f.deltas[key], nil
}

// diff returns nil for files that can't be compared.
func (f *Follower) diff(ctx context.Context, d delta) ([]hunk, error) {
	key := [2]string{d.old.id, d.new.id}
	if hunks, known := f.hunks[key]; known {
		return hunks, nil
	}
	patch, err := f.git.run(ctx, call{dir: f.c.Root, limit: 4 * hugeBytes}, "diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text",
		"--histogram", "--unified=0", "--inter-hunk-context=0", "--ignore-all-space", d.old.id, d.new.id, "--")
	switch {
	case errors.Is(err, errTooMuch):
		f.hunks[key] = nil
	case err != nil:
		return nil, err
	default:
		f.hunks[key] = append([]hunk{}, parseHunks(patch)...)
	}
	return f.hunks[key], nil
}
