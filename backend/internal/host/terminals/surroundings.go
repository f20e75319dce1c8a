package terminals

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/store"
)

func checkSurroundings(s *api.Surroundings) error {
	switch {
	case s == nil:
	case len(strings.Join(s.Env, " ")) > api.MaxCommandBytes:
		return api.Errorf(api.CodeInvalid, "the caller's environment is over the limit of 1 MiB")
	case slices.ContainsFunc(s.Env, func(pair string) bool { return strings.ContainsRune(pair, 0) }):
		return api.Errorf(api.CodeInvalid, "a variable of the caller's holds a NUL byte, which no program can be given")
	case s.Umask < 0 || s.Umask > 0o777:
		return api.Errorf(api.CodeInvalid, "%#o is no umask", s.Umask)
	}
	return nil
}

// surroundLocked has a new row whose caller gave no surroundings take after the caller's terminal, or
// else the window.
func (s *Service) surroundLocked(row *store.Row, by caller.Caller) {
	if parent := s.all[by.Terminal]; row.Caller == nil && parent != nil {
		row.Caller = parent.Caller
	} else if row.Caller == nil {
		row.Caller, row.FromPage = s.env.Window(), true
	}
}

// recallLocked takes a terminal's surroundings back from the keeper. Those of the newest from a page
// stand in for the window's, which a browser cannot give again.
func (s *Service) recallLocked(t *Terminal) {
	var kept store.Row
	_ = json.Unmarshal(t.meta, &kept) // an earlier release's has none
	t.Caller, t.FromPage = kept.Caller, kept.FromPage
	if t.FromPage && t.Caller != nil {
		s.env.SetWindow(t.Caller)
	}
}

// Introduce takes the surroundings for terminals that have none.
func (s *Service) Introduce(ctx context.Context, r api.IntroduceRequest) (api.None, error) {
	if err := checkSurroundings(&r.Surroundings); err != nil {
		return api.None{}, err
	}
	if r.Terminal == "" && !r.All {
		err := caller.PersonOutside("give the window its environment")(caller.Of(ctx))
		if err == nil {
			s.env.SetWindow(&r.Surroundings)
		}
		return api.None{}, err
	}
	s.state.Do(func() {
		named, _ := s.FindLocked(r.Terminal) // the operation that follows says what is wrong with a name
		for _, t := range s.AllLocked() {
			if t.Caller == nil && (t == named || r.All && !t.Running()) {
				t.Caller = &r.Surroundings
			}
		}
	})
	return api.None{}, nil
}
