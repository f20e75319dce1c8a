//go:build unix

package pty

import "fmt"

// Foreground returns the process that has pid's terminal: the leader of the
// job that a shell is running, or the shell itself at its prompt.
func Foreground(pid int) (Proc, error) {
	e, ok := lookup(pid)
	if !ok {
		return Proc{}, errGone(pid)
	}
	if e.foreground <= 0 {
		return Proc{}, fmt.Errorf("process %d has no terminal", pid)
	}
	if leader, ok := lookup(e.foreground); ok && !leader.dead {
		return describe(leader.pid)
	}
	// In `echo hi | less` the job's leader is gone long before the job.
	for _, peer := range processes().bySession[e.session] {
		if peer.group == e.foreground && !peer.dead {
			return describe(peer.pid)
		}
	}
	return describe(pid)
}
