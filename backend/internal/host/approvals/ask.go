package approvals

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// askedAtSlack allows for a clock that was stepped between the asker's reading and the host's.
const askedAtSlack = 10 * time.Second

// Ask posts an approval, or finds the one that its key has posted.
func (s *Service) Ask(ctx context.Context, r api.AskRequest) (api.Approval, error) {
	return state.Get(s.state, func() (none api.Approval, _ error) {
		p, err := s.programs.OwnLocked(ctx, r.From)
		if err != nil {
			return none, err
		}
		c, err := s.postLocked(p, store.Approval{
			Key: r.Key, AskedAt: r.AskedAt, Kind: api.ApprovalText, Text: r.Text, Answerable: true, Awaited: r.Wait,
		})
		if err != nil {
			return none, err
		}
		if r.Wait {
			err = s.awaitLocked(ctx, c)
		}
		return c.describe(), err
	})
}

// awaitLocked lets go of the lock for as long as a card can answer.
func (s *Service) awaitLocked(ctx context.Context, c *card) error {
	c.waiters++
	c.returnBy = time.Time{}
	err := s.state.AwaitLocked(ctx, func() (bool, error) { return c.Status != api.ApprovalPending || !c.Answerable, nil })
	c.waiters--
	if err != nil && !errors.Is(err, state.ErrLeaving) && c.waiters == 0 && c.Awaited {
		s.desertedLocked(c)
	}
	return err
}

// desertedLocked acts on a card whose answer would reach nobody.
func (s *Service) desertedLocked(c *card) {
	s.changeLocked(c, func() {
		c.Awaited, c.returnBy = false, time.Time{}
		if c.Hooked {
			c.Answerable = false // the agent's own prompt may still be up
		} else {
			c.Status = api.ApprovalWithdrawn
		}
	})
}

// postLocked returns the card that a stands for. While that is pending, the result follows it.
func (s *Service) postLocked(p *activity.Program, a store.Approval) (*card, error) {
	t, now := p.Terminal, s.state.Clock.Now()
	a.Terminal, a.Run, a.Key = t.ID, t.Run, cmp.Or(a.Key, rand.Text())
	if err := s.checkAndDate(&a, now); err != nil {
		return nil, err
	}
	known, err := s.byKeyLocked(p, a.Key)
	// An agent that has said that it is blocked has raised the alert for this card already.
	announced := a.Hooked && !s.PendingLocked(t.ID) && p.Prompting()
	switch {
	case err != nil:
		return nil, err
	case known.ID == 0:
		a.Alerted = announced && p.Alert == nil
	case known.Text != a.Text:
		return nil, api.Errorf(api.CodeInvalid, "the key %q has already asked something else in this run of %s", a.Key, t.Label())
	case known.Status == api.ApprovalWithdrawn: // its asker is back
		known.Awaited = a.Awaited
		a = known.Approval
	default:
		return known, nil
	}
	c := &card{Approval: a}
	if !c.Deadline.After(now) || !t.Running() {
		c.Status = api.ApprovalExpired
		return c, nil
	}
	c.Status = api.ApprovalPending
	if err := s.storeLocked(c); err != nil {
		return nil, err
	}
	s.changeLocked(c, func() {
		s.pending = append(s.pending, c)
		slices.SortFunc(s.pending, func(a, b *card) int { return cmp.Compare(a.ID, b.ID) })
		if c.Hooked {
			p.Alert = nil
		}
	})
	if known.ID == 0 && !announced {
		s.programs.NotifyLocked(p, c.alert())
	}
	s.state.SweepByLocked(c.Deadline)
	return c, nil
}

// checkAndDate sets an approval's times. The deadline runs from AskedAt, so a request that outlasts
// its record is born expired.
func (s *Service) checkAndDate(a *store.Approval, now time.Time) error {
	if a.AskedAt.IsZero() {
		a.AskedAt = now
	}
	if a.AskedAt.Sub(now) > askedAtSlack {
		return api.Errorf(api.CodeInvalid, "asked_at (%s) is in the future", a.AskedAt.Format(time.RFC3339))
	}
	timeout := time.Duration(s.settings.Now().Approvals.Timeout)
	a.AskedAt = clock.AsStored(a.AskedAt)
	a.Deadline = a.AskedAt.Add(timeout)
	a.EvictAt = a.Deadline.Add(timeout + timeout/12)
	return api.CheckText(a.Text, a.Key)
}

// storeLocked stores a card that is about to be pending, and gives a new one its id.
func (s *Service) storeLocked(c *card) error {
	if len(s.pending) >= api.MaxPendingApprovals {
		return api.Errorf(api.CodeRefused, "%d approvals are pending, which is the limit", api.MaxPendingApprovals)
	}
	return s.state.UpdateLocked(func(tx *store.Tx) (err error) {
		if c.ID != 0 {
			return tx.SetApproval(c.Approval)
		}
		if s.kept >= MaxKept {
			kept, err := tx.Count("approvals")
			if err != nil {
				return err
			}
			s.kept = kept
		}
		if s.kept >= MaxKept {
			return api.Errorf(api.CodeRefused, "Berth holds %d approvals, which is the limit: try again when some have aged out", MaxKept)
		}
		s.kept++
		c.ID, err = tx.AddApproval(c.Approval)
		return err
	})
}
