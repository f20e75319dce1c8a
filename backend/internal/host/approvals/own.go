package approvals

import (
	"context"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/store"
)

// ownTool is the Tool of the cards that Berth words itself.
const ownTool = "Berth"

// Permit returns nil if the caller may do what speaks for the person: at once if it is the person, and
// for an agent once its card is allowed. question is the card's text.
func (s *Service) Permit(ctx context.Context, question string) error {
	by := caller.Of(ctx)
	if !by.Agent {
		return nil
	}
	if by.Terminal == 0 {
		return api.Errorf(api.CodeForbidden, "only the user may do that, and a program outside Berth's terminals cannot ask them")
	}
	return s.state.Try(func() error {
		p, err := s.programs.OwnLocked(ctx, "")
		if err != nil {
			return err
		}
		a := store.Approval{Kind: api.ApprovalText, Tool: ownTool, Text: question, Answerable: true, Awaited: true}
		for _, c := range s.pending { // the same request, made again of a new host
			if c.Terminal == by.Terminal && c.Tool == ownTool && !c.Hooked && c.Text == question && c.waiters == 0 {
				a.Key = c.Key
			}
		}
		c, err := s.postLocked(p, a)
		if err == nil {
			err = s.awaitLocked(ctx, c)
		}
		switch {
		case err != nil || c.Status == api.ApprovalApproved:
			return err
		case c.Status != api.ApprovalDenied:
			return api.Errorf(api.CodeTimeout, "the user was asked, and did not answer")
		case c.Reason != "":
			return api.Errorf(api.CodeRefused, "the user denied it, and said: %s", c.Reason)
		}
		return api.Errorf(api.CodeRefused, "the user denied it")
	})
}

// AskOfMemoryLocked implements memory.Cards.
func (s *Service) AskOfMemoryLocked(p *activity.Program, key, text string) error {
	_, err := s.postLocked(p, store.Approval{Key: key, Kind: api.ApprovalMemory, Tool: ownTool, Text: text, Answerable: true})
	return err
}

// keyed picks a terminal's card by its key.
func keyed(p *activity.Program, key string) func(*card) bool {
	return func(c *card) bool { return c.Terminal == p.Terminal.ID && c.Key == key }
}

// WithdrawLocked implements memory.Cards.
func (s *Service) WithdrawLocked(p *activity.Program, key string) {
	s.settleLocked(api.ApprovalWithdrawn, keyed(p, key))
}

// IsPendingLocked implements memory.Cards.
func (s *Service) IsPendingLocked(p *activity.Program, key string) bool {
	return slices.ContainsFunc(s.pending, keyed(p, key))
}

// StatusLocked implements memory.Cards.
func (s *Service) StatusLocked(p *activity.Program, key string) api.ApprovalStatus {
	c, _ := s.byKeyLocked(p, key) // one that can't be read must not keep a program paused
	return c.Status
}
