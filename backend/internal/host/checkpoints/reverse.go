package checkpoints

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// reverse plans a reversal, and makes it unless something is in the way. u says what it is of, and
// unknown has the files whose changes it cannot know.
func (s *Service) reverse(
	ctx context.Context, c worktree.Checkout, u store.Undo, consent api.UndoRequest, unknown []worktree.Loose,
	plan func(worktree.Git) (worktree.Reversal, error),
) (api.Undone, error) {
	release, err := s.Checkouts.Hold(ctx, c.Root)
	if err != nil {
		return api.Undone{}, err
	}
	defer release()
	r, err := plan(s.Checkouts.Git())
	if err != nil {
		return api.Undone{}, err
	}
	result := api.Undone{Files: names(nil), Conflicts: names(r.Conflicts), Unheld: names(nil), Stamp: r.Stamp()}
	if len(r.Conflicts) > 0 {
		return result, nil
	}
	if len(r.Unheld) > 0 && !consent.Force && consent.Accept != result.Stamp {
		result.Unheld = names(r.Unheld)
		return result, nil
	}
	result.Files, result.LeftAlone = names(r.Files), leftAlone(r, unknown)
	if len(r.Files) == 0 && u.Restores == 0 {
		return result, nil
	}
	u.Before, u.After, u.Files = r.Before, r.After, len(r.Files)
	if u.ID, err = s.begin(ctx, c, u); err != nil {
		return api.Undone{}, fmt.Errorf("nothing was changed, as no checkpoint could be kept first: %w", err)
	}
	s.keepVerbatim(c.Repository(), r.Before, r.Verbatim)
	defer s.Changed(c.Root)
	if err := s.apply(ctx, u.ID, r); err != nil {
		return api.Undone{}, err
	}
	if r.Before != r.After { // or else only what no checkpoint holds has gone
		result.ID = store.FormatID(u.ID)
	}
	return result, nil
}

// begin stores an undo before any file is changed.
func (s *Service) begin(ctx context.Context, c worktree.Checkout, u store.Undo) (id int64, err error) {
	err = s.Keep(ctx, c.Repository(), []string{u.Before, u.After}, func() error {
		if u.Checkout, err = s.Checkouts.KeepLocked(c); err != nil {
			return err
		}
		u.At = s.State.Clock.Now()
		s.State.SweepByLocked(u.At.Add(undoLife))
		return s.State.UpdateLocked(func(tx *store.Tx) error {
			id, err = tx.AddUndo(u)
			return err
		})
	})
	return id, err
}

func (s *Service) apply(ctx context.Context, undo int64, r worktree.Reversal) error {
	err := r.Apply(ctx)
	if err != nil && !errors.Is(err, worktree.ErrPartly) {
		s.State.Do(func() { s.settleLocked(func(tx *store.Tx) error { return tx.DeleteUndo(undo) }) })
		return fmt.Errorf("nothing was changed: %w", err)
	}
	s.State.Do(func() {
		s.settleLocked(func(tx *store.Tx) error { return tx.FinishUndo(undo) })
		s.Journal.RecordLocked(store.Event{Kind: api.KindUndone, Detail: caller.Of(ctx).Sign(api.Detail{Forced: len(r.Unheld) > 0})})
	})
	if err != nil {
		return fmt.Errorf("it was only partly done, and can be restored: %w", err)
	}
	return nil
}

func (s *Service) settleLocked(write func(*store.Tx) error) {
	s.State.SaveLocked(state.Fact{Write: write, Stored: func() {
		s.Activity.TurnsChangedLocked()
		s.ChangedLocked()
		s.TidyLocked()
	}})
}

// finishLocked completes an undo that a crash cut short, ahead of any other change to its checkout.
func (s *Service) finishLocked(u store.Undo) {
	release, _ := s.Checkouts.HoldLocked(s.State.Context(), u.Root) // nothing else has it yet
	s.State.Go(func() {
		defer release()
		var strayed []string
		c, err := checkoutOf(u.Root, u.Repository)
		if err == nil {
			strayed, err = s.Checkouts.Git().FinishReversal(s.State.Context(), c, u.Before, u.After)
		}
		if err == nil && len(strayed) > 0 {
			err = fmt.Errorf("%s had changed meanwhile", strings.Join(names(strayed).Names, ", "))
		}
		s.Changed(u.Root)
		s.State.Do(func() {
			s.settleLocked(func(tx *store.Tx) error { return tx.FinishUndo(u.ID) })
			if err != nil {
				s.Journal.TellLocked(api.NoticeUndo, fmt.Sprintf("An undo in %s was cut short, and is not complete: %v. "+
					"Changes can restore the files as they were before it.", pathname.Text(u.Root), err))
			}
		})
	})
}

func names(paths []string) api.Names {
	return api.Names{Names: pathname.Texts(paths[:min(len(paths), maxLeftOut)]), Total: len(paths)}
}

func leftAlone(r worktree.Reversal, unknown []worktree.Loose) (all []api.LeftOut) {
	listed := map[string]bool{}
	for _, name := range r.Files {
		listed[name] = true
	}
	for _, f := range append(r.LeftAlone, unknown...) {
		if !listed[f.Path] && len(all) < maxLeftOut {
			listed[f.Path] = true
			all = append(all, describeLoose(f))
		}
	}
	return all
}
