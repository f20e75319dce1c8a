package repos

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"berth/backend/api"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// A tenant is a terminal, as the worktree that it is in sees it.
type tenant struct {
	api.Terminal
	label   string
	running bool
	folder  string // with its links resolved
	root    string // of the checkout that has the folder
}

// serves reports whether it only runs a command of berth.toml, which is of no use without its worktree.
func (t tenant) serves() bool { return t.Duty != nil && t.Duty.Role != api.RoleSetup }

// busy reports whether closing it would cut some work short.
func (t tenant) busy() bool {
	switch {
	case !t.running || t.serves():
		return false
	case t.Duty != nil || t.State == api.StateWorking || t.State == api.StateWaiting || t.Queued > 0:
		return true
	default:
		return t.Agent == "" && (!t.Shell || t.Foreground != "")
	}
}

// tenants looks at all folders at once, so that those which hang cost one deadline.
func (s *Service) tenants() (all []tenant) {
	s.state.Do(func() {
		for _, t := range s.terminals.AllLocked() {
			described, _ := s.terminals.DescribeIDLocked(t.ID)
			all = append(all, tenant{Terminal: described, label: t.Label(), running: t.Running(), folder: t.Cwd})
		}
	})
	var looks sync.WaitGroup
	for i, t := range all {
		looks.Go(func() { all[i].folder = worktree.Resolve(t.folder) })
		looks.Go(func() {
			c, _ := worktree.Open(t.folder) // it may be in none
			all[i].root = c.Root
		})
	}
	looks.Wait()
	return all
}

// tenantsNow asks the system what each terminal in a folder is running, as that is otherwise seen only after output.
func (s *Service) tenantsNow(ctx context.Context, root string) []tenant {
	inside := within(root, s.tenants())
	for i, t := range inside {
		p, err := state.Get(s.state, func() (*activity.Program, error) { return s.programs.FindLocked(t.ID) })
		if err == nil {
			s.programs.Look(p)
			s.state.Do(func() { inside[i].Activity = s.programs.ActivityLocked(p.Terminal) })
		}
		// Berth's own commands are no job to Activity, but only the one that asks may be cut short.
		if t.running && t.Shell && t.ID != store.FormatID(caller.Of(ctx).Terminal) {
			if job, err := pty.Foreground(t.PID); err == nil && job.Pid != t.PID {
				inside[i].Foreground = cmp.Or(inside[i].Foreground, "berth")
			}
		}
	}
	return inside
}

func within(root string, all []tenant) []tenant {
	return slices.DeleteFunc(slices.Clone(all), func(t tenant) bool { return !worktree.Contains(root, t.folder) })
}

// livingIn leaves out those in a worktree that lies inside w.
func livingIn(w api.Worktree, all []tenant) []tenant {
	return slices.DeleteFunc(within(w.Path, all), func(t tenant) bool { return !w.Missing && t.root != w.Path })
}
