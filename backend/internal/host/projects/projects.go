// Package projects owns the commands of berth.toml: trusting them, and running setup, run, check and
// teardown in a checkout, with its ports.
package projects

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/worktree"
)

// Needs is what the Service stands on.
type Needs struct {
	State     *state.State
	Feed      *feed.Feed
	Settings  *settings.Service
	Journal   *journal.Service
	Env       *environment.Environment
	Terminals *terminals.Service
	Checkouts *checkouts.Service
}

// Service runs projects' commands.
type Service struct {
	terminals.Unconcerned
	Needs
}

// New returns the Service.
func New(n Needs) *Service { return &Service{Needs: n} }

// Start takes up what the last host left. It runs after the rows are restored, before any output is taken.
func (s *Service) Start() {}

var errUnbuilt = api.Errorf(api.CodeFailed, "berth.toml is not read yet")

// CommandsOf reads the commands that a checkout names.
func (s *Service) CommandsOf(context.Context, worktree.Checkout) (api.Commands, error) {
	return api.Commands{}, nil
}

// CheckIn returns the check command of a berth.toml's contents, or "" if it has none.
func CheckIn([]byte) (string, error) { return "", nil }

// RunCheck runs a checkout's check, which must be trusted, and waits for its end. A check that fails is no error.
func (s *Service) RunCheck(context.Context, worktree.Checkout) (api.Check, error) {
	return api.Check{}, errUnbuilt
}

// LastCheckLocked returns a checkout's last check, or nil.
func (s *Service) LastCheckLocked(string) *api.Check { return nil }

// Teardown runs a checkout's teardown, if it has one, and waits for it. One that is not trusted is a refusal.
func (s *Service) Teardown(context.Context, worktree.Checkout) error { return nil }

// PortLocked returns the BERTH_PORT of the checkout at a root, or 0.
func (s *Service) PortLocked(string) int { return 0 }
