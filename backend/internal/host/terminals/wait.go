package terminals

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/term"
)

// Wait returns once a terminal has exited for good, shows a text, or is in a state.
func (s *Service) Wait(ctx context.Context, r api.WaitRequest) (api.Terminal, error) {
	if err := checkWait(r); err != nil {
		return api.Terminal{}, err
	}
	if r.Timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(r.Timeout), api.Errorf(api.CodeTimeout, "timed out after %s", r.Timeout))
		defer cancel()
	}
	t, err := s.Find(r.Terminal)
	if err != nil {
		return api.Terminal{}, err
	}
	if r.Text != "" {
		err = s.waitText(ctx, t, r)
	} else {
		err = s.state.Await(ctx, func() (bool, error) {
			if r.Exit && t.Over() || r.State != "" && s.inStateLocked(t, r.State) {
				return true, s.StillThereLocked(t)
			}
			return false, cmp.Or(s.StillThereLocked(t), t.hopelessLocked(r))
		})
	}
	if err != nil {
		return api.Terminal{}, err
	}
	return s.Describe(t)
}

// inStateLocked reports whether a terminal's own program is in a state. A setup before it counts only
// when it has failed, and so waits for the person.
func (s *Service) inStateLocked(t *Terminal, state api.State) bool {
	return s.Agents.ActivityLocked(t).State == state && (!t.HeldUp() || t.Over() && state == api.StateWaiting)
}

func checkWait(r api.WaitRequest) error {
	asked := 0
	for _, given := range []bool{r.Exit, r.Text != "", r.State != ""} {
		if given {
			asked++
		}
	}
	switch {
	case asked != 1:
		return api.Errorf(api.CodeInvalid, "wait for exactly one of an exit, a text and a state")
	case r.State != "":
		return r.State.Check()
	}
	return nil
}

// hopelessLocked is the error of a wait that would last for ever.
func (t *Terminal) hopelessLocked(r api.WaitRequest) error {
	if r.Timeout == 0 && t.Over() {
		if t.HeldUp() {
			return api.Errorf(api.CodeFailed, "the setup of %s did not pass, so its program has not started", t.Label())
		}
		return api.Errorf(api.CodeFailed, "the program of %s has %s, so that will not happen", t.Label(), t.Status)
	}
	return nil
}

func (s *Service) waitText(ctx context.Context, t *Terminal, r api.WaitRequest) error {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watcher.Go(func() {
		cancel(s.state.Await(ctx, func() (bool, error) { return false, t.hopelessLocked(r) }))
	})
	switch err := t.Term.WaitText(ctx, r.Text); {
	case err == nil:
		return nil
	case errors.Is(err, term.ErrClosed):
		return s.state.Try(func() error { return s.StillThereLocked(t) })
	}
	return context.Cause(ctx)
}
