package host

import "sync"

// HoldLock takes the state lock, as a stalled transaction would.
func (h *Host) HoldLock() (release func()) {
	h.state.Lock()
	return sync.OnceFunc(h.state.Unlock)
}
