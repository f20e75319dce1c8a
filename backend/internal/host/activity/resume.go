package activity

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

// resumeTime is how long a shell has to start its agent before Resume is offered again.
const resumeTime = time.Minute

// Resume starts a terminal's agent in the conversation that it had.
func (s *Service) Resume(ctx context.Context, r api.Ref) (api.Terminal, error) {
	p, err := state.Get(s.state, func() (*Program, error) { return s.FindLocked(r.Terminal) })
	if err == nil {
		err = s.resume(ctx, p)
	}
	if err != nil {
		return api.Terminal{}, err
	}
	return s.terminals.Describe(p.Terminal)
}

func (s *Service) checkResumableLocked(p *Program) error {
	if s.ActivityLocked(p.Terminal).Resumable == "" {
		return api.Errorf(api.CodeRefused, "%s has no conversation to resume", p.Terminal.Label())
	}
	return nil
}

func (s *Service) checkStoppedLocked(p *Program) error {
	if p.Terminal.Running() {
		return api.Errorf(api.CodeRefused, "%s is running already", p.Terminal.Label())
	}
	return nil
}

// trustToResumeLocked offers no Resume for a while, in which a shell or a script starts the agent.
func (s *Service) trustToResumeLocked(p *Program) {
	p.resumeBy = s.state.Clock.Now().Add(resumeTime)
	s.state.SweepByLocked(p.resumeBy)
	s.feed.TerminalChangedLocked(p.Terminal.ID)
}

func (s *Service) resume(ctx context.Context, p *Program) error {
	t := p.Terminal
	var shell, running bool
	s.state.Do(func() { shell, running = t.Shell, t.Running() })
	// A second Resume that comes meanwhile must not end the run that the first began.
	mayStart := func() error {
		return cmp.Or(s.checkStoppedLocked(p), s.checkResumableLocked(p))
	}
	if !shell {
		return s.terminals.Rerun(ctx, t, terminals.Start{Resume: true}, mayStart)
	}
	// The shell starts the agent, which so gets what the shell's own files set up.
	keys := "berth resume\r"
	if running {
		s.Look(p)
		keys = clearLine() + keys
	} else if err := s.terminals.Rerun(ctx, t, terminals.Start{}, mayStart); err != nil {
		return err
	}
	run, err := state.Get(s.state, func() (int, error) {
		if err := s.checkResumableLocked(p); err != nil {
			return 0, err
		}
		if running && (p.Job != 0 || p.Agent != "") {
			return 0, api.Errorf(api.CodeRefused, "the shell of %s is running something: end that, and resume again", t.Label())
		}
		s.trustToResumeLocked(p)
		return t.Run, nil
	})
	if err != nil {
		return err
	}
	return s.terminals.Type(t, api.Keys{Run: run, Data: []byte(keys)})
}

// clearLine returns the keys that empty a shell's prompt.
func clearLine() string {
	if runtime.GOOS == "windows" {
		return "\x1b[1;5F\x1b[1;5H" // Ctrl+End and Ctrl+Home
	}
	return "\x05\x15" // Ctrl+E and Ctrl+U, after which Ctrl+Y brings it back
}

// ResumeAll resumes the agents that a reboot ended, and not those that quit.
func (s *Service) ResumeAll(ctx context.Context, _ api.None) ([]api.Resumed, error) {
	var lost []*Program
	err := s.state.Try(func() error {
		for _, t := range s.terminals.AllLocked() {
			if p := s.programs[t.ID]; s.checkResumableLocked(p) == nil && t.Status != api.StatusExited && !t.Closing() {
				lost = append(lost, p)
			}
		}
		return nil
	})
	all := make([]api.Resumed, len(lost))
	var each sync.WaitGroup // so that one whose folder hangs holds up no other
	for i, p := range lost {
		all[i].Terminal = store.FormatID(p.Terminal.ID)
		each.Go(func() {
			if err := s.resume(ctx, p); err != nil {
				all[i].Error = err.Error()
			}
		})
	}
	each.Wait()
	return all, err
}

// Conversation returns what the caller's terminal has to resume.
func (s *Service) Conversation(ctx context.Context, _ api.None) (agent.Conversation, error) {
	return state.Get(s.state, func() (none agent.Conversation, _ error) {
		p, err := s.OwnLocked(ctx, "")
		if err != nil {
			return none, err
		}
		if !p.Lost {
			return none, api.Errorf(api.CodeRefused, "%s has no conversation to resume", p.Terminal.Label())
		}
		return p.Conversation, nil
	})
}
