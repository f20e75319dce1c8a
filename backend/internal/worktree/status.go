package worktree

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// Status sums up the changes of c since its base.
func (g Git) Status(ctx context.Context, c Checkout) (api.GitStatus, error) {
	g, discard, err := g.Scratch(ctx, c)
	if err != nil {
		return api.GitStatus{}, err
	}
	defer discard()
	with, err := g.compare(ctx, c, false)
	if err != nil {
		return api.GitStatus{}, err
	}
	now, err := g.Snapshot(ctx, c)
	if err != nil {
		return api.GitStatus{}, err
	}
	all, err := g.changesSince(ctx, c, with.from, now)
	return api.GitStatus{
		Project: pathname.Text(c.Project), Root: pathname.Text(c.Root), Branch: with.name(), Linked: c.Linked(),
		Files: all.Total, Added: all.Added, Removed: all.Removed, Stamp: stamp(with.from, with.head, now.Tree, now.LeftOut),
	}, err
}
