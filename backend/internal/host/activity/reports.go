package activity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pty"
)

// SetState takes a program's report of its own state.
func (s *Service) SetState(ctx context.Context, r api.StateRequest) (api.None, error) {
	switch err := cmp.Or(r.State.Check(), r.Outcome.Check()); {
	case err != nil:
		return api.None{}, err
	case r.Outcome != "" && (r.State == api.StateWorking || r.State == api.StateWaiting):
		return api.None{}, api.Errorf(api.CodeInvalid, "an outcome ends a turn, so it goes with done and not with %s", r.State)
	}
	r.Text = clip.Marked(r.Text, api.MaxTextBytes)
	p, err := state.Get(s.state, func() (*Program, error) { return s.OwnLocked(ctx, r.From) })
	if err != nil {
		return api.None{}, err
	}
	s.Look(p) // so that the report is tied to the job that is there now
	defer s.Checkpoints.Await(ctx, p.Terminal.ID)
	return api.None{}, s.state.Try(func() error {
		if t := p.Terminal; !t.Running() {
			return api.Errorf(api.CodeFailed, "%s has no state to report: its program has %s", t.Label(), t.Status)
		}
		if p.Terminal.OnChore() { // a test suite that runs `berth state` makes no turn
			return nil
		}
		s.ChangeLocked(p, func() {
			p.Report(r, s.state.Clock.Now())
			p.Unheard = false
		})
		return nil
	})
}

// Report takes an event from an agent's hook or shim. A request for permission waits for its answer.
func (s *Service) Report(ctx context.Context, e agent.Event) (api.ApprovalStatus, error) {
	if _, err := s.settings.Agents().Named(e.Agent); err != nil {
		return "", err
	}
	e = e.Bounded()
	var p *Program
	var root int
	var noticed bool
	err := s.state.Try(func() (err error) {
		if p, err = s.OwnLocked(ctx, ""); err == nil && !p.Terminal.OnChore() {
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
	defer s.Checkpoints.Await(ctx, p.Terminal.ID) // the agent waits for its hook, and changes no file meanwhile
	return state.Get(s.state, func() (api.ApprovalStatus, error) {
		if p.Terminal.PID != root || p.Agent != e.Agent {
			return "", nil
		}
		s.ChangeLocked(p, func() {
			p.Hook(e, s.state.Clock.Now())
			if e.Kind == agent.EventAnswered {
				s.Cards.AnsweredLocked(p, e.Card)
			}
		})
		if e.Kind == agent.EventPrompt && p.Transcript.Path == "" { // after the last turn has had its own counted
			s.ChangeLocked(p, func() { p.Transcript = e.Transcript })
		}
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
	start, t := e.Start, p.Terminal
	start.Agent = e.Agent
	script, dir := scriptOf(process, root, start.PID)
	s.state.Do(func() {
		switch {
		case t.PID != root:
			return
		case process.Pid == root && !t.Shell:
			start.Via, start.ViaDir = t.Command, t.Dir
		case script != nil:
			start.Via, start.ViaDir = script, dir
		}
		s.ChangeLocked(p, func() {
			p.Launch(start, jobOf(process.Pid, root), s.state.Clock.Now())
			s.beginTrialLocked(p, start, terminals.Start{})
			p.resumeBy, p.watch.firstLine = time.Time{}, t.Term.Line()
		})
	})
}

// scriptOf returns the command by which a shell's job has started the process shim, and the folder that
// it was typed in. There is none if the job is the shim itself, or a subshell.
func scriptOf(job pty.Proc, root, shim int) (script []string, dir string) {
	shell, err := pty.Describe(root)
	if err != nil || job.Pid == root || job.Pid == shim || slices.Equal(job.Args, shell.Args) {
		return nil, ""
	}
	dir, _ = pty.Folder(root)
	return job.Args, dir
}
