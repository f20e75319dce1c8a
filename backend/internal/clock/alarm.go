package clock

import (
	"sync"
	"time"
)

// longestNap is how late an Alarm can ring after the machine wakes. Timers stand still during
// sleep, and no portable event tells of it, so a long wait is made of naps.
const longestNap = 5 * time.Second

// Alarm rings once, when its time has come or as long has passed as it was set for. The first
// survives sleep, and the second a clock that was set back.
//
// Its owner's lock guards it: the methods expect that held, and ring is called with it.
type Alarm struct {
	clock Clock
	lock  sync.Locker
	ring  func()

	timer  Timer
	at     time.Time
	left   time.Duration // of the wait, after the present nap
	wakeAt time.Time     // when that nap should end
}

// NewAlarm returns an Alarm that is not set.
func NewAlarm(c Clock, lock sync.Locker, ring func()) *Alarm {
	return &Alarm{clock: c, lock: lock, ring: ring}
}

// IsSet reports whether it is still to ring.
func (a *Alarm) IsSet() bool { return a.timer != nil }

// Set has it ring at a time, in place of any other.
func (a *Alarm) Set(at time.Time) {
	a.Stop()
	a.at, a.left = at, at.Sub(a.clock.Now())
	a.nap()
}

// SetIn is Set for a time that is d from now.
func (a *Alarm) SetIn(d time.Duration) { a.Set(a.clock.Now().Add(d)) }

// By has it ring no later than at. The zero time changes nothing.
func (a *Alarm) By(at time.Time) {
	switch {
	case at.IsZero():
	case !a.IsSet() || at.Before(a.at):
		a.Set(at)
	case a.clock.Now().After(a.wakeAt): // the machine has slept
		a.Set(a.at)
	}
}

// Stop keeps it from ringing.
func (a *Alarm) Stop() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}

func (a *Alarm) nap() {
	now := a.clock.Now()
	length := min(a.left, a.at.Sub(now), longestNap)
	a.left, a.wakeAt = a.left-length, now.Add(length)
	var timer Timer
	timer = a.clock.AfterFunc(length, func() {
		a.lock.Lock()
		defer a.lock.Unlock()
		switch {
		case a.timer != timer: // it was stopped or set again meanwhile
		case a.left > 0 && a.clock.Now().Before(a.at):
			a.nap()
		default:
			a.timer = nil
			a.ring()
		}
	})
	a.timer = timer
}

// Earliest returns the first of the times that are not zero.
func Earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
