package activity

import (
	"context"
	"time"

	"go.uber.org/zap"

	"berth/backend/internal/agent"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/screen"
)

// trialTime is how soon after its launch an agent exits, if it is for Berth's flags.
const trialTime = 30 * time.Second

// A trial is a launch until its agent has shown that it takes Berth's flags. An old or a managed agent
// exits on them, and is then started once more, without. That one is given none, so there is no third.
type trial struct {
	adapter *agent.Adapter
	start   agent.Start
	how     terminals.Start
	by      time.Time
}

func (s *Service) beginTrialLocked(p *Program, start agent.Start, how terminals.Start) {
	p.trial = nil
	if a := p.Adapter(); a != nil && a.Refuses != "" && (start.Program != "" || start.Refused()) {
		p.trial = &trial{a, start, how, s.state.Clock.Now().Add(trialTime)}
	}
}

func (s *Service) judgeTrialLocked(p *Program) {
	tried := p.trial
	switch {
	case tried == nil:
	case p.Hooked || p.Turned || s.state.Clock.Now().After(tried.by):
		p.trial = nil
	case p.Agent == "" || !p.Terminal.Running():
		p.trial = nil
		run, keyAt := p.Run, p.KeyAt
		s.state.Go(func() { s.retry(p, tried, run, keyAt) })
	}
}

// retry starts an agent again if it has exited on Berth's flags, and nobody has done anything since.
func (s *Service) retry(p *Program, tried *trial, run int, keyAt time.Time) {
	t, refused := p.Terminal, false
	t.Term.Screen(func(s *screen.Screen) { refused = tried.adapter.Refused(s.Rows()) })
	if !refused {
		return
	}
	if tried.start.Refused() { // it says so without them too, so they were not the cause
		if tried.start.PID == 0 {
			s.kit.ForgetRefusal(tried.adapter)
		}
		return
	}
	err := s.kit.NoteRefusal(tried.adapter, tried.start.Program)
	shimmed, untouched := tried.start.PID != 0, false
	s.state.Do(func() {
		untouched = err == nil && p.Run == run && p.KeyAt.Equal(keyAt) && !t.Closing()
		if untouched && shimmed {
			s.ChangeLocked(p, func() { p.Conversation, p.Lost = tried.start.Again(), true })
		}
	})
	switch {
	case !untouched:
	case shimmed:
		err = s.resume(context.Background(), p)
	default:
		err = s.terminals.Rerun(context.Background(), t, tried.how, func() error { return s.checkStoppedLocked(p) })
	}
	if err != nil {
		s.state.Log.Warn("cannot start an agent without its flags", zap.Int64("terminal", t.ID), zap.Error(err))
	}
}
