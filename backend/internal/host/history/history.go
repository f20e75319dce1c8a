// Package history owns the closed terminals: one archive each, apart from the database, until they are
// too old, too many, forgotten or reopened.
package history

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/archive"
	"berth/backend/internal/atomicfile"
	"berth/backend/internal/config"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

const suffix = ".zip"

// entry is one archive.
type entry struct {
	api.Closed
	size int64
}

// Service holds the list of archives. The files are its only record.
type Service struct {
	// ChangedLocked, which a higher floor fills in before Start, is called when an archive has come or gone.
	ChangedLocked func()

	state     *state.State
	settings  *settings.Service
	journal   *journal.Service
	terminals *terminals.Service
	programs  *activity.Service
	topic     feed.Topic
	listed    chan struct{} // closed once entries has what the folder held
	turn      chan struct{} // has one for each archive that is being made

	known    bool // listed is closed, or about to be
	revision int64
	entries  []entry // the last to be closed first
}

// New returns a Service that knows of no archive until Start.
func New(st *state.State, f *feed.Feed, set *settings.Service, j *journal.Service, t *terminals.Service, programs *activity.Service) *Service {
	s := &Service{
		state: st, settings: set, journal: j, terminals: t, programs: programs,
		listed: make(chan struct{}), turn: make(chan struct{}, keeping), revision: st.Clock.Now().UnixMicro(),
	}
	s.topic = feed.Offer(f, api.TopicHistory, func() (int64, error) { return s.revision, nil })
	st.OnSweep(s.sweepLocked)
	st.OnMeasure(func(c state.Collections) {
		bytes := 0
		for _, e := range s.entries {
			bytes += int(e.size)
		}
		c["history"] = api.Collection{Size: len(s.entries), Bound: api.MaxClosed}
		c["history_bytes"] = api.Collection{Size: bytes, Bound: int(s.room())}
	})
	return s
}

func (s *Service) path(id string) string { return filepath.Join(s.state.Home.History, id+suffix) }

// room is how many bytes may be kept.
func (s *Service) room() int64 {
	if set := s.settings.Now(); set.Terminal.PersistOutput && set.History.MaxAge > 0 {
		return int64(config.Bytes(set.History.MaxSize, 0))
	}
	return 0
}

// Start lists the folder, in the background. It comes before anything that can close a terminal.
func (s *Service) Start() {
	files, _ := os.ReadDir(s.state.Home.History) // there is none at first
	var last int64
	for _, file := range files {
		last = max(last, store.ParseID(strings.TrimSuffix(file.Name(), suffix)))
	}
	s.state.Go(func() {
		defer close(s.listed)
		var found []entry
		for _, file := range files {
			if e, ok := s.find(file); ok && s.state.Err() == nil {
				found = append(found, e)
			}
		}
		s.state.Do(func() {
			s.known = true
			s.addLocked(found...)
		})
	})
	if last > 0 { // in case the database was lost
		s.state.Do(func() { _ = s.state.UpdateLocked(func(tx *store.Tx) error { return tx.ReserveIDs(last) }) })
	}
}

// find reads one file of the folder. One that can't be read is listed all the same, so that it ages out.
func (s *Service) find(file fs.DirEntry) (e entry, ok bool) {
	id, isArchive := strings.CutSuffix(file.Name(), suffix)
	info, err := file.Info()
	switch {
	case atomicfile.IsDraft(file.Name()): // that a crash left
		_ = os.Remove(filepath.Join(s.state.Home.History, file.Name()))
		return e, false
	case err != nil || !isArchive || store.ParseID(id) < 0:
		return e, false
	}
	e.size = info.Size()
	f, err := archive.Open(s.path(id))
	if err == nil {
		defer f.Close()
		e.Closed, err = f.Summary()
	}
	if err != nil {
		e.Closed = api.Closed{Name: "damaged", ClosedAt: info.ModTime()}
	}
	e.ID = id
	return e, true
}

func (s *Service) addLocked(more ...entry) {
	s.entries = append(s.entries, more...)
	slices.SortStableFunc(s.entries, func(a, b entry) int {
		return cmp.Or(b.ClosedAt.Compare(a.ClosedAt), cmp.Compare(store.ParseID(b.ID), store.ParseID(a.ID)))
	})
	s.changedLocked()
	s.state.SweepByLocked(s.sweepLocked(s.state.Clock.Now()))
}

func (s *Service) changedLocked() {
	s.revision++
	s.topic.ChangedLocked()
	s.ChangedLocked()
}

// KeepsLocked reports whether a closed terminal is kept, or may be, while the folder is being listed.
func (s *Service) KeepsLocked(terminal int64) bool {
	id := store.FormatID(terminal)
	return !s.known || slices.ContainsFunc(s.entries, func(e entry) bool { return e.ID == id })
}

// sweepLocked evicts the oldest, as far as the limits ask.
func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	room, life := s.room(), time.Duration(s.settings.Now().History.MaxAge)
	for i := range s.entries {
		e := &s.entries[i]
		if e.ClosedAt.After(now) { // after the clock was set back, it would never age
			e.ClosedAt = now
		}
		if room -= e.size; room >= 0 && i < api.MaxClosed && e.ClosedAt.Add(life).After(now) {
			next = e.ClosedAt.Add(life)
			continue
		}
		evicted := slices.Clone(s.entries[i:])
		s.entries = s.entries[:i]
		s.changedLocked()
		s.state.Go(func() {
			for _, e := range evicted {
				if err := s.remove(e.ID); err != nil { // the next host finds it again
					s.state.Log.Warn("cannot remove a closed terminal", zap.Error(err))
				}
			}
		})
		break
	}
	return next
}

func (s *Service) remove(id string) error {
	if err := os.Remove(s.path(id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// List gives the closed terminals, the last first.
func (s *Service) List(context.Context, api.None) ([]api.Closed, error) {
	<-s.listed
	return state.Get(s.state, func() ([]api.Closed, error) {
		all := []api.Closed{}
		for _, e := range s.entries {
			all = append(all, e.Closed)
		}
		return all, nil
	})
}

// Find returns the closed terminal that had that id, or else the only one of that name.
func (s *Service) Find(ctx context.Context, ref string) (api.Closed, error) {
	all, err := s.List(ctx, api.None{})
	if i := slices.IndexFunc(all, func(c api.Closed) bool { return c.ID == ref }); i >= 0 {
		return all[i], nil
	}
	named := slices.DeleteFunc(all, func(c api.Closed) bool { return c.Name != ref || ref == "" })
	switch {
	case err != nil:
		return api.Closed{}, err
	case len(named) == 0:
		return api.Closed{}, api.Errorf(api.CodeNotFound, "the history has no terminal with the id or name %.80q", ref)
	case len(named) > 1:
		return api.Closed{}, api.Errorf(api.CodeInvalid, "%d closed terminals were named %q: use an id, such as %s", len(named), ref, named[0].ID)
	}
	return named[0], nil
}

// Forget removes all that is kept of a closed terminal, to its last bytes in the database.
func (s *Service) Forget(ctx context.Context, r api.Ref) (api.None, error) {
	closed, err := s.Find(ctx, r.Terminal)
	if err != nil {
		return api.None{}, err
	}
	// The file goes last: until it has, what a crash cut short can be asked for again.
	s.state.Do(func() {
		s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.Erase(store.ParseID(closed.ID)) }})
	})
	scrubbed := s.state.Scrub()
	return api.None{}, cmp.Or(s.drop(closed.ID), scrubbed)
}

func (s *Service) drop(id string) error {
	if err := s.remove(id); err != nil {
		return api.Errorf(api.CodeStorage, "cannot remove it from the history: %v", err)
	}
	return s.state.Try(func() error {
		s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return e.ID == id })
		s.changedLocked()
		return nil
	})
}
