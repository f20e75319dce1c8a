package repos

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/worktree"
)

func (s *Service) checkoutOfTerminal(ctx context.Context, ref string) (worktree.Checkout, error) {
	t, err := s.terminals.Show(ctx, api.Ref{Terminal: ref})
	if err != nil {
		return worktree.Checkout{}, err
	}
	return worktree.Open(t.Cwd)
}

// Changes lists what has changed in a terminal's checkout.
func (s *Service) Changes(ctx context.Context, r api.ChangesRequest) (api.Changes, error) {
	c, err := s.checkoutOfTerminal(ctx, r.Terminal)
	if err != nil {
		return api.Changes{}, err
	}
	return s.git().Changes(ctx, c, r.Uncommitted)
}

// Diff returns the diff of one changed file.
func (s *Service) Diff(ctx context.Context, r api.DiffRequest) (api.Diff, error) {
	c, err := s.checkoutOfTerminal(ctx, r.Terminal)
	if err != nil {
		return api.Diff{}, err
	}
	all, err := s.git().Changes(ctx, c, r.Uncommitted)
	if err != nil {
		return api.Diff{}, err
	}
	return s.git().Diff(ctx, c, worktree.Change{From: all.From, To: all.To, Path: r.Path, OldPath: r.OldPath})
}
