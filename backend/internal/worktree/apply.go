package worktree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"
)

// ErrPartly says that some files were changed, and could not be changed back.
var ErrPartly = errors.New("some files were changed")

// Apply changes the files. If it fails it changes them back, or else its error is ErrPartly. It
// touches neither the index nor any ref. What a crash cuts short, FinishReversal completes.
func (r Reversal) Apply(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	var wanted []side
	for _, d := range r.deltas {
		wanted = append(wanted, d.new)
	}
	err := r.git.put(ctx, r.c, wanted)
	if err == nil {
		return nil
	}
	if _, backErr := r.git.advance(ctx, r.c, r.After, r.Before); backErr != nil {
		return errors.Join(err, ErrPartly)
	}
	return err
}

// FinishReversal completes a Reversal from before to after. It returns the files that it has left
// alone, because they have since become something else.
func (g Git) FinishReversal(ctx context.Context, c Checkout, before, after string) (strayed []string, err error) {
	for try := range 4 { // the git that the dead host started may still be writing
		time.Sleep(time.Duration(try) * 100 * time.Millisecond)
		if strayed, err = g.advance(ctx, c, before, after); err == nil && len(strayed) == 0 {
			break
		}
	}
	return strayed, err
}

// advance brings to after each file that is still as in before, or that was being written.
func (g Git) advance(ctx context.Context, c Checkout, before, after string) (strayed []string, err error) {
	planned, err := g.deltas(ctx, c.Root, before, after)
	if err != nil {
		return nil, err
	}
	now, err := g.Snapshot(ctx, c)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, d := range planned {
		paths = append(paths, d.new.path)
	}
	present, err := g.entries(ctx, c.Root, now.Tree, paths...)
	if err != nil {
		return nil, err
	}
	var wanted []side
	for _, d := range planned {
		name := d.new.path
		f, exists := measure(c, name, false)
		_, leftOut := leftOutOf(now.LeftOut, name)
		switch {
		case present[name] == d.new && !leftOut && (d.new.exists() || !exists):
		case present[name] == d.old && d.old.exists() && !leftOut, !exists, d.new.exists() && f.Bytes == 0 && !f.Modified.IsZero():
			wanted = append(wanted, d.new)
		case f.Modified.IsZero(): // a folder, which goes with its last file or has come in a file's place
			if d.new.exists() {
				wanted = append(wanted, d.new)
			}
		case !present[name].exists() && !d.new.exists() && !leftOut: // it is ignored by now
			if id, _ := g.line(ctx, c.Root, "hash-object", "--", name); id == d.old.id {
				wanted = append(wanted, d.new)
			}
		default:
			strayed = append(strayed, name)
		}
	}
	return strayed, g.put(context.WithoutCancel(ctx), c, wanted)
}

// put writes and deletes files, whatever is in their way.
func (g Git) put(ctx context.Context, c Checkout, sides []side) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var written []side
	permissions := map[string]fs.FileMode{}
	for _, s := range sides {
		if s.exists() {
			written = append(written, s)
			if info, err := root.Lstat(s.path); err == nil && info.Mode().IsRegular() && sameSort(s, info) {
				permissions[s.path] = info.Mode().Perm()
			}
		} else if err := removeWithFolders(root, s.path); err != nil {
			return err
		}
	}
	if len(written) == 0 {
		return nil
	}
	x, err := g.newIndex(ctx, c)
	if err != nil {
		return err
	}
	defer x.discard()
	if err := x.set(ctx, written); err != nil {
		return err
	}
	_, err = x.run(ctx, "", "checkout-index", "--force", "--all")
	for name, permission := range permissions { // git would let everyone read a private file
		err = cmp.Or(err, root.Chmod(name, permission))
	}
	return err
}

func sameSort(s side, info fs.FileInfo) bool {
	return s.mode != modeLink && (s.mode == modeExecutable) == (info.Mode()&0o100 != 0)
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
