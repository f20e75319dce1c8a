// Package folder looks at users' folders. Any of them may be on a mount that hangs, so each look
// has a deadline.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"berth/backend/api"
)

const (
	// Patience is how long a folder has to answer.
	Patience = 5 * time.Second
	// MaxStuck bounds the folders that are overdue. A look can't be called off, and holds a thread.
	MaxStuck = 1000
)

// ErrHung is the cause of a look that was given up.
var ErrHung = errors.New("the folder does not answer, so its disk or network mount may be hung")

// stuck has the folders with a look that is overdue. Like the threads, it is the whole process's.
var stuck = struct {
	sync.Mutex
	dirs map[string]bool
}{dirs: map[string]bool{}}

// Stuck returns how many folders are overdue.
func Stuck() int {
	stuck.Lock()
	defer stuck.Unlock()
	return len(stuck.dirs)
}

// Ask runs look, which reads dir, and gives up on it with ErrHung. It fails at once while an
// earlier look at dir is overdue.
func Ask[T any](dir string, look func() (T, error)) (T, error) {
	var none T
	stuck.Lock()
	hopeless := stuck.dirs[dir] || len(stuck.dirs) >= MaxStuck
	stuck.Unlock()
	if hopeless {
		return none, ErrHung
	}
	var value T
	var err error
	answered := make(chan struct{})
	go func() {
		value, err = look()
		stuck.Lock()
		defer stuck.Unlock()
		delete(stuck.dirs, dir)
		close(answered)
	}()
	// In steps, so that a time in which the process was stopped counts as one step.
	const steps = 10
	for range steps {
		select {
		case <-answered:
			return value, err
		case <-time.After(Patience / steps):
		}
	}
	stuck.Lock()
	defer stuck.Unlock()
	select {
	case <-answered:
		return value, err
	default:
		stuck.dirs[dir] = true
		return none, ErrHung
	}
}

// Stat is os.Stat with a deadline.
func Stat(dir string) (fs.FileInfo, error) {
	return Ask(dir, func() (fs.FileInfo, error) { return os.Stat(dir) })
}

// Check says why no program can start in dir, if none can.
func Check(dir string) error {
	if !filepath.IsAbs(dir) {
		return api.Errorf(api.CodeInvalid, "cannot start in %.1000q: give the folder's full path", dir)
	}
	info, err := Stat(dir)
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return api.Errorf(api.CodeInvalid, "cannot start in %q: the folder does not exist", dir)
	case err != nil:
		return api.Errorf(api.CodeInvalid, "cannot start in %.1000q: %v", dir, err)
	case !info.IsDir():
		return api.Errorf(api.CodeInvalid, "cannot start in %q: it is not a folder", dir)
	}
	return nil
}

// ExpandHome writes out a leading "~".
func ExpandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return home + rest
}
