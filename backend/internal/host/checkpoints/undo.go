package checkpoints

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/state"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

const undoLife = api.UndoDays * 24 * time.Hour

// UndoTurn reverses a turn's changes, and keeps later ones.
func (s *Service) UndoTurn(ctx context.Context, r api.UndoRequest) (api.Undone, error) {
	_, c, err := s.find(ctx, r.ID)
	if err = cmp.Or(err, checkHeld(r.ID, c)); err != nil {
		return api.Undone{}, err
	}
	if c.Open() {
		return api.Undone{}, api.Errorf(api.CodeRefused, "turn %s has not ended: wait for it, or interrupt its agent", r.ID)
	}
	checkout, err := checkoutOf(c.Root, c.Repository)
	if err != nil {
		return api.Undone{}, fmt.Errorf("cannot undo turn %s: %w", r.ID, err)
	}
	return s.reverse(ctx, checkout, store.Undo{Turn: c.Turn}, r, looseOf(c.LeftOut), func(git worktree.Git) (worktree.Reversal, error) {
		reversal, err := git.Reverse(ctx, checkout, c.Before, c.After)
		if err != nil || len(reversal.Files) == 0 {
			return reversal, err
		}
		// Another undo may have come first. The same changes in the files are then somebody's later work.
		_, now, err := s.find(ctx, r.ID)
		if err == nil && now.UndoneBy != 0 {
			err = api.Errorf(api.CodeRefused, "turn %s is undone already, and its changes have been made again since, in %s",
				r.ID, strings.Join(names(reversal.Files).Names, ", "))
		}
		return reversal, err
	})
}

// Discard reverses the changes of a file or a hunk.
func (s *Service) Discard(ctx context.Context, r api.DiscardRequest) (api.Undone, error) {
	checkout, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Undone{}, err
	}
	change := worktree.Change{From: r.From, To: r.To, Path: pathname.Raw(r.Path), OldPath: pathname.Raw(r.OldPath)}
	u := store.Undo{Path: change.Path, Hunk: r.Hunk != 0}
	return s.reverse(ctx, checkout, u, api.UndoRequest{Accept: r.Accept}, nil, func(git worktree.Git) (worktree.Reversal, error) {
		return git.Discard(ctx, checkout, change, r.Hunk)
	})
}

// FindUndo returns the undo that a request to restore names.
func (s *Service) FindUndo(ctx context.Context, r api.UndoRequest) (u store.Undo, err error) {
	id := store.ParseID(r.ID)
	if r.Turn != "" {
		_, c, err := s.find(ctx, r.Turn)
		if err != nil || c.UndoneBy == 0 {
			return u, cmp.Or(err, api.Errorf(api.CodeRefused, "turn %s is not undone", r.Turn))
		}
		id = c.UndoneBy
	}
	err = s.State.Read(func(tx *store.Tx) error {
		u, err = tx.Undo(id)
		return err
	})
	if err == nil && u.ID == 0 {
		err = api.Errorf(api.CodeNotFound, "there is no undo %.40q: the last %d of a checkout are kept, for %d days", r.ID, api.MaxUndosEach, api.UndoDays)
	}
	return u, err
}

// Restore reverses an undo or a discard.
func (s *Service) Restore(ctx context.Context, r api.UndoRequest) (api.Undone, error) {
	u, err := s.FindUndo(ctx, r)
	if err != nil {
		return api.Undone{}, err
	}
	checkout, err := checkoutOf(u.Root, u.Repository)
	if err != nil {
		return api.Undone{}, fmt.Errorf("cannot restore it: %w", err)
	}
	return s.reverse(ctx, checkout, store.Undo{Restores: u.ID}, r, nil, func(git worktree.Git) (worktree.Reversal, error) {
		return git.Reverse(ctx, checkout, u.Before, u.After)
	})
}

// Undos lists what can be restored in a checkout.
func (s *Service) Undos(_ context.Context, r api.FolderRef) ([]api.Undo, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return nil, err
	}
	return state.Get(s.State, func() ([]api.Undo, error) {
		all := []api.Undo{}
		err := s.State.ViewLocked(func(tx *store.Tx) error {
			undos, err := tx.Undos(s.Checkouts.IDLocked(c.Root))
			for _, u := range undos {
				if u.Before != u.After {
					all = append(all, u.Describe())
				}
			}
			return err
		})
		return all, err
	})
}

func (s *Service) sweepUndosLocked(now time.Time) (next time.Time) {
	var oldest time.Time
	look := func(tx *store.Tx) (err error) {
		oldest, err = tx.OldestUndo()
		return err
	}
	if s.State.ViewLocked(look) != nil || oldest.IsZero() {
		return time.Time{}
	}
	if !oldest.Add(undoLife).After(now) {
		_ = s.State.UpdateLocked(func(tx *store.Tx) error { return cmp.Or(tx.DropUndos(now.Add(-undoLife)), look(tx)) })
		s.ChangedLocked()
		s.TidyLocked()
	}
	return oldest.Add(undoLife)
}
