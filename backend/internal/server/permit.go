package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
)

// permitted is for an operation that speaks for the person. An agent's request becomes a card, and
// goes ahead if that is allowed. about words the card, or gives "" where none is needed. It puts
// ids in place of the request's names, so that what is done is what was asked about.
func permitted[Request, Response any](
	s *Server, about func(context.Context, *Request) (string, error), f func(context.Context, Request) (Response, error),
) func(context.Context, Request) (Response, error) {
	return func(ctx context.Context, r Request) (none Response, _ error) {
		if by := caller.Of(ctx); by.Agent {
			question, err := about(ctx, &r)
			switch {
			case err != nil || question == "":
			case !by.Linked:
				err = s.host.Approvals.Permit(ctx, question)
			case by.Permit != permitOf(question): // its own host puts up the card, and then asks again
				err = api.Errorf(api.CodePermit, "%s", question)
			}
			if err != nil {
				return none, err
			}
		}
		return f(ctx, r)
	}
}

func permitOf(question string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(question))) }

// pin changes a terminal's name to its id, and returns what a card calls it.
func (s *Server) pin(ctx context.Context, ref *string) (string, error) {
	t, err := s.host.Terminals.Show(ctx, api.Ref{Terminal: *ref})
	*ref = t.ID
	return label(t.ID, t.Name), err
}

func label(id, name string) string {
	return strings.TrimSuffix(fmt.Sprintf("terminal %s (%s)", id, name), " ()")
}

func (s *Server) aboutClosing(ctx context.Context, r *api.CloseRequest) (string, error) {
	if !r.Forget {
		return "", nil
	}
	name, err := s.pin(ctx, &r.Terminal)
	return "Close " + name + ", and keep nothing of it?", err
}

func (s *Server) aboutForgetting(ctx context.Context, r *api.Ref) (string, error) {
	closed, err := s.host.History.Find(ctx, r.Terminal)
	r.Terminal = closed.ID
	return "Remove " + label(closed.ID, closed.Name) + " from the history, for good?", err
}

func (s *Server) aboutQueueing(ctx context.Context, r *api.QueueRequest) (string, error) {
	name, err := s.pin(ctx, &r.Terminal)
	return "Queue this for " + name + ", as a prompt of your own?\n\n" + r.Text, cmp.Or(err, api.CheckText(r.Text, r.Key))
}

func (s *Server) aboutContinuing(ctx context.Context, r *api.Ref) (string, error) {
	name, err := s.pin(ctx, &r.Terminal)
	return "Continue your queue for " + name + "?", err
}

func (s *Server) aboutCancelling(ctx context.Context, r *api.PromptRef) (string, error) {
	name, text, err := s.queued(ctx, r.ID)
	return "Cancel this prompt of yours for " + name + "?\n\n" + text, err
}

func (s *Server) aboutChanging(ctx context.Context, r *api.ChangePromptRequest) (string, error) {
	name, text, err := s.queued(ctx, r.ID)
	question := "Change this prompt of yours for " + name + "?\n\n" + text
	if r.Text != "" {
		question += "\n\nIt would become:\n\n" + r.Text
	}
	if r.Place > 0 {
		question += fmt.Sprintf("\n\nIt would move to place %d.", r.Place)
	}
	switch {
	case r.Hold == nil:
	case *r.Hold:
		question += "\n\nIt would be held back."
	default:
		question += "\n\nIt would no longer be held back."
	}
	return question, err
}

// queued returns what a card calls a prompt's terminal, and the start of its text.
func (s *Server) queued(ctx context.Context, id string) (name, text string, err error) {
	prompt, err := s.host.Mail.Prompt(id)
	if err == nil {
		name, err = s.pin(ctx, &prompt.Terminal)
	}
	return name, clip.Marked(prompt.Text, 1000), err
}
