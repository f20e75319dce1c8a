//go:build unix

package pty

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// CanPause says whether Pause does anything on this system.
const CanPause = true

// stopTime is how long Pause waits for parents to stop. One that is stuck in the kernel may never.
const stopTime = 500 * time.Millisecond

// Pause stops a process tree. Parents go first, or a shell would see its job stop and take the terminal back.
func Pause(root int) {
	deadline := time.Now().Add(stopTime)
	// A process may have forked while the last round was under way.
	for range 3 {
		tree := members(root)
		for _, e := range tree {
			if e.stopped {
				continue
			}
			send(e, unix.SIGSTOP)
			// The signal takes effect only when the process next runs.
			isParent := slices.ContainsFunc(tree, func(child entry) bool { return child.parent == e.pid })
			for isParent && !Stopped(e.pid) && time.Now().Before(deadline) {
				time.Sleep(time.Millisecond)
			}
		}
	}
}

// Continue lets a process tree go on, but for some of its processes.
func Continue(root int, but []int) {
	for _, e := range slices.Backward(members(root)) {
		if !slices.Contains(but, e.pid) {
			send(e, unix.SIGCONT)
		}
	}
}

// Wake lets a terminal's own program go on, with its process group, after it has stopped itself.
func Wake(root int) { _ = unix.Kill(-root, unix.SIGCONT) }

// Kill ends one process, if it is still in the tree of root.
func Kill(root, pid int) {
	for _, e := range members(root) {
		if e.pid == pid {
			send(e, os.Kill)
		}
	}
}
