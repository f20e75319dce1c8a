//go:build unix

package pty

import (
	"time"

	"golang.org/x/sys/unix"
)

// swampedAt is less than any kernel holds of a terminal's unread input. Once that is full, the kernel
// looks at nothing that follows, so the interrupt key has no effect.
const swampedAt = 1000

// withTerminal lets f use the program's side of the terminal.
func (p *Process) withTerminal(f func(fd int)) {
	// While the master is held open, the name can't be another terminal's.
	_ = p.raw.Control(func(uintptr) {
		if fd, err := unix.Open(p.name, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
			f(fd)
			_ = unix.Close(fd)
		}
	})
}

// Swamped reports whether key would interrupt the program and discard its input, but for all the
// unread input ahead of it. waiting is how much more of that the caller has still to Write.
func (p *Process) Swamped(key byte, waiting int) (swamped bool) {
	p.withTerminal(func(fd int) {
		modes, err := unix.IoctlGetTermios(fd, getTermios)
		if err != nil || modes.Lflag&unix.ISIG == 0 || modes.Lflag&unix.NOFLSH != 0 || modes.Cc[unix.VINTR] != key {
			return
		}
		unread, _ := unix.IoctlGetInt(fd, countInput)
		swamped = unread+waiting >= swampedAt
	})
	return swamped
}

// StopWriting makes Write return at once, until DiscardInput.
func (p *Process) StopWriting() { _ = p.master.SetWriteDeadline(time.Unix(1, 0)) }

// DiscardInput drops what was typed and not yet read.
func (p *Process) DiscardInput() {
	p.withTerminal(flushInput)
	_ = p.master.SetWriteDeadline(time.Time{})
}
