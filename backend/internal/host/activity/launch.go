package activity

import (
	"cmp"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/config"
	"berth/backend/internal/environ"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

// Complete implements terminals.Agents.
func (s *Service) Complete(r *api.NewRequest) error {
	agents := s.settings.Agents()
	if r.Agent != "" {
		agents = s.settings.FreshAgents()
	}
	typed, words := agents.ForCommand(r.Command)
	if r.Agent == "" {
		if r.Prompt != "" && typed == nil {
			return api.Errorf(api.CodeInvalid, "a prompt needs an agent to go to: add --agent")
		}
		return nil
	}
	a, err := agents.Named(r.Agent)
	switch {
	case err != nil:
		return s.explainUnknown(r.Agent, err)
	case len(r.Command) == 0:
		r.Command = a.Argv(s.env.Plain())
	case typed == a && !a.Own: // perhaps by its path
	case typed != nil && typed.Kind == a.Kind || r.Command[0] == a.Name:
		r.Command = append(a.Argv(s.env.Plain()), r.Command[max(words, 1):]...)
	default:
		return api.Errorf(api.CodeInvalid, "the command %.80q is not the agent %s: to give it arguments, use -- %[2]s ARG...", r.Command[0], a.Name)
	}
	return nil
}

// Environ implements terminals.Agents.
func (s *Service) Environ(r api.NewRequest, env []string) []string {
	agents := s.settings.Agents()
	typed, _ := agents.ForCommand(r.Command)
	if a := cmp.Or(agents.Find(r.Agent), typed); a != nil {
		return environ.Set(a.Environ(env), r.Env...)
	}
	return env
}

// explainUnknown names the mistake for which a profile is left out, if that is why it is unknown.
func (s *Service) explainUnknown(name string, unknown error) error {
	for _, bad := range s.settings.Now().BadProfiles {
		if bad.Name == name {
			return api.Errorf(api.CodeInvalid, "%s", config.Warning(s.state.Home.Config, bad))
		}
	}
	return unknown
}

// wiring wires one run up.
type wiring struct {
	service  *Service
	terminal *terminals.Terminal
	row      store.Row
	how      terminals.Start
	agents   *agent.Catalog
	lost     *agent.Conversation // that this run is to take up

	start agent.Start // what Wire made of it
	typed bool        // the first prompt has to be
}

// PlanLocked implements terminals.Agents.
func (s *Service) PlanLocked(t *terminals.Terminal, how terminals.Start) terminals.Wiring {
	w := &wiring{service: s, terminal: t, row: t.Row, how: how, agents: s.settings.Agents()}
	own, _ := w.agents.ForCommand(t.Command)
	if p := s.programs[t.ID]; p != nil && p.Lost && (how.Resume || how.Failed && (own != nil || t.Agent != "")) {
		w.lost = new(p.Conversation)
	}
	return w
}

// byScript reports whether the row's own command is what brings the agent back.
func (w *wiring) byScript() bool {
	return w.lost != nil && slices.Equal(w.lost.Via, w.row.Command) && len(w.lost.Via) > 0
}

// agentOf returns the agent that is run for c, or nil, and its command.
func (w *wiring) agentOf(c agent.Command) (*agent.Adapter, agent.Command) {
	if w.how.Duty.Role != "" {
		return nil, c
	}
	a := w.agents.Find(w.row.Agent)
	if a == nil || !a.Own {
		a, c.Words = w.agents.ForCommand(c.Argv)
	} else if own := a.Argv(c.Env); slices.Equal(c.Argv[:min(len(own), len(c.Argv))], own) {
		c.Words = len(own)
	} else { // the profile has been edited
		c.Argv, c.Words = own, len(own)
	}
	if w.lost == nil || w.byScript() || a != nil && a.Kind == w.lost.Agent {
		return a, c
	}
	if lost := w.agents.Of(*w.lost); lost != nil {
		a, c.Argv = lost, lost.Argv(c.Env)
		c.Words = len(c.Argv)
	}
	return a, c
}

func (w *wiring) StartsAgent(c agent.Command) bool {
	a, _ := w.agentOf(c)
	return a != nil
}

func (w *wiring) Wire(c agent.Command) (_ agent.Command, err error) {
	kit := w.service.kit
	a, c := w.agentOf(c)
	switch {
	case a == nil && w.byScript():
		c.Env = environ.Set(c.Env, agent.EnvResume+"=1")
	case a == nil:
	case w.lost != nil:
		c.Env = environ.Set(a.Environ(c.Env), w.row.Env...)
		c, w.start, err = kit.Resume(a, c, *w.lost)
	default:
		c.Env = environ.Set(a.Environ(c.Env), w.row.Env...)
		c, w.start, err = kit.Wire(a, c, w.how.Prompt)
		w.typed = w.how.Prompt != "" && !a.TakesPrompt()
	}
	if err != nil {
		return c, api.Errorf(api.CodeInvalid, "%v", err)
	}
	return kit.Terminal(c, w.agents), nil
}

// recoverPromptLocked queues a first prompt that has to be typed, and that the last host left untyped.
func (s *Service) recoverPromptLocked(p *Program) {
	t := p.Terminal
	a := p.Agents.Find(t.Agent)
	if a == nil {
		a, _ = p.Agents.ForCommand(t.Command)
	}
	if a != nil && !a.TakesPrompt() {
		s.Mail.QueueFirstLocked(p, t.FirstPrompt)
	}
	t.FirstPrompt = ""
}

func (w *wiring) BeganLocked() {
	s, t := w.service, w.terminal
	p := s.programs[t.ID]
	if p == nil {
		p = s.addLocked(t)
	}
	s.ChangeLocked(p, func() {
		p.Lost = p.Lost && (t.Shell || w.byScript())
		p.begin(w.start, s.state.Clock.Now())
		if t.Run > 1 {
			p.watch.firstLine = t.Term.Line() + 1
		}
		if w.how.AfterSetup { // what was queued meanwhile was meant for this program
			p.Paused = ""
		}
		s.beginTrialLocked(p, w.start, w.how)
		switch {
		case w.byScript():
			s.trustToResumeLocked(p)
		case w.typed:
			s.Mail.QueueFirstLocked(p, w.how.Prompt)
		case w.how.Prompt != "":
			p.Prompted(w.how.Prompt)
			s.SubmittedLocked(p)
		}
	})
}
