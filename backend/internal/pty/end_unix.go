//go:build unix

package pty

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// End hangs up the program's session and all its descendants, and kills those
// left after grace. It returns as soon as all are gone, and is safe at any time
// after the program's exit. A daemon that has left both the session and the
// tree, as a tmux server does, is no longer the terminal's and is spared.
func (p *Process) End(grace time.Duration) {
	tree := newFamily(p.pid, p.started)
	end(tree, grace, func() <-chan struct{} {
		select {
		case <-p.done:
			tree.saw(p.pid, p.reaped)
			return nil
		default:
			tree.saw(p.pid, now())
			return p.done
		}
	})
}

// EndOrphans does as End for programs whose keeper has died. Each pid must have
// been the program's at runningAt: what started under it later is left alone.
func EndOrphans(pids []int, runningAt time.Time, grace time.Duration) {
	tree := &family{sessions: map[int]span{}}
	for _, pid := range pids {
		if pid > 1 {
			tree.saw(pid, now()-time.Since(runningAt))
		}
	}
	end(tree, grace, func() <-chan struct{} { return nil })
}

// end calls leader before each look at the tree. It returns what to wait on
// for the leader's exit, or nil once there is no need.
func end(tree *family, grace time.Duration, leader func() <-chan struct{}) {
	force := time.Now().Add(grace)
	hungUp := false
	for pause := time.Millisecond; ; pause = min(2*pause, maxPause) {
		exited := leader()
		members := tree.members(processes())
		late := time.Since(force)
		if len(members) == 0 && exited == nil || late > forceLimit {
			return
		}
		for _, m := range members {
			switch {
			case late >= 0:
				send(m, unix.SIGKILL)
			case !hungUp: // what a program starts in order to clean up may finish
				send(m, unix.SIGHUP, unix.SIGCONT)
			}
		}
		hungUp = true
		if late < 0 {
			pause = min(pause, max(-late, time.Millisecond))
		}
		select {
		case <-exited:
		case <-time.After(pause):
		}
	}
}

// send signals m only if its pid still names the same process. On Linux the
// handle is a pidfd, so nothing can change between the check and the signal.
func send(m entry, signals ...os.Signal) {
	handle, err := os.FindProcess(m.pid)
	if err != nil {
		return
	}
	defer func() { _ = handle.Release() }()
	if current, ok := lookup(m.pid); !ok || current.started != m.started {
		return
	}
	for _, sig := range signals {
		_ = handle.Signal(sig)
	}
}
