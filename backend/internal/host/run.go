package host

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/home"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// settleTime is how long a death by signal may still turn out to be the start of a shutdown.
const settleTime = 5 * time.Second

// plan is what one run is started with.
type plan struct {
	argv []string
	env  []string
	dir  string
}

// spawn starts a terminal's next run, and saves it with event. first is nil for all but the first.
func (h *Host) spawn(t *terminal, first *api.NewRequest, event ...store.Event) error {
	p := plan{argv: t.Command, dir: t.Dir}
	if t.Shell {
		// A shell is worth having even if its folder is gone.
		userHome, _ := os.UserHomeDir()
		for _, p.dir = range []string{t.Cwd, t.Dir, userHome} {
			if checkFolder(p.dir) == nil {
				break
			}
		}
		if len(p.argv) == 0 {
			p.argv = launch.Shell(h.settings.Terminal.Shell)
		}
	}
	p.env = setEnv(h.env.with(t.Path, t.Env), home.EnvTerminal+"="+t.id(), home.EnvToken+"="+h.secret.Token(t.ID))
	if err := h.agentsLaunch(t, first, &p); err != nil {
		return err
	}
	if err := checkFolder(p.dir); err != nil {
		return err
	}
	if len(p.argv) == 0 {
		return api.Errorf(api.CodeFailed, "the command of %s was lost with a damaged database", t.label())
	}
	path, args, err := launch.Resolve(p.argv, p.dir, p.env)
	if err != nil {
		return api.Errorf(api.CodeInvalid, "%v", err)
	}
	program, err := h.link.Spawn(t.ID, keeper.Spawn{
		Run: t.Run + 1, Path: path, Args: args, Env: setEnv(p.env, "PWD="+p.dir), Dir: p.dir,
		Cols: t.Cols, Rows: t.Rows, Meta: t.meta(),
	})
	if err != nil {
		return err
	}
	t.begin(program)
	t.Cwd, t.Title, t.modes = p.dir, "", screen.Modes{}
	for i := range event {
		event[i].Detail.Run = t.Run
	}
	h.save(t, event...)
	t.term.Follow(h.link, program, true)
	h.agentsStarted(t)
	return nil
}

func (t *terminal) begin(p keeper.Program) {
	t.Status, t.Run, t.PID, t.ExitCode, t.Problem = api.StatusRunning, p.Run, p.PID, 0, ""
	t.RestartAt, t.SettlesAt = time.Time{}, time.Time{}
}

// shutdownCodes are the exits by SIGHUP, SIGKILL and SIGTERM, whether caught or not, and Windows'
// two for a console that was closed.
var shutdownCodes = []int64{129, 137, 143, 0xC000013A, 0x40010004}

func (h *Host) exited(t *terminal, run int, exit keeper.Exit) {
	if t.Run != run || t.Status != api.StatusRunning {
		h.link.Recorded(t.ID) // by an earlier host
		return
	}
	now := h.clock.Now()
	t.Status, t.ExitCode, t.PID = api.StatusExited, exit.Code, 0
	if !t.ending && slices.Contains(shutdownCodes, int64(uint32(exit.Code))) {
		t.SettlesAt = now.Add(settleTime)
		h.sweepAt(t.SettlesAt)
	}
	if !t.ending && t.Restart && exit.Code != 0 {
		t.RestartAt = now
	}
	h.log.Info("program exited", zap.Int64("terminal", t.ID), zap.Int("run", run), zap.Int("code", exit.Code))
	h.save(t, store.Event{Kind: api.KindExited, Detail: api.Detail{Run: run, ExitCode: &exit.Code}})
	h.agentsEnded(t)
	if !t.RestartAt.IsZero() {
		h.restartAfterFailure(t)
	}
}

// restartAfterFailure waits out the process budget's cooldown, and stops at its cap.
func (h *Host) restartAfterFailure(t *terminal) {
	now, policy := h.clock.Now(), h.settings.Recovery.Process
	var v budget.Verdict
	err := h.update(func(tx *store.Tx) (err error) {
		v, err = h.spend(tx, store.Account{Policy: store.PolicyProcess, Terminal: t.ID}, policy)
		if err != nil || !v.Admitted() {
			return err
		}
		return h.journal(tx, store.Event{Kind: api.KindRestartAdmitted, Terminal: t.ID, Detail: api.Detail{Run: t.Run + 1}})
	})
	refused := func(why api.Refusal, problem string) {
		t.Problem = problem
		h.save(t, store.Event{Kind: api.KindRestartRefused, Fold: string(why), Detail: api.Detail{Refusal: why, Run: t.Run}})
	}
	switch {
	case err != nil:
		// RestartAt stays due, so the sweep that follows the disk's return tries again.
		if problem := "Not restarted yet, because the restart cannot be recorded."; t.Problem != problem {
			refused(api.RefusalStorage, problem)
		}
	case v.Refusal == api.RefusalCooldown:
		t.RestartAt = now.Add(v.RetryIn)
		h.sweepAt(t.RestartAt)
		h.save(t)
	case v.Refusal == api.RefusalCap:
		t.RestartAt = time.Time{}
		refused(v.Refusal, fmt.Sprintf("Not restarted: it has had its %d restarts in %s.", policy.Max, policy.Window))
	default:
		h.respawn(t)
	}
}

// respawn starts a run that nobody is waiting for. A failure is told once, and not tried again.
func (h *Host) respawn(t *terminal, event ...store.Event) {
	err := h.spawn(t, nil, event...)
	if err == nil || api.CodeOf(err) == api.CodeUnavailable {
		return
	}
	t.RestartAt, t.Problem = time.Time{}, "Not restarted: "+err.Error()+"."
	h.log.Warn("cannot restart", zap.Int64("terminal", t.ID), zap.Error(err))
	h.save(t, store.Event{Kind: api.KindRestartFailed, Detail: api.Detail{Run: t.Run, Message: err.Error()}})
}

// Restart is a person's restart: it is always allowed, and clears nothing.
func (h *Host) Restart(ctx context.Context, r api.Ref) (api.Terminal, error) {
	return h.with(r.Terminal, func(t *terminal) error { return h.restart(ctx, t) })
}

// restart lets go of the mutex while a running program ends.
func (h *Host) restart(ctx context.Context, t *terminal) error {
	if t.ending {
		return api.Errorf(api.CodeRefused, "%s is being restarted already", t.label())
	}
	if t.Status == api.StatusRunning {
		if !t.Shell { // before ending a program that could not come back
			if err := checkFolder(t.Dir); err != nil {
				return err
			}
		}
		t.ending = true
		h.link.End(t.ID)
		// Not the caller's to cancel: it may be in the terminal that is ending.
		err := h.await(context.WithoutCancel(ctx), func() (bool, error) { return t.Status != api.StatusRunning, h.stillThere(t) })
		if t.ending = false; err != nil {
			return err
		}
	}
	return h.spawn(t, nil, store.Event{Kind: api.KindRestarted})
}
