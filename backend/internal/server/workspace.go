package server

import "berth/backend/api"

func (s *Server) workspaceRoutes() {
	h := s.host
	handle(s, api.OpSettings, h.Settings)
	handle(s, api.OpSetSettings, h.SetSettings)
	handle(s, api.OpEditSettings, h.EditSettings)
	handle(s, api.OpShells, h.Shells)

	handle(s, api.OpProject, h.Project)
	handle(s, api.OpFolders, h.CompleteFolder)
	handle(s, api.OpOpenFile, h.OpenFile)

	handle(s, api.OpWorktrees, h.Worktrees)
	handle(s, api.OpRemoveWorktree, h.RemoveWorktree)
	handle(s, api.OpRefreshGit, h.RefreshGit)
	handle(s, api.OpChanges, h.Changes)
	handle(s, api.OpDiff, h.Diff)
}
