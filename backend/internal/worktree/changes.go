package worktree

import (
	"context"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

const (
	hugeBytes = 2 << 20 // a larger file has no diff
	hugeLines = 5000    // a diff that changes more lines is not shown
)

// Changes lists the files of c that differ from its base, or from its last commit.
func (g Git) Changes(ctx context.Context, c Checkout, uncommitted bool) (api.Changes, error) {
	start, err := g.StartOf(ctx, c, uncommitted)
	if err != nil {
		return api.Changes{}, err
	}
	now, err := g.Snapshot(ctx, c)
	if err != nil {
		return api.Changes{}, err
	}
	all, err := g.changesSince(ctx, c, start.Tree, now)
	all.Branch, all.Base = start.Branch, start.Base
	return all, err
}

// Start is what a checkout's changes are measured from.
type Start struct{ Tree, Branch, Base string }

// StartOf returns the fork point of c from its base, or its last commit.
func (g Git) StartOf(ctx context.Context, c Checkout, uncommitted bool) (Start, error) {
	with, err := g.compare(ctx, c, uncommitted)
	if err != nil {
		return Start{}, err
	}
	tree, err := g.line(ctx, c.Root, "rev-parse", "--verify", with.from+"^{tree}")
	return Start{tree, with.name(), with.baseName()}, err
}

// Rebased returns a tree as it would be had it started from another one, or as it is if that conflicts.
func (g Git) Rebased(ctx context.Context, c Checkout, tree, oldStart, newStart string) string {
	merged, err := g.mergeTrees(ctx, c.Root, oldStart, newStart, tree)
	if err != nil || len(merged.Conflicts) > 0 {
		return tree
	}
	return merged.Tree
}

// changesSince compares a commit's files with those of now, and knows which of them git no longer tracks.
func (g Git) changesSince(ctx context.Context, c Checkout, from string, now Snapshot) (api.Changes, error) {
	files, err := g.fileChanges(ctx, c, from, now)
	if err != nil {
		return api.Changes{}, err
	}
	listed := map[string]bool{}
	for i := range files {
		f := &files[i]
		path := pathname.Raw(f.Path)
		listed[path] = true
		if f.Kind == api.ChangeModified && now.Unindexed[path] {
			f.Kind = api.ChangeUntracked
		}
		if info, err := os.Lstat(filepath.Join(c.Root, path)); f.Kind == api.ChangeDeleted && err == nil && info.Mode().IsRegular() {
			f.Kind = api.ChangeUntracked // and ignored
		}
	}
	for path := range now.Unindexed {
		if _, inFolder := leftOutOf(now.LeftOut, path); !listed[path] && !inFolder {
			files = append(files, api.FileChange{Path: pathname.Text(path), Kind: api.ChangeUntracked, Stamp: stamp(path)})
		}
	}
	return sum(c, from, now.Tree, files), nil
}

// Between lists the files that differ between a tree and a snapshot.
func (g Git) Between(ctx context.Context, c Checkout, from string, to Snapshot) (api.Changes, error) {
	files, err := g.fileChanges(ctx, c, from, to)
	return sum(c, from, to.Tree, files), err
}

func (g Git) fileChanges(ctx context.Context, c Checkout, from string, to Snapshot) ([]api.FileChange, error) {
	deltas, err := g.deltas(ctx, c.Root, from, to.Tree, withRenames, withCounts)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, d := range deltas {
		if d.new.exists() && !d.submodule() {
			ids = append(ids, d.new.id)
		}
	}
	sizes, err := g.sizes(ctx, c.Root, ids)
	var files []api.FileChange
	known := map[string]api.ChangeKind{}
	for _, d := range deltas {
		if _, leftOut := leftOutOf(to.LeftOut, d.new.path); !leftOut {
			files = append(files, describe(d, sizes[d.new.id]))
		} else if !d.old.exists() {
			known[d.new.path] = api.ChangeAdded
		} else {
			known[d.new.path] = api.ChangeModified
		}
	}
	for _, f := range to.LeftOut {
		kind := known[f.Path]
		if kind == "" && f.New {
			kind = api.ChangeAdded
		} else if kind == "" {
			kind = api.ChangeModified
		}
		files = append(files, api.FileChange{
			Path: pathname.Text(strings.TrimSuffix(f.Path, "/")), Kind: kind, Bytes: f.Bytes, Omitted: f.Why, Stamp: stamp(f),
		})
	}
	return files, err
}

// leftOutOf finds the entry that stands for a path: its own, or its folder's.
func leftOutOf(all []Loose, path string) (Loose, bool) {
	for _, f := range all {
		if f.Path == path || strings.HasSuffix(f.Path, "/") && strings.HasPrefix(path+"/", f.Path) {
			return f, true
		}
	}
	return Loose{}, false
}

func describe(d delta, size int64) api.FileChange {
	f := api.FileChange{
		Path: pathname.Text(d.new.path), Kind: api.ChangeModified, Added: d.added, Removed: d.removed, Bytes: size, Stamp: stamp(d.old, d.new),
	}
	switch {
	case !d.old.exists():
		f.Kind = api.ChangeAdded
	case !d.new.exists():
		f.Kind = api.ChangeDeleted
	case d.old.path != d.new.path:
		f.Kind, f.OldPath = api.ChangeRenamed, pathname.Text(d.old.path)
	}
	switch {
	case !d.old.exists() || !d.new.exists() || d.old.mode == d.new.mode:
	case d.new.mode == modeLink:
		f.Mode = api.ModeLink
	case d.old.mode == modeLink:
		f.Mode = api.ModeFile
	case d.new.mode == modeExecutable:
		f.Mode = api.ModeExecutable
	case d.old.mode == modeExecutable:
		f.Mode = api.ModeNotExecutable
	}
	switch {
	case d.submodule():
		f.Omitted, f.Added, f.Removed = api.OmitRepository, 0, 0
	case d.old.id == d.new.id:
	case size > hugeBytes || d.added+d.removed > hugeLines:
		f.Omitted = api.OmitHuge
	case d.binary:
		f.Omitted = api.OmitBinary
	}
	return f
}

func sum(c Checkout, from, to string, files []api.FileChange) api.Changes {
	all := api.Changes{Root: pathname.Text(c.Root), From: from, To: to, Total: len(files)}
	var added, others []api.FileChange
	for _, f := range files {
		all.Added += f.Added
		all.Removed += f.Removed
		if f.Kind == api.ChangeAdded {
			added = append(added, f)
		} else {
			others = append(others, f)
		}
	}
	// A flood of new files must not push an edit off the list.
	all.Files = append([]api.FileChange{}, append(others, added...)[:min(len(files), api.MaxListedFiles)]...)
	slices.SortFunc(all.Files, func(a, b api.FileChange) int { return strings.Compare(a.Path, b.Path) })
	return all
}

func stamp(parts ...any) string {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return strconv.FormatUint(h.Sum64(), 36)
}
