package activity

import (
	"context"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/state"
	"berth/backend/internal/pty"
)

// SetState takes a program's report of its own state.
func (s *Service) SetState(ctx context.Context, r api.StateRequest) (api.None, error) {
	if err := r.State.Check(); err != nil {
		return api.None{}, err
	}
	p, err := state.Get(s.state, func() (*Program, error) { return s.OwnLocked(ctx, r.From) })
	if err != nil {
		return api.None{}, err
	}
	s.Look(p) // so that the report is tied to the job that is there now
	return api.None{}, s.state.Try(func() error {
		if t := p.Terminal; !t.Running() {
			return api.Errorf(api.CodeFailed, "%s has no state to report: its program has %s", t.Label(), t.Status)
		}
		s.ChangeLocked(p, func() { p.Report(r.State, s.state.Clock.Now()) })
		return nil
	})
}

// Report takes an event from an agent's hook or shim. A request for permission waits for its answer.
func (s *Service) Report(ctx context.Context, e agent.Event) (api.ApprovalStatus, error) {
	if _, err := agent.Named(e.Agent); err != nil {
		return "", err
	}
	e = e.Bounded()
	var p *Program
	var root int
	var noticed bool
	err := s.state.Try(func() (err error) {
		if p, err = s.OwnLocked(ctx, ""); err == nil {
			root, noticed = p.Terminal.PID, p.Agent != ""
		}
		return err
	})
	switch {
	case err != nil || root == 0:
		return "", err
	case e.Kind == agent.EventLaunch:
		s.launched(p, root, e)
		return "", nil
	case !noticed:
		s.Look(p)
	}
	return state.Get(s.state, func() (api.ApprovalStatus, error) {
		if p.Terminal.PID != root || p.Agent != e.Agent {
			return "", nil
		}
		s.ChangeLocked(p, func() {
			p.Hook(e, s.state.Clock.Now())
			switch e.Kind {
			case agent.EventAnswered:
				s.Cards.AnsweredLocked(p, e.Card)
			case agent.EventPrompt, agent.EventStop:
				p.final = agent.Summary(e.Text)
			}
		})
		if e.Kind == agent.EventAsk {
			return s.Cards.AskLocked(ctx, p, e.Card)
		}
		return "", nil
	})
}

// launched takes a shim's word that it is starting an agent under the process root.
func (s *Service) launched(p *Program, root int, e agent.Event) {
	p.looking.Lock()
	defer p.looking.Unlock()
	process, err := pty.Foreground(root)
	// An agent in tmux, say, has a terminal's token but not its screen.
	if err != nil || !descends(e.Start.PID, root) {
		return
	}
	e.Start.Agent = e.Agent
	s.state.Do(func() {
		if p.Terminal.PID == root {
			s.ChangeLocked(p, func() {
				p.Launch(e.Start, jobOf(process.Pid, root))
				p.resumeBy, p.final = time.Time{}, ""
			})
		}
	})
}
