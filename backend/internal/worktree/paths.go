package worktree

import (
	"cmp"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"berth/backend/internal/folder"
)

// Resolve follows the links in a folder's path, unless it hangs.
func Resolve(dir string) string {
	resolved, _ := folder.Ask(dir, func() (string, error) { return resolve(dir), nil })
	return cmp.Or(resolved, dir)
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func follow(from, target string) string {
	if !filepath.IsAbs(target) {
		target = filepath.Join(from, target)
	}
	return resolve(target)
}

// Contains reports whether dir, which has been through Resolve, is a worktree's path or lies below it.
func Contains(root, dir string) bool {
	rel, err := filepath.Rel(root, dir)
	return err == nil && filepath.IsLocal(rel)
}

// below reports whether any folder above a path is one of some kind.
func below(name string, is func(dir string) bool) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if is(dir) {
			return true
		}
	}
	return false
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// firstLine returns "" unless path is a regular file.
func firstLine(path string) string {
	line, _, _ := strings.Cut(beginning(path), "\n")
	return strings.TrimSuffix(line, "\r")
}

func beginning(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, 8192))
	return string(data)
}
