package host

import (
	"context"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

// undoTime is how long a closed tab can be reopened.
const undoTime = 10 * time.Second

// CloseTerminal is the one operation that deletes a row, and so its history.
func (h *Host) CloseTerminal(_ context.Context, r api.CloseRequest) (api.None, error) {
	_, err := h.with(r.Terminal, func(t *terminal) error {
		switch {
		case !r.Undoable:
			h.closeTerminal(t)
		case t.ClosingAt.IsZero():
			t.ClosingAt = h.clock.Now().Add(undoTime)
			h.sweepAt(t.ClosingAt)
			h.save(t)
		}
		return nil
	})
	return api.None{}, err
}

// Reopen undoes an undoable close.
func (h *Host) Reopen(_ context.Context, r api.Ref) (api.Terminal, error) {
	return h.with(r.Terminal, func(t *terminal) error {
		t.ClosingAt = time.Time{}
		h.save(t)
		return nil
	})
}

// closeTerminal marks the row first and deletes it last. A crash in between leaves a close that the
// next host finishes, so a program without a row is always one to adopt, never one to end.
func (h *Host) closeTerminal(t *terminal) {
	t.ClosingAt = h.clock.Now()
	h.save(t)
	h.agentsClosed(t)
	h.log.Info("terminal closed", zap.Int64("terminal", t.ID))
	h.drop(t, store.Event{Kind: api.KindClosed, Terminal: t.ID})
}

func (h *Host) drop(t *terminal, events ...store.Event) {
	h.link.Forget(t.ID)
	t.term.Close(false)
	h.work.Go(t.term.Wait)
	h.removeOutput(t.ID) // at once: on a full disk, this is how room is made
	delete(h.terminals, t.ID)
	h.storage.undeleted = append(h.storage.undeleted, t.ID)
	h.record(events...)
	h.changed(t)
	h.workspaceClosed(t)
}

// removeOutput comes before the row's deletion, or the next host would give the file a new row.
func (h *Host) removeOutput(id int64) {
	if err := term.Remove(h.outputPath(id)); err != nil {
		h.log.Warn("cannot remove an output file", zap.Int64("terminal", id), zap.Error(err))
	}
}
