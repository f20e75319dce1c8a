// Package journal owns the record of what happened: its entries, the crashes that become entries,
// and the notices that the user is shown.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// maxUnrecorded bounds the entries that wait for a failing disk. The first are kept: they hold the cause.
const maxUnrecorded = 1000

// Service is the journal.
type Service struct {
	state    *state.State
	settings *settings.Service

	entries    feed.Topic
	revision   int64
	unrecorded int

	noticesTopic feed.Topic
	notices      []notice

	pageErrors      map[string]bool // those told apart since pageErrorsSince
	pageErrorsSince time.Time

	collecting sync.Mutex // so that no crash is recorded twice; taken before the state lock
}

// New returns the journal, with the notices that the last host left. It takes no entry before the
// settings have started.
func New(st *state.State, f *feed.Feed, set *settings.Service) *Service {
	// The revision starts unlike any that an earlier host gave.
	s := &Service{state: st, settings: set, revision: st.Clock.Now().UnixMicro()}
	s.entries = feed.Offer(f, api.TopicJournal, func() (int64, error) { return s.revision, nil })
	s.noticesTopic = feed.Offer(f, api.TopicNotices, func() ([]api.Notice, error) { return s.NoticesLocked(), nil })
	st.Do(s.loadNoticesLocked)
	st.OnSweep(s.sweepLocked)
	st.OnStorage(state.StorageHooks{FailedLocked: s.storageFailedLocked, ResumedLocked: s.storageResumedLocked})
	st.OnMeasure(func(c state.Collections) {
		c["unrecorded_events"] = api.Collection{Size: s.unrecorded, Bound: maxUnrecorded}
		c["notices"] = api.Collection{Size: len(s.notices), Bound: len(api.NoticeKinds)}
		c["page_errors"] = api.Collection{Size: len(s.pageErrors), Bound: maxPageErrors}
	})
	return s
}

// unsavedEntry is a store.Event as JSON, which unlike gob tells an exit code of 0 from none.
const unsavedEntry state.Handover[[]byte] = "entry"

// Start journals what happened since the last host could write.
func (s *Service) Start() {
	s.state.Do(func() {
		for _, data := range unsavedEntry.Take(s.state) {
			var e store.Event
			if json.Unmarshal(data, &e) == nil {
				s.RecordLocked(e)
			}
		}
	})
	s.CollectCrashes()
}

// RecordLocked journals what has already happened.
func (s *Service) RecordLocked(e store.Event) {
	if s.state.FailingLocked() && s.unrecorded >= maxUnrecorded {
		return
	}
	if e.At.IsZero() {
		e.At = s.state.Clock.Now()
	}
	s.unrecorded++
	s.state.SaveLocked(state.Fact{
		Write:  func(tx *store.Tx) error { return s.AddLocked(tx, e) },
		Stored: func() { s.unrecorded-- },
		Parcel: unsavedEntry.Of(func() []byte {
			data, _ := json.Marshal(e)
			return data
		}),
	})
}

// AddLocked journals a decision, within the transaction that makes it.
func (s *Service) AddLocked(tx *store.Tx, e store.Event) error {
	now, bounds := s.state.Clock.Now(), s.settings.Now().Journal
	if e.At.IsZero() {
		e.At = now
	}
	s.revision++
	s.entries.ChangedLocked()
	s.state.SweepByLocked(now.Add(time.Duration(bounds.MaxAge)))
	return tx.Record(e, bounds.MaxEvents)
}

// Entries returns the newest limit entries of a terminal, oldest first. 0 means any, for both.
func (s *Service) Entries(terminal int64, limit int) (entries []api.Entry, err error) {
	s.CollectCrashes() // the window may have left one
	err = s.state.Read(func(tx *store.Tx) error {
		entries, err = tx.Journal(terminal, limit)
		return err
	})
	return entries, err
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	_ = s.state.UpdateLocked(func(tx *store.Tx) (err error) {
		next, err = tx.ExpireJournal(s.settings.Now().Journal, now)
		return err
	})
	return next
}

func (s *Service) storageFailedLocked(err error) {
	s.RecordLocked(store.Event{Kind: api.KindStorageFailed, Fold: "storage", Detail: api.Detail{Message: err.Error()}})
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	cure := "It resumes by itself when it can write."
	if errors.Is(err, fs.ErrNotExist) {
		cure = "If the folder was moved, move it back, and it resumes by itself."
	}
	s.TellLocked(api.NoticeStorage, fmt.Sprintf("Berth cannot write to %s (%v). Terminals go on, but what happens now "+
		"is not saved, and recoveries that cannot be recorded are refused. %s", s.state.Home.Dir, err, cure))
}

func (s *Service) storageResumedLocked() {
	s.RecordLocked(store.Event{Kind: api.KindStorageResumed, Fold: "storage"})
	s.UntellLocked(api.NoticeStorage)
	s.state.Go(s.CollectCrashes)
}
