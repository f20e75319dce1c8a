package projects

import (
	"cmp"
	"context"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// takeTurn waits until nobody else is starting a duty.
func (s *Service) takeTurn(ctx context.Context, duty api.Duty) (release func(), err error) {
	return state.Claim(ctx, s.State, s.starting, duty)
}

// terminalOfLocked returns the terminal that has a duty, or nil. The history may have brought a second
// back: one that runs comes first, and then the newest.
func (s *Service) terminalOfLocked(duty api.Duty) (found *terminals.Terminal) {
	for _, t := range s.Terminals.AllLocked() {
		if t.Duty == duty && (found == nil || found.Over() || !t.Over()) {
			found = t
		}
	}
	return found
}

// begin starts a duty's command in its terminal, or in a new one. If it runs already, it is started
// again only if afresh. The caller has the duty's turn.
func (s *Service) begin(ctx context.Context, duty api.Duty, r api.RunRequest, afresh bool) (*terminals.Terminal, error) {
	var t *terminals.Terminal
	var closing, over bool
	err := s.State.Await(ctx, func() (bool, error) {
		if t = s.terminalOfLocked(duty); t == nil {
			return true, nil
		}
		closing, over = t.Closing(), t.Over()
		return t.Running() || over || closing, nil // or else it is between two runs
	})
	if err != nil {
		return nil, err
	}
	if closing {
		if _, err := s.Terminals.Reopen(ctx, api.Ref{Terminal: store.FormatID(t.ID)}); err != nil {
			t = nil // its close has just become final
		}
	}
	switch {
	case t == nil:
		return s.Terminals.CreateFor(ctx, api.NewRequest{
			Name: cmp.Or(duty.Name, string(duty.Role)), Cwd: pathname.Raw(duty.Root), Path: r.Path, Caller: r.Caller, Env: unattended[duty.Role],
		}, duty)
	case !over && !afresh:
		return t, nil
	}
	if r.Caller != nil {
		if _, err := s.Terminals.Introduce(ctx, api.IntroduceRequest{Surroundings: *r.Caller, Terminal: store.FormatID(t.ID)}); err != nil {
			return nil, err
		}
	}
	return t, s.Terminals.Rerun(ctx, t, terminals.Start{}, func() error { return nil })
}

// Run starts a run command, or returns the terminal in which it runs already.
func (s *Service) Run(ctx context.Context, r api.RunRequest) (api.Terminal, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Terminal{}, err
	}
	duty := dutyIn(c, api.RoleRun, r.Name)
	release, err := s.takeTurn(ctx, duty)
	if err != nil {
		return api.Terminal{}, err
	}
	defer release()
	running := false
	s.State.Do(func() {
		t := s.terminalOfLocked(duty)
		running = t != nil && t.Running()
	})
	if !running {
		if text, err := s.scriptIn(c, duty); text == "" {
			return api.Terminal{}, cmp.Or(err, s.noSuchRun(c, r.Name))
		}
	}
	t, err := s.begin(ctx, duty, r, false)
	if err != nil {
		return api.Terminal{}, err
	}
	return s.Terminals.Describe(t)
}

func (s *Service) noSuchRun(c worktree.Checkout, name string) error {
	file, _ := s.fileOf(c)
	var names []string
	for _, command := range file.Commands {
		if command.Role == api.RoleRun {
			names = append(names, command.Name)
		}
	}
	if names == nil {
		return api.Errorf(api.CodeNotFound, "%s has no run command %.80q: name it in a %s there, under [run]", file.Root, name, config.ProjectFile)
	}
	return api.Errorf(api.CodeNotFound, "%s has no run command %.80q: it has %s", config.ProjectFile, name, strings.Join(names, ", "))
}

// StopRun ends a run command, if it runs.
func (s *Service) StopRun(ctx context.Context, r api.RunRequest) (api.None, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.None{}, err
	}
	duty := dutyIn(c, api.RoleRun, r.Name)
	release, err := s.takeTurn(ctx, duty)
	if err != nil {
		return api.None{}, err
	}
	defer release()
	var t *terminals.Terminal
	s.State.Do(func() { t = s.terminalOfLocked(duty) })
	if t != nil {
		return api.None{}, s.Terminals.Stop(ctx, t)
	}
	if file, err := s.fileOf(c); find(file.Commands, duty.Role, duty.Name).Text == "" {
		return api.None{}, cmp.Or(err, s.noSuchRun(c, r.Name))
	}
	return api.None{}, nil
}
