package pty

import (
	"sync"
	"time"
)

// entry is one row of the system's process table.
type entry struct {
	pid, parent int
	session     int // 0 where the system has none
	group       int
	foreground  int           // the process group that has the terminal
	started     time.Duration // with pid, it names a process for good
	dead        bool          // a zombie
	resident    uint64        // in bytes, where the table has that
	stopped     bool          // by a signal
}

// table is a reading of all processes. It is never changed once built.
type table struct {
	at                  time.Duration // when the reading ended
	byPid               map[int]entry
	byParent, bySession map[int][]entry
}

func newTable(entries []entry, at time.Duration) *table {
	t := &table{at, make(map[int]entry, len(entries)), map[int][]entry{}, map[int][]entry{}}
	for _, e := range entries {
		t.byPid[e.pid] = e
		t.byParent[e.parent] = append(t.byParent[e.parent], e)
		t.bySession[e.session] = append(t.bySession[e.session], e)
	}
	return t
}

var lastReading struct {
	sync.Mutex
	began time.Time
	table *table
}

// processes returns a reading begun after the call. Callers that wait together
// share one, so ending a thousand terminals does not take a thousand.
func processes() *table {
	asked := time.Now()
	lastReading.Lock()
	defer lastReading.Unlock()
	if !lastReading.began.After(asked) {
		lastReading.began = time.Now()
		lastReading.table = newTable(list(), now())
	}
	return lastReading.table
}
