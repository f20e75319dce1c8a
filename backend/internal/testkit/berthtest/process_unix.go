//go:build unix

package berthtest

import (
	"syscall"
)

// Signal signals one process, which must be there. It refuses the pid 0 of a status that no host
// answered, which kill takes for the test's whole process group.
func Signal(t TB, pid int, signal syscall.Signal) {
	t.Helper()
	if pid <= 1 {
		t.Fatalf("no process to signal: pid %d", pid)
	}
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatalf("signal %d to pid %d: %v", signal, pid, err)
	}
}
