package mail

import (
	"fmt"
	"time"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/store"
)

const (
	// limitMargin allows for a limit's end that was given to the minute.
	limitMargin = time.Minute
	// stagger keeps agents that share an account from all asking at once.
	stagger = 15 * time.Second
)

// continuation is the key of the prompt that continues a Program's last turn. It is typed even while
// the queue is paused.
func continuation(p *activity.Program) string {
	return fmt.Sprint("after the limit of turn ", p.LastTurn)
}

// continueLocked continues the agents whose usage limit has ended, one at a time.
func (s *Service) continueLocked(now time.Time) (next time.Time) {
	if !s.settings.Now().Limits.Continue {
		return next
	}
	if s.continueAt.Sub(now) > stagger { // the clock was set back
		s.continueAt = now
	}
	for _, p := range s.programs.AllLocked() {
		if !p.Continuable() {
			continue
		}
		switch due := p.Until.Add(limitMargin); {
		case due.After(now):
			next = clock.Earliest(next, due)
		case s.continueAt.After(now):
			next = clock.Earliest(next, s.continueAt)
		default:
			next = clock.Earliest(next, s.continueOneLocked(p, now))
		}
	}
	return next
}

// continueOneLocked asks the budget, and returns when to ask again, if ever. The attempt and its prompt
// are stored together, so the next host finds either both or neither.
func (s *Service) continueOneLocked(p *activity.Program, now time.Time) (again time.Time) {
	id, settings := p.Terminal.ID, s.settings.Now()
	var v budget.Verdict
	err := s.state.UpdateLocked(func(tx *store.Tx) error {
		known, err := tx.PromptByKey(id, continuation(p))
		if err != nil || known.ID != 0 {
			return err
		}
		v, err = s.budgets.SpendLocked(tx, store.Account{Policy: store.PolicyLimit, Terminal: id}, settings.Recovery.Limit)
		switch {
		case err != nil || v.Refusal == api.RefusalCooldown:
			return err
		case !v.Admitted():
			return s.journal.AddLocked(tx, store.Event{Kind: api.KindContinueRefused, Terminal: id, Detail: api.Detail{Refusal: v.Refusal}})
		}
		if _, err := addPrompt(tx, store.Prompt{Terminal: id, Key: continuation(p), Text: settings.Limits.Prompt}, true); err != nil {
			return err
		}
		return s.journal.AddLocked(tx, store.Event{Kind: api.KindContinueAdmitted, Terminal: id})
	})
	switch {
	case err != nil: // the sweep that follows the disk's return tries again
		return again
	case v.Refusal == api.RefusalCooldown:
		return now.Add(v.RetryIn)
	}
	s.programs.ChangeLocked(p, func() {
		p.Continued = p.LastTurn
		if v.Admitted() && p.Paused == api.OutcomeLimited {
			p.Paused = ""
		}
	})
	s.continueAt = now.Add(stagger)
	s.recountLocked(p)
	return again
}
