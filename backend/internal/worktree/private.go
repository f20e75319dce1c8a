package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Scratch returns a Git for the repository of c whose new objects go to a folder of their own, and
// what deletes that. It is for a look, which must leave nothing in the repository. Make no ref with it.
func (g Git) Scratch(ctx context.Context, c Checkout) (scratch Git, discard func(), err error) {
	if g, err = g.guarded(ctx, c.Root); err != nil {
		return g, nil, err
	}
	dir, discard, err := g.tempDir()
	if err != nil {
		return g, nil, err
	}
	if err = os.Mkdir(filepath.Join(dir, "info"), 0o700); err == nil {
		err = os.WriteFile(filepath.Join(dir, "info", "alternates"), []byte(filepath.Join(c.common, "objects")+"\n"), 0o600)
	}
	if err != nil {
		discard()
		return g, nil, err
	}
	g.private = append(slices.Clone(g.private), "GIT_OBJECT_DIRECTORY="+dir)
	return g, discard, nil
}

func (g Git) tempDir() (dir string, discard func(), err error) {
	if dir, err = os.MkdirTemp(g.Temp, "berth-git-"); err != nil {
		return "", nil, fmt.Errorf("cannot make a folder to work in: %w", err)
	}
	return dir, func() { _ = os.RemoveAll(dir) }, nil
}

// An index is a private one of a checkout. The checkout's own is only ever read.
type index struct {
	git     Git
	c       Checkout
	path    string
	discard func()
}

// newIndex returns an empty index.
func (g Git) newIndex(ctx context.Context, c Checkout) (index, error) {
	g, err := g.guarded(ctx, c.Root)
	if err != nil {
		return index{}, err
	}
	dir, discard, err := g.tempDir()
	path := filepath.Join(dir, "index")
	g.private = append(slices.Clone(g.private), "GIT_INDEX_FILE="+path)
	return index{g, c, path, discard}, err
}

// copyOwn fills x from the checkout's own index, which knows the files that need not be read.
func (x index) copyOwn() error {
	in, err := os.Open(filepath.Join(x.c.gitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.Create(x.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	// By the index's own time git knows which files may have changed without changing theirs.
	return errors.Join(err, out.Close(), os.Chtimes(x.path, time.Time{}, info.ModTime()))
}

func (x index) run(ctx context.Context, stdin string, args ...string) (string, error) {
	// A split index would write into the repository, and the others would stop at a line ending or hide an edit.
	config := []string{"core.splitIndex=false", "core.safecrlf=false", "core.ignoreStat=false"}
	return x.git.run(ctx, call{dir: x.c.Root, stdin: stdin, limit: maxListing, config: config}, args...)
}

// update runs update-index on paths, if there are any.
func (x index) update(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := x.run(ctx, joinFields(paths), slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}

// set gives paths their entries, or takes them away.
func (x index) set(ctx context.Context, sides []side) error {
	var entries []string
	for _, s := range sides {
		entries = append(entries, s.mode+" "+s.id+"\t"+s.path)
	}
	_, err := x.run(ctx, joinFields(entries), "update-index", "--add", "--replace", "-z", "--index-info")
	return err
}

func (x index) tree(ctx context.Context) (string, error) {
	out, err := x.run(ctx, "", "write-tree", "--missing-ok") // a partial clone lacks some files
	if err != nil {
		return "", err
	}
	return split(out, "\n")[0], nil
}
