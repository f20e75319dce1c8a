package daemon

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// The heap is mostly scrollback, which holds no pointers, so collecting often costs little.
	// A small heap may still grow by minGrowth, or a flood would keep the collector running.
	gcPercent = 30
	minGrowth = 12 << 20
	// After tidyAfter without a collection, memory goes back to the system if tidyAt bytes were taken.
	tidyAfter = 1500 * time.Millisecond
	tidyAt    = 2 << 20
)

// thrift keeps the process near the size of its live data. Left alone, the runtime would hold on to
// what a burst took for minutes. Collections drive it, so an idle process does nothing.
func thrift() (end func()) {
	collected, ended := make(chan struct{}, 1), make(chan struct{})
	watch := func() {
		runtime.AddCleanup(new([64]byte), func(struct{}) { collected <- struct{}{} }, struct{}{})
	}
	var work sync.WaitGroup
	work.Go(func() {
		allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		var tidied uint64
		var quiet <-chan time.Time
		for watch(); ; {
			select {
			case <-ended:
				return
			case <-collected:
				metrics.Read(live)
				debug.SetGCPercent(max(gcPercent, int(100*minGrowth/max(live[0].Value.Uint64(), 4<<20))))
				quiet = time.After(tidyAfter)
				watch()
			case <-quiet:
				if metrics.Read(allocated); allocated[0].Value.Uint64()-tidied >= tidyAt {
					tidied = allocated[0].Value.Uint64()
					runtime.GC() // Pools let go at the second collection.
					debug.FreeOSMemory()
				}
			}
		}
	})
	return func() {
		close(ended)
		work.Wait()
	}
}
