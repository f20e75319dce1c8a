package host

import (
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/store"
)

const (
	// storageRetry paces the tries while the disk is full or read-only, which no event ends.
	storageRetry = time.Second
	// maxUnrecorded bounds the journal entries that wait for the disk. The first are kept: they
	// hold the cause.
	maxUnrecorded = 1000
)

// storageState is what waits in memory while the disk takes no writes. Rows wait in their terminal.
type storageState struct {
	failing    bool
	retry      clock.Timer
	unrecorded []store.Event
	undeleted  []int64 // no row can be added meanwhile, so these are bounded as rows are
}

// update runs one transaction. An *api.Error from f passes through; any other is a storage failure.
func (h *Host) update(f func(*store.Tx) error) error { return h.stored(h.store.Update(f)) }

// view is update for reading.
func (h *Host) view(f func(*store.Tx) error) error { return h.stored(h.store.View(f)) }

func (h *Host) stored(err error) error {
	if _, ours := errors.AsType[*api.Error](err); ours || err == nil {
		return err
	}
	if h.closed {
		return errLeaving
	}
	if store.Damaged(err) {
		h.finish(fmt.Errorf("the database is damaged: %w", err)) // the next host sets it aside
	}
	h.storageFailed(err)
	return api.Errorf(api.CodeStorage, "cannot use %s: %v; nothing was changed", h.home.DB, err)
}

func (h *Host) storageFailed(err error) {
	if h.storage.failing {
		return
	}
	h.storage.failing = true
	h.log.Error("storage failed", zap.Error(err))
	h.record(store.Event{Kind: api.KindStorageFailed, Fold: "storage", Detail: api.Detail{Message: err.Error()}})
	h.tell(api.NoticeStorage, fmt.Sprintf("Berth cannot write to %s (%v). Terminals go on, but what happens now "+
		"is not saved, and recoveries that cannot be recorded are refused. It resumes by itself when it can write.",
		h.home.Dir, rootCause(err)))
	h.after(&h.storage.retry, storageRetry, h.retryStorage)
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func (h *Host) retryStorage() {
	err := h.store.Probe(h.clock.Now())
	if err == nil {
		err = h.flush()
	}
	for _, t := range h.terminals {
		if err == nil {
			err = t.term.Repair()
		}
	}
	if err != nil {
		h.after(&h.storage.retry, storageRetry, h.retryStorage)
		return
	}
	h.storage.failing = false
	h.log.Info("storage resumed")
	h.record(store.Event{Kind: api.KindStorageResumed, Fold: "storage"})
	h.untell(api.NoticeStorage)
	h.saveNotices()
	h.recordCrashes()
	h.sweep()
	h.considerIdle()
}

// save stores what has already happened to a terminal, with its journal entries. If the disk
// refuses, they wait for it.
func (h *Host) save(t *terminal, events ...store.Event) {
	t.unsaved = true
	h.link.SetMeta(t.ID, t.meta())
	for i := range events {
		events[i].Terminal = t.ID
	}
	h.record(events...)
	h.changed(t)
}

// record journals what has already happened.
func (h *Host) record(events ...store.Event) {
	for _, e := range events {
		if e.At.IsZero() {
			e.At = h.clock.Now()
		}
		if len(h.storage.unrecorded) < maxUnrecorded {
			h.storage.unrecorded = append(h.storage.unrecorded, e)
		}
	}
	if !h.storage.failing {
		_ = h.stored(h.flush())
	}
}

// flush stores all that waits, as one transaction.
func (h *Host) flush() error {
	var unsaved []*terminal
	for _, t := range h.terminals {
		if t.unsaved {
			unsaved = append(unsaved, t)
		}
	}
	err := h.store.Update(func(tx *store.Tx) error {
		for _, t := range unsaved {
			if _, err := tx.SaveRow(t.Row); err != nil {
				return err
			}
		}
		for _, id := range h.storage.undeleted {
			h.removeOutput(id) // the folder may have been read-only at the close
			if err := tx.DeleteRow(id); err != nil {
				return err
			}
		}
		for _, e := range h.storage.unrecorded {
			if err := h.journal(tx, e); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	h.storage.unrecorded, h.storage.undeleted = nil, nil
	for _, t := range unsaved {
		t.unsaved = false
		if t.Status != api.StatusRunning {
			h.link.Recorded(t.ID)
		}
	}
	return nil
}

// journal adds an entry within a transaction.
func (h *Host) journal(tx *store.Tx, e store.Event) error {
	if e.At.IsZero() {
		e.At = h.clock.Now()
	}
	h.events.journalRevision++
	h.publish(string(api.TopicJournal))
	h.sweepAt(h.clock.Now().Add(time.Duration(h.settings.Journal.MaxAge)))
	return tx.Record(e, h.settings.Journal.MaxEvents)
}
