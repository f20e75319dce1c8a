package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// stagingFolder holds a reversal's new files until all are whole. It is in the checkout, so that
// a rename puts each in place, and it ignores itself.
const stagingFolder = ".berth-undo.tmp"

// An untouchedError is a failure that came before any file was changed.
type untouchedError struct{ error }

func (e untouchedError) Unwrap() error { return e.error }

// put writes and deletes files, whatever is in their way. None is ever half written, and a disk that
// is too full changes none. verbatim is as for keepEndings.
func (g Git) put(ctx context.Context, c Checkout, sides []side, verbatim string) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return untouchedError{err}
	}
	defer root.Close()
	defer func() { _ = root.RemoveAll(stagingFolder) }() // the next one tries again
	var written, deleted []side
	for _, s := range sides {
		if s.exists() {
			written = append(written, s)
		} else {
			deleted = append(deleted, s)
		}
	}
	if err := g.stage(ctx, c, root, written, verbatim); err != nil {
		return untouchedError{err}
	}
	for _, s := range deleted {
		if err := patiently(onWindows, func() error { return removeWithFolders(root, s.path) }); err != nil {
			return err
		}
	}
	for i, s := range written {
		if err := makeWay(root, s.path); err != nil {
			return err
		}
		if err := patiently(onWindows, func() error { return root.Rename(stagedName(i), s.path) }); err != nil {
			return err
		}
	}
	return nil
}

func stagedName(i int) string { return stagingFolder + "/" + strconv.Itoa(i) }

// stage fills the stagingFolder. Git writes elsewhere, as it would go on without a host that is killed.
func (g Git) stage(ctx context.Context, c Checkout, root *os.Root, sides []side, verbatim string) error {
	if len(sides) == 0 {
		return nil
	}
	x, err := g.newIndex(ctx, c)
	if err != nil {
		return err
	}
	defer x.discard()
	if err := x.set(ctx, sides); err != nil {
		return err
	}
	dir := filepath.Join(filepath.Dir(x.path), "files")
	if _, err := x.run(ctx, "", "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return err
	}
	if err := g.keepEndings(ctx, c, dir, sides, verbatim); err != nil {
		return err
	}
	if err := root.RemoveAll(stagingFolder); err != nil {
		return err
	}
	if err := root.Mkdir(stagingFolder, 0o777); err != nil {
		return err
	}
	if err := root.WriteFile(stagingFolder+"/.gitignore", []byte("*\n"), 0o666); err != nil {
		return err
	}
	for i, s := range sides {
		if err := stageFile(root, filepath.Join(dir, s.path), stagedName(i), s); err != nil {
			return err
		}
	}
	return nil
}

// stageFile keeps the permissions of the file that it is to replace: git would let everyone read a private one.
func stageFile(root *os.Root, source, staged string, s side) error {
	if target, err := os.Readlink(source); err == nil {
		return root.Symlink(target, staged)
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if old, err := root.Lstat(s.path); err == nil && old.Mode().IsRegular() && sameSort(s, old) {
		info = old
	}
	out, err := root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	_ = out.Chmod(info.Mode().Perm()) // some file systems have no permissions
	return errors.Join(err, out.Close())
}

func sameSort(s side, info fs.FileInfo) bool {
	return s.mode != modeLink && (s.mode == modeExecutable) == (info.Mode()&0o100 != 0)
}

// makeWay makes the folders above a path, in the place of any file or link, and deletes a folder at it.
func makeWay(root *os.Root, name string) error {
	parts := strings.Split(name, "/")
	for i := 1; i < len(parts); i++ {
		dir := path.Join(parts[:i]...)
		info, err := root.Lstat(dir)
		if err == nil && info.IsDir() {
			continue
		}
		if err == nil {
			if err := root.Remove(dir); err != nil {
				return err
			}
		}
		if err := root.Mkdir(dir, 0o777); err != nil {
			return err
		}
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return root.RemoveAll(name)
	}
	return nil
}

// removeWithFolders deletes a path, and the folders that it leaves empty.
func removeWithFolders(root *os.Root, name string) error {
	if _, err := root.Lstat(name); err == nil {
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err == nil && (!info.IsDir() || root.Remove(dir) != nil) {
			break
		}
	}
	return nil
}
