package landing

import (
	"context"
	"errors"

	"berth/backend/api"
	"berth/backend/internal/forge"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

// progress is all that the next step depends on.
type progress struct {
	api.Landing
	task   worktree.Task
	route  worktree.Route
	pull   *forge.Pull
	files  string
	check  api.Command
	behind bool
	edited bool // a commit would take something
}

// Landing says how far a worktree's work has come, and what is next.
func (s *Service) Landing(ctx context.Context, ref api.WorktreeRef) (api.Landing, error) {
	p, err := s.survey(ctx, ref)
	if err != nil {
		return api.Landing{}, err
	}
	p.Next, p.NextRemote = p.nextHere(), p.nextRemote(ctx)
	if p.pull != nil && p.pull.State == api.PullRequestMerged && p.NextRemote == api.StepCleanUp {
		p.Next = api.StepCleanUp
	}
	p.Hitch, err = s.hitchOf(ctx, p)
	return p.Landing, err
}

func (s *Service) survey(ctx context.Context, ref api.WorktreeRef) (p progress, err error) {
	if p.Worktree, err = s.Repos.Worktree(ctx, ref); err != nil {
		return p, err
	}
	c, err := checkouts.Open(p.Worktree.Path)
	if err != nil || p.Worktree.Missing {
		return p, errGone(pathname.Raw(p.Worktree.Path))
	}
	if p.task, err = s.Checkouts.Git().Task(ctx, c); err != nil {
		return p, err
	}
	if p.route, err = p.task.Route(ctx); err != nil {
		return p, err
	}
	if p.files, err = p.task.State(ctx); err != nil {
		return p, err
	}
	if p.Worktree.Dirty {
		if p.edited, err = p.task.Committable(ctx, p.files); err != nil {
			return p, err
		}
	}
	p.behind = p.task.BaseTip != "" && !p.task.Has(ctx, p.task.Head, p.task.BaseTip)
	p.check, err = s.checkOf(ctx, c)
	if mistake, ok := errors.AsType[*worktree.Hitch](err); ok {
		p.Hitch = &mistake.Hitch
	} else if err != nil {
		return p, err
	}
	p.HasCheck, p.Check = p.check.Text != "", s.lastCheck(c.Root, p.files, p.check.Text)
	p.Remote, p.Message = p.route.Remote, p.task.Title()
	_, p.HasGh = forge.Find(s.Env.Plain(), c.Root)
	if p.pull = s.pullOf(p.task); p.pull != nil {
		p.PullRequest = &p.pull.PullRequest
	}
	s.State.Do(func() {
		last, _ := s.habitLocked(c.Project)
		p.Squash = last.Squash
		p.ByPullRequest = p.Remote != "" && (last.ByPullRequest || p.pull != nil || p.task.Landable() != nil)
	})
	return p, nil
}

// nextEitherWay returns the step that comes first on both ways, or "".
func (p progress) nextEitherWay() api.Step {
	switch w := p.Worktree; {
	case p.task.UnderWay != "":
		return api.StepResolve
	case p.task.Branch == "" || w.Main:
		return api.StepNone
	case p.edited:
		return api.StepCommit
	case w.Merged:
		return api.StepCleanUp
	case w.Ahead == 0:
		return api.StepNone
	}
	return ""
}

func (p progress) unchecked() bool {
	return p.HasCheck && (p.Check == nil || p.Check.Result != api.CheckPassed)
}

func (p progress) nextHere() api.Step {
	switch step := p.nextEitherWay(); {
	case step != "":
		return step
	case p.behind && (p.HasCheck || len(p.Worktree.Conflicts) > 0):
		return api.StepUpdate
	case p.unchecked():
		return api.StepCheck
	case p.task.Landable() != nil:
		return api.StepNone
	}
	return api.StepMerge
}

func (p progress) nextRemote(ctx context.Context) api.Step {
	switch step := p.nextEitherWay(); {
	case p.Remote == "":
		return api.StepNone
	case step != "":
		return step
	case p.pull != nil && p.pull.State == api.PullRequestMerged && p.task.Has(ctx, p.pull.Head, p.task.Head):
		return api.StepCleanUp
	case p.behind && len(p.Worktree.Conflicts) > 0:
		return api.StepUpdate
	}
	pushed := p.task.Has(ctx, p.route.Pushed, p.task.Head)
	switch {
	case !pushed && p.unchecked():
		return api.StepCheck
	case p.HasGh && p.route.BaseBranch != "" && (p.pull == nil || !p.pull.IsOpen()):
		return api.StepPullRequest // which pushes too
	case !pushed:
		return api.StepPush
	}
	return api.StepNone
}

// hitchOf returns what stands in the way now, or else what stopped the last step, if nothing has changed since.
func (s *Service) hitchOf(ctx context.Context, p progress) (*api.Hitch, error) {
	if p.Worktree.Main {
		return nil, nil
	}
	err := p.task.Steady(ctx)
	if h, ok := errors.AsType[*worktree.Hitch](err); ok {
		h.Step = p.Next
		return &h.Hitch, nil
	}
	if err != nil || p.Hitch != nil {
		return p.Hitch, err
	}
	var last stop
	s.State.Do(func() { last, _ = lastStop.OfLocked(s.Checkouts, p.task.Root) })
	switch kind := last.Hitch.Kind; {
	case last.Stamp != stampOf(p.task, p.files):
	case kind == api.HitchUntrusted && p.check.Trusted, kind == api.HitchNoGh && p.HasGh:
	case kind == api.HitchCheckFailed && p.Check != nil: // the latest run speaks
	default:
		return &last.Hitch, nil
	}
	if p.Check != nil && p.Check.Result == api.CheckFailed {
		return &failedCheck(*p.Check).Hitch, nil
	}
	return nil, nil
}
