// Package budgets charges the budgets that are kept in the database, and forgets each attempt when
// it can no longer affect a decision.
package budgets

import (
	"context"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/clip"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

const maxReasonBytes = 200

// Service holds no attempts of its own: the database is their only record.
type Service struct {
	state    *state.State
	feed     *feed.Feed
	settings *settings.Service
	journal  *journal.Service
}

// New returns the Service.
func New(st *state.State, f *feed.Feed, set *settings.Service, j *journal.Service) *Service {
	s := &Service{st, f, set, j}
	st.OnSweep(s.sweepLocked)
	return s
}

func (s *Service) policies() map[string]api.Policy {
	r := s.settings.Now().Recovery
	return map[string]api.Policy{
		store.PolicyView: r.View, store.PolicyProcess: r.Process,
		store.PolicyWindow: r.Window, store.PolicyDelegation: r.Delegation, store.PolicyLimit: r.Limit,
	}
}

// SpendLocked asks a budget within a transaction, and charges it if it admits.
func (s *Service) SpendLocked(tx *store.Tx, a store.Account, p api.Policy) (budget.Verdict, error) {
	now := s.state.Clock.Now()
	s.state.SweepByLocked(now.Add(budget.Life(p)))
	return tx.Spend(a, p, now)
}

// UsedLocked returns how much of a budget is spent.
func (s *Service) UsedLocked(a store.Account, p api.Policy) (b api.Budget) {
	_ = s.state.ViewLocked(func(tx *store.Tx) error {
		attempts, err := tx.Attempts(a)
		b = budget.State(p, attempts, s.state.Clock.Now())
		return err
	})
	return b
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	_ = s.state.UpdateLocked(func(tx *store.Tx) error {
		for name, policy := range s.policies() {
			eased, at, err := tx.ExpireAttempts(name, policy, now)
			if err != nil {
				return err
			}
			next = clock.Earliest(next, at)
			for _, id := range eased {
				if id != 0 {
					s.feed.TerminalChangedLocked(id)
				}
			}
		}
		return nil
	})
	return next
}

// Unrecordable is the verdict on a recovery whose attempt could not be stored.
var Unrecordable = budget.Verdict{Refusal: api.RefusalStorage, RetryIn: 5 * state.StorageRetry}

// Decision is a verdict as a client gets it.
func Decision(v budget.Verdict, generation int) api.Decision {
	// Rounded up, so that a retry at that time is admitted.
	ms := int64((v.RetryIn + time.Millisecond - 1) / time.Millisecond)
	return api.Decision{Admitted: v.Admitted(), Refusal: v.Refusal, Generation: generation, RetryInMS: ms}
}

var ownReasons = []api.Reason{
	api.ReasonWriteStalled, api.ReasonRendererLost, api.ReasonException, api.ReasonReattach,
	api.ReasonRetry, api.ReasonRendererKilled, api.ReasonRendererHung,
}

// Entry is the journal entry of a Decision. Refusals fold together, all free-text reasons as one,
// so that no storm can push out its own cause.
func Entry(d api.Decision, admitted, refused api.Kind, reason api.Reason) store.Event {
	reason = api.Reason(clip.To(string(reason), maxReasonBytes))
	e := store.Event{Kind: admitted, Detail: api.Detail{Reason: reason, Refusal: d.Refusal, Generation: d.Generation}}
	if !d.Admitted {
		e.Kind, e.Fold = refused, string(d.Refusal)
		if slices.Contains(ownReasons, reason) {
			e.Fold += " " + string(reason)
		}
	}
	return e
}

// Reload decides whether the window may reload its page by itself.
func (s *Service) Reload(_ context.Context, r api.ReloadRequest) (api.Decision, error) {
	return state.Get(s.state, func() (d api.Decision, _ error) {
		entry := func() store.Event { return Entry(d, api.KindReloadAdmitted, api.KindReloadRefused, r.Reason) }
		err := s.state.UpdateLocked(func(tx *store.Tx) error {
			v, err := s.SpendLocked(tx, store.Account{Policy: store.PolicyWindow}, s.settings.Now().Recovery.Window)
			if err != nil {
				return err
			}
			d = Decision(v, 0)
			return s.journal.AddLocked(tx, entry())
		})
		if err != nil {
			d = Decision(Unrecordable, 0)
			s.journal.RecordLocked(entry())
		}
		return d, nil
	})
}
