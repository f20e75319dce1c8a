package terminals

import (
	"context"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/budgets"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

const (
	// reattachTime is how soon after its last attach a page's next one is a remount.
	reattachTime = time.Minute
	// maxPages bounds the page loads that one terminal remembers. The oldest makes way.
	maxPages     = 64
	maxPageBytes = 64
)

// pageLoad is what one load of the page has done with a terminal. It is not stored, which makes the
// attach that follows a host restart free.
type pageLoad struct {
	at   time.Time
	free bool // a remount was admitted, and its attach is still to come
}

func (l pageLoad) counts(now time.Time) bool { return now.Sub(l.at).Abs() < reattachTime }

// Remount decides whether a view may be replaced.
func (s *Service) Remount(ctx context.Context, r api.RemountRequest) (api.Decision, error) {
	return state.Get(s.state, func() (api.Decision, error) {
		t, err := s.FindLocked(r.Terminal)
		if api.CodeOf(err) == api.CodeNotFound {
			d := api.Decision{Refusal: api.RefusalGone}
			s.journal.RecordLocked(remountEntry(s.formerIDLocked(r.Terminal), r, d, caller.Of(ctx)))
			return d, nil
		}
		if err != nil {
			return api.Decision{}, err
		}
		d := s.remountLocked(t, r, caller.Of(ctx))
		if d.Admitted && r.Page != "" {
			s.notePageLocked(t, r.Page, true)
		}
		return d, nil
	})
}

func remountEntry(terminal int64, r api.RemountRequest, d api.Decision, by caller.Caller) store.Event {
	e := budgets.Entry(d, api.KindRemountAdmitted, api.KindRemountRefused, r.Reason)
	e.Terminal, e.Detail.Manual = terminal, r.Manual
	if r.Manual || by.Program { // the rest are the page's own doing
		e.Detail = by.Sign(e.Detail)
	}
	return e
}

// remountLocked makes decision, charge, new generation and journal entry one transaction.
func (s *Service) remountLocked(t *Terminal, r api.RemountRequest, by caller.Caller) api.Decision {
	d := api.Decision{Refusal: api.RefusalStale, Generation: t.Generation}
	policy := s.settings.Now().Recovery.View
	if r.Manual {
		policy.Cooldown = 0
	}
	err := s.state.UpdateLocked(func(tx *store.Tx) error {
		if r.Generation != t.Generation {
			return s.journal.AddLocked(tx, remountEntry(t.ID, r, d, by))
		}
		v, err := s.budgets.SpendLocked(tx, store.Account{Policy: store.PolicyView, Terminal: t.ID}, policy)
		d = budgets.Decision(v, t.Generation)
		if err == nil && d.Admitted {
			d.Generation++
			err = tx.NextGeneration(t.ID)
		}
		if err != nil {
			return err
		}
		return s.journal.AddLocked(tx, remountEntry(t.ID, r, d, by))
	})
	switch {
	case err != nil:
		d = budgets.Decision(budgets.Unrecordable, t.Generation)
		s.journal.RecordLocked(remountEntry(t.ID, r, d, by))
	case d.Admitted:
		t.Generation = d.Generation
		s.feed.TerminalChangedLocked(t.ID)
	}
	return d
}

// admitPageLocked returns the refusal of a page's attach, if it is a remount that the budget refuses.
func (s *Service) admitPageLocked(t *Terminal, page string) *api.Decision {
	if load, known := t.pages[clip.To(page, maxPageBytes)]; known && !load.free && load.counts(s.state.Clock.Now()) {
		r := api.RemountRequest{Generation: t.Generation, Reason: api.ReasonReattach}
		if d := s.remountLocked(t, r, caller.Caller{}); !d.Admitted {
			return &d
		}
	}
	s.notePageLocked(t, page, false)
	return nil
}

func (s *Service) notePageLocked(t *Terminal, page string, free bool) {
	page = clip.To(page, maxPageBytes)
	if t.pages == nil {
		t.pages = map[string]pageLoad{}
	}
	if _, known := t.pages[page]; !known && len(t.pages) >= maxPages {
		oldest := ""
		for id, load := range t.pages {
			if oldest == "" || load.at.Before(t.pages[oldest].at) {
				oldest = id
			}
		}
		delete(t.pages, oldest)
	}
	now := s.state.Clock.Now()
	t.pages[page] = pageLoad{now, free}
	s.state.SweepByLocked(now.Add(reattachTime))
}

func (s *Service) sweepPagesLocked(now time.Time) (next time.Time) {
	for _, t := range s.all {
		for page, load := range t.pages {
			if load.counts(now) {
				next = clock.Earliest(next, load.at.Add(reattachTime))
			} else {
				delete(t.pages, page)
			}
		}
	}
	return next
}
