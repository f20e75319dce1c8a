//go:build unix

package pty

import "time"

// reuseTime is less than any system takes to hand out a pid again.
const reuseTime = 250 * time.Millisecond

// family follows a session and its descendants through successive tables.
//
// A session's id is a pid, which can be reused once the session is empty. So
// a session counts only through a member that started while the id was known
// to be ours: that member has kept the id taken ever since.
type family struct {
	sessions map[int]span
	known    map[int]time.Duration // pid to start, of the last table's members
}

// span is from when to when a session's id is known to have been ours.
type span struct{ from, to time.Duration }

func newFamily(leader int, started time.Duration) *family {
	return &family{sessions: map[int]span{leader: {started, started}}}
}

// saw notes that the session was still ours at the given time.
func (f *family) saw(session int, at time.Duration) {
	s, ok := f.sessions[session]
	if !ok {
		s.from = at
	}
	s.to = max(s.to, at)
	f.sessions[session] = s
}

// members returns the family's living processes.
func (f *family) members(t *table) []entry {
	var found []entry
	known := map[int]time.Duration{}
	add := func(e entry) {
		if _, ok := known[e.pid]; !ok {
			known[e.pid] = e.started
			found = append(found, e)
		}
	}
	for id, ours := range f.sessions {
		if leader, ok := t.byPid[id]; ok && leader.started > ours.from {
			continue // the pid has a new owner
		}
		for _, e := range t.bySession[id] {
			if e.started <= ours.to+reuseTime {
				add(e)
			}
		}
	}
	for pid, started := range f.known {
		if e, ok := t.byPid[pid]; ok && e.started == started {
			add(e)
		}
	}

	var living []entry
	visited := map[int]bool{0: true}
	for i := 0; i < len(found); i++ {
		e := found[i]
		if !e.dead {
			living = append(living, e)
		}
		for _, child := range t.byParent[e.pid] {
			if child.started >= e.started {
				add(child)
			}
		}
		// Whoever made a member's session is a descendant, and so is all of it.
		if !visited[e.session] {
			visited[e.session] = true
			f.saw(e.session, t.at)
			for _, peer := range t.bySession[e.session] {
				add(peer)
			}
		}
	}
	f.known = known
	return living
}
