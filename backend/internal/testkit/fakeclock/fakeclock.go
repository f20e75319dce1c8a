// Package fakeclock is a clock for tests, which moves only when told to.
package fakeclock

import (
	"slices"
	"sync"
	"time"

	"berth/backend/internal/clock"
)

// Clock is a clock.Clock.
type Clock struct {
	mu     sync.Mutex
	now    time.Time
	timers []*fakeTimer
}

type fakeTimer struct {
	clock *Clock
	at    time.Time
	f     func()
}

// New returns a clock that stands at now.
func New(now time.Time) *Clock { return &Clock{now: now} }

// Now implements clock.Clock.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// AfterFunc implements clock.Clock. A call that is already due runs at once, on its own goroutine.
func (c *Clock) AfterFunc(d time.Duration, f func()) clock.Timer {
	if d <= 0 {
		return time.AfterFunc(0, f)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &fakeTimer{c, c.now.Add(d), f}
	c.timers = append(c.timers, t)
	return t
}

// Advance moves the clock by d, and runs each call that falls due, at its time, before it returns.
// A negative d sets the clock back, and as on a real machine the timers keep their durations.
func (c *Clock) Advance(d time.Duration) {
	if d < 0 {
		c.jump(d)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	end := c.now.Add(d)
	for {
		slices.SortStableFunc(c.timers, func(a, b *fakeTimer) int { return a.at.Compare(b.at) })
		if len(c.timers) == 0 || c.timers[0].at.After(end) {
			c.now = end
			return
		}
		t := c.timers[0]
		c.timers = c.timers[1:]
		c.now = t.at
		c.mu.Unlock()
		t.f()
		c.mu.Lock()
	}
}

// Sleep is a machine's sleep: the time moves by d, and the timers stand still.
func (c *Clock) Sleep(d time.Duration) { c.jump(d) }

func (c *Clock) jump(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
	for _, t := range c.timers {
		t.at = t.at.Add(d)
	}
}

func (t *fakeTimer) Stop() bool {
	t.clock.mu.Lock()
	defer t.clock.mu.Unlock()
	i := slices.Index(t.clock.timers, t)
	if i >= 0 {
		t.clock.timers = slices.Delete(t.clock.timers, i, i+1)
	}
	return i >= 0
}
