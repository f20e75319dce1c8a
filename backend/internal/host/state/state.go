// Package state owns what the host's services share: the state lock, the database behind it, and
// the sweep that does all eviction.
//
// Under the lock there is only memory and a short transaction: no file, no process, no answer from
// the keeper and no terminal's own lock. Throughout the host, a name that ends in Locked expects the
// lock held, and every other expects it free.
package state

import (
	"context"
	"sync"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/home"
	"berth/backend/internal/store"
)

// maxPosted bounds the calls that wait for the lock. Whoever posts beyond it waits too.
const maxPosted = 1024

// ErrLeaving is the error of whatever comes too late for this host.
var ErrLeaving = &api.Error{Code: api.CodeUnavailable, Message: "the host is exiting"}

// State is the state lock.
type State struct {
	Home  home.Home
	Clock clock.Clock
	Log   *zap.Logger

	store     *store.Store
	ctx       context.Context
	cancel    context.CancelCauseFunc
	work      sync.WaitGroup
	inherited map[string][][]byte // by Handover, until the services have started

	posting sync.Mutex
	posted  []func()
	nudge   chan struct{} // something was posted

	mu       sync.Mutex
	changed  bool
	moved    chan struct{} // closed at the next change
	onChange []func()
	storage  storage
	sweepers []Sweeper
	sweep    *clock.Alarm // nil until StartSweeps
	alarms   []*clock.Alarm
	measures []func(Collections)
}

// New returns the State over an open database, which Close closes.
func New(at home.Home, db *store.Store, c clock.Clock, log *zap.Logger) *State {
	s := &State{Home: at, Clock: c, Log: log, store: db, nudge: make(chan struct{}, 1), moved: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.storage.retry = s.NewAlarm(func() { s.Go(s.retryStorage) })
	s.Go(func() {
		for {
			select {
			case <-s.nudge:
				s.Do(func() {})
			case <-s.ctx.Done():
				return
			}
		}
	})
	return s
}

// Close ends every wait, and returns when the services' goroutines have. It stores what it can, and
// returns the rest for the next host to Inherit.
func (s *State) Close() (unsaved []byte) {
	s.Do(func() {
		_ = s.FlushLocked() // a last try, if the disk has been refusing
		unsaved = s.packLocked()
		s.cancel(ErrLeaving)
		for _, a := range s.alarms {
			a.Stop()
		}
	})
	s.work.Wait()
	if err := s.store.Close(); err != nil {
		s.Log.Warn("cannot close the database", zap.Error(err))
	}
	return unsaved
}

// Context ends when the host closes.
func (s *State) Context() context.Context { return s.ctx }

// Err is ErrLeaving once the host has closed.
func (s *State) Err() error { return context.Cause(s.ctx) }

// Go runs f on a goroutine that Close waits for. The lock must be held, unless the host is starting.
func (s *State) Go(f func()) {
	if s.Err() == nil {
		s.work.Go(f)
	}
}

// Lock takes the lock, and first runs all that was posted: its holder never acts on old news.
func (s *State) Lock() {
	s.mu.Lock()
	s.posting.Lock()
	posted := s.posted
	s.posted = nil
	s.posting.Unlock()
	if s.Err() == nil {
		for _, f := range posted {
			f()
		}
	}
}

// Unlock stores the facts that were saved under the lock, as one transaction, and wakes the waiters
// if anything has changed.
func (s *State) Unlock() {
	defer s.mu.Unlock()
	s.storeFactsLocked()
	if s.changed && s.Err() == nil {
		s.changed = false
		close(s.moved)
		s.moved = make(chan struct{})
		for _, f := range s.onChange {
			f()
		}
	}
}

// Do runs f under the lock, unless the host has closed.
func (s *State) Do(f func()) {
	_ = s.Try(func() error {
		f()
		return nil
	})
}

// Try is Do for an f that may fail. Once the host has closed, the error is ErrLeaving.
func (s *State) Try(f func() error) error {
	s.Lock()
	defer s.Unlock()
	if err := s.Err(); err != nil {
		return err
	}
	return f()
}

// Get is Try for an f that has a result.
func Get[T any](s *State, f func() (T, error)) (result T, err error) {
	err = s.Try(func() error {
		result, err = f()
		return err
	})
	return result, err
}

// Post is Do without the wait, for keys and output. f runs soon, and before whoever next takes the lock.
func (s *State) Post(f func()) {
	s.posting.Lock()
	s.posted = append(s.posted, f)
	full := len(s.posted) >= maxPosted
	s.posting.Unlock()
	if full {
		s.Do(func() {})
		return
	}
	select {
	case s.nudge <- struct{}{}:
	default:
	}
}

// ChangedLocked says that what a waiter waits for may have come.
func (s *State) ChangedLocked() { s.changed = true }

// OnChange has f run under the lock after every change.
func (s *State) OnChange(f func()) { s.onChange = append(s.onChange, f) }

// AwaitLocked lets go of the lock until holds is true or fails. It asks again after every change.
func (s *State) AwaitLocked(ctx context.Context, holds func() (bool, error)) error {
	for {
		if err := s.Err(); err != nil {
			return err
		}
		if ok, err := holds(); ok || err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		moved := s.moved
		s.Unlock()
		select {
		case <-moved:
		case <-ctx.Done():
		case <-s.ctx.Done():
		}
		s.Lock()
	}
}

// Await is AwaitLocked for a caller without the lock.
func (s *State) Await(ctx context.Context, holds func() (bool, error)) error {
	return s.Try(func() error { return s.AwaitLocked(ctx, holds) })
}

// ClaimLocked waits until key is not in claimed, a set that the lock guards, and puts it there.
// release takes it out, and expects the lock free.
func ClaimLocked[K comparable](ctx context.Context, s *State, claimed map[K]bool, key K) (release func(), err error) {
	err = s.AwaitLocked(ctx, func() (bool, error) { return !claimed[key], nil })
	if err != nil {
		return func() {}, err
	}
	claimed[key] = true
	return func() {
		s.Do(func() {
			delete(claimed, key)
			s.ChangedLocked()
		})
	}, nil
}

// Claim is ClaimLocked for a caller without the lock.
func Claim[K comparable](ctx context.Context, s *State, claimed map[K]bool, key K) (release func(), err error) {
	return Get(s, func() (func(), error) { return ClaimLocked(ctx, s, claimed, key) })
}
