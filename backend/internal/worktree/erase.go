package worktree

import (
	"io/fs"
	"os"
	"path/filepath"
)

// erase deletes a folder, and nothing that a link in it leads to. That is never left to git: an older
// one on Windows follows junctions, and so empties the node_modules that a worktree shares.
func erase(dir string) error {
	if !onWindows && os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error { // RemoveAll says what is left
		switch {
		case entry == nil:
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction is irregular
			if os.Remove(path) == nil && entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			_ = os.Chmod(path, 0o700) // Go's module cache, for one, is read-only
		}
		return nil
	})
	return os.RemoveAll(dir)
}
