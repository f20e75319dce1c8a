package server

import (
	"berth/backend/api"
	"berth/backend/internal/host/caller"
)

func (s *Server) repoRoutes() {
	repos, anyone := s.host.Repos, caller.Anyone
	handle(s, api.OpProject, anyone, repos.Project)
	handle(s, api.OpWorktrees, anyone, repos.Worktrees)
	handle(s, api.OpRemoveWorktree, anyone, repos.RemoveWorktree)
	handle(s, api.OpRefreshGit, anyone, repos.Refresh)
}
