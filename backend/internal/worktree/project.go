// Package worktree is all that Berth knows of git: which project a folder belongs to, making and
// removing worktrees, their standing, snapshots and diffs of a checkout, undoing changes, and landing
// a branch. It runs the user's own git.
package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/folder"
)

// Project returns the main folder of the repository that dir is in, also from inside a linked
// worktree, or else dir. It reads a few small files, and runs nothing.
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

// Bare reports whether c is a bare repository itself, which has worktrees but no files of its own.
func (c Checkout) Bare() bool {
	return !c.Linked() && slices.ContainsFunc([]string{"config", "config.worktree"}, func(name string) bool {
		return saysBare.MatchString(beginning(filepath.Join(c.common, name)))
	})
}

var saysBare = regexp.MustCompile(`(?im)^\s*bare\s*=\s*true\s*$`)

// Find returns the checkout that dir is in. Its paths have their links resolved, as git's do.
func Find(dir string) (Checkout, bool) {
	if !filepath.IsAbs(dir) {
		return Checkout{}, false
	}
	for dir = resolve(dir); ; dir = filepath.Dir(dir) {
		if c, ok := checkoutAt(dir); ok {
			return c, true
		}
		for _, gitDir := range []string{dir, filepath.Join(dir, ".bare")} {
			if c, ok := bareAt(gitDir); ok {
				return c, true
			}
		}
		if dir == filepath.Dir(dir) {
			return Checkout{}, false
		}
	}
}

// Open is [Find] with a deadline, for an operation that needs a repository.
func Open(dir string) (Checkout, error) {
	c, err := folder.Ask(dir, func() (Checkout, error) {
		c, ok := Find(dir)
		if !ok {
			return c, api.Errorf(api.CodeNotFound, "%s is not in a git repository", dir)
		}
		return c, nil
	})
	if errors.Is(err, folder.ErrHung) {
		err = fmt.Errorf("cannot look in %s: %w", dir, err)
	}
	return c, err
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
		c.Project = mainFolder(c.common)
	}
	return c, true
}

func bareAt(gitDir string) (Checkout, bool) {
	c := Checkout{Root: gitDir, Project: mainFolder(gitDir), gitDir: gitDir, common: gitDir}
	return c, filepath.Base(gitDir) != ".git" && firstLine(filepath.Join(gitDir, "HEAD")) != "" && c.Bare()
}

// mainFolder is a bare repository itself, unless that is hidden in a folder, as "project/.bare" is.
func mainFolder(common string) string {
	if strings.HasPrefix(filepath.Base(common), ".") {
		return filepath.Dir(common)
	}
	return common
}

// registered returns the linked worktree that the repository of c has at a path, even if its folder is gone.
func (c Checkout) registered(path string) (Checkout, bool) {
	if own, ok := checkoutAt(path); ok && own.common == c.common && own.Linked() {
		return own, true
	}
	entries, _ := os.ReadDir(filepath.Join(c.common, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(c.common, "worktrees", entry.Name())
		if link := firstLine(filepath.Join(gitDir, "gitdir")); link != "" && filepath.Dir(follow(gitDir, link)) == path {
			return Checkout{Root: path, Project: mainFolder(c.common), gitDir: gitDir, common: c.common}, true
		}
	}
	return Checkout{}, false
}

// Outlasting returns a checkout of the same repository that no removal takes away: the main one, or the repository itself.
func (c Checkout) Outlasting() Checkout {
	if main, ok := checkoutAt(c.Project); ok && main.gitDir == c.common {
		return main
	}
	return Checkout{Root: c.common, Project: c.Project, gitDir: c.common, common: c.common}
}

// withoutFiles returns c as git can be asked about its commits when its folder is gone.
func (c Checkout) withoutFiles() Checkout {
	c.Root = c.gitDir
	return c
}
