package window

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	pingEvery = time.Second
	// A page is hung once it has let this many pings pass.
	hungAfter = 10
	// A loading page gets longer, but little enough that one which never loads reaches the default
	// cap of three reloads a minute, instead of being reloaded for ever.
	loadingHungAfter = 16
	// A tick this late means that the window itself was not running.
	lateTick = 3 * pingEvery
)

// watchdog decides when silence is a hang. It counts pings that the page could have answered, not
// time, so that neither sleep nor a clock change can look like one.
type watchdog struct {
	mu            sync.Mutex
	missed, limit int
	last          time.Time
	dialogs       atomic.Int32
}

// loading starts over for a new page.
func (d *watchdog) loading() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.missed, d.limit = 0, loadingHungAfter
}

func (d *watchdog) beat() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.missed, d.limit = 0, hungAfter
}

// excuse covers a native dialog, which on macOS keeps pings from the page for as long as it is open.
func (d *watchdog) excuse() (done func()) {
	d.dialogs.Add(1)
	return func() { d.dialogs.Add(-1) }
}

// tick counts one ping and reports whether the page is hung. The system may suspend a hidden page.
func (d *watchdog) tick(now time.Time, hidden bool) (hung bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now = now.Round(0) // The monotonic clock stands still during sleep.
	gap := now.Sub(d.last)
	d.last = now
	if hidden || d.dialogs.Load() > 0 || gap > lateTick || gap < 0 {
		d.missed = 0
	}
	d.missed++
	return d.missed > d.limit
}
