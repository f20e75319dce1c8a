// Package review owns the review of a checkout: its changes, the files that have been viewed, what was
// last reviewed, and the comments.
package review

import (
	"cmp"
	"context"
	"sync"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/checkpoints"
	"berth/backend/internal/host/mail"
	"berth/backend/internal/host/repos"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// MaxViewed bounds the marks of viewed files. The oldest make way.
const MaxViewed = 50_000

// Needs is what the Service stands on.
type Needs struct {
	State       *state.State
	Terminals   *terminals.Service
	Checkouts   *checkouts.Service
	Checkpoints *checkpoints.Service
	Repos       *repos.Service
	Mail        *mail.Service
}

// Service shows changes, and keeps what the person has made of them.
type Service struct {
	Needs
	sending sync.Mutex // so that no comment is sent twice; taken before the state lock
}

// New returns the Service.
func New(n Needs) *Service { return &Service{Needs: n} }

// read reads what is kept of the checkout at root. If nothing is, its id is 0.
func (s *Service) read(root string, f func(tx *store.Tx, checkout int64) error) error {
	var id int64
	s.State.Do(func() { id = s.Checkouts.IDLocked(root) })
	return s.State.Read(func(tx *store.Tx) error { return f(tx, id) })
}

// updateLocked stores a change to a checkout's review.
func (s *Service) updateLocked(c worktree.Checkout, f func(tx *store.Tx, checkout int64) error) error {
	id, err := s.Checkouts.KeepLocked(c)
	if err != nil {
		return err
	}
	defer s.Checkpoints.ChangedLocked()
	return s.State.UpdateLocked(func(tx *store.Tx) error { return f(tx, id) })
}

// SetViewed marks a file as viewed, or as not.
func (s *Service) SetViewed(ctx context.Context, r api.ViewedRequest) (none api.None, _ error) {
	path := pathname.Raw(r.Path)
	c, err := checkouts.Open(r.Folder)
	if err = cmp.Or(err, worktree.CheckStates(r.To), worktree.CheckPaths(path)); err != nil {
		return none, err
	}
	var contents map[string]string
	if r.Viewed {
		if contents, err = s.Checkouts.Git().Contents(ctx, c, r.To, path); err != nil {
			return none, err
		}
	}
	return none, s.State.Try(func() error {
		return s.updateLocked(c, func(tx *store.Tx, id int64) error { return tx.SetViewed(id, path, contents[path], MaxViewed) })
	})
}

// SetReviewed marks a state as the one that was last reviewed.
func (s *Service) SetReviewed(ctx context.Context, r api.ReviewedRequest) (none api.None, _ error) {
	c, err := checkouts.Open(r.Folder)
	if err = cmp.Or(err, worktree.CheckStates(r.To)); err != nil {
		return none, err
	}
	start, err := s.Checkouts.Git().StartOf(ctx, c, false)
	if err != nil {
		return none, err
	}
	return none, s.Checkpoints.Keep(ctx, c.Repository(), []string{r.To}, func() error {
		defer s.Checkpoints.TidyLocked()
		review := store.Review{State: r.To, Base: start.Tree, At: s.State.Clock.Now()}
		return s.updateLocked(c, func(tx *store.Tx, id int64) error { return tx.SetReview(id, review) })
	})
}
