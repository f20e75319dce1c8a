// Package checkpoints owns the states of checkouts that Berth keeps: those at the ends of each turn,
// the undos that go back to one, and the refs that keep them all in their repository.
package checkpoints

import (
	"crypto/sha256"
	"fmt"

	"berth/backend/api"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

// History is the service that keeps closed terminals, and so their turns.
type History interface {
	KeepsLocked(terminal int64) bool
}

// Needs is what the Service stands on.
type Needs struct {
	State     *state.State
	Feed      *feed.Feed
	Journal   *journal.Service
	Checkouts *checkouts.Service
	Activity  *activity.Service
	History   History
	// Changed says that a checkout's files have changed, though no terminal has printed.
	Changed func(root string)
}

// Service takes checkpoints, and goes back to them.
type Service struct {
	terminals.Unconcerned
	Needs

	owner    string // of this data folder's refs
	topic    feed.Topic
	revision int64
	taking   map[int64]*taking // by terminal, its newest checkpoint while that is being taken
	open     map[int64]int64   // by terminal, the turn that runs
	uses     map[string]int    // by repository, how many are adding refs to it, or -1 while it is tidied
	tidying  bool
	untidy   bool // there may be more to tidy than has been seen
}

// New returns the Service.
func New(n Needs) *Service {
	s := &Service{
		Needs: n, owner: fmt.Sprintf("%.4x", sha256.Sum256([]byte(n.State.Home.Dir))), revision: n.State.Clock.Now().UnixMicro(),
		taking: map[int64]*taking{}, open: map[int64]int64{}, uses: map[string]int{},
	}
	s.topic = feed.Offer(n.Feed, api.TopicReviews, func() (int64, error) { return s.revision, nil })
	n.Checkouts.OnForget(func(store.Checkout) {
		s.ChangedLocked()
		s.TidyLocked()
	})
	n.State.OnSweep(s.sweepUndosLocked)
	return s
}

// ChangedLocked tells the pages that a review has changed.
func (s *Service) ChangedLocked() {
	s.revision++
	s.topic.ChangedLocked()
}

// Start takes up the checkpoints and the undos that the last host left unfinished.
func (s *Service) Start() error {
	return s.State.Try(func() error {
		var unended []store.Checkpoint
		var unfinished []store.Undo
		err := s.State.ViewLocked(func(tx *store.Tx) (err error) {
			if unended, err = tx.UnendedCheckpoints(); err == nil {
				unfinished, err = tx.UnfinishedUndos()
			}
			return err
		})
		for _, c := range unended {
			s.endLocked(c.Terminal, c.Turn)
		}
		for _, p := range s.Activity.AllLocked() {
			if p.InTurn {
				s.open[p.Terminal.ID] = p.LastTurn
			}
		}
		for _, u := range unfinished {
			s.finishLocked(u)
		}
		return err
	})
}
