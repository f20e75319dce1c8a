package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// copyIgnored copies the files that both match u.Copy and are ignored. One that is merely
// untracked would show up as the agent's work.
func (g Git) copyIgnored(ctx context.Context, u Unfinished, step func(string)) error {
	if len(u.Copy) == 0 {
		return nil
	}
	step("Looking for ignored files to copy")
	args := []string{"ls-files", "-z", "--others", "--ignored"}
	for _, pattern := range u.Copy {
		args = append(args, "--exclude="+pattern)
	}
	matches, err := g.fields(ctx, u.From, args...)
	if err != nil || len(matches) == 0 {
		return err
	}
	// "./" keeps a name that begins with a colon from being read as a pathspec's magic.
	out, err := g.run(ctx, call{dir: u.From, stdin: "./" + strings.Join(matches, "\x00./") + "\x00"}, "check-ignore", "-z", "--stdin")
	if err != nil && !saidNo(err) {
		return err
	}
	// A Root, so that no link in the branch can lead a copy out of the worktree.
	root, err := os.OpenRoot(u.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	names := slices.DeleteFunc(split(out, "\x00"), func(name string) bool { return stray(root, name, u.Copy) })
	for i, name := range names {
		if i%100 == 0 {
			step(fmt.Sprintf("Copying ignored files (%d of %d)", i+1, len(names)))
		}
		if err := errors.Join(ctx.Err(), copyFile(filepath.Join(u.From, name), root, path.Clean(name))); err != nil {
			return fmt.Errorf("cannot copy %s: %w", path.Clean(name), err)
		}
	}
	return nil
}

// stray reports whether a file matched by its bare name alone, in a folder that the branch does not
// have: ".env" is not meant to find the one in some package under node_modules.
func stray(root *os.Root, name string, patterns []string) bool {
	if _, err := root.Stat(path.Dir(name)); err == nil {
		return false
	}
	bare := false
	for _, pattern := range patterns {
		if whole, _ := path.Match(strings.TrimPrefix(pattern, "/"), path.Clean(name)); whole {
			return false
		}
		if strings.HasPrefix(path.Clean(name), strings.Trim(pattern, "/")+"/") {
			return false
		}
		if ok, _ := path.Match(pattern, path.Base(name)); ok {
			bare = true
		}
	}
	return bare
}

func copyFile(source string, root *os.Root, name string) error {
	if _, err := root.Lstat(name); err == nil {
		return nil // the branch's own file wins
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		// A relative link out of the checkout would lead elsewhere from the new folder.
		if !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(path.Dir(name), target)) {
			target = filepath.Join(filepath.Dir(source), target)
		}
		return root.Symlink(target, name)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	// Under another name until it is whole: a copy that a crash cut short must not pass for done.
	partial := path.Join(path.Dir(name), ".berth-partial")
	_ = root.Remove(partial)
	out, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return root.Rename(partial, name)
}
