package host

import (
	"time"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/store"
)

// A sweeper does what is due at now, and returns when it next has something to do, or the zero time.
type sweeper func(now time.Time) (next time.Time)

// sweepState is the one timer behind all eviction. It is set for the earliest expiry, so eviction
// needs no traffic and no polling.
type sweepState struct {
	sweepers []sweeper
	timer    clock.Timer
	due      time.Time
}

func (h *Host) onSweep(s sweeper) { h.sweeps.sweepers = append(h.sweeps.sweepers, s) }

// sweepAt makes sure of a sweep no later than at. Whoever adds a record that expires calls it.
func (h *Host) sweepAt(at time.Time) {
	if at.IsZero() || h.sweeps.timer != nil && !at.Before(h.sweeps.due) {
		return
	}
	h.sweeps.due = at
	h.after(&h.sweeps.timer, at.Sub(h.clock.Now()), h.sweep)
}

func (h *Host) sweep() {
	stop(&h.sweeps.timer)
	now := h.clock.Now()
	for _, s := range h.sweeps.sweepers {
		// What a sweeper could not do is tried again when storage is back, not in a loop.
		if next := s(now); next.After(now) {
			h.sweepAt(next)
		}
	}
}

// after sets *timer to run f under the mutex, in place of what it was set to.
func (h *Host) after(timer *clock.Timer, d time.Duration, f func()) {
	stop(timer)
	if h.closed {
		return
	}
	var mine clock.Timer
	mine = h.clock.AfterFunc(d, func() {
		h.locked(func() {
			if *timer == mine {
				*timer = nil
				f()
			}
		})
	})
	*timer = mine
}

func stop(timer *clock.Timer) {
	if *timer != nil {
		(*timer).Stop()
		*timer = nil
	}
}

func (h *Host) stopTimers() {
	stop(&h.sweeps.timer)
	stop(&h.storage.retry)
	stop(&h.idle)
}

// earliest returns the first of the times that are not zero.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

func (h *Host) policies() map[string]api.Policy {
	r := h.settings.Recovery
	return map[string]api.Policy{
		store.PolicyView: r.View, store.PolicyProcess: r.Process,
		store.PolicyWindow: r.Window, store.PolicyDelegation: r.Delegation,
	}
}

func (h *Host) sweepRecords(now time.Time) (next time.Time) {
	var eased []int64
	_ = h.update(func(tx *store.Tx) (err error) {
		if next, err = tx.ExpireJournal(h.settings.Journal, now); err != nil {
			return err
		}
		for name, policy := range h.policies() {
			ids, at, err := tx.ExpireAttempts(name, policy, now)
			if err != nil {
				return err
			}
			eased, next = append(eased, ids...), earliest(next, at)
		}
		return nil
	})
	for _, id := range eased {
		if t := h.terminals[id]; t != nil {
			h.changed(t)
		}
	}
	return next
}

func (h *Host) sweepRows(now time.Time) (next time.Time) {
	// A deadline further off than it could have been set is from before the clock was set back.
	due := func(at time.Time, longest time.Duration) bool {
		return !at.IsZero() && (!at.After(now) || at.Sub(now) > longest)
	}
	for _, t := range h.sorted() {
		if due(t.ClosingAt, undoTime) {
			h.closeTerminal(t)
			continue
		}
		if due(t.SettlesAt, settleTime) {
			t.SettlesAt = time.Time{}
			h.save(t)
		}
		if due(t.RestartAt, time.Duration(h.settings.Recovery.Process.Cooldown)) {
			h.restartAfterFailure(t)
		}
		next = earliest(next, t.ClosingAt, t.SettlesAt, t.RestartAt)
	}
	return next
}
