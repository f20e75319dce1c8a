// Package pty runs a program in a pseudo-terminal and owns its process tree:
// a session on Linux and macOS, a job object on Windows. It also looks at
// running processes on the host's behalf.
package pty

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"time"

	"berth/backend/internal/folder"
)

const (
	maxPause = 100 * time.Millisecond // between two looks at a tree that is ending
	// forceLimit bounds the wait for what no signal ends: a process stuck in
	// the kernel, or one that belongs to another user.
	forceLimit = 2 * time.Second
)

// Spec says what to run. Path is used as it is; launch.Resolve finds it.
type Spec struct {
	Path       string
	Args       []string // with argv[0]
	Env        []string
	Dir        string
	Cols, Rows int
	Umask      *int // nil for this process's own
}

// Exit is how a program ended. A signal gives Code 128+n and its name.
type Exit struct {
	Code   int
	Signal string
}

// Proc is a running process.
type Proc struct {
	Pid  int
	Name string
	Args []string
}

// Start runs the program in a new terminal. The caller must Close it.
func Start(spec Spec) (*Process, error) {
	p, err := checkAndStart(spec)
	if err != nil {
		return nil, fmt.Errorf("cannot start %q: %w", spec.Path, err)
	}
	return p, nil
}

func checkAndStart(spec Spec) (*Process, error) {
	if err := checkSize(spec.Cols, spec.Rows); err != nil {
		return nil, err
	}
	// The folder and the program may be on a mount that hangs, and a fork that waits for one stops
	// this whole process. Ordinary calls, which hold up only themselves, go first.
	if _, err := folder.Ask(spec.Dir+"\x00"+spec.Path, func() (struct{}, error) { return struct{}{}, lookAt(spec) }); err != nil {
		return nil, err
	}
	if len(spec.Args) == 0 {
		spec.Args = []string{spec.Path}
	}
	return start(spec)
}

func lookAt(spec Spec) error {
	// The system reports a missing folder as if the program were missing.
	if spec.Dir != "" {
		switch info, err := os.Stat(spec.Dir); {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("the folder %s does not exist", spec.Dir)
		case err != nil:
			return err
		case !info.IsDir():
			return fmt.Errorf("%s is not a folder", spec.Dir)
		}
	}
	// What is wrong with the program, starting it says best.
	if info, err := os.Stat(spec.Path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(spec.Path); err == nil {
			_, _ = f.Read(make([]byte, 1))
			_ = f.Close()
		}
	}
	return nil
}

// Cell is the size of one cell in pixels, or zero where that is unknown.
type Cell struct{ Width, Height int }

func checkSize(cols, rows int) error {
	if cols < 1 || rows < 1 || cols > math.MaxInt16 || rows > math.MaxInt16 {
		return fmt.Errorf("%dx%d is not a terminal size", cols, rows)
	}
	return nil
}
