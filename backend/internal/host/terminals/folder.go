package terminals

import (
	"os"
	"path/filepath"
	"strings"

	"berth/backend/internal/folder"
	"berth/backend/internal/worktree"
)

// movedLocked notes that a program has gone to dir. That may hang, so the terminal's own goroutine
// looks at it.
func (s *Service) movedLocked(t *Terminal, dir string) {
	if t.HeldUp() { // where setup goes is not where the program is to start
		return
	}
	// A network path is never looked at: output is untrusted, and on Windows a look signs in.
	if !filepath.IsAbs(dir) || strings.HasPrefix(filepath.ToSlash(dir), "//") || dir == t.Cwd && !t.following {
		return
	}
	t.nextFolder = dir
	if !t.following {
		t.following = true
		go s.followFolder(t) // nothing waits for it, since it may wait for a mount
	}
}

func (s *Service) followFolder(t *Terminal) {
	for {
		var from, to string
		var run int
		s.state.Do(func() {
			from, to, run = t.Cwd, t.nextFolder, t.Run
			t.nextFolder, t.following = "", to != ""
		})
		if to == "" {
			return
		}
		if !isAnotherFolder(from, to) {
			continue
		}
		checkout, _ := worktree.Open(to)
		s.state.Do(func() {
			if t.Run != run {
				return
			}
			t.Cwd = to
			// A shell belongs to the last repository that it entered: a visit to /tmp doesn't move its tab.
			if t.Shell && checkout.Project != "" {
				t.Project, t.worktree = checkout.Project, rootIfLinked(checkout)
			}
			s.saveLocked(t)
		})
	}
}

func rootIfLinked(c worktree.Checkout) string {
	if c.Linked() {
		return c.Root
	}
	return ""
}

// linkedRoot returns the root of the first checkout that one of dirs is in, if that is a linked worktree.
func linkedRoot(dirs ...string) string {
	for _, dir := range dirs {
		if c, err := worktree.Open(dir); err == nil {
			return rootIfLinked(c)
		}
	}
	return ""
}

// locateLocked finds the worktree of a restored terminal.
func (s *Service) locateLocked(t *Terminal) {
	cwd, dirs := t.Cwd, []string{t.Dir}
	if t.Shell {
		dirs = []string{cwd, t.Dir}
	}
	go func() { // nothing waits for it, since it may wait for a mount
		if root := linkedRoot(dirs...); root != "" {
			s.post(t, func() {
				if t.Cwd == cwd || !t.Shell {
					t.worktree = root
					s.feed.TerminalChangedLocked(t.ID)
				}
			})
		}
	}()
}

// isAnotherFolder reports whether to is a folder here, and more than another name of from.
func isAnotherFolder(from, to string) bool {
	now, err := folder.Stat(to)
	if err != nil || !now.IsDir() {
		return false
	}
	before, err := folder.Stat(from)
	return err != nil || !os.SameFile(before, now)
}
