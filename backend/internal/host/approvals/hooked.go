package approvals

import (
	"cmp"
	"context"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// AskLocked implements activity.Cards.
func (s *Service) AskLocked(ctx context.Context, p *activity.Program, asked agent.Card) (api.ApprovalStatus, error) {
	c, err := s.postLocked(p, store.Approval{
		Key: asked.Key, AskedAt: asked.AskedAt, Hooked: true, Awaited: asked.Answerable, Digest: asked.Match,
		Answerable: asked.Answerable, Truncated: asked.Truncated, Kind: asked.Kind, Tool: asked.Tool, Path: asked.Path, Text: asked.Text,
		Unsandboxed: asked.Unsandboxed, Always: asked.Always,
	})
	if err != nil {
		return "", err
	}
	err = s.awaitLocked(ctx, c)
	return c.Status, err
}

// Card gives a hook its card, with all that the person has decided.
func (s *Service) Card(ctx context.Context, named agent.Card) (api.Approval, error) {
	return state.Get(s.state, func() (none api.Approval, _ error) {
		p, err := s.programs.OwnLocked(ctx, "")
		if err != nil {
			return none, err
		}
		c, err := s.byKeyLocked(p, named.Key)
		return c.describe(), err
	})
}

// byKeyLocked returns the card that a run has posted under a key. Its ID is 0 if there is none.
func (s *Service) byKeyLocked(p *activity.Program, key string) (*card, error) {
	var known store.Approval
	err := s.state.ViewLocked(func(tx *store.Tx) (err error) {
		known, err = tx.ApprovalByKey(p.Terminal.ID, p.Terminal.Run, key)
		return err
	})
	return s.currentLocked(known), err
}

func (c *card) hookedIn(p *activity.Program) bool { return c.Hooked && c.Terminal == p.Terminal.ID }

// hidesPrompt reports whether an agent shows its own prompt only once its hook has returned.
func hidesPrompt(p *activity.Program) bool {
	a := p.Adapter()
	return a != nil && a.HidesPrompt()
}

// AnsweredLocked implements activity.Cards. Of several like cards, the oldest ends.
func (s *Service) AnsweredLocked(p *activity.Program, named agent.Card) {
	like := s.chosenLocked(func(c *card) bool {
		return c.hookedIn(p) && (c.Key == named.Key || named.Key == "" && c.Digest == named.Match)
	})
	if len(like) > 0 {
		s.changeLocked(like[0], func() { like[0].Status = api.ApprovalAnswered })
	}
}

// PromptEndedLocked implements activity.Cards.
func (s *Service) PromptEndedLocked(p *activity.Program, ended agent.Ending) {
	s.settleLocked(api.ApprovalAnswered, func(c *card) bool {
		wasInPrompt := !hidesPrompt(p) || !c.Answerable
		return c.hookedIn(p) && (ended.Over || wasInPrompt)
	})
}

// VisitedLocked implements activity.Cards. It lets go of the hooks behind which an agent hides its prompt.
func (s *Service) VisitedLocked(p *activity.Program) {
	if !hidesPrompt(p) {
		return
	}
	for _, c := range s.chosenLocked(func(c *card) bool { return c.hookedIn(p) && c.Answerable }) {
		s.changeLocked(c, func() { c.Answerable = false })
	}
}

// PendingLocked implements activity.Cards.
func (s *Service) PendingLocked(terminal int64) bool {
	return slices.ContainsFunc(s.pending, func(c *card) bool { return c.Terminal == terminal })
}

func (c *card) alert() api.Alert {
	return api.Alert{Terminal: store.FormatID(c.Terminal), State: api.StateWaiting, Text: agent.Summary(cmp.Or(c.Path, c.Text)), At: c.AskedAt}
}

// AlertsLocked implements activity.Cards.
func (s *Service) AlertsLocked() (all []api.Alert) {
	for _, c := range s.pending {
		if !c.Alerted {
			all = append(all, c.alert())
		}
	}
	return all
}

// DropAlertsLocked implements activity.Cards.
func (s *Service) DropAlertsLocked(terminal int64) {
	for _, c := range s.chosenLocked(func(c *card) bool { return c.Terminal == terminal && !c.Alerted }) {
		s.changeLocked(c, func() { c.Alerted = true })
	}
}
