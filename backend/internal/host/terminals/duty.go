package terminals

import (
	"context"

	"berth/backend/api"
	"berth/backend/internal/launch"
)

// HeldUp reports whether a setup stands before its own program, which has never started.
func (t *Terminal) HeldUp() bool { return t.Setup.Root != "" }

// Doing returns the command of berth.toml that its present or last run is, or the zero Duty.
func (t *Terminal) Doing() api.Duty {
	if t.HeldUp() {
		return api.Duty{Role: api.RoleSetup, Root: t.Setup.Root, First: true, Waits: t.Setup.Waits}
	}
	return t.Duty
}

// OnChore reports whether its run is a setup, a check or a teardown, of which only the exit code is news.
func (t *Terminal) OnChore() bool {
	role := t.Doing().Role
	return role != "" && role != api.RoleRun
}

// Interrupted reports whether its last run was ended on request, so that the exit code tells nothing.
func (t *Terminal) Interrupted() bool { return t.cutShort }

// SetsUp reports whether it is what runs, or last ran, the setup of the checkout at root.
func (t *Terminal) SetsUp(root string) bool {
	duty := t.Doing()
	return duty.Role == api.RoleSetup && duty.Root == root && !duty.Waits && !t.Setup.Over
}

// SettingUpLocked returns a terminal other than but in which a checkout's setup runs or is about to, or nil.
func (s *Service) SettingUpLocked(root string, but *Terminal) *Terminal {
	for _, t := range s.all {
		if t != but && t.SetsUp(root) && !t.Over() {
			return t
		}
	}
	return nil
}

// A script is a run that is a command of berth.toml. The zero script is the row's own command.
type script struct {
	duty api.Duty
	argv []string
}

// script reads a duty's command afresh, so that no run has a text that is not trusted now.
func (s *Service) script(duty api.Duty) (script, error) {
	text, err := s.Projects.Script(duty)
	switch {
	case err != nil || text == "" && duty.First:
		return script{}, err
	case text == "" && duty.Role == api.RoleRun:
		return script{}, api.Errorf(api.CodeNotFound, "berth.toml no longer has the run command %q", duty.Name)
	case text == "":
		return script{}, api.Errorf(api.CodeNotFound, "berth.toml no longer has a %s command", duty.Role)
	}
	return script{duty, launch.Script(s.settings.Now().Terminal.Shell, text)}, nil
}

// nextScript works out whether a terminal's next run is a setup, a wait for one, or its own program.
func (s *Service) nextScript(t *Terminal) (script, error) {
	var duty, own api.Duty
	var over bool
	var err error
	s.state.Do(func() {
		err = s.considerSetupLocked(t)
		duty, own, over = t.Doing(), t.Duty, t.Setup.Over
	})
	switch {
	case err != nil:
		return script{}, err
	case over || !duty.First:
	case duty.Waits:
		return script{duty, []string{s.env.Berth, "project", "await-setup"}}, nil
	default:
		if setup, err := s.script(duty); err != nil || setup.argv != nil {
			return setup, err
		}
		s.state.Do(func() { s.releaseLocked(t) }) // the file no longer has one
	}
	if own.Role == "" {
		return script{}, nil
	}
	return s.script(own)
}

// considerSetupLocked sees to it that a checkout has one setup at a time, and none that it does not need.
func (s *Service) considerSetupLocked(t *Terminal) error {
	duty := t.Doing()
	if duty.Role != api.RoleSetup || t.Setup.Over {
		return nil
	}
	switch other := s.SettingUpLocked(duty.Root, t); {
	case other != nil && !duty.First:
		return api.Errorf(api.CodeRefused, "setup is running already, in %s", other.Label())
	case other != nil:
		t.Setup.Waits = true
	case t.Run == 0 || !duty.First:
	case s.Projects.UnpreparedLocked(duty.Root):
		t.Setup.Waits = false
	default:
		s.releaseLocked(t)
	}
	return nil
}

// releaseLocked has the next run be the terminal's own program. That is stored before the run begins,
// so that the next host knows what it finds.
func (s *Service) releaseLocked(t *Terminal) {
	t.Setup.Over = true
	s.saveLocked(t)
}

// ProceedLocked starts the program of a terminal that a failed setup has held up, now that one has passed.
func (s *Service) ProceedLocked(t *Terminal) {
	if t.HeldUp() && t.Status == api.StatusExited && t.Over() {
		t.RestartAt = s.state.Clock.Now()
		s.releaseLocked(t)
		s.startDueLocked(t)
	}
}

// SkipSetup starts a terminal's own program at once, and ends its setup if that runs. It does nothing
// to one whose program has started, or is about to.
func (s *Service) SkipSetup(ctx context.Context, t *Terminal) error {
	needless := false
	err := s.Rerun(ctx, t, Start{}, func() error {
		if needless = !t.HeldUp(); needless {
			return api.Errorf(api.CodeRefused, "no setup holds %s up", t.Label())
		}
		s.releaseLocked(t)
		return nil
	})
	s.state.Do(func() { needless = needless || !t.HeldUp() || t.Setup.Over && t.changing })
	if needless {
		return nil
	}
	return err
}
