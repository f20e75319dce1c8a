package activity

import (
	"context"

	"berth/backend/api"
)

// Agents lists the agents that Berth knows.
func (s *Service) Agents(context.Context, api.None) ([]api.Agent, error) {
	s.env.Refresh()
	env := s.env.Plain()
	var all []api.Agent
	for _, a := range s.settings.FreshAgents().All() {
		all = append(all, s.kit.Describe(a, env))
	}
	return all, nil
}

// SetUp writes or removes Berth's own files in an agent's folder.
func (s *Service) SetUp(_ context.Context, r api.SetupRequest) (api.Agent, error) {
	a, err := s.settings.FreshAgents().Named(r.Agent)
	if err != nil {
		return api.Agent{}, err
	}
	env, apply := a.Environ(s.env.Plain()), s.kit.Decline
	if r.Install {
		apply = s.kit.Install
	}
	s.settingUp.Lock()
	defer s.settingUp.Unlock()
	if err := apply(a, env); err != nil {
		return api.Agent{}, err
	}
	s.state.Do(func() {
		for _, p := range s.programs {
			if p.Agent == a.Kind {
				s.ChangeLocked(p, func() { p.NeedsSetup = false })
			}
		}
	})
	return s.kit.Describe(a, env), nil
}
