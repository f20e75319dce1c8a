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

	// A page may show a terminal quickShows times in a row, and after that once in showGap. A showing
	// that comes sooner waits for its screen, for maxShowWait at most.
	quickShows  = 20
	showGap     = 100 * time.Millisecond
	maxShowWait = time.Second
)

// pageLoad is what one load of the page has done with a terminal. It is not stored, which makes the
// attach that follows a host restart free.
type pageLoad struct {
	at       time.Time // when it last did anything
	attached time.Time // zero if a remount was admitted, and its attach is still to come
	broken   bool      // its last remount was refused
	nextShow time.Time // from when a showing need not wait
}

func (l pageLoad) attachedLately(now time.Time) bool { return now.Sub(l.attached).Abs() < reattachTime }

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
		// A Retry may be for a view that is sound, which stays so if it is refused.
		if r.Page != "" && (d.Admitted || r.Reason != api.ReasonRetry) {
			load := s.pageLocked(t, r.Page)
			load.broken = !d.Admitted
			if d.Admitted {
				load.attached = time.Time{}
			}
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

// admitPageLocked returns the refusal of a page's attach, if it is a remount that the budget refuses;
// or else how long its first frame must wait.
func (s *Service) admitPageLocked(t *Terminal, page string, show bool) (wait time.Duration, refusal *api.Decision) {
	load, now := s.pageLocked(t, page), s.state.Clock.Now()
	if show && load.broken || !show && load.attachedLately(now) {
		d := s.remountLocked(t, api.RemountRequest{Generation: t.Generation, Reason: api.ReasonReattach}, caller.Caller{})
		if !d.Admitted {
			load.broken = true
			return 0, &d
		}
	}
	load.attached, load.broken = now, false
	if show {
		wait = min(max(load.nextShow.Sub(now), -(quickShows-1)*showGap), maxShowWait)
		load.nextShow = now.Add(wait + showGap)
	}
	return wait, nil
}

// pageLocked returns what is known of a page load, which is then kept for another reattachTime.
func (s *Service) pageLocked(t *Terminal, page string) *pageLoad {
	page = clip.To(page, maxPageBytes)
	if t.pages == nil {
		t.pages = map[string]*pageLoad{}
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
	if t.pages[page] == nil {
		t.pages[page] = &pageLoad{}
	}
	t.pages[page].at = now
	s.state.SweepByLocked(now.Add(reattachTime))
	return t.pages[page]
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
