package terminals

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/environ"
	"berth/backend/internal/folder"
	"berth/backend/internal/home"
	"berth/backend/internal/host/state"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
	"berth/backend/internal/pathname"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// Start says what is particular to one run.
type Start struct {
	Prompt string // an agent's first
	Resume bool   // a person asked for the agent's conversation back
	Failed bool   // the last run failed, and nobody asked for this one

	// For PlanLocked:
	Duty       api.Duty // the command of berth.toml that this run is, if any
	AfterSetup bool     // this run is the first of the terminal's own program

	unattended bool         // nobody waits for the result
	entry      *store.Event // journaled if the run begins
}

// start begins a terminal's next run. The caller has set t.changing, and start clears it.
func (s *Service) start(t *Terminal, how Start) error {
	program, wiring, dir, err := s.spawn(t, how)
	restored := false
	err = s.state.Try(func() error {
		t.changing = false
		defer t.spawning.Store(false)
		s.state.ChangedLocked()
		switch {
		case err != nil:
			s.startFailedLocked(t, how, err)
			return err
		case t.closed:
			return s.StillThereLocked(t) // finishClose ends the program
		}
		restored = t.Shell && t.Status == api.StatusStopped && !t.HeldUp()
		t.beginLocked(program)
		s.leftStoppedLocked(t)
		t.Title, t.Modes, t.nextFolder = "", screen.Modes{}, ""
		if !t.HeldUp() {
			t.Cwd = dir
		}
		if program.Cols != t.Cols || program.Rows != t.Rows || t.knownCell != (pty.Cell{}) {
			s.link.Resize(t.ID, t.Cols, t.Rows, t.knownCell)
		}
		if how.entry != nil {
			how.entry.Detail.Run = t.Run
			s.saveLocked(t, *how.entry)
		} else {
			s.saveLocked(t)
		}
		wiring.BeganLocked()
		return nil
	})
	if err != nil {
		return err
	}
	if restored {
		t.Term.Head("── New shell, " + s.state.Clock.Now().Format("2 Jan 15:04") + ". The output above is from before the stop. ──")
	}
	t.Term.Follow(s.link, program, true)
	return nil
}

// spawn has the keeper start the program, and returns the folder that it started in.
func (s *Service) spawn(t *Terminal, how Start) (p keeper.Program, w Wiring, dir string, err error) {
	script, err := s.nextScript(t)
	if err != nil {
		return p, w, "", err
	}
	var row store.Row
	err = s.state.Try(func() error {
		how.Duty, how.AfterSetup = script.duty, t.Setup.Over
		if t.HeldUp() {
			how.Prompt = ""
		}
		if how.AfterSetup {
			how.Prompt = t.Setup.Prompt
		}
		if script.duty.Role != "" && !script.duty.First {
			t.Command = script.argv
		}
		row, w = t.Row, s.Agents.PlanLocked(t, how)
		return nil
	})
	if err != nil {
		return p, w, "", err
	}
	spawn, err := s.prepare(row, script, w)
	if err != nil {
		return p, w, "", err
	}
	err = s.state.Try(func() error {
		s.shareRowLocked(t)
		spawn.Run, spawn.Cols, spawn.Rows, spawn.Meta = t.Run+1, t.Cols, t.Rows, t.meta
		t.spawning.Store(true)
		return s.StillThereLocked(t)
	})
	if err == nil {
		p, err = s.link.Spawn(t.ID, spawn)
	}
	return p, w, spawn.Dir, err
}

// prepare works out what a row's next run is started with.
func (s *Service) prepare(row store.Row, script script, w Wiring) (keeper.Spawn, error) {
	c := agent.Command{Argv: slices.Clone(row.Command), Dir: row.Dir}
	if script.argv != nil {
		c = agent.Command{Argv: slices.Clone(script.argv), Dir: pathname.Raw(script.duty.Root)}
	} else if row.Shell {
		c.Dir = shellFolder(row)
		if len(c.Argv) == 0 {
			c.Argv = launch.Shell(s.settings.Now().Terminal.Shell)
		}
	}
	if len(c.Argv) == 0 {
		return keeper.Spawn{}, api.Errorf(api.CodeFailed, "the command of terminal %d was lost with a damaged database", row.ID)
	}
	variables, err := s.Projects.Variables(c.Dir)
	if err != nil && script.duty.Role == api.RoleRun { // any other program is worth having without its port
		return keeper.Spawn{}, err
	}
	extra := environ.Set(variables, row.Env...)
	c.Env = environ.Set(s.env.With(row.Caller, row.Path, extra),
		home.EnvTerminal+"="+store.FormatID(row.ID), home.EnvToken+"="+s.secret.Token(row.ID))
	if (script.argv != nil && !script.duty.Waits || w.StartsAgent(c)) && folder.Check(c.Dir) == nil {
		c.Env = s.env.AsTyped(c.Dir, c.Env, extra)
	}
	umask := s.env.Umask(row.Caller)
	spawn, err := lookOnPath(c.Dir, c.Env, func() (keeper.Spawn, error) {
		c, err := w.Wire(c)
		if err != nil {
			return keeper.Spawn{}, err
		}
		path, args, err := launch.Resolve(c.Argv, c.Dir, c.Env)
		if err != nil {
			err = api.Errorf(api.CodeInvalid, "%v", err)
		}
		return keeper.Spawn{Path: path, Args: args, Env: environ.Set(c.Env, "PWD="+c.Dir), Dir: c.Dir, Umask: &umask}, err
	})
	return spawn, cmp.Or(folder.Check(cmp.Or(spawn.Dir, c.Dir)), err)
}

// lookOnPath runs a search for a program, which any folder on its PATH may hold up.
func lookOnPath[T any](dir string, env []string, look func() (T, error)) (T, error) {
	found, err := folder.Ask(dir+string(os.PathListSeparator)+environ.Get(env, "PATH"), look)
	if errors.Is(err, folder.ErrHung) {
		err = api.Errorf(api.CodeFailed, "cannot look for the program in a folder on its PATH: %v", err)
	}
	return found, err
}

// shellFolder is where a shell starts. One is worth having even if its folder is gone, or hangs.
func shellFolder(row store.Row) string {
	for _, dir := range []string{row.Cwd, row.Dir} {
		if folder.Check(dir) == nil {
			return dir
		}
	}
	dir, _ := os.UserHomeDir()
	return dir
}

func (t *Terminal) beginLocked(p keeper.Program) {
	t.Status, t.Run, t.PID, t.ExitCode, t.Problem = api.StatusRunning, p.Run, p.PID, 0, ""
	t.RestartAt, t.SettlesAt = time.Time{}, time.Time{}
	t.latestRun.Store(int64(p.Run))
	if t.Setup.Over {
		t.Setup = store.Setup{}
	}
}

// startFailedLocked tells, once, of a failure that nobody is waiting to hear of. It is not tried again.
func (s *Service) startFailedLocked(t *Terminal, how Start, err error) {
	if !how.unattended {
		s.state.SweepByLocked(t.RestartAt) // which may have fallen due meanwhile
		if t.HeldUp() && t.Over() {
			s.Agents.NotStartedLocked(t, err)
		}
		return
	}
	if errors.Is(err, state.ErrLeaving) || errors.Is(err, keeper.ErrGone) {
		return
	}
	t.RestartAt, t.Problem = time.Time{}, "Not restarted: "+err.Error()+"."
	if t.HeldUp() {
		t.Problem = "Not started: " + err.Error() + "."
		s.Agents.NotStartedLocked(t, err)
	}
	s.state.Log.Warn("cannot restart", zap.Int64("terminal", t.ID), zap.Error(err))
	s.saveLocked(t, store.Event{Kind: api.KindRestartFailed, Detail: api.Detail{Run: t.Run, Message: err.Error()}})
}
