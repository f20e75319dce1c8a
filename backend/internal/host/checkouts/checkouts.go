// Package checkouts owns what the host keeps of a checkout beyond git: its record, which notes, comments
// and undos hang off, whose turn it is to change its files, and the commands that the person trusts.
package checkouts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/state"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

const (
	// MaxKept bounds the records. The one that was seen longest ago makes way.
	MaxKept = 5000
	// A record whose folder was removed behind Berth's back goes after so long, as its disk may only be unplugged.
	absentLife = 30 * 24 * time.Hour
	visitEvery = 24 * time.Hour
)

type record struct {
	store.Checkout
	notes map[string][]byte // by kind
}

// Service holds the records.
type Service struct {
	state    *state.State
	env      *environment.Environment
	records  map[string]*record // by root
	held     map[string]bool
	onForget []func(store.Checkout)
	visitAt  time.Time
}

// New returns a Service that has no record until Start.
func New(st *state.State, env *environment.Environment) *Service {
	s := &Service{state: st, env: env, records: map[string]*record{}, held: map[string]bool{}}
	st.OnSweep(s.sweepLocked)
	return s
}

func (s *Service) temp() string { return filepath.Join(s.state.Home.Dir, "scratch") }

// Start loads the records, and clears away what the last host's git was working on.
func (s *Service) Start() error {
	_ = os.RemoveAll(s.temp())
	_ = os.Mkdir(s.temp(), 0o700) // whoever needs it says that it is missing
	return s.state.Read(func(tx *store.Tx) error {
		all, err := tx.Checkouts()
		if err != nil {
			return err
		}
		byID := map[int64]*record{}
		for _, c := range all {
			byID[c.ID] = &record{c, map[string][]byte{}}
			s.records[c.Root] = byID[c.ID]
		}
		notes, err := tx.CheckoutNotes()
		for _, n := range notes {
			if r := byID[n.Checkout]; r != nil {
				r.notes[n.Kind] = n.Value
			}
		}
		return err
	})
}

// Git returns the user's git. It may not be used under the state lock.
func (s *Service) Git() worktree.Git { return s.GitWith(s.env.Plain()) }

// GitWith is Git with a caller's environment.
func (s *Service) GitWith(env []string) worktree.Git {
	return worktree.Git{Env: env, Trusts: s.Trusts, Temp: s.temp()}
}

// Open returns the checkout that a request's folder is in.
func Open(dir string) (worktree.Checkout, error) {
	dir = folder.ExpandHome(pathname.Raw(dir))
	if !filepath.IsAbs(dir) {
		return worktree.Checkout{}, api.Errorf(api.CodeInvalid, "%.1000q is not a folder's full path", dir)
	}
	return worktree.Open(dir)
}

// Hold waits for the turn to change a checkout's files, so that an undo, a commit and a removal never meet.
func (s *Service) Hold(ctx context.Context, root string) (release func(), err error) {
	return state.Claim(ctx, s.state, s.held, root)
}

// HoldLocked is Hold, and lets go of the lock while it waits. release expects the lock free.
func (s *Service) HoldLocked(ctx context.Context, root string) (release func(), err error) {
	return state.ClaimLocked(ctx, s.state, s.held, root)
}

// IDLocked returns the id of a checkout's record, or 0 if it has none.
func (s *Service) IDLocked(root string) int64 {
	if r := s.records[root]; r != nil {
		return r.ID
	}
	return 0
}

// KeepLocked returns the id of a checkout's record, and stores one if it has none.
func (s *Service) KeepLocked(c worktree.Checkout) (id int64, err error) {
	r := s.records[c.Root]
	if r != nil && r.Repository == c.Repository() {
		return r.ID, nil
	}
	s.ForgetLocked(c.Root) // another repository had that path
	if len(s.records) >= MaxKept {
		s.ForgetLocked(s.stalestLocked().Root)
	}
	r = &record{store.Checkout{Root: c.Root, Project: c.Project, Repository: c.Repository(), SeenAt: s.state.Clock.Now()}, map[string][]byte{}}
	err = s.state.UpdateLocked(func(tx *store.Tx) (err error) {
		r.ID, err = tx.SaveCheckout(r.Checkout)
		return err
	})
	if err != nil {
		return 0, err
	}
	s.records[c.Root] = r
	s.state.SweepByLocked(r.SeenAt.Add(visitEvery))
	return r.ID, nil
}

func (s *Service) stalestLocked() (stalest *record) {
	for _, r := range s.records {
		if stalest == nil || r.SeenAt.Before(stalest.SeenAt) {
			stalest = r
		}
	}
	return stalest
}

// OnForget has f called, under the lock, for each record that goes.
func (s *Service) OnForget(f func(store.Checkout)) { s.onForget = append(s.onForget, f) }

// ForgetLocked deletes all that is kept of a checkout: when it is removed, or a new one takes its path.
func (s *Service) ForgetLocked(root string) {
	r := s.records[root]
	if r == nil {
		return
	}
	delete(s.records, root)
	s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.DeleteCheckout(r.ID) }})
	for _, f := range s.onForget {
		f(r.Checkout)
	}
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	if len(s.records) == 0 {
		return time.Time{}
	}
	if !now.Before(s.visitAt) || s.visitAt.Sub(now) > visitEvery {
		s.visitAt = now.Add(visitEvery)
		var all []*record
		for _, r := range s.records {
			if now.Sub(r.SeenAt).Abs() >= visitEvery {
				all = append(all, r)
			}
		}
		s.state.Go(func() { s.visit(all) })
	}
	return s.visitAt
}

// visit looks whether checkouts are still there.
func (s *Service) visit(all []*record) {
	for _, r := range all {
		if s.state.Err() != nil {
			return
		}
		_, err := folder.Stat(r.Root)
		s.state.Do(func() {
			switch now := s.state.Clock.Now(); {
			case s.records[r.Root] != r:
			case err == nil:
				r.SeenAt = now
				s.state.SaveLocked(state.Fact{Key: r, Write: func(tx *store.Tx) error {
					_, err := tx.SaveCheckout(r.Checkout)
					return err
				}})
			case errors.Is(err, fs.ErrNotExist) && now.Sub(r.SeenAt) > absentLife:
				s.ForgetLocked(r.Root)
			}
		})
	}
}
