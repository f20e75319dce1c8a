// Package clock is the time that budgets and eviction go by, so that tests can set it.
package clock

import "time"

// Clock tells the time and runs functions later.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f once d has passed, never on the caller's stack.
	AfterFunc(d time.Duration, f func()) Timer
}

// Timer is a pending call.
type Timer interface {
	// Stop reports whether it prevented the call.
	Stop() bool
}

// Real is the machine's clock.
type Real struct{}

// Now is wall time alone, because it is compared with times that were stored.
func (Real) Now() time.Time { return time.Now().Round(0) }

// AfterFunc implements Clock.
func (Real) AfterFunc(d time.Duration, f func()) Timer { return time.AfterFunc(d, f) }

// AsStored returns t as the database gives it back, so that it reads the same before and after a restart.
func AsStored(t time.Time) time.Time { return t.Truncate(time.Microsecond).UTC() }
