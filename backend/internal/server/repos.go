package server

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
)

func (s *Server) repoRoutes() {
	repos, anyone := s.host.Repos, caller.Anyone
	handle(s, api.OpProject, anyone, repos.Project)
	handle(s, api.OpWorktrees, anyone, repos.Worktrees)
	handle(s, api.OpRemoveWorktree, anyone, repos.RemoveWorktree)
	handle(s, api.OpRemoveMerged, anyone, permitted(s, aboutPruning, repos.RemoveMerged))
	handle(s, api.OpRefreshGit, anyone, repos.Refresh)
}

func aboutPruning(_ context.Context, r *api.RemoveMergedRequest) (string, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil || r.Check {
		return "", err
	}
	return "Remove all merged worktrees of " + pathname.Text(c.Project) + ", and close the idle terminals in them?", nil
}
