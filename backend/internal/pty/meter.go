package pty

import "slices"

// Load is what one process tree holds.
type Load struct {
	Bytes        uint64 // resident
	Largest      int    // the pid that holds most
	LargestBytes uint64
	Stopped      []int // the pids that a signal has stopped
}

// Meter measures process trees again and again. It remembers the processes that belong to none, so
// a reading costs little on a machine that has thousands.
type Meter struct {
	roots     []int
	strangers map[int]bool
}

// Read returns the Load of each root that is alive.
func (m *Meter) Read(roots []int) map[int]Load {
	if !slices.Equal(roots, m.roots) {
		m.roots, m.strangers = roots, nil
	}
	t := newTable(listBut(m.strangers), now())
	m.strangers = make(map[int]bool, len(t.byPid))
	for pid := range t.byPid {
		m.strangers[pid] = true
	}
	loads := map[int]Load{}
	for _, pid := range roots {
		root, alive := t.byPid[pid]
		if !alive {
			continue
		}
		var load Load
		for _, e := range t.tree(root) {
			delete(m.strangers, e.pid)
			if e.stopped {
				load.Stopped = append(load.Stopped, e.pid)
			}
			held := resident(e)
			load.Bytes += held
			if held > load.LargestBytes {
				load.Largest, load.LargestBytes = e.pid, held
			}
		}
		loads[pid] = load
	}
	return loads
}

// Stopped reports whether a signal has stopped the process.
func Stopped(pid int) bool {
	e, _ := lookup(pid)
	return e.stopped
}
