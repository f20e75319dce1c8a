//go:build unix

package berthtest

import (
	"slices"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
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

// Children returns a keeper's host, which may still be starting, and its programs in order.
func Children(keeper int) (host int, programs []int) {
	all, _ := (&process.Process{Pid: int32(keeper)}).Children()
	for _, p := range all {
		if line, _ := p.Cmdline(); strings.HasSuffix(line, "host serve") {
			host = int(p.Pid)
		} else {
			programs = append(programs, int(p.Pid))
		}
	}
	slices.Sort(programs)
	return host, programs
}
