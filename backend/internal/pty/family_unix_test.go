//go:build unix

package pty

import (
	"slices"
	"testing"
	"time"
)

func TestARecycledPidIsNeverAMember(t *testing.T) {
	// The leader, pid 100, ran from second 10 to second 20. It is now second 900.
	proc := func(pid, parent, session, started int) entry {
		return entry{pid: pid, parent: parent, session: session, started: time.Duration(started) * time.Second}
	}
	for name, c := range map[string]struct {
		table []entry
		want  []int
	}{
		"an orphan keeps the session ours": {[]entry{proc(101, 1, 100, 15), proc(300, 1, 100, 800)}, []int{101, 300}},
		"a descendant's session":           {[]entry{proc(101, 1, 100, 15), proc(200, 101, 200, 30), proc(201, 1, 200, 31)}, []int{101, 200, 201}},
		"a stranger has the pid":           {[]entry{proc(100, 1, 100, 500), proc(101, 100, 100, 501)}, nil},
		"a stranger had the pid and left":  {[]entry{proc(101, 1, 100, 501)}, nil},
		"a stranger has it at once":        {[]entry{proc(100, 1, 100, 20)}, nil},
		"a child older than its parent":    {[]entry{proc(101, 1, 100, 15), proc(50, 101, 7, 2)}, []int{101}},
	} {
		f := newFamily(100, 10*time.Second)
		f.saw(100, 20*time.Second)
		var got []int
		for _, e := range f.members(newTable(c.table, 900*time.Second)) {
			got = append(got, e.pid)
		}
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
