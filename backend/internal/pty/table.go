package pty

import (
	"slices"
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

// tree is root, the session that it leads if any, and their descendants.
func (t *table) tree(root entry) []entry {
	found := []entry{root}
	seen := map[int]bool{root.pid: true}
	for i := 0; i < len(found); i++ {
		for _, e := range slices.Concat(t.byParent[found[i].pid], t.bySession[found[i].pid]) {
			if !seen[e.pid] && e.started >= found[i].started {
				seen[e.pid] = true
				found = append(found, e)
			}
		}
	}
	return found
}

// members returns the tree of root as it is now, each parent before its children.
func members(root int) []entry {
	t := processes()
	first, alive := t.byPid[root]
	if !alive {
		return nil
	}
	all := t.tree(first)
	depth := func(e entry) (n int) {
		for ; e.pid != root && e.pid != 0 && n < len(all); n++ {
			e = t.byPid[e.parent]
		}
		return n
	}
	slices.SortStableFunc(all, func(a, b entry) int { return depth(a) - depth(b) })
	return all
}
