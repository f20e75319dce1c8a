package activity

import (
	"context"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// Identify returns the caller that a terminal's token stands for.
func (s *Service) Identify(ctx context.Context, token string) (caller.Caller, error) {
	id, valid := s.secret.Verify(token)
	if !valid {
		return caller.Caller{}, api.Errorf(api.CodeUnauthorized, "the token is wrong or missing")
	}
	return state.Get(s.state, func() (_ caller.Caller, err error) {
		if id != 0 {
			err = s.terminals.AwaitSpawnLocked(ctx, id)
		}
		return s.callerInLocked(id), err
	})
}

// callerInLocked takes a program for an agent unless its terminal is known to be the person's.
func (s *Service) callerInLocked(terminal int64) caller.Caller {
	p := s.programs[terminal]
	return caller.Caller{Program: true, Terminal: terminal, Agent: p == nil || p.Agent != "" || p.Terminal.ByAgent}
}

// Token finds the terminal of a program whose agent has stripped its token, by its ancestors.
func (s *Service) Token(ctx context.Context, pids []int) (agent.Identity, error) {
	return state.Get(s.state, func() (_ agent.Identity, err error) {
		c := caller.Of(ctx)
		if !c.Program {
			if s.runByLocked(pids) == 0 {
				err = s.terminals.AwaitSpawnLocked(ctx, 0)
			}
			c = s.callerInLocked(s.runByLocked(pids))
		}
		return agent.Identity{Terminal: store.FormatID(c.Terminal), Token: s.secret.Token(c.Terminal), Agent: c.Agent}, err
	})
}

// runByLocked returns the terminal whose program is one of pids, or 0.
func (s *Service) runByLocked(pids []int) int64 {
	for id, p := range s.programs {
		if p.Terminal.PID != 0 && slices.Contains(pids, p.Terminal.PID) {
			return id
		}
	}
	return 0
}
