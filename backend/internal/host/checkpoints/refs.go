package checkpoints

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"go.uber.org/zap"

	"berth/backend/internal/folder"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// Keep makes sure that git keeps some states, and then runs storeLocked, which stores what names them.
// They are kept for as long as anything stored does.
func (s *Service) Keep(ctx context.Context, repository string, states []string, storeLocked func() error) error {
	err := s.State.Await(ctx, func() (bool, error) {
		if s.uses[repository] < 0 {
			return false, nil
		}
		err := s.State.UpdateLocked(func(tx *store.Tx) error { return tx.AddRepository(repository) })
		if err == nil {
			s.uses[repository]++
		}
		return true, err
	})
	if err != nil {
		return err
	}
	defer s.State.Do(func() { s.leaveLocked(repository, s.uses[repository]-1) })
	states = slices.DeleteFunc(slices.Clone(states), func(state string) bool { return state == "" })
	if err := s.Checkouts.Git().Pin(ctx, worktree.Pins{Repository: repository, Owner: s.owner}, states...); err != nil {
		return err
	}
	return s.State.Try(storeLocked)
}

// keepVerbatim has the line endings of a state's files kept with it. Without them an undo still brings back every line.
func (s *Service) keepVerbatim(repository, state, verbatim string) {
	pins := worktree.Pins{Repository: repository, Owner: s.owner}
	if err := s.Checkouts.Git().PinVerbatim(s.State.Context(), pins, state, verbatim); err != nil {
		s.State.Log.Warn("cannot keep a checkpoint's line endings", zap.Error(err))
	}
}

func (s *Service) leaveLocked(repository string, uses int) {
	s.uses[repository] = uses
	if uses == 0 {
		delete(s.uses, repository)
	}
	s.State.ChangedLocked()
}

// TidyLocked has the checkpoints go whose turn has, and then the refs that nothing needs.
func (s *Service) TidyLocked() {
	s.untidy = true
	if s.tidying {
		return
	}
	s.tidying = true
	s.State.Go(func() {
		for repositories, more := s.nextTidying(); more; repositories, more = s.nextTidying() {
			for _, repository := range repositories {
				if err := s.tidy(repository); err != nil && s.State.Err() == nil {
					s.State.Log.Warn("cannot let go of checkpoints", zap.Error(err))
				}
			}
		}
	})
}

func (s *Service) nextTidying() (repositories []string, more bool) {
	s.State.Do(func() {
		more = s.untidy && !s.State.FailingLocked()
		s.untidy, s.tidying = false, more
		if !more {
			return
		}
		_ = s.State.UpdateLocked(func(tx *store.Tx) (err error) { // the next tidying finds them again
			if err = tx.DropCheckpoints(s.History.KeepsLocked); err == nil {
				repositories, err = tx.UntidyRepositories()
			}
			return err
		})
	})
	return repositories, more
}

func (s *Service) tidy(repository string) error {
	_, absent := folder.Stat(repository)
	if absent != nil && !errors.Is(absent, fs.ErrNotExist) {
		return absent
	}
	git := s.Checkouts.Git()
	err := s.State.Await(s.State.Context(), func() (bool, error) {
		if s.uses[repository] != 0 {
			return false, nil
		}
		// The mark goes first, so that one which is made meanwhile stays.
		err := s.State.UpdateLocked(func(tx *store.Tx) error { return tx.SetUntidy(repository, false) })
		if err == nil {
			s.uses[repository] = -1
		}
		return true, err
	})
	if err != nil {
		return err
	}
	var needed map[string]bool
	err = s.State.Read(func(tx *store.Tx) (err error) {
		needed, err = tx.NeededStates(repository)
		return err
	})
	if err == nil && absent == nil {
		err = git.UnpinAllBut(context.WithoutCancel(s.State.Context()), worktree.Pins{Repository: repository, Owner: s.owner}, needed)
	}
	s.State.Do(func() {
		s.leaveLocked(repository, 0)
		switch {
		case err != nil:
			s.State.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.SetUntidy(repository, true) }})
		case len(needed) == 0:
			s.State.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.DeleteRepository(repository) }})
		}
	})
	return err
}
