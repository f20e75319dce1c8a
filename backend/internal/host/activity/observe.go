package activity

import (
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
)

// SignalledLocked implements terminals.Observer.
func (s *Service) SignalledLocked(t *terminals.Terminal, signals []screen.Signal) {
	if t.OnChore() {
		return
	}
	p, now := s.programs[t.ID], s.state.Clock.Now()
	s.ChangeLocked(p, func() {
		for _, signal := range signals {
			switch signal.Kind {
			case screen.SignalTitle:
				p.SetTitle(signal.Text, now)
			case screen.SignalBell:
				p.Bell(now)
			case screen.SignalOSC:
				p.OSC(signal.Code, signal.Text, now)
			}
		}
	})
}

// TypedLocked implements terminals.Observer.
func (s *Service) TypedLocked(t *terminals.Terminal, data []byte) {
	if t.OnChore() {
		return
	}
	p := s.programs[t.ID]
	if p.Agent == "" { // these keys may start one
		p.watch.firstLine = t.Term.Line()
	}
	s.ChangeLocked(p, func() {
		if p.Input(data, s.state.Clock.Now()) {
			p.KeyAt, p.Unsent, p.Unheard = time.Now(), false, false
			s.seeTurnsLocked(p)
			s.Cards.VisitedLocked(p)
		}
	})
}

// GuardLocked implements terminals.Agents.
func (s *Service) GuardLocked(t *terminals.Terminal) error {
	if p := s.programs[t.ID]; p != nil && p.Blocked() {
		return api.Errorf(api.CodeForbidden, "%s awaits an approval, so only a person may type into it", t.Label())
	}
	return nil
}

// Pulsed implements terminals.Observer. Every change of the foreground process comes with output.
func (s *Service) Pulsed(t *terminals.Terminal, quiet bool) {
	var p *Program
	s.state.Do(func() {
		if p = s.programs[t.ID]; p != nil && !quiet {
			p.watch.outputAt = time.Now()
		}
		if p != nil && t.FirstPrompt != "" {
			s.recoverPromptLocked(p)
		}
	})
	if p != nil {
		s.Look(p)
		s.read(p)
	}
}

// Look tells a Program which process has its terminal.
func (s *Service) Look(p *Program) {
	p.looking.Lock()
	defer p.looking.Unlock()
	t := p.Terminal
	var root, agentPID int
	s.state.Do(func() {
		switch {
		case !t.Running() || t.OnChore():
		case !t.Shell && p.Agent != "" && p.Job == 0 && p.PID == 0: // the agent is the program
			s.Mail.SettledLocked(p)
		default:
			root, agentPID = t.PID, p.PID
		}
	})
	if root == 0 {
		return
	}
	process, err := pty.Foreground(root)
	f := agent.Foreground{Args: process.Args, Job: jobOf(process.Pid, root)}
	f.AgentGone = agentPID != 0 && !descends(agentPID, root)
	s.state.Do(func() {
		s.ChangeLocked(p, func() {
			if err != nil || t.PID != root {
				return
			}
			f.Dir, f.FullScreen = t.Cwd, t.Modes.AltScreen
			s.nameJobLocked(p, f)
			hadAgent := p.Agent != ""
			p.SetForeground(f, s.state.Clock.Now())
			if !hadAgent && p.Agent != "" {
				p.SetTitle(t.Title, s.state.Clock.Now())
			}
		})
	})
}

func (s *Service) nameJobLocked(p *Program, f agent.Foreground) {
	name := ""
	if p.Terminal.Shell && f.Job != 0 {
		name = agent.ProgramName(f.Args)
	}
	if name != p.job {
		p.job = name
		s.feed.TerminalChangedLocked(p.Terminal.ID)
	}
}

// jobOf is a foreground process as a Tracker knows it: 0 for the terminal's own program.
func jobOf(pid, root int) int {
	if pid == root {
		return 0
	}
	return pid
}

func descends(pid, root int) bool { return pid == root || slices.Contains(pty.Ancestors(pid), root) }

// EndedLocked implements terminals.Observer.
func (s *Service) EndedLocked(t *terminals.Terminal) {
	p := s.programs[t.ID]
	s.ChangeLocked(p, func() {
		s.Cards.ExpireLocked()
		p.end(s.state.Clock.Now())
		if !t.HeldUp() {
			s.Mail.CutShortLocked(p, api.OutcomeInterrupted, 0)
		}
	})
}

// NotStartedLocked implements terminals.Agents.
func (s *Service) NotStartedLocked(t *terminals.Terminal, why error) {
	if p := s.programs[t.ID]; p != nil && p.SettingUp() {
		s.ChangeLocked(p, func() { p.FailSetup("Not started: "+why.Error()+".", s.state.Clock.Now()) })
	}
}

// ClosedLocked implements terminals.Observer.
func (s *Service) ClosedLocked(t *terminals.Terminal) {
	delete(s.programs, t.ID)
	s.Cards.ExpireLocked()
	s.alerts.ChangedLocked()
}

// DeletedLocked implements terminals.Observer.
func (s *Service) DeletedLocked(*terminals.Terminal) { s.TurnsChangedLocked() }
