package pty

import "os"

// CanPause says whether Pause does anything on this system. Windows documents no way to.
const CanPause = false

// Pause does nothing.
func Pause(int) {}

// Continue does nothing.
func Continue(int, []int) {}

// Wake does nothing.
func Wake(int) {}

// Kill ends one process, if it is still in the tree of root.
func Kill(root, pid int) {
	for _, e := range members(root) {
		if e.pid != pid {
			continue
		}
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
			_ = process.Release()
		}
	}
}
