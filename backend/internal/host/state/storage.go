package state

import (
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/store"
)

// StorageRetry paces the tries while the disk is full or read-only, which no event ends.
const StorageRetry = time.Second

// A Fact is something that has already happened, such as an exit. If the disk refuses it, it waits
// in memory. A request, which happens only if it is stored, goes through UpdateLocked instead.
type Fact struct {
	// Key, if set, lets this Fact take the place of a waiting one with the same Key.
	Key any
	// Write runs under the lock, and again after each failure.
	Write func(*store.Tx) error
	// Stored, if set, runs under the lock once the Fact is stored.
	Stored func()
	// Parcel, if set, takes the Fact to the next host, should this one leave before it is stored.
	Parcel *Parcel
}

// StorageHooks are told of the disk's troubles. Any may be nil.
type StorageHooks struct {
	FailedLocked  func(error)
	ResumedLocked func()
	// DamagedLocked is told that the database is corrupt, which only the next host can mend.
	DamagedLocked func(error)
	// Repair writes what could not be written outside the database, and fails if it still can't.
	Repair func() error
}

type storage struct {
	facts   []Fact
	byKey   map[any]int // places in facts
	failing bool
	retry   *clock.Alarm
	hooks   []StorageHooks
}

// OnStorage adds hooks.
func (s *State) OnStorage(h StorageHooks) { s.storage.hooks = append(s.storage.hooks, h) }

// FailingLocked reports whether the disk has refused a write, and has taken none since.
func (s *State) FailingLocked() bool { return s.storage.failing }

// UnsavedLocked reports whether any Fact waits for the disk.
func (s *State) UnsavedLocked() bool { return len(s.storage.facts) > 0 }

// SaveLocked has a Fact stored when the lock is let go, or as soon after as the disk allows.
func (s *State) SaveLocked(f Fact) {
	w := &s.storage
	if i, waiting := w.byKey[f.Key]; waiting {
		w.facts[i] = f
		return
	}
	if f.Key != nil {
		if w.byKey == nil {
			w.byKey = map[any]int{}
		}
		w.byKey[f.Key] = len(w.facts)
	}
	w.facts = append(w.facts, f)
}

// storeFactsLocked leaves a failing disk to retryStorage.
func (s *State) storeFactsLocked() {
	for s.UnsavedLocked() && !s.storage.failing && s.Err() == nil {
		_ = s.FlushLocked()
	}
}

// FlushLocked stores the facts that wait, now.
func (s *State) FlushLocked() error {
	facts := s.storage.facts
	if len(facts) == 0 {
		return nil
	}
	err := s.store.Update(func(tx *store.Tx) error {
		for _, f := range facts {
			if err := f.Write(tx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return s.failLocked(err)
	}
	s.storage.facts, s.storage.byKey = nil, nil
	for _, f := range facts {
		if f.Stored != nil {
			f.Stored()
		}
	}
	return nil
}

// UpdateLocked runs one transaction, after the facts that came before it. An *api.Error from f
// passes through, and any other is a failure of the disk.
func (s *State) UpdateLocked(f func(*store.Tx) error) error {
	if err := s.FlushLocked(); err != nil {
		return err
	}
	return s.explainLocked(s.store.Update(f))
}

// ViewLocked is UpdateLocked for reading a little. It goes on while the disk takes no writes.
func (s *State) ViewLocked(f func(*store.Tx) error) error {
	s.storeFactsLocked()
	return s.PeekLocked(f)
}

// PeekLocked is ViewLocked in the middle of a change, whose facts must be stored together. It does not
// see those that wait.
func (s *State) PeekLocked(f func(*store.Tx) error) error { return s.explainLocked(s.store.View(f)) }

// Read reads much, and holds up nothing.
func (s *State) Read(f func(*store.Tx) error) error {
	err := s.store.Read(f)
	if store.Damaged(err) {
		return s.Try(func() error { return s.failLocked(err) })
	}
	if err != nil {
		return api.Errorf(api.CodeStorage, "cannot read %s: %v", s.Home.DB, err)
	}
	return nil
}

// Scrub stores the facts that wait, and then removes the last bytes of all that was deleted.
func (s *State) Scrub() error {
	if err := s.Try(s.FlushLocked); err != nil {
		return err
	}
	return s.store.Scrub()
}

// DocumentLocked returns a stored document, or nil.
func (s *State) DocumentLocked(key string) (data []byte, err error) {
	err = s.ViewLocked(func(tx *store.Tx) error {
		data, err = tx.Document(key)
		return err
	})
	return data, err
}

// SaveDocumentLocked is SaveLocked for a document.
func (s *State) SaveDocumentLocked(key string, data []byte) {
	type documentKey string
	s.SaveLocked(Fact{Key: documentKey(key), Write: func(tx *store.Tx) error { return tx.SetDocument(key, data) }})
}

func (s *State) explainLocked(err error) error {
	if _, ours := errors.AsType[*api.Error](err); ours || err == nil {
		return err
	}
	return s.failLocked(err)
}

// failLocked takes an error of the database, and returns the one to give a client.
func (s *State) failLocked(err error) error {
	if s.Err() != nil {
		return s.Err()
	}
	for _, h := range s.storage.hooks {
		if h.DamagedLocked != nil && store.Damaged(err) {
			h.DamagedLocked(fmt.Errorf("the database is damaged: %w", err))
		}
	}
	s.StorageFailedLocked(err)
	return api.Errorf(api.CodeStorage, "cannot use %s: %v; nothing was changed", s.Home.DB, err)
}

// StorageFailedLocked says that the disk has refused a write. The host tries until it takes one.
func (s *State) StorageFailedLocked(err error) {
	if s.storage.failing {
		return
	}
	s.storage.failing = true
	s.Log.Error("storage failed", zap.Error(err))
	for _, h := range s.storage.hooks {
		if h.FailedLocked != nil {
			h.FailedLocked(err)
		}
	}
	s.storage.retry.SetIn(StorageRetry)
}

func (s *State) retryStorage() {
	err := s.store.Probe(s.Clock.Now())
	if err == nil {
		err = s.Try(s.FlushLocked)
	}
	for _, h := range s.storage.hooks {
		if err == nil && h.Repair != nil {
			err = h.Repair()
		}
	}
	s.Do(func() {
		if err != nil {
			s.storage.retry.SetIn(StorageRetry)
			return
		}
		s.storage.failing = false
		s.Log.Info("storage resumed")
		for _, h := range s.storage.hooks {
			if h.ResumedLocked != nil {
				h.ResumedLocked()
			}
		}
		s.sweepLocked()
		s.ChangedLocked()
	})
}
