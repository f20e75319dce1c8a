package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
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

// copiesFile lies beside birthFile. It lists the copied files, each after its digest, with NULs between.
const copiesFile = "berth-copies"

// copies returns the digest that each copied file had, by name.
func (c Checkout) copies() map[string]string {
	data, _ := os.ReadFile(filepath.Join(c.gitDir, copiesFile)) // then none is known for a copy
	digests := map[string]string{}
	for _, entry := range split(string(data), "\x00") {
		digest, name, _ := strings.Cut(entry, " ")
		digests[name] = digest
	}
	return digests
}

// digestOf returns "" for a file that cannot be read.
func digestOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return ""
	}
	return hex.EncodeToString(h.Sum(nil))
}

// copyIgnored copies the files that both match u.Copy and are ignored, there and here. One that is
// merely untracked would show up as the agent's work, and be committed with it.
func (g Git) copyIgnored(ctx context.Context, u Unfinished, made Checkout, step func(string)) (lacks []string, err error) {
	if len(u.Copy) == 0 {
		return nil, nil
	}
	step("Looking for ignored files to copy")
	args := []string{"ls-files", "-z", "--others", "--ignored"}
	for _, pattern := range u.Copy {
		args = append(args, "--exclude="+pattern)
	}
	names, err := g.fields(ctx, u.From, args...)
	if err != nil || len(names) == 0 {
		return nil, err
	}
	// A Root, so that no link in the branch can lead a copy out of the worktree.
	root, err := os.OpenRoot(u.Path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	names = slices.DeleteFunc(names, func(name string) bool { return stray(root, name, u.Copy) || inVirtualEnv(u.From, name) })
	if names, err = g.ignored(ctx, u.From, names); err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return behindLink(root, name) })
	ignored, err := g.ignored(ctx, u.Path, names)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, absent := root.Lstat(name); absent != nil && len(ignored) < len(names) && !slices.Contains(ignored, name) {
			lacks = append(lacks, fmt.Sprintf("%q was not copied, as the branch does not ignore it", name))
		}
	}
	var digests strings.Builder
	for i, name := range ignored {
		if i%100 == 0 {
			step(fmt.Sprintf("Copying ignored files (%d of %d)", i+1, len(ignored)))
		}
		switch err := copyFile(filepath.Join(u.From, name), root, path.Clean(name)); {
		case errors.Is(err, fs.ErrPermission):
			lacks = append(lacks, fmt.Sprintf("%q was not copied, as it cannot be read", name))
		case err != nil || ctx.Err() != nil:
			return nil, fmt.Errorf("cannot copy %s: %w", name, errors.Join(ctx.Err(), err))
		default:
			digests.WriteString(digestOf(filepath.Join(u.Path, name)) + " " + name + "\x00")
		}
	}
	for _, name := range ignored {
		if err := mendLink(filepath.Join(u.From, name), root, name); err != nil {
			return nil, fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return lacks, os.WriteFile(filepath.Join(made.gitDir, copiesFile), []byte(digests.String()), 0o600)
}

// ignored returns those of names that git ignores in a checkout.
func (g Git) ignored(ctx context.Context, dir string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	// "./" keeps a name that begins with a colon from being read as a pathspec's magic.
	out, err := g.run(ctx, call{dir: dir, stdin: "./" + strings.Join(names, "\x00./") + "\x00"}, "check-ignore", "-z", "--stdin")
	if err != nil && !saidNo(err) {
		return nil, err
	}
	names = split(out, "\x00")
	for i, name := range names {
		names[i] = path.Clean(name)
	}
	return names, nil
}

// stray reports whether a file matched by a bare name alone, in a folder that the branch does not
// have: ".env" is not meant to find the one in some package under node_modules.
func stray(root *os.Root, name string, patterns []string) bool {
	bare := false
	for at := path.Clean(name); at != "."; at = path.Dir(at) {
		for _, pattern := range patterns {
			if whole, _ := path.Match(strings.Trim(pattern, "/"), at); whole {
				return false
			}
			if ok, _ := path.Match(strings.TrimSuffix(pattern, "/"), path.Base(at)); ok {
				if _, err := root.Stat(path.Dir(at)); err == nil {
					return false
				}
				bare = true
			}
		}
	}
	return bare
}

// inVirtualEnv recognises a Python environment, which is often called ".env" and works only where it was made.
func inVirtualEnv(from, name string) bool {
	return below(name, func(dir string) bool {
		return strings.HasPrefix(path.Base(dir), ".env") && present(filepath.Join(from, dir, "pyvenv.cfg"))
	})
}

// behindLink reports whether the branch has a link or a file in the place of one of a file's folders.
func behindLink(root *os.Root, name string) bool {
	return below(name, func(dir string) bool {
		info, err := root.Lstat(dir)
		return err == nil && !info.IsDir()
	})
}

// mendLink makes a copied link lead to its original, if what it led to has not come along.
func mendLink(source string, root *os.Root, name string) error {
	_, notLink := root.Readlink(name)
	_, dangling := os.Stat(filepath.Join(root.Name(), name))
	if _, gone := os.Stat(source); notLink == nil && dangling != nil && gone == nil {
		return errors.Join(root.Remove(name), root.Symlink(resolve(source), name))
	}
	return nil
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
	if info.Mode()&fs.ModeNamedPipe != 0 { // as a password manager serves one
		return root.Symlink(source, name)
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
