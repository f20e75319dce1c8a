package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
)

// What a snapshot leaves out.
const (
	maxNewBytes     = 10 << 20  // a new file that is larger
	maxTrackedBytes = 100 << 20 // a changed one that is larger
	// The largest new folders, until the new files are within both of these.
	maxNewFiles    = 5000
	maxAllNewBytes = 256 << 20
)

// maxListing bounds a list of every file in a checkout.
const maxListing = 256 << 20

// A Snapshot is a checkout's files at one moment, new ones included and ignored ones not.
type Snapshot struct {
	Tree string
	// LeftOut are new or changed, and are in Tree only as the checkout's index has them.
	LeftOut []Loose
	// Unindexed are the files that git does not track, left out or not.
	Unindexed map[string]bool

	read []string // the files in Tree that differ from the index
}

// Loose is a file that differs from the index, or a new folder, whose Path then ends in "/".
type Loose struct {
	Path     string
	Why      api.Omission // it is left out
	New      bool
	Bytes    int64
	Modified time.Time
}

// Snapshot stores the files of c as a tree. It touches neither the index nor any ref, and runs no hook.
func (g Git) Snapshot(ctx context.Context, c Checkout) (Snapshot, error) {
	s, x, err := g.snapshot(ctx, c)
	if err == nil {
		x.discard()
	}
	return s, err
}

// snapshot also returns the index that has the tree, which the caller discards.
func (g Git) snapshot(ctx context.Context, c Checkout) (s Snapshot, x index, err error) {
	if c.Bare() {
		return s, x, api.Errorf(api.CodeInvalid, "%s is a bare repository, which has no files of its own", c.Root)
	}
	for range 3 { // git fails on a file that is written as it reads it
		if x, err = g.newIndex(ctx, c); err != nil {
			break
		}
		if s, err = x.capture(ctx); err == nil {
			break
		}
		x.discard()
	}
	return s, x, err
}

func (x index) capture(ctx context.Context) (s Snapshot, err error) {
	if err := x.copyOwn(); err != nil {
		return s, err
	}
	d, err := x.survey(ctx)
	if err != nil {
		return s, err
	}
	var paths []string
	s.Unindexed = map[string]bool{}
	for _, f := range d.loose {
		paths = append(paths, f.Path)
		if f.New {
			s.Unindexed[f.Path] = true
		}
	}
	filtered, err := x.git.filtered(ctx, x.c, paths)
	if err != nil {
		return s, err
	}
	var held []string
	for _, f := range withoutFloods(d.loose, d.tracked) {
		if filtered[f.Path] {
			f.Why = cmp.Or(f.Why, api.OmitFiltered)
		}
		if f.Why != "" {
			s.LeftOut = append(s.LeftOut, f)
			continue
		}
		held = append(held, f.Path)
		if d.hidden[f.Path] {
			d.gone = append(d.gone, f.Path) // its entry goes, with the mark that hides it, and it gets a new one
		}
	}
	if err := x.update(ctx, d.gone, "--force-remove"); err != nil {
		return s, err
	}
	if err := x.update(ctx, held, "--add", "--remove", "--replace"); err != nil {
		return s, err
	}
	s.read = held
	s.Tree, err = x.tree(ctx)
	return s, err
}

// drift is how a checkout's files may differ from its index.
type drift struct {
	loose   []Loose
	gone    []string
	tracked []string
	hidden  map[string]bool // marked assume-unchanged or skip-worktree
}

// survey does not use "git add", which would run a command in each submodule, with that one's filters.
func (x index) survey(ctx context.Context) (d drift, err error) {
	var listing string
	listed := make(chan error)
	go func() {
		var err error
		listing, err = x.run(ctx, "", "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
		listed <- err
	}()
	changes, err := x.run(ctx, "", "diff-files", "-z", "--name-status", "--ignore-submodules=dirty")
	if err = cmp.Or(<-listed, err); err != nil {
		return d, err
	}
	d.hidden = map[string]bool{}
	doubtful := map[string]bool{} // true for a new one
	for change := range slices.Chunk(split(changes, "\x00"), 2) {
		if change[0] == "D" {
			d.gone = append(d.gone, change[1])
		} else {
			doubtful[change[1]] = false
		}
	}
	for _, entry := range split(listing, "\x00") {
		tag, name := entry[0], entry[2:]
		if tag == '?' {
			doubtful[name] = true
			continue
		}
		d.tracked = append(d.tracked, name)
		if tag != 'H' && tag != 'M' {
			doubtful[name], d.hidden[name] = false, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(doubtful)) {
		f, exists := measure(x.c, name, doubtful[name])
		switch {
		case exists:
			d.loose = append(d.loose, f)
		case !f.New && !d.hidden[name]: // a sparse checkout has not deleted what it lacks
			d.gone = append(d.gone, name)
		}
	}
	return d, nil
}

func measure(c Checkout, name string, isNew bool) (f Loose, exists bool) {
	f = Loose{Path: name, New: isNew}
	full := filepath.Join(c.Root, name)
	info, err := os.Lstat(full)
	if err != nil {
		f.Why = api.OmitUnreadable
		return f, !errors.Is(err, fs.ErrNotExist)
	}
	if info.IsDir() {
		if isNew {
			f.Why = api.OmitRepository
		}
		return f, true
	}
	f.Bytes, f.Modified = info.Size(), info.ModTime()
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
	case f.Bytes > maxTrackedBytes, isNew && f.Bytes > maxNewBytes:
		f.Why = api.OmitHuge
	case !info.Mode().IsRegular() || !readable(full):
		f.Why = api.OmitUnreadable
	}
	return f, true
}

func readable(path string) bool {
	f, err := os.Open(path)
	return err == nil && f.Close() == nil
}

// withoutFloods puts one entry in the place of each of the largest new folders, as far as the limits ask.
func withoutFloods(loose []Loose, tracked []string) []Loose {
	counts := func(f Loose) bool { return f.New && f.Why == "" }
	files, bytes := 0, int64(0)
	for _, f := range loose {
		if counts(f) {
			files, bytes = files+1, bytes+f.Bytes
		}
	}
	if files <= maxNewFiles && bytes <= maxAllNewBytes {
		return loose
	}
	known := map[string]bool{}
	for _, name := range tracked {
		for dir := path.Dir(name); dir != "." && !known[dir]; dir = path.Dir(dir) {
			known[dir] = true
		}
	}
	var kept []Loose
	groups := map[string][]Loose{}
	for _, f := range loose {
		if top := topNew(f.Path, known); counts(f) {
			groups[top] = append(groups[top], f)
		} else {
			kept = append(kept, f)
		}
	}
	size := func(top string) (sum int64) {
		for _, f := range groups[top] {
			sum += f.Bytes
		}
		return sum
	}
	weights := map[string]int64{}
	for top, group := range groups {
		weights[top] = size(top) + int64(len(group))*(maxAllNewBytes/maxNewFiles)
	}
	heaviestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), strings.Compare(b, a)) }
	for _, top := range slices.SortedFunc(maps.Keys(groups), heaviestFirst) {
		if files <= maxNewFiles && bytes <= maxAllNewBytes {
			kept = append(kept, groups[top]...)
			continue
		}
		files, bytes = files-len(groups[top]), bytes-size(top)
		kept = append(kept, Loose{Path: top, Why: api.OmitMany, New: true, Bytes: size(top)})
	}
	return kept
}

// topNew returns the highest folder of a file in which nothing is tracked, or else the file.
func topNew(name string, known map[string]bool) string {
	top := name
	for dir := path.Dir(name); dir != "." && !known[dir]; dir = path.Dir(dir) {
		top = dir + "/"
	}
	return top
}
