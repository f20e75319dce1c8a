// Package worktree is all that Berth knows of git: which project a folder belongs to, making and
// removing worktrees, and what has changed in a checkout. It runs the user's own git.
package worktree

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Project returns the main folder of the repository that dir is in, also from inside a linked
// worktree, or else dir. It reads two small files at most, and runs nothing.
func Project(dir string) string {
	if c, ok := Find(dir); ok {
		return c.Project
	}
	return dir
}

// Checkout is a folder of working files: a repository's main one, or a linked worktree.
type Checkout struct {
	Root    string
	Project string
	gitDir  string // holds this checkout's HEAD and index
	common  string // holds the repository's refs and objects
}

// Linked reports whether c is a worktree other than the repository's main one.
func (c Checkout) Linked() bool { return c.gitDir != c.common }

// Repository is the folder of the objects and refs that c shares with its other worktrees.
func (c Checkout) Repository() string { return c.common }

// Find returns the checkout that dir is in. Its paths have their links resolved, as git's do.
func Find(dir string) (Checkout, bool) {
	if !filepath.IsAbs(dir) {
		return Checkout{}, false
	}
	for dir = resolve(dir); ; dir = filepath.Dir(dir) {
		if c, ok := checkoutAt(dir); ok {
			return c, true
		}
		if dir == filepath.Dir(dir) {
			return Checkout{}, false
		}
	}
}

func checkoutAt(root string) (Checkout, bool) {
	gitDir := filepath.Join(root, ".git")
	if target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
		gitDir = follow(root, target)
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Checkout{}, false
	}
	c := Checkout{Root: root, Project: root, gitDir: gitDir, common: gitDir}
	if target := firstLine(filepath.Join(gitDir, "commondir")); target != "" {
		c.common = follow(gitDir, target)
		// A bare repository has no main folder, unless it is hidden in one, as "project/.bare" is.
		c.Project = c.common
		if strings.HasPrefix(filepath.Base(c.common), ".") {
			c.Project = filepath.Dir(c.common)
		}
	}
	return c, true
}

func follow(from, target string) string {
	if !filepath.IsAbs(target) {
		target = filepath.Join(from, target)
	}
	return resolve(target)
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

// firstLine returns "" unless path is a regular file.
func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, 8192))
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSuffix(line, "\r")
}
