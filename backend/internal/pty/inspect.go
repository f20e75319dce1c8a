package pty

import (
	"fmt"
	"slices"
)

// Ancestors lists the process's parent, that one's parent, and so on.
func Ancestors(pid int) []int {
	var pids []int
	for child, ok := lookup(pid); ok && child.parent > 0 && !slices.Contains(pids, child.parent); {
		parent, found := lookup(child.parent)
		// Windows keeps a dead parent's pid, which a younger process may have by now.
		if !found || parent.started > child.started {
			break
		}
		pids = append(pids, parent.pid)
		child = parent
	}
	return pids
}

// Describe returns a running process.
func Describe(pid int) (Proc, error) { return describe(pid) }

// Usage returns the resident memory in bytes and the listening TCP ports, in
// order, of the process and its descendants.
func Usage(pid int) (memory uint64, ports []int, err error) {
	t := processes()
	root, ok := t.byPid[pid]
	if !ok {
		return 0, nil, errGone(pid)
	}
	var pids []int
	for _, e := range t.tree(root) {
		pids = append(pids, e.pid)
		memory += resident(e)
	}
	ports = listening(pids)
	slices.Sort(ports)
	return memory, slices.Compact(ports), nil
}

func errGone(pid int) error { return fmt.Errorf("process %d is gone", pid) }
