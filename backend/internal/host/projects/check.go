package projects

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// TeardownTime is how long a teardown may take.
const TeardownTime = 5 * time.Minute

// Check is the operation of RunCheck.
func (s *Service) Check(ctx context.Context, r api.CheckRequest) (api.Check, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Check{}, err
	}
	return s.RunCheck(ctx, c, r.Caller)
}

// RunCheck runs a checkout's check, which must be trusted, and waits for its end. A check that fails is no error.
// It first waits for a setup or a check that runs there, and takes that check's result if it is of the same files.
// who, if set, is whose environment it gets.
func (s *Service) RunCheck(ctx context.Context, c worktree.Checkout, who *api.Surroundings) (api.Check, error) {
	duty := dutyIn(c, api.RoleCheck, "")
	for {
		err := s.State.Await(ctx, func() (bool, error) { return s.Terminals.SettingUpLocked(duty.Root, nil) == nil, nil })
		if err != nil {
			return api.Check{}, err
		}
		text, err := s.scriptIn(c, duty)
		if text == "" {
			return api.Check{}, cmp.Or(err, noCommand(duty))
		}
		files, err := s.stateOf(ctx, c)
		if err != nil {
			return api.Check{}, err
		}
		ch, joined, err := s.beginChore(ctx, c, duty, who, record{Check: api.Check{State: files}})
		if err != nil {
			return api.Check{}, err
		}
		ended, err := s.awaitChore(ctx, ch)
		if err != nil || !joined || ended.State == files && ended.Command == text {
			return ended.Check, err
		}
	}
}

func (s *Service) stateOf(ctx context.Context, c worktree.Checkout) (string, error) {
	git, discard, err := s.Checkouts.Git().Scratch(ctx, c)
	if err != nil {
		return "", err
	}
	defer discard()
	snapshot, err := git.Snapshot(ctx, c)
	return snapshot.Tree, err
}

// LastCheckLocked returns a checkout's last check, or nil.
func (s *Service) LastCheckLocked(root string) *api.Check {
	if ch := s.chores[api.Duty{Role: api.RoleCheck, Root: pathname.Text(root)}]; ch != nil {
		return new(s.describeCheckLocked(ch.Check))
	}
	last, ok := noteOf(api.RoleCheck).OfLocked(s.Checkouts, root)
	if !ok {
		return nil
	}
	if last.Result == api.CheckRunning { // the disk refused its result
		last.Result, last.ExitCode, last.Output = api.CheckFailed, -1, "Its result could not be recorded."
	}
	return new(s.describeCheckLocked(last.Check))
}

func (s *Service) describeCheckLocked(check api.Check) api.Check {
	if s.Terminals.ByIDLocked(store.ParseID(check.Terminal)) == nil {
		check.Terminal = ""
	}
	return check
}

// Teardown runs a checkout's teardown, if it has one, and waits for it. It is a refusal if that is not
// trusted, fails or takes too long, or if berth.toml has a mistake.
func (s *Service) Teardown(ctx context.Context, c worktree.Checkout) error {
	duty := dutyIn(c, api.RoleTeardown, "")
	text, err := s.scriptIn(c, duty)
	if api.CodeOf(err) == api.CodeInvalid {
		return api.Errorf(api.CodeRefused, "cannot tell whether there is a teardown to run: %v", err)
	}
	if text == "" {
		return err
	}
	ch, _, err := s.beginChore(ctx, c, duty, nil, record{Deadline: s.State.Clock.Now().Add(TeardownTime)})
	if err != nil {
		return err
	}
	ended, err := s.awaitChore(ctx, ch)
	if err != nil || ended.Result == api.CheckPassed {
		return err
	}
	why := fmt.Sprintf("failed with exit code %d", ended.ExitCode)
	switch {
	case ended.Overdue:
		why = fmt.Sprintf("was stopped after %.0f minutes", TeardownTime.Minutes())
	case ended.ExitCode < 0:
		why = "did not finish"
	}
	return api.Errorf(api.CodeRefused, "the teardown command %s", strings.TrimSuffix(why+":\n"+ended.Output, ":\n"))
}
