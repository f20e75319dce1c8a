package terminals

import (
	"cmp"
	"context"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// ByIDLocked returns a terminal, or nil.
func (s *Service) ByIDLocked(id int64) *Terminal {
	if t := s.all[id]; t != nil && t.Run != 0 {
		return t
	}
	return nil
}

// FindLocked returns the terminal with that id, or else the only one with that name.
func (s *Service) FindLocked(ref string) (*Terminal, error) {
	if t := s.ByIDLocked(store.ParseID(ref)); t != nil && store.FormatID(t.ID) == ref {
		return t, nil
	}
	var open, closing []*Terminal
	for _, t := range s.AllLocked() {
		switch {
		case t.Name != ref || ref == "":
		case t.Closing():
			closing = append(closing, t)
		default:
			open = append(open, t)
		}
	}
	named := open
	if named == nil {
		named = closing
	}
	switch len(named) {
	case 0:
		return nil, api.Errorf(api.CodeNotFound, "no terminal has the id or name %.80q; `berth ls` lists them", ref)
	case 1:
		return named[0], nil
	}
	var ids []string
	for _, t := range named {
		ids = append(ids, store.FormatID(t.ID))
	}
	return nil, api.Errorf(api.CodeInvalid, "%d terminals are named %q: use an id (%s)", len(ids), ref, strings.Join(ids, ", "))
}

// Find is FindLocked for a caller without the lock.
func (s *Service) Find(ref string) (*Terminal, error) {
	return state.Get(s.state, func() (*Terminal, error) { return s.FindLocked(ref) })
}

// EverID is Find for a terminal that may have been closed, whose id is then all that is left.
func (s *Service) EverID(ref string) (int64, error) {
	return state.Get(s.state, func() (int64, error) {
		t, err := s.FindLocked(ref)
		if err == nil {
			return t.ID, nil
		}
		if id := s.formerIDLocked(ref); id != 0 && api.CodeOf(err) == api.CodeNotFound {
			return id, nil
		}
		return 0, err
	})
}

// formerIDLocked returns ref as an id, if a terminal has ever had it, and else 0.
func (s *Service) formerIDLocked(ref string) int64 {
	var last int64
	_ = s.state.ViewLocked(func(tx *store.Tx) (err error) {
		last, err = tx.LastID()
		return err
	})
	if id := store.ParseID(ref); id > 0 && id <= last {
		return id
	}
	return 0
}

// StillThereLocked is the error of work whose terminal went while the lock was let go.
func (s *Service) StillThereLocked(t *Terminal) error {
	switch {
	case s.leaving:
		return state.ErrLeaving
	case t.closed:
		return api.Errorf(api.CodeNotFound, "%s was closed", t.Label())
	}
	return nil
}

// AwaitSpawnLocked waits until the host knows of a terminal's newest program, which may call before
// the keeper has said that it started. Id 0 waits for every terminal's.
func (s *Service) AwaitSpawnLocked(ctx context.Context, id int64) error {
	return s.state.AwaitLocked(ctx, func() (bool, error) {
		if id != 0 {
			return s.all[id] == nil || !s.all[id].spawning.Load(), nil
		}
		for _, t := range s.all {
			if t.spawning.Load() {
				return false, nil
			}
		}
		return true, nil
	})
}

// SpeakerLocked returns the terminal that a request speaks as: the one named, or else the caller's
// own. It is nil for a caller that has none.
func (s *Service) SpeakerLocked(ctx context.Context, from string) (*Terminal, error) {
	c := caller.Of(ctx)
	switch {
	case from == "" && c.Terminal == 0:
		return nil, nil
	case from == "" && s.ByIDLocked(c.Terminal) == nil:
		return nil, api.Errorf(api.CodeNotFound, "terminal %d, which this program ran in, was closed", c.Terminal)
	}
	t, err := s.FindLocked(cmp.Or(from, store.FormatID(c.Terminal)))
	if err == nil && c.Program && t.ID != c.Terminal {
		return nil, api.Errorf(api.CodeForbidden, "a program cannot speak as %s, which is not its own", t.Label())
	}
	return t, err
}

// ErrNoTerminal is the error of a caller without a terminal, for what only a terminal can say.
var ErrNoTerminal = api.Errorf(api.CodeInvalid, "this is about a terminal: run it inside one, or name one with --from")
