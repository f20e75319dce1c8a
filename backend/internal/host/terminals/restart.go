package terminals

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/clock"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
)

// settleTime is how long a death by signal may still turn out to be the start of a shutdown.
const settleTime = 5 * time.Second

// shutdownCodes are the exits by SIGHUP, SIGKILL and SIGTERM, whether caught or not, and Windows'
// two for a console that was closed.
var shutdownCodes = []uint32{129, 137, 143, 0xC000013A, 0x40010004}

func (s *Service) exitedLocked(t *Terminal, run int, exit keeper.Exit) {
	if t.Run != run || !t.Running() {
		s.link.Recorded(t.ID) // by an earlier host
		return
	}
	now, asked := s.state.Clock.Now(), t.changing
	t.Status, t.ExitCode, t.PID = api.StatusExited, exit.Code, 0
	t.cutShort = asked
	if !asked && slices.Contains(shutdownCodes, uint32(exit.Code)) {
		t.SettlesAt = now.Add(settleTime)
		s.state.SweepByLocked(t.SettlesAt)
	}
	switch {
	case t.stopping:
		t.Status, t.ExitCode = api.StatusStopped, 0
	case asked:
	case t.HeldUp():
		if exit.Code == 0 || t.Setup.Over {
			t.Setup.Over, t.RestartAt = true, now
		}
	case t.Restart && exit.Code != 0:
		t.RestartAt = now
	}
	s.state.Log.Info("program exited", zap.Int64("terminal", t.ID), zap.Int("run", run), zap.Int("code", exit.Code))
	s.saveLocked(t, store.Event{Kind: api.KindExited, Detail: api.Detail{Run: run, ExitCode: &exit.Code}})
	for _, o := range s.Observers {
		o.EndedLocked(t)
	}
	if !t.RestartAt.IsZero() {
		s.startDueLocked(t)
	}
}

// startDueLocked starts the run that RestartAt stands for. The one after a setup is no recovery, and is not charged.
func (s *Service) startDueLocked(t *Terminal) {
	switch {
	case t.changing || s.leaving:
	case !t.HeldUp():
		s.restartAfterFailureLocked(t)
	case !t.Closing():
		t.changing = true
		s.state.Go(func() { _ = s.start(t, Start{unattended: true}) })
	}
}

// restartAfterFailureLocked waits out the process budget's cooldown, and stops at its cap.
func (s *Service) restartAfterFailureLocked(t *Terminal) {
	policy := s.settings.Now().Recovery.Process
	var v budget.Verdict
	err := s.state.UpdateLocked(func(tx *store.Tx) (err error) {
		v, err = s.budgets.SpendLocked(tx, store.Account{Policy: store.PolicyProcess, Terminal: t.ID}, policy)
		if err != nil || !v.Admitted() {
			return err
		}
		return s.journal.AddLocked(tx, store.Event{Kind: api.KindRestartAdmitted, Terminal: t.ID, Detail: api.Detail{Run: t.Run + 1}})
	})
	refuse := func(why api.Refusal, problem string) {
		t.Problem = problem
		s.saveLocked(t, store.Event{Kind: api.KindRestartRefused, Fold: string(why), Detail: api.Detail{Refusal: why, Run: t.Run}})
	}
	switch {
	case err != nil:
		// RestartAt stays due, so the sweep that follows the disk's return tries again.
		if t.Problem == "" {
			refuse(api.RefusalStorage, "Not restarted yet, because the restart cannot be recorded.")
		}
	case v.Refusal == api.RefusalCooldown:
		t.RestartAt = s.state.Clock.Now().Add(v.RetryIn)
		s.state.SweepByLocked(t.RestartAt)
		s.saveLocked(t)
	case v.Refusal == api.RefusalCap:
		t.RestartAt = time.Time{}
		refuse(v.Refusal, fmt.Sprintf("Not restarted: it has had its %d restarts in %s.", policy.Max, policy.Window))
	default:
		t.changing = true
		s.state.Go(func() { _ = s.start(t, Start{Failed: true, unattended: true}) })
	}
}

// Restart is a restart that was asked for: it is always allowed, and clears nothing.
func (s *Service) Restart(ctx context.Context, r api.Ref) (api.Terminal, error) {
	t, err := s.Find(r.Terminal)
	if err == nil {
		err = s.Rerun(ctx, t, Start{}, func() error { return nil })
	}
	if err != nil {
		return api.Terminal{}, err
	}
	return s.Describe(t)
}

// Rerun ends a terminal's program, if it runs, and starts the next. allowedLocked may refuse.
func (s *Service) Rerun(ctx context.Context, t *Terminal, how Start, allowedLocked func() error) error {
	var row store.Row
	var duty api.Duty
	err := s.state.Try(func() error {
		if t.changing {
			return api.Errorf(api.CodeRefused, "%s is being restarted already", t.Label())
		}
		err := allowedLocked()
		row, duty, t.changing = t.Row, t.Doing(), err == nil
		return err
	})
	if err != nil {
		return err
	}
	if row.Status == api.StatusRunning {
		if duty.Role != "" && !duty.Waits && !row.Setup.Over { // what could not come back is not ended
			_, err = s.script(duty)
		}
		if err == nil {
			err = s.end(t, row)
		}
		if err != nil {
			s.state.Do(func() {
				t.changing = false
				s.state.ChangedLocked()
			})
			return err
		}
	}
	if row.Duty.Role != "" { // the command has the rights of whoever starts it
		s.state.Do(func() { t.ByAgent = caller.Of(ctx).Agent })
	}
	how.entry = &store.Event{Kind: api.KindRestarted, Detail: caller.Of(ctx).Sign(api.Detail{})}
	return s.start(t, how)
}

// Stop ends a terminal's program, if it runs, and leaves the terminal stopped.
func (s *Service) Stop(ctx context.Context, t *Terminal) error {
	running := false
	err := s.state.Await(ctx, func() (bool, error) {
		if t.changing {
			return false, s.StillThereLocked(t)
		}
		running = t.Running()
		t.changing, t.stopping = running, running
		return true, nil
	})
	if err != nil || !running {
		return err
	}
	defer s.state.Do(func() {
		t.changing, t.stopping = false, false
		s.state.ChangedLocked()
	})
	return s.endRun(t)
}

// end ends a running program that is to be restarted, unless it could not come back.
func (s *Service) end(t *Terminal, row store.Row) error {
	if !row.Shell {
		if err := folder.Check(row.Dir); err != nil {
			return err
		}
	}
	return s.endRun(t)
}

// endRun ends a running program, and waits for that. The caller has set t.changing.
func (s *Service) endRun(t *Terminal) error {
	if _, err := s.link.Status(); err != nil { // a frozen keeper would end it much later
		return err
	}
	s.link.End(t.ID)
	// Not the caller's to cancel: it may be in the terminal that is ending.
	return s.state.Await(context.Background(), func() (bool, error) { return !t.Running(), s.StillThereLocked(t) })
}

func (s *Service) sweepRowsLocked(now time.Time) (next time.Time) {
	// A deadline further off than it could have been set is from before the clock was set back.
	due := func(at time.Time, longest time.Duration) bool {
		return !at.IsZero() && (!at.After(now) || at.Sub(now) > longest)
	}
	for _, t := range s.AllLocked() {
		if due(t.ClosingAt, undoTime) {
			s.closeLocked(t)
			s.state.Go(func() { s.finishClose(t) })
			continue
		}
		if due(t.SettlesAt, settleTime) {
			t.SettlesAt = time.Time{}
			s.saveLocked(t)
		}
		if due(t.RestartAt, time.Duration(s.settings.Now().Recovery.Process.Cooldown)) {
			s.startDueLocked(t)
		}
		for _, at := range []time.Time{t.ClosingAt, t.SettlesAt, t.RestartAt} {
			if at.After(now) {
				next = clock.Earliest(next, at)
			}
		}
	}
	return next
}
