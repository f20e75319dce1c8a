//go:build unix

package pty

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// CanPause says whether Pause does anything on this system.
const CanPause = true

// Pause stops a process tree. Parents go first, or a shell would see its job stop and take the terminal back.
func Pause(root int) {
	// A process may have forked while the last round was under way.
	for range 3 {
		for _, e := range members(root) {
			if !e.stopped {
				send(e, unix.SIGSTOP)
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
