package pty

import "slices"

// Watch notes the processes that some programs have now. ended reports whether all of those are gone.
func Watch(pids []int) (ended func() bool) {
	t := processes()
	var members []entry
	for _, pid := range pids {
		if root, ok := t.byPid[pid]; ok && pid > 1 {
			members = append(members, t.tree(root)...)
		}
	}
	return func() bool {
		return !slices.ContainsFunc(members, func(m entry) bool {
			current, ok := lookup(m.pid)
			return ok && !current.dead && current.started == m.started
		})
	}
}
