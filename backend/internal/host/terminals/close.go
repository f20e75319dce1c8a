package terminals

import (
	"context"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

// undoTime is how long a closed tab can be reopened.
const undoTime = 10 * time.Second

// Close is the one operation that deletes a row, and so its budgets.
func (s *Service) Close(ctx context.Context, r api.CloseRequest) (api.None, error) {
	r.Undoable = r.Undoable && !r.Forget
	t, err := state.Get(s.state, func() (*Terminal, error) {
		t, err := s.FindLocked(r.Terminal)
		if err != nil {
			return nil, err
		}
		t.closedBy, t.Forget = caller.Of(ctx).Sign(api.Detail{}), r.Forget
		switch {
		case !r.Undoable:
			s.closeLocked(t)
		case !t.Closing():
			t.ClosingAt = s.state.Clock.Now().Add(undoTime)
			s.state.SweepByLocked(t.ClosingAt)
			s.saveLocked(t)
		}
		return t, nil
	})
	if err == nil && !r.Undoable {
		s.finishClose(t)
	}
	return api.None{}, err
}

// Reopen undoes an undoable close.
func (s *Service) Reopen(_ context.Context, r api.Ref) (api.Terminal, error) {
	return s.with(r.Terminal, func(t *Terminal) error {
		t.ClosingAt = time.Time{}
		s.state.SweepByLocked(t.RestartAt) // its setup may have passed meanwhile
		s.saveLocked(t)
		return nil
	})
}

// closeLocked marks the row, and finishClose deletes it. A crash in between leaves a close that the
// next host finishes, so a program without a row is always one to adopt, never one to end.
func (s *Service) closeLocked(t *Terminal) {
	t.ClosingAt = s.state.Clock.Now()
	s.saveLocked(t)
	s.removeLocked(t)
	s.state.Log.Info("terminal closed", zap.Int64("terminal", t.ID))
	for _, o := range s.Observers {
		o.ClosedLocked(t)
	}
}

func (s *Service) removeLocked(t *Terminal) {
	t.closed = true
	delete(s.all, t.ID)
	s.leftStoppedLocked(t)
	if t.Run != 0 {
		s.feed.TerminalChangedLocked(t.ID)
	}
}

// finishClose ends a removed terminal's program, and deletes its output and then its row.
func (s *Service) finishClose(t *Terminal) {
	err := s.state.Await(context.Background(), func() (bool, error) { return !t.spawning.Load(), nil })
	if err == nil {
		s.link.Forget(t.ID)
	}
	var row store.Row
	s.state.Do(func() { row = t.Row })
	if err == nil && row.Run != 0 && !row.Forget {
		s.Archivist.Archive(row, t.Term.Frozen())
	}
	t.Term.Close()
	if err != nil {
		return
	}
	// On a full disk this is how room is made. And a file that outlasted its row would get a new one.
	removeErr := term.Remove(s.outputPath(t.ID))
	if s.link.Flush() != nil {
		return // the next host finishes it
	}
	s.state.Do(func() {
		s.state.Go(t.Term.Wait)
		if removeErr != nil {
			s.unfinished = append(s.unfinished, t)
			s.state.StorageFailedLocked(removeErr)
			return
		}
		s.deleteLocked(t)
	})
	if row.Forget {
		_ = s.state.Scrub() // a disk that refuses has its own notice
	}
}

func (s *Service) deleteLocked(t *Terminal) {
	if t.Forget {
		s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.Erase(t.ID) }})
	}
	s.deleteRowLocked(t.ID)
	for _, o := range s.Observers {
		o.DeletedLocked(t)
	}
	if t.Run != 0 {
		s.journal.RecordLocked(store.Event{Kind: api.KindClosed, Terminal: t.ID, Detail: t.closedBy})
	}
}

func (s *Service) deleteRowLocked(id int64) {
	s.state.SaveLocked(state.Fact{
		Key: rowKey(id), Parcel: undeletedRow.Of(func() int64 { return id }),
		Write: func(tx *store.Tx) error { return tx.DeleteRow(id) },
	})
}

// repairCloses finishes the closes that a read-only disk held up.
func (s *Service) repairCloses() error {
	var waiting []*Terminal
	s.state.Do(func() { waiting = s.unfinished })
	for _, t := range waiting {
		if err := term.Remove(s.outputPath(t.ID)); err != nil {
			return err
		}
		s.state.Do(func() {
			s.unfinished = s.unfinished[1:]
			s.deleteLocked(t)
		})
	}
	return nil
}
