package repos

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

const (
	attemptsNote    = checkouts.Note[string]("attempts")
	maxAttemptsName = 1000
)

func (s *Service) describeAttemptsLocked() (map[string]string, error) {
	all := map[string]string{}
	for root, name := range attemptsNote.AllLocked(s.checkouts) {
		all[pathname.Text(root)] = name
	}
	return all, nil
}

func (s *Service) attemptsOf(root string) (name string) {
	s.state.Do(func() { name, _ = attemptsNote.OfLocked(s.checkouts, root) })
	return name
}

// status looks at a checkout for the tracker, and stirs the worktrees that this is news to.
func (s *Service) status(ctx context.Context, c worktree.Checkout) (api.GitStatus, error) {
	status, outdated, err := s.gauge.Status(ctx, s.git(), c, s.attemptsOf)
	s.tracker.StirRoots(outdated)
	return status, err
}

// Worktrees lists a repository's worktrees, with the standing of each and the terminals in it.
func (s *Service) Worktrees(ctx context.Context, r api.FolderRef) ([]api.Worktree, error) {
	c, err := checkouts.Open(r.Folder)
	if err == nil {
		err = s.awaitInherited(ctx, c.Project)
	}
	if err != nil {
		return nil, err
	}
	list, err := s.git().List(ctx, c)
	if err != nil {
		return nil, err
	}
	return list, s.describe(ctx, c, list)
}

// Worktree returns one worktree, with its standing but without its clashes.
func (s *Service) Worktree(ctx context.Context, r api.WorktreeRef) (api.Worktree, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Worktree{}, err
	}
	w, err := s.git().Lookup(ctx, c, pathname.Raw(r.Branch))
	if err != nil {
		return w, err
	}
	list := []api.Worktree{w}
	err = s.describe(ctx, c, list)
	return list[0], err
}

// describe adds all that is known of each worktree, and writes its names as text.
func (s *Service) describe(ctx context.Context, c worktree.Checkout, list []api.Worktree) error {
	if err := s.gauge.Measure(ctx, s.git(), c, list, s.attemptsOf); err != nil {
		return err
	}
	tenants := s.tenants()
	for i := range list {
		w := &list[i]
		for _, t := range livingIn(*w, tenants) {
			w.Terminals = append(w.Terminals, t.ID)
		}
		w.Attempts = s.attemptsOf(w.Path)
		w.Port = s.portOf(*w)
		w.Path, w.Branch = pathname.Text(w.Path), pathname.Text(w.Branch)
	}
	return nil
}

// portOf gives a port to a worktree that Berth did not make, so that scripts can rely on the one that is listed.
func (s *Service) portOf(w api.Worktree) (port int) {
	s.state.Do(func() { port = s.projects.PortLocked(w.Path) })
	if port != 0 || w.Main || w.Missing {
		return port
	}
	if c, err := worktree.Open(w.Path); err == nil && c.Root == w.Path {
		port, _ = s.projects.AssignPort(c) // a full disk is no reason not to list it
	}
	return port
}
