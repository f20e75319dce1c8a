// Package landing owns the way from a worktree's edits to its base: commit, update, check, merge,
// push and pull request.
package landing

import (
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/projects"
	"berth/backend/internal/host/repos"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
)

// Needs is what the Service stands on.
type Needs struct {
	State     *state.State
	Feed      *feed.Feed
	Journal   *journal.Service
	Env       *environment.Environment
	Terminals *terminals.Service
	Checkouts *checkouts.Service
	Activity  *activity.Service
	Projects  *projects.Service
	Repos     *repos.Service
}

// Service lands worktrees.
type Service struct{ Needs }

// New returns the Service.
func New(n Needs) *Service { return &Service{n} }

// Start finishes what the last host left.
func (s *Service) Start() {}
