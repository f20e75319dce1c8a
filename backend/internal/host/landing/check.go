package landing

import (
	"context"
	"fmt"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/host/projects"
	"berth/backend/internal/worktree"
)

// checkOf returns the check command of a checkout's own berth.toml. Its Text is "" if there is none.
func (s *Service) checkOf(ctx context.Context, c worktree.Checkout) (api.Command, error) {
	all, err := s.Projects.CommandsOf(ctx, c)
	if err != nil {
		return api.Command{}, err
	}
	if all.Problem != "" {
		return api.Command{}, mistakeHitch(all.Problem)
	}
	if i := slices.IndexFunc(all.Commands, func(c api.Command) bool { return c.Role == api.RoleCheck }); i >= 0 {
		return all.Commands[i], nil
	}
	return api.Command{}, nil
}

func (e *effort) checkIn(ctx context.Context, tree string) (string, error) {
	data, err := e.task.FileIn(ctx, tree, config.ProjectFile)
	if err != nil {
		return "", err
	}
	command, err := projects.CheckIn(data)
	if err != nil {
		return "", mistakeHitch(err.Error())
	}
	return command, nil
}

func mistakeHitch(problem string) *worktree.Hitch {
	h := worktree.Hitchf(api.HitchCheckFailed, "The check cannot be read: %s", problem)
	h.Step, h.Prompt = api.StepCheck, "Fix this mistake in "+config.ProjectFile+", and keep its check command: "+problem
	return h
}

func failedCheck(c api.Check) *worktree.Hitch {
	h := worktree.Hitchf(api.HitchCheckFailed, "The check failed, with exit code %d.", c.ExitCode)
	h.Step, h.Output = api.StepCheck, c.Output
	h.Prompt = fmt.Sprintf("The project's check failed in this worktree, with exit code %d:\n\n%s\n\nFix the cause, and run it again until it passes. "+
		"Do not weaken or remove the check, and do not push. Its last lines:\n\n%s", c.ExitCode, c.Command, c.Output)
	return h
}

// check returns nil once the joined files have passed the check, or if there is none. It brings them into the worktree for that.
func (e *effort) check(ctx context.Context, j worktree.Joined) error {
	e.step = api.StepCheck
	landing, err := e.checkIn(ctx, j.Tree)
	if err != nil {
		return err
	}
	if landing == "" {
		// A mistake in the base's file is one that this branch mends.
		if before, _ := e.checkIn(ctx, e.task.BaseTip); before != "" {
			h := worktree.Hitchf(api.HitchCheckRemoved, "%s removes the check that %s has in %s.", e.task.Branch, e.task.Base, config.ProjectFile)
			h.Prompt = "This branch removes the check from " + config.ProjectFile + ", so it cannot land. Put it back, make it pass, and commit. It was:\n\n" + before
			return h
		}
		if own, err := e.checkOf(ctx, e.task.Checkout); err != nil || own.Text == "" { // its file may be one that git ignores
			return err
		}
	}
	if err := e.update(ctx, j); err != nil {
		return err
	}
	e.step = api.StepCheck
	own, err := e.checkOf(ctx, e.task.Checkout)
	switch {
	case err != nil:
		return err
	case landing != "" && own.Text != landing:
		return worktree.Hitchf(api.HitchOther, "The worktree's %s has another check than the one that is committed.", config.ProjectFile)
	case own.Text == "": // the base has dropped it
		return nil
	case !own.Trusted:
		h := worktree.Hitchf(api.HitchUntrusted, "The check has not been trusted yet.")
		h.Output = own.Text
		return h
	}
	return e.pass(ctx, j, own.Text)
}

// pass runs the check, unless it has passed on these very files.
func (e *effort) pass(ctx context.Context, j worktree.Joined, command string) error {
	if err := e.unchanged(ctx, j); err != nil {
		return err
	}
	files, err := e.task.State(ctx)
	if err != nil {
		return err
	}
	if last := e.lastCheck(e.task.Root, files, command); last == nil || last.Result != api.CheckPassed {
		result, err := e.Projects.RunCheck(ctx, e.task.Checkout, e.who)
		switch {
		case err != nil:
			return err
		case result.Result != api.CheckPassed:
			return failedCheck(result)
		case result.State != files || result.Command != command:
			return changedHitch()
		}
		if err := e.unchanged(ctx, j); err != nil {
			return err
		}
	}
	e.did(api.StepCheck)
	return nil
}

// unchanged says that the worktree's tracked files are not the joined ones. New files, such as a check's
// reports, are no part of what lands.
func (e *effort) unchanged(ctx context.Context, j worktree.Joined) error {
	same, err := e.task.Holds(ctx, j)
	if err == nil && !same {
		return changedHitch()
	}
	return err
}

func changedHitch() error {
	return worktree.Hitchf(api.HitchOther, "The worktree's files changed during the check, so nothing has landed. Try again once they are still.")
}

// lastCheck returns a checkout's last check, if that was of these files and this command.
func (s *Service) lastCheck(root, files, command string) (last *api.Check) {
	s.State.Do(func() {
		if c := s.Projects.LastCheckLocked(root); c != nil && c.State == files && c.Command == command {
			last = new(*c)
		}
	})
	return last
}
