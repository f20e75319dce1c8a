package state

import (
	"time"

	"berth/backend/api"
	"berth/backend/internal/clock"
)

// A Sweeper does what is due at now, under the lock. It returns when it next has something to do,
// or the zero time.
type Sweeper func(now time.Time) (next time.Time)

// OnSweep adds a Sweeper. One alarm, set for the earliest expiry, runs them all, so eviction needs
// no traffic.
func (s *State) OnSweep(f Sweeper) { s.sweepers = append(s.sweepers, f) }

// StartSweeps runs the first sweep. Until then, services may still be loading what it looks at.
func (s *State) StartSweeps() {
	s.Do(func() {
		s.sweep = s.NewAlarm(s.sweepLocked)
		s.sweepLocked()
	})
}

// SweepByLocked makes sure of a sweep no later than at, when some record expires.
func (s *State) SweepByLocked(at time.Time) {
	if s.sweep != nil {
		s.sweep.By(at)
	}
}

func (s *State) sweepLocked() {
	if s.sweep == nil {
		return
	}
	s.sweep.Stop()
	now := s.Clock.Now()
	for _, sweep := range s.sweepers {
		// What a sweeper could not do is tried again when the disk is back, and not in a loop.
		if next := sweep(now); next.After(now) {
			s.sweep.By(next)
		}
	}
}

// NewAlarm returns an alarm that the lock guards, and that Close stops.
func (s *State) NewAlarm(ring func()) *clock.Alarm {
	a := clock.NewAlarm(s.Clock, s, func() {
		if s.Err() == nil {
			ring()
		}
	})
	s.alarms = append(s.alarms, a)
	return a
}

// Collections has things that grow, each beside what stops it.
type Collections = map[string]api.Collection

// OnMeasure adds a function that lists a service's collections in memory. It runs under the lock.
func (s *State) OnMeasure(f func(Collections)) { s.measures = append(s.measures, f) }

// MeasureLocked lists the collections in memory, each service's apart.
func (s *State) MeasureLocked() (all []Collections) {
	for _, measure := range s.measures {
		c := Collections{}
		measure(c)
		all = append(all, c)
	}
	return all
}
