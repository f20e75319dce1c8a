package clock_test

import (
	"sync"
	"testing"
	"time"

	"berth/backend/internal/clock"
	"berth/backend/internal/testkit/fakeclock"
)

func TestAnAlarmRingsOnTimeWhateverTheClockDoes(t *testing.T) {
	const hour = time.Hour
	for name, c := range map[string]struct {
		meanwhile func(*fakeclock.Clock, *clock.Alarm)
		after     time.Duration
	}{
		"left alone":             {func(*fakeclock.Clock, *clock.Alarm) {}, hour},
		"a sleep past its time":  {func(c *fakeclock.Clock, _ *clock.Alarm) { c.Sleep(15 * hour) }, 5 * time.Second},
		"a sleep short of it":    {func(c *fakeclock.Clock, _ *clock.Alarm) { c.Sleep(hour / 2) }, hour / 2},
		"the clock is set back":  {func(c *fakeclock.Clock, _ *clock.Alarm) { c.Advance(-24 * hour) }, hour},
		"a later time is asked":  {func(c *fakeclock.Clock, a *clock.Alarm) { a.By(c.Now().Add(2 * hour)) }, hour},
		"a sooner time is asked": {func(c *fakeclock.Clock, a *clock.Alarm) { a.By(c.Now().Add(time.Second)) }, time.Second},
		"a time is asked after a sleep": {func(c *fakeclock.Clock, a *clock.Alarm) {
			c.Sleep(hour - time.Second)
			a.By(c.Now().Add(2 * time.Second))
		}, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			fake, rings := fakeclock.New(time.Unix(1e9, 0)), 0
			alarm := clock.NewAlarm(fake, new(sync.Mutex), func() { rings++ })
			alarm.SetIn(hour)
			c.meanwhile(fake, alarm)
			if fake.Advance(c.after - time.Millisecond); rings != 0 {
				t.Fatal("it rang early")
			}
			if fake.Advance(time.Millisecond); rings != 1 {
				t.Fatalf("it rang %d times when it was due", rings)
			}
			if fake.Advance(2 * hour); rings != 1 || alarm.IsSet() {
				t.Fatalf("it rang %d times in all", rings)
			}
		})
	}
}
