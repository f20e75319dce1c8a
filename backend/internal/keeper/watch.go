package keeper

import (
	"cmp"
	"time"
)

// The keeper judges a host by counting its own looks at it, and not by the time: a night's sleep, or
// an hour in which the keeper was frozen, is then one look.
const (
	// HangLimit is how long a host may leave pings unanswered, unless the Supervisor has another.
	HangLimit = 25 * time.Second
	// silentLooks in a row make a hang.
	silentLooks = 5
	// startPatience is for a host that answers pings, and does not get ready.
	startPatience = 45 * time.Second
	// A host that should leave is looked at every leaveLook, and only a handover is a sign of life.
	leaveLook = time.Second
	// LeavePatience is the most that a host has to leave in.
	LeavePatience = 30 * time.Second
)

// pingLocked asks for a sign of life, and sets the next look.
func (s *Supervisor) pingLocked(h *hostProcess) {
	select {
	case h.ping <- struct{}{}:
	default: // the pipe has not taken the last one
	}
	h.look.SetIn(s.lookEvery())
}

func (s *Supervisor) lookEvery() time.Duration { return cmp.Or(s.HangLimit, HangLimit) / silentLooks }

// lookLocked kills a host that hangs, which it is built to survive.
func (s *Supervisor) lookLocked(h *hostProcess) {
	h.silent++
	if h.leaving {
		h.waited += leaveLook
		if h.silent >= silentLooks || h.waited >= LeavePatience {
			h.hung = true
			h.kill()
		} else {
			h.look.SetIn(leaveLook)
		}
		return
	}
	h.waited += s.lookEvery()
	switch {
	case h.ready && !h.answers: // an older host, which can't be judged
	case h.silent >= silentLooks, !h.ready && h.waited >= startPatience:
		h.hung = true
		h.kill()
	default:
		s.pingLocked(h)
	}
}

// awaitExitLocked gives a host that should now exit a short time to.
func (h *hostProcess) awaitExitLocked() {
	if !h.leaving {
		h.leaving, h.silent, h.waited = true, 0, 0
		h.look.SetIn(leaveLook)
	}
}
