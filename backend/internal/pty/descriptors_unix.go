//go:build unix

package pty

import (
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"berth/backend/api"
)

const (
	// A terminal holds its master, and what its program's exit is awaited by.
	descriptorsEach = 2
	// reserve is left for starting a host, answering clients and ending programs.
	reserve = 56
)

// terminals counts those that are open or being opened. Like the limit, it is the whole process's.
var terminals atomic.Int64

// CheckRoom refuses another terminal if those that run, at so many descriptors each, would leave
// this process too few for all else.
func CheckRoom(running, each int) error {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil || uint64((running+1)*each+reserve) <= limit.Cur {
		return nil
	}
	return api.Errorf(api.CodeRefused, "%d running terminals are all that the limit of %d open files leaves room for; "+
		"close one, or raise `ulimit -n` and start Berth again after `berth host stop`", running, limit.Cur)
}

// explainOpen names the system's own limit on terminals, which on macOS is 511, and below Berth's.
func explainOpen(err error) error {
	var setting string
	switch {
	case errors.Is(err, unix.ENXIO):
		setting = "kern.tty.ptmx_max"
	case errors.Is(err, unix.ENOSPC):
		setting = "kernel.pty.max"
	default:
		return fmt.Errorf("no terminal could be opened: %w", err)
	}
	return api.Errorf(api.CodeRefused, "the system has no terminal left for any program: close one, or raise %s with `sysctl`", setting)
}
