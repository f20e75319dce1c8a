package review

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

func (s *Service) checkoutOf(ctx context.Context, r api.ChangesRequest) (worktree.Checkout, error) {
	if r.Folder != "" {
		return checkouts.Open(r.Folder)
	}
	t, err := s.Terminals.Show(ctx, api.Ref{Terminal: r.Terminal})
	if err != nil {
		return worktree.Checkout{}, err
	}
	return worktree.Open(t.Cwd)
}

// Changes lists what has changed in a checkout.
func (s *Service) Changes(ctx context.Context, r api.ChangesRequest) (api.Changes, error) {
	if r.Terminal != "" {
		s.Repos.Stir(r.Terminal) // so that the tab agrees with the panel
	}
	c, all, err := s.changes(ctx, r)
	if err != nil || all.To == "" {
		return all, err
	}
	var viewed map[string]string
	err = s.read(c.Root, func(tx *store.Tx, id int64) (err error) {
		viewed, err = tx.Viewed(id)
		return err
	})
	if err != nil || len(viewed) == 0 {
		return all, err
	}
	contents, err := s.Checkouts.Git().Contents(ctx, c, all.To, slices.Collect(maps.Keys(viewed))...)
	for i := range all.Files {
		path := pathname.Raw(all.Files[i].Path)
		all.Files[i].Viewed = viewed[path] != "" && viewed[path] == contents[path]
	}
	return all, err
}

func (s *Service) changes(ctx context.Context, r api.ChangesRequest) (c worktree.Checkout, all api.Changes, err error) {
	if r.Turn != "" {
		return s.changesOfTurn(ctx, r)
	}
	if c, err = s.checkoutOf(ctx, r); err != nil {
		return c, all, err
	}
	var last store.Review
	err = s.read(c.Root, func(tx *store.Tx, id int64) (err error) {
		last, err = tx.Review(id)
		return err
	})
	switch {
	case err != nil:
	case r.Unreviewed && last.State != "":
		all, err = s.changesSince(ctx, c, last)
	default:
		all, err = s.Checkouts.Git().Changes(ctx, c, r.Uncommitted)
	}
	if last.State != "" {
		all.ReviewedAt = &last.At
	}
	return c, all, err
}

func (s *Service) changesSince(ctx context.Context, c worktree.Checkout, last store.Review) (api.Changes, error) {
	git, from := s.Checkouts.Git(), last.State
	start, err := git.StartOf(ctx, c, false)
	if err != nil {
		return api.Changes{}, err
	}
	if c.Linked() && start.Base != "" { // what an update has brought from the base is not the worktree's to review
		from = git.Rebased(ctx, c, from, last.Base, start.Tree)
	}
	now, err := git.Snapshot(ctx, c)
	if err != nil {
		return api.Changes{}, err
	}
	now.LeftOut = slices.DeleteFunc(now.LeftOut, func(f worktree.Loose) bool { return f.Modified.Before(last.At) })
	all, err := git.Between(ctx, c, from, now)
	all.Branch = start.Branch
	return all, err
}

func (s *Service) changesOfTurn(ctx context.Context, r api.ChangesRequest) (c worktree.Checkout, all api.Changes, err error) {
	id := r.Turn
	if id == "last" {
		if id, err = s.newestTurn(r.Terminal); err != nil {
			return c, all, err
		}
	}
	all.Files = []api.FileChange{}
	if id != "" {
		if all, err = s.Checkpoints.Changes(ctx, id); err != nil {
			return c, all, err
		}
	}
	r.Folder = cmp.Or(all.Root, r.Folder)
	if c, err = s.checkoutOf(ctx, r); err != nil {
		return c, all, err
	}
	start, err := s.Checkouts.Git().StartOf(ctx, c, true)
	all.Root, all.Branch = pathname.Text(c.Root), start.Branch
	return c, all, err
}

// newestTurn returns "" for a terminal that has had none.
func (s *Service) newestTurn(terminal string) (id string, err error) {
	t, err := s.Terminals.Find(terminal)
	if err != nil {
		return "", err
	}
	err = s.State.Read(func(tx *store.Tx) error {
		turn, err := tx.NewestTurn(t.ID)
		id = store.FormatID(turn.ID)
		return err
	})
	return id, err
}

// Diff returns the diff of one changed file.
func (s *Service) Diff(ctx context.Context, r api.DiffRequest) (api.Diff, error) {
	change := worktree.Change{From: r.From, To: r.To, Path: pathname.Raw(r.Path), OldPath: pathname.Raw(r.OldPath)}
	c, err := s.checkoutOf(ctx, r.ChangesRequest)
	if r.From == "" && r.To == "" {
		var all api.Changes
		c, all, err = s.changes(ctx, r.ChangesRequest)
		change.From, change.To = all.From, all.To
		for _, f := range all.Files {
			if f.Path == r.Path && f.Omitted != "" {
				return api.Diff{Omitted: f.Omitted}, nil
			}
		}
	}
	if err != nil {
		return api.Diff{}, err
	}
	return s.Checkouts.Git().Diff(ctx, c, change)
}

// FileText returns one side of a diff whole.
func (s *Service) FileText(ctx context.Context, r api.FileTextRequest) (api.FileText, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.FileText{}, err
	}
	text, err := s.Checkouts.Git().Text(ctx, c, r.State, pathname.Raw(r.Path))
	return api.FileText{Text: text}, err
}
