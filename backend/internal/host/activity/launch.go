package activity

import (
	"path/filepath"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/environ"
	"berth/backend/internal/host/terminals"
)

// Complete implements terminals.Agents.
func (s *Service) Complete(r *api.NewRequest) error {
	if r.Agent != "" {
		a, err := agent.Named(r.Agent)
		switch {
		case err != nil:
			return err
		case len(r.Command) == 0:
			r.Command = []string{a.Name}
		case agent.ForCommand(r.Command[0]) != a:
			return api.Errorf(api.CodeInvalid, "the command %.80q is not the agent %s: to give it arguments, use -- %[2]s ARG...", r.Command[0], a.Name)
		}
	}
	if r.Prompt != "" && (len(r.Command) == 0 || agent.ForCommand(r.Command[0]) == nil) {
		return api.Errorf(api.CodeInvalid, "a prompt needs an agent to go to: add --agent")
	}
	return nil
}

// wiring wires one run up.
type wiring struct {
	service  *Service
	terminal *terminals.Terminal
	how      terminals.Start
	ownEnv   []string
	lost     *agent.Conversation // that the last run ended with
	start    agent.Start         // what Wire made of it
}

// PlanLocked implements terminals.Agents.
func (s *Service) PlanLocked(t *terminals.Terminal, how terminals.Start) terminals.Wiring {
	w := &wiring{service: s, terminal: t, how: how, ownEnv: t.Env}
	if p := s.programs[t.ID]; p != nil && p.Lost {
		w.lost = new(p.Conversation)
	}
	return w
}

func (w *wiring) Wire(c agent.Command) (agent.Command, error) {
	kit := w.service.kit
	if environ.Get(w.ownEnv, agent.EnvAgent) == "" { // the host may have been started from inside an agent
		c.Env = environ.Unset(c.Env, agent.EnvAgent)
	}
	adapter := agent.ForCommand(c.Argv[0])
	resume := w.lost != nil && (w.how.Resume || w.how.Failed && adapter != nil)
	if resume {
		if lost := agent.Find(w.lost.Agent); lost != nil && lost != adapter {
			adapter, c.Argv = lost, []string{lost.Name}
		}
	}
	if adapter == nil {
		return kit.Terminal(c), nil
	}
	switch given := c.Argv[0]; {
	case given == adapter.Name:
		c.Argv[0] = adapter.Path(c.Env)
		if c.Argv[0] == "" {
			return c, api.Errorf(api.CodeInvalid, "cannot start %q: not on PATH", adapter.Name)
		}
	case filepath.Base(given) != given && !filepath.IsAbs(given):
		c.Argv[0] = filepath.Join(c.Dir, given)
	}
	if resume {
		c, w.start = kit.Resume(adapter, c, *w.lost)
	} else {
		c, w.start = kit.Wire(adapter, c, w.how.Prompt)
	}
	return kit.Terminal(c), nil
}

func (w *wiring) BeganLocked() {
	s, t := w.service, w.terminal
	p := s.programs[t.ID]
	if p == nil {
		p = &Program{Terminal: t}
		s.programs[t.ID] = p
	}
	s.ChangeLocked(p, func() {
		p.Lost = p.Lost && t.Shell
		p.begin(w.start, s.state.Clock.Now())
	})
}
