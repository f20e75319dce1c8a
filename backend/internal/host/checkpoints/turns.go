package checkpoints

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

const (
	// patience is how long a checkpoint may take, by the machine's clock. With the hook's own start,
	// an agent is held for 2 s at most.
	patience = 1800 * time.Millisecond
	// What is stored of one turn.
	maxFiles   = 1000
	maxLeftOut = 200
	// tidyEvery is how many turns begin between two looks for the checkpoints of those that made way.
	tidyEvery = 50
)

// A taking is a checkpoint that is under way.
type taking struct {
	deadline time.Time
	done     chan struct{}
}

// takeLocked runs take, once the terminal's checkpoint before it is done.
func (s *Service) takeLocked(terminal int64, take func(context.Context)) {
	before, own := s.taking[terminal], &taking{time.Now().Add(patience), make(chan struct{})}
	s.taking[terminal] = own
	s.State.Go(func() {
		defer close(own.done)
		if before != nil {
			<-before.done
		}
		ctx, cancel := context.WithDeadline(s.State.Context(), own.deadline)
		defer cancel()
		take(ctx)
		s.State.Do(func() {
			if s.taking[terminal] == own {
				delete(s.taking, terminal)
			}
		})
	})
}

// Await implements activity.Checkpoints.
func (s *Service) Await(ctx context.Context, terminal int64) {
	var all []*taking
	s.State.Do(func() {
		for id, t := range s.taking {
			if terminal == 0 || terminal == id {
				all = append(all, t)
			}
		}
	})
	for _, t := range all {
		select {
		case <-t.done:
		case <-ctx.Done():
		case <-time.After(time.Until(t.deadline) + 50*time.Millisecond): // in which it is stored as slow
		}
	}
}

// TurnBeganLocked implements activity.Checkpoints.
func (s *Service) TurnBeganLocked(t *terminals.Terminal, turn int64) {
	s.open[t.ID] = turn
	c, pid, dir := store.Checkpoint{Turn: turn, Terminal: t.ID}, t.PID, t.Cwd
	s.takeLocked(t.ID, func(ctx context.Context) {
		checkout, err := workplace(pid, dir)
		if err != nil || checkout.Bare() {
			return
		}
		c.Root, c.Repository = checkout.Root, checkout.Repository()
		snapshot, err := s.snapshot(ctx, checkout)
		c.Before, c.LeftOut = snapshot.Tree, keepLeftOut(snapshot.LeftOut)
		var verbatim string
		if err == nil {
			verbatim, _ = s.Checkouts.Git().Verbatim(ctx, checkout, snapshot) // a checkpoint is of use without it
		}
		if s.record(c, err, false) {
			s.keepVerbatim(c.Repository, c.Before, verbatim)
		}
	})
	if turn%tidyEvery == 0 {
		s.TidyLocked()
	}
}

// workplace returns the checkout that the program in a terminal's foreground is in, or else that of the
// terminal's folder. The folder alone won't do: it follows a `cd` only after output, and never a subshell's.
func workplace(pid int, dir string) (worktree.Checkout, error) {
	if job, err := pty.Foreground(pid); err == nil {
		pid = job.Pid
	}
	if own, err := pty.Folder(pid); err == nil && own != "" {
		if c, err := worktree.Open(own); err == nil {
			return c, nil
		}
	}
	return worktree.Open(dir)
}

// TurnEndedLocked implements activity.Checkpoints.
func (s *Service) TurnEndedLocked(t *terminals.Terminal, turn int64) {
	delete(s.open, t.ID)
	s.endLocked(t.ID, turn)
}

// ClosedLocked implements terminals.Observer. A close ends a turn too.
func (s *Service) ClosedLocked(t *terminals.Terminal) {
	if turn, runs := s.open[t.ID]; runs {
		s.TurnEndedLocked(t, turn)
	}
}

// DeletedLocked implements terminals.Observer.
func (s *Service) DeletedLocked(*terminals.Terminal) { s.TidyLocked() }

func (s *Service) endLocked(terminal, turn int64) {
	s.takeLocked(terminal, func(ctx context.Context) {
		var c store.Checkpoint
		err := s.State.Read(func(tx *store.Tx) (err error) {
			c, err = tx.Checkpoint(turn)
			return err
		})
		if err == nil && c.Open() {
			began := c.Before
			c, err = s.end(ctx, c)
			var verbatim string
			if err == nil && c.Before != began {
				verbatim = s.Checkouts.Git().VerbatimOf(ctx, c.Repository, began)
			}
			if s.record(c, err, true) {
				s.keepVerbatim(c.Repository, c.Before, verbatim)
			}
		}
	})
}

func (s *Service) end(ctx context.Context, c store.Checkpoint) (store.Checkpoint, error) {
	checkout, err := checkoutOf(c.Root, c.Repository)
	if err != nil {
		return c, err
	}
	after, err := s.snapshot(ctx, checkout)
	if err != nil {
		return c, err
	}
	span, err := s.Checkouts.Git().SpanOf(s.State.Context(), checkout, worktree.Snapshot{Tree: c.Before, LeftOut: looseOf(c.LeftOut)}, after)
	if err != nil {
		return c, err
	}
	c.Before, c.After, c.LeftOut = span.Before, after.Tree, keepLeftOut(span.LeftOut)
	c.Total, c.Files = span.Count, pathname.Texts(span.Files[:min(len(span.Files), maxFiles)])
	return c, nil
}

// snapshot fails if it was not done in time: the agent has gone on, and may have changed files meanwhile.
func (s *Service) snapshot(ctx context.Context, c worktree.Checkout) (worktree.Snapshot, error) {
	snapshot, err := s.Checkouts.Git().Snapshot(ctx, c)
	if ctx.Err() != nil {
		return worktree.Snapshot{}, ctx.Err()
	}
	return snapshot, err
}

// record stores one end of a turn, or why that could not be taken.
func (s *Service) record(c store.Checkpoint, err error, ending bool) (kept bool) {
	write := (*store.Tx).BeginCheckpoint
	if ending {
		write = (*store.Tx).EndCheckpoint
	}
	saveLocked := func() error {
		s.State.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return write(tx, c) }, Stored: func() {
			s.Activity.TurnsChangedLocked()
			s.ChangedLocked()
		}})
		return nil
	}
	if err == nil {
		if err = s.Keep(s.State.Context(), c.Repository, []string{c.Before, c.After}, saveLocked); err == nil {
			return true
		}
	}
	c.Before, c.After, c.Files, c.Total, c.LeftOut, c.Missing = "", "", nil, 0, nil, api.MissingSlow
	if !errors.Is(err, context.DeadlineExceeded) {
		c.Missing = api.MissingFailed
	}
	s.State.Do(func() {
		s.State.Log.Warn("cannot take a checkpoint", zap.Int64("terminal", c.Terminal), zap.Error(err))
		if !s.State.FailingLocked() || ending { // a full disk must not gather one for each turn
			_ = saveLocked()
		}
	})
	return false
}

// checkoutOf returns the checkout that a checkpoint was taken in, if that is still there.
func checkoutOf(root, repository string) (worktree.Checkout, error) {
	c, err := worktree.Open(root)
	if api.CodeOf(err) == api.CodeNotFound || err == nil && (c.Root != root || c.Repository() != repository) {
		err = api.Errorf(api.CodeRefused, "its checkout, %s, is gone", pathname.Text(root))
	}
	return c, err
}

func keepLeftOut(all []worktree.Loose) (kept []store.LeftOut) {
	for _, f := range all[:min(len(all), maxLeftOut)] {
		kept = append(kept, store.LeftOut{LeftOut: describeLoose(f), New: f.New, Bytes: f.Bytes, Modified: f.Modified})
	}
	return kept
}

func describeLoose(f worktree.Loose) api.LeftOut {
	return api.LeftOut{Path: pathname.Text(f.Path), Why: f.Why}
}

func looseOf(kept []store.LeftOut) (all []worktree.Loose) {
	for _, f := range kept {
		all = append(all, worktree.Loose{Path: pathname.Raw(f.Path), Why: f.Why, New: f.New, Bytes: f.Bytes, Modified: f.Modified})
	}
	return all
}
