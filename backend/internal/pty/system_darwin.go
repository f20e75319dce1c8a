package pty

import (
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
	countInput = 0x4004667f // FIONREAD in <sys/filio.h>
	stopped    = 4          // SSTOP in <sys/proc.h>
	zombie     = 5          // SZOMB
)

// now reads the clock of entry.started.
func now() time.Duration { return time.Duration(time.Now().UnixNano()) }

func flushInput(fd int) { _ = unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }

func startCommand(cmd *exec.Cmd, umask *int) error { return startShared(cmd, umask) }

// awaitExit leaves the waiting to wait4, which holds a thread.
func awaitExit(int) {}

func list() []entry {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	entries := make([]entry, len(all))
	for i := range all {
		entries[i] = toEntry(&all[i])
	}
	return entries
}

func lookup(pid int) (entry, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, false
	}
	return toEntry(info), true
}

func toEntry(info *unix.KinfoProc) entry {
	e := entry{
		pid: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid),
		group: int(info.Eproc.Pgid), foreground: int(info.Eproc.Tpgid),
		started: time.Duration(info.Proc.P_starttime.Nano()),
		dead:    info.Proc.P_stat == zombie, stopped: info.Proc.P_stat == stopped,
	}
	// Pid 0, the kernel, would be taken to mean this process.
	if session, err := unix.Getsid(e.pid); err == nil && e.pid != 0 {
		e.session = session
	}
	return e
}
