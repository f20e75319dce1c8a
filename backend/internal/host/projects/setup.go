package projects

import (
	"cmp"
	"context"
	"errors"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// unprepared marks a checkout whose setup is due, until that passes or is skipped. It holds the key of
// the request that made the worktree, which is repeated if a host dies before the setup has begun.
const unprepared checkouts.Note[string] = "unprepared"

// UnpreparedLocked implements terminals.Projects. root is as in a Duty.
func (s *Service) UnpreparedLocked(root string) bool {
	_, due := unprepared.OfLocked(s.Checkouts, pathname.Raw(root))
	return due
}

func (s *Service) markUnprepared(c worktree.Checkout, key string) {
	s.State.Do(func() {
		_ = unprepared.SetLocked(s.Checkouts, c, key) // a disk that refuses has its own notice, and refuses the row too
		s.changedLocked()
	})
}

func (s *Service) markPreparedLocked(root string) error {
	defer s.changedLocked()
	return unprepared.DeleteLocked(s.Checkouts, pathname.Raw(root))
}

// SetupFor implements terminals.Projects.
func (s *Service) SetupFor(ctx context.Context, r api.NewRequest, row store.Row) (none store.Setup) {
	c, err := worktree.Open(row.Dir)
	if err != nil {
		return none
	}
	setup := store.Setup{Root: pathname.Text(c.Root), Prompt: r.Prompt}
	var repeated, fromSetup bool
	s.State.Do(func() {
		key, _ := unprepared.OfLocked(s.Checkouts, c.Root)
		running := s.Terminals.SettingUpLocked(setup.Root, nil)
		repeated, setup.Waits = key != "" && key == r.Key, running != nil
		fromSetup = running != nil && running.ID == caller.Of(ctx).Terminal
	})
	switch {
	case setup.Waits:
		// A shell is for looking around, and what the setup itself starts may be what it waits for.
		agent, _ := s.Settings.Agents().ForCommand(row.Command)
		needsIt := agent != nil || r.Agent != "" || r.Worktree != "" || row.Duty.Role == api.RoleRun
		if needsIt && !row.Shell && !fromSetup {
			return setup
		}
	case r.Fresh || repeated:
		text, err := s.scriptIn(c, dutyIn(c, api.RoleSetup, ""))
		if text != "" || err != nil {
			s.markUnprepared(c, r.Key)
		}
		if text != "" {
			return setup
		}
	}
	return none
}

// EndedLocked implements terminals.Observer. A setup that passes starts all that an earlier one held up.
func (s *Service) EndedLocked(t *terminals.Terminal) {
	duty := t.Doing()
	if duty.Role != api.RoleSetup {
		return
	}
	if !duty.Waits && t.Status == api.StatusExited && t.ExitCode == 0 && !t.Interrupted() {
		_ = s.markPreparedLocked(duty.Root) // at worst it is offered again
		for _, other := range s.Terminals.AllLocked() {
			if other.Setup.Root == duty.Root {
				s.Terminals.ProceedLocked(other)
			}
		}
	}
}

// Setup starts a checkout's setup in a terminal of its own, or returns the one in which it runs already.
func (s *Service) Setup(ctx context.Context, r api.RunRequest) (api.Terminal, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Terminal{}, err
	}
	duty := dutyIn(c, api.RoleSetup, "")
	release, err := s.takeTurn(ctx, duty)
	if err != nil {
		return api.Terminal{}, err
	}
	defer release()
	var t *terminals.Terminal
	s.State.Do(func() { t = s.Terminals.SettingUpLocked(duty.Root, nil) })
	if t == nil {
		if text, err := s.scriptIn(c, duty); text == "" {
			return api.Terminal{}, cmp.Or(err, noCommand(duty))
		}
		s.markUnprepared(c, "")
		if t, err = s.begin(ctx, duty, r, false); err != nil {
			return api.Terminal{}, err
		}
	}
	return s.Terminals.Describe(t)
}

func noCommand(duty api.Duty) error {
	return api.Errorf(api.CodeNotFound, "%s has no %s with a %s command", duty.Root, config.ProjectFile, duty.Role)
}

// SkipSetup starts a terminal's program without its setup. For a folder it starts all that wait there,
// and the setup is no longer due.
func (s *Service) SkipSetup(ctx context.Context, r api.SkipRequest) (api.None, error) {
	if r.Terminal != "" {
		t, err := s.Terminals.Find(r.Terminal)
		if err == nil {
			err = s.Terminals.SkipSetup(ctx, t)
		}
		return api.None{}, err
	}
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.None{}, err
	}
	root := pathname.Text(c.Root)
	var held []*terminals.Terminal
	err = s.State.Try(func() error {
		for _, t := range s.Terminals.AllLocked() {
			if t.Setup.Root == root && !t.Closing() {
				held = append(held, t)
			}
		}
		return s.markPreparedLocked(root)
	})
	for _, t := range held {
		err = errors.Join(err, s.Terminals.SkipSetup(ctx, t))
	}
	return api.None{}, err
}

// AwaitSetup waits until no setup runs in a checkout. It gives 0 if one has passed or none is due.
func (s *Service) AwaitSetup(ctx context.Context, r api.FolderRef) (code int, err error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return 0, err
	}
	root := pathname.Text(c.Root)
	err = s.State.Await(ctx, func() (bool, error) {
		if s.Terminals.SettingUpLocked(root, nil) != nil {
			return false, nil
		}
		if s.UnpreparedLocked(root) {
			code = 1 // unless its terminal is there to tell
			for _, t := range s.Terminals.AllLocked() {
				if t.SetsUp(root) {
					code = cmp.Or(t.ExitCode, code)
				}
			}
		}
		return true, nil
	})
	return code, err
}
