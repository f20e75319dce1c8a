// Package approvals owns the cards: requests for a person's permission, pending or settled.
package approvals

import (
	"context"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

const (
	// MaxKept bounds the approvals in the database, settled ones too.
	MaxKept = 100_000
	// returnTime is how long an asker has to come back to a new host.
	returnTime = time.Minute
)

// Programs is where the askers are.
type Programs interface {
	OwnLocked(ctx context.Context, from string) (*activity.Program, error)
	OfLocked(terminal int64) *activity.Program
	ChangeLocked(*activity.Program, func())
	AlertsChangedLocked()
	NotifyLocked(*activity.Program, api.Alert)
}

// card is an approval, and how many requests wait for it.
type card struct {
	store.Approval
	waiters  int
	returnBy time.Time // until when the asker that the last host had is expected
}

func (c *card) describe() api.Approval {
	return api.Approval{
		ID: store.FormatID(c.ID), Terminal: store.FormatID(c.Terminal), Key: c.Key, Text: c.Text, Status: c.Status,
		AskedAt: c.AskedAt, Deadline: c.Deadline, Kind: c.Kind, Tool: c.Tool, Path: c.Path,
		Answerable: c.Answerable, Truncated: c.Truncated,
		Unsandboxed: c.Unsandboxed, Always: c.Always, AllowedAlways: c.AllowedAlways, Reason: c.Reason,
	}
}

// Service holds the pending cards. Settled ones are only in the database.
type Service struct {
	state    *state.State
	settings *settings.Service
	programs Programs
	topic    feed.Topic
	pending  []*card // oldest first
	kept     int     // no fewer than the database holds; counted again only at MaxKept
}

// New returns a Service without cards.
func New(st *state.State, f *feed.Feed, set *settings.Service, programs Programs) *Service {
	s := &Service{state: st, settings: set, programs: programs, kept: MaxKept}
	s.topic = feed.Offer(f, api.TopicApprovals, func() ([]api.Approval, error) { return s.describeLocked(api.MaxCards), nil })
	st.OnSweep(s.sweepLocked)
	st.OnMeasure(func(c state.Collections) {
		c["pending_approvals"] = api.Collection{Size: len(s.pending), Bound: api.MaxPendingApprovals}
	})
	return s
}

const unsavedCard state.Handover[store.Approval] = "approval"

// Start loads the cards that the last host left.
func (s *Service) Start() error {
	var stored []store.Approval
	err := s.state.Read(func(tx *store.Tx) (err error) {
		stored, err = tx.PendingApprovals()
		return err
	})
	s.state.Do(func() {
		for _, a := range stored {
			c := &card{Approval: a}
			if c.Awaited {
				c.returnBy = s.state.Clock.Now().Add(returnTime)
			}
			s.pending = append(s.pending, c)
		}
		for _, unsaved := range unsavedCard.Take(s.state) {
			for _, c := range s.chosenLocked(func(c *card) bool { return c.ID == unsaved.ID }) {
				s.changeLocked(c, func() { c.Approval = unsaved })
			}
		}
	})
	return err
}

func (s *Service) describeLocked(limit int) []api.Approval {
	all := []api.Approval{}
	for _, c := range s.pending[:min(limit, len(s.pending))] {
		all = append(all, c.describe())
	}
	return all
}

// currentLocked brings a stored approval up to date. One that ended while the disk was full is
// still stored as pending.
func (s *Service) currentLocked(a store.Approval) *card {
	if a.Status == api.ApprovalPending {
		if i := slices.IndexFunc(s.pending, func(c *card) bool { return c.ID == a.ID }); i >= 0 {
			return s.pending[i]
		}
		a.Status = api.ApprovalExpired
	}
	return &card{Approval: a}
}

// chosenLocked returns some of the pending cards, which may then be changed.
func (s *Service) chosenLocked(chosen func(*card) bool) (some []*card) {
	for _, c := range s.pending {
		if chosen(c) {
			some = append(some, c)
		}
	}
	return some
}

// changeLocked runs change on a card, and then stores it and tells all who follow it.
func (s *Service) changeLocked(c *card, change func()) {
	apply := func() {
		change()
		s.pending = slices.DeleteFunc(s.pending, func(c *card) bool { return c.Status != api.ApprovalPending })
		s.state.SaveLocked(state.Fact{
			Key: c, Parcel: unsavedCard.Of(func() store.Approval { return c.Approval }),
			Write: func(tx *store.Tx) error { return tx.SetApproval(c.Approval) },
		})
		s.topic.ChangedLocked()
		s.programs.AlertsChangedLocked()
	}
	if p := s.programs.OfLocked(c.Terminal); p != nil {
		s.programs.ChangeLocked(p, apply)
	} else {
		apply()
	}
}

// settleLocked ends the chosen cards without a decision.
func (s *Service) settleLocked(status api.ApprovalStatus, chosen func(*card) bool) {
	for _, c := range s.chosenLocked(chosen) {
		s.changeLocked(c, func() { c.Status = status })
	}
}

// ExpireLocked implements activity.Cards.
func (s *Service) ExpireLocked() {
	now := s.state.Clock.Now()
	s.settleLocked(api.ApprovalExpired, func(c *card) bool {
		p := s.programs.OfLocked(c.Terminal)
		return !c.Deadline.After(now) || p == nil || p.Terminal.Run != c.Run || !p.Terminal.Running()
	})
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	s.ExpireLocked()
	for _, c := range s.chosenLocked(func(c *card) bool { return !c.returnBy.IsZero() && !c.returnBy.After(now) }) {
		s.desertedLocked(c)
	}
	_ = s.state.UpdateLocked(func(tx *store.Tx) (err error) {
		next, err = tx.EvictApprovals(now)
		return err
	})
	for _, c := range s.pending {
		next = clock.Earliest(next, c.Deadline, c.returnBy)
	}
	return next
}

// List gives each pending approval, or each that is kept, oldest first.
func (s *Service) List(_ context.Context, r api.ApprovalsRequest, give func([]api.Approval) error) error {
	if !r.All {
		pending, err := state.Get(s.state, func() ([]api.Approval, error) { return s.describeLocked(api.MaxPendingApprovals), nil })
		if err != nil {
			return err
		}
		return give(pending)
	}
	for after := int64(0); ; {
		var batch []api.Approval
		// Under the lock, so that what is stored and what is pending agree.
		err := s.state.Try(func() error {
			return s.state.ViewLocked(func(tx *store.Tx) error {
				kept, err := tx.ApprovalsAfter(after)
				for _, a := range kept {
					batch, after = append(batch, s.currentLocked(a).describe()), a.ID
				}
				return err
			})
		})
		if err != nil || batch == nil {
			return err
		}
		if err := give(batch); err != nil {
			return err
		}
	}
}

// Decide is the only way to approve. A decision that can't be stored is not made.
func (s *Service) Decide(_ context.Context, r api.DecideRequest) (api.Approval, error) {
	switch {
	case len(r.Reason) > api.MaxReasonBytes:
		return api.Approval{}, api.Errorf(api.CodeInvalid, "a reason of %d bytes is over the limit of %d", len(r.Reason), api.MaxReasonBytes)
	case r.Allow && r.Reason != "", !r.Allow && r.Always:
		return api.Approval{}, api.Errorf(api.CodeInvalid, "a reason goes with a denial, and always with an approval")
	}
	want := api.ApprovalDenied
	if r.Allow {
		want = api.ApprovalApproved
	}
	return state.Get(s.state, func() (none api.Approval, _ error) {
		s.ExpireLocked() // the alarm is a little late after a laptop's sleep
		var stored store.Approval
		err := s.state.ViewLocked(func(tx *store.Tx) (err error) {
			stored, err = tx.Approval(store.ParseID(r.ID))
			return err
		})
		c := s.currentLocked(stored)
		switch {
		case err != nil:
			return none, err
		case c.ID == 0:
			return none, api.Errorf(api.CodeNotFound, "no approval has the id %.40q; `berth approvals` lists them", r.ID)
		case c.Status == want:
			return c.describe(), nil
		case c.Status != api.ApprovalPending:
			return none, api.Errorf(api.CodeRefused, "approval %d is already %s", c.ID, c.Status)
		case !c.Answerable:
			return none, api.Errorf(api.CodeRefused, "approval %d can only be answered in terminal %d itself", c.ID, c.Terminal)
		case r.Always && c.Always == "":
			return none, api.Errorf(api.CodeRefused, "approval %d can only be allowed once: its asker offers nothing more", c.ID)
		}
		decided := c.Approval
		decided.Status, decided.AllowedAlways, decided.Reason = want, r.Always, strings.TrimSpace(r.Reason)
		if err := s.state.UpdateLocked(func(tx *store.Tx) error { return tx.SetApproval(decided) }); err != nil {
			return none, err
		}
		s.changeLocked(c, func() {
			c.Approval = decided
			if c.Hooked {
				s.programs.OfLocked(c.Terminal).Decided()
			}
		})
		return c.describe(), nil
	})
}
