package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"berth/backend/api"
)

const (
	hugeBytes = 2 << 20 // a larger file is never read
	hugeLines = 5000    // a diff that changes more lines is not shown
	maxListed = 1000    // files in one list of changes
	// New files are read to count their lines, but no more than this much in all.
	maxCountedBytes = 32 << 20
)

// Changes lists the files of c that differ from its base, or from its last commit.
func (g Git) Changes(ctx context.Context, c Checkout, uncommitted bool) (api.Changes, error) {
	with, err := g.compare(ctx, c, uncommitted)
	if err != nil {
		return api.Changes{}, err
	}
	return g.changes(ctx, c, with)
}

func (g Git) changes(ctx context.Context, c Checkout, with comparison) (api.Changes, error) {
	files, err := g.tracked(ctx, c, with)
	if err != nil {
		return api.Changes{}, err
	}
	untracked, err := g.fields(ctx, c.Root, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil && !errors.Is(err, errTooMuch) {
		return api.Changes{}, err
	}
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return api.Changes{}, err
	}
	defer root.Close()

	all := api.Changes{Root: c.Root, Branch: with.name(), Base: with.baseName()}
	listed := map[string]bool{}
	for i := range files {
		listed[files[i].Path] = true
		measure(root, &files[i], with.from)
	}
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return listed[path] })
	all.Total = len(files) + len(untracked)
	unread := int64(maxCountedBytes)
	for _, path := range untracked[:min(len(untracked), maxListed)] {
		f := api.FileChange{Path: strings.TrimSuffix(path, "/"), Kind: api.ChangeAdded}
		measure(root, &f, with.from)
		if f.Bytes > hugeBytes || unread > 0 {
			var text []byte
			text, f.Omitted = readNew(root, f.Path)
			f.Added = countLines(text)
			unread -= int64(len(text))
		}
		files = append(files, f)
	}
	for i := range files {
		f := &files[i]
		all.Added += f.Added
		all.Removed += f.Removed
		if f.Added+f.Removed > hugeLines {
			f.Omitted = api.OmitHuge
		}
	}
	// Tracked files come first, so a flood of new ones cannot push them off the list.
	all.Files = append([]api.FileChange{}, files[:min(len(files), maxListed)]...)
	slices.SortFunc(all.Files, func(a, b api.FileChange) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

// Status sums up the Changes of c.
func (g Git) Status(ctx context.Context, c Checkout) (api.GitStatus, error) {
	with, err := g.compare(ctx, c, false)
	if err != nil {
		return api.GitStatus{}, err
	}
	all, err := g.changes(ctx, c, with)
	return api.GitStatus{
		Project: c.Project, Root: c.Root, Branch: all.Branch, Linked: c.Linked(),
		Files: all.Total, Added: all.Added, Removed: all.Removed, Stamp: stamp(all, with.head),
	}, err
}

// diffIndex is plumbing, because "git diff" refreshes the index even when told to take no locks.
var diffIndex = []string{"diff-index", "--find-renames", "-l200", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}

func (g Git) tracked(ctx context.Context, c Checkout, with comparison) ([]api.FileChange, error) {
	fields, err := g.fields(ctx, c.Root, slices.Concat(diffIndex, []string{"-z", "--raw", "--numstat", with.from, "--"})...)
	if err != nil {
		return nil, err
	}
	next := func() (field string) {
		if len(fields) > 0 {
			field, fields = fields[0], fields[1:]
		}
		return field
	}
	var files []api.FileChange
	raw := map[string]api.FileChange{}
	doubtful := map[string]bool{}
	for len(fields) > 0 {
		field := next()
		// First ":oldmode newmode oldid newid status" and paths for every file, and then the counts.
		if meta := strings.Fields(field); strings.HasPrefix(field, ":") && len(meta) == 5 {
			f := api.FileChange{Path: next(), Kind: api.ChangeModified}
			switch meta[4][0] {
			case 'A':
				f.Kind = api.ChangeAdded
			case 'D':
				f.Kind = api.ChangeDeleted
			case 'R':
				f.Kind, f.OldPath, f.Path = api.ChangeRenamed, f.Path, next()
			}
			if meta[0] == ":160000" || meta[1] == "160000" {
				f.Omitted = api.OmitRepository
			}
			raw[f.Path] = f
			continue
		}
		added, rest, _ := strings.Cut(field, "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		if path == "" {
			next()
			path = next()
		}
		f := raw[path]
		if f.Omitted == "" {
			f.Added, _ = strconv.Atoi(added)
			f.Removed, _ = strconv.Atoi(removed)
		}
		if added == "-" {
			f.Omitted = api.OmitBinary
		}
		if f.Kind == api.ChangeModified && f.Added+f.Removed == 0 {
			doubtful[path] = true
		}
		files = append(files, f)
	}
	if len(doubtful) > 0 {
		err = g.clearDoubts(ctx, c, with, doubtful)
	}
	return slices.DeleteFunc(files, func(f api.FileChange) bool { return doubtful[f.Path] }), err
}

// clearDoubts takes the files that really differ out of doubtful. diff-index takes a binary file
// for changed when only its time is.
func (g Git) clearDoubts(ctx context.Context, c Checkout, with comparison, doubtful map[string]bool) error {
	dirty, err := g.fields(ctx, c.Root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	for _, entry := range dirty {
		delete(doubtful, entry[min(3, len(entry)):])
	}
	if with.head == "" || with.head == with.from {
		return nil
	}
	committed, err := g.fields(ctx, c.Root, "diff-tree", "-r", "-z", "--name-only", with.from, with.head, "--")
	for _, path := range committed {
		delete(doubtful, path)
	}
	return err
}

func measure(root *os.Root, f *api.FileChange, from string) {
	var modified int64
	if info, err := root.Lstat(f.Path); err == nil && !info.IsDir() {
		f.Bytes, modified = info.Size(), info.ModTime().UnixNano()
	}
	if f.Bytes > hugeBytes {
		f.Omitted = api.OmitHuge
	}
	f.Stamp = stamp(from, f.OldPath, f.Bytes, modified)
}

// readNew returns an untracked file as git would store it: a link is its target's name.
func readNew(root *os.Root, path string) ([]byte, api.Omission) {
	info, err := root.Lstat(path)
	switch {
	case err != nil:
		return nil, ""
	case info.IsDir():
		return nil, api.OmitRepository
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := root.Readlink(path)
		return []byte(target), ""
	case !info.Mode().IsRegular():
		return nil, api.OmitBinary
	case info.Size() > hugeBytes:
		return nil, api.OmitHuge
	}
	f, err := root.Open(path)
	if err != nil {
		return nil, ""
	}
	defer f.Close()
	const sniffed = 8000 // as git does
	head, _ := io.ReadAll(io.LimitReader(f, sniffed))
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, api.OmitBinary
	}
	rest, _ := io.ReadAll(io.LimitReader(f, hugeBytes))
	return append(head, rest...), ""
}

func countLines(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}

func stamp(parts ...any) string {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return strconv.FormatUint(h.Sum64(), 36)
}
