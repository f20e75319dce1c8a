package terminals

import (
	"bytes"
	"context"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/screen"
)

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// Bracket wraps a paste, which must not be able to end itself and go on as typed keys.
func Bracket(data []byte) []byte {
	out := append(make([]byte, 0, len(data)+len(pasteStart+pasteEnd)), pasteStart...)
	for _, b := range data {
		out = append(out, b)
		if b == '~' {
			out = bytes.TrimSuffix(out, []byte(pasteEnd))
		}
	}
	return append(out, pasteEnd...)
}

// Send types into a terminal.
func (s *Service) Send(ctx context.Context, r api.SendRequest) (api.None, error) {
	keys := api.Keys{Data: slices.Concat([]byte(r.Text), r.Data)}
	if len(keys.Data) > api.MaxInputBytes {
		return api.None{}, api.Errorf(api.CodeInvalid, "%d bytes of input are over the limit of 4 MiB", len(keys.Data))
	}
	var t *Terminal
	err := s.state.Try(func() (err error) {
		if t, err = s.FindLocked(r.Terminal); err != nil {
			return err
		}
		// A program that is being started is worth the wait.
		err = s.state.AwaitLocked(ctx, func() (bool, error) { return t.Running() || !t.changing, s.StillThereLocked(t) })
		if err != nil {
			return err
		}
		if !t.Running() {
			return api.Errorf(api.CodeFailed, "cannot type into %s: its program has %s; `berth restart %d` starts it again",
				t.Label(), t.Status, t.ID)
		}
		keys.Run = t.Run
		return nil
	})
	if err != nil {
		return api.None{}, err
	}
	if r.Paste {
		t.Term.Screen(func(screen *screen.Screen) {
			if screen.Modes().BracketedPaste {
				keys.Data = Bracket(keys.Data)
			}
		})
	}
	if r.Enter {
		keys.Data = append(keys.Data, '\r')
	}
	return api.None{}, s.input(ctx, t, keys)
}

// input types what a client sent. A person's keys never wait for the state lock.
func (s *Service) input(ctx context.Context, t *Terminal, keys api.Keys) error {
	if caller.Of(ctx).Program {
		if err := s.state.Try(func() error { return s.Agents.GuardLocked(t) }); err != nil {
			return err
		}
	}
	// Posted first, so that the keys are known before anything that they cause.
	s.post(t, func() {
		if t.Running() && t.Run == keys.Run {
			for _, o := range s.Observers {
				o.TypedLocked(t, keys.Data)
			}
		}
	})
	return s.Type(t, keys)
}

// Type hands keys to the run that they are meant for, and to no other. It tells no Observer.
func (s *Service) Type(t *Terminal, keys api.Keys) error {
	if t.spawning.Load() || int64(keys.Run) != t.latestRun.Load() {
		return api.Errorf(api.CodeFailed, "cannot type into terminal %d: the program that this was meant for has ended", t.ID)
	}
	if err := s.link.Type(t.ID, keys); err != nil {
		return api.Errorf(api.CodeOf(err), "cannot type into terminal %d: %v", t.ID, err)
	}
	return nil
}
