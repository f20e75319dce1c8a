package landing

import (
	"cmp"
	"context"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/forge"
	"berth/backend/internal/worktree"
)

// Push pushes a worktree's branch, and can open its pull request.
func (s *Service) Push(ctx context.Context, r api.PushRequest) (api.Landed, error) {
	if err := checkTexts(r.Title, r.Body); err != nil {
		return api.Landed{}, err
	}
	return s.run(ctx, r.WorktreeRef, r.Caller, func(e *effort) error {
		route, err := e.push(ctx)
		if err != nil {
			return err
		}
		defer s.State.Do(func() { s.hastenLocked(e.task.Root) })
		if !r.PullRequest {
			return nil
		}
		return e.propose(ctx, route, r)
	})
}

func (e *effort) push(ctx context.Context) (worktree.Route, error) {
	e.step = api.StepPush
	route, err := e.task.Route(ctx)
	if err != nil {
		return route, err
	}
	left, err := e.task.Left(ctx)
	if err != nil {
		return route, err
	}
	if err := e.task.Push(ctx, route); err != nil {
		return route, err
	}
	if left.Total > 0 {
		e.landed.Uncommitted = &left
	}
	e.landed.Remote = route.Remote
	e.did(api.StepPush)
	e.record(ctx, api.KindPushed)
	e.noteHabit(e.task.Project, func(h *habit) { h.ByPullRequest = true })
	return route, nil
}

// findGh looks once more on a new PATH, as the person may just have installed it.
func (e *effort) findGh() (forge.Gh, bool) {
	if gh, installed := forge.Find(e.env, e.task.Root); installed {
		return gh, true
	}
	e.Env.Refresh()
	return forge.Find(e.Env.Plain(), e.task.Root)
}

// propose opens the branch's pull request, unless it has one.
func (e *effort) propose(ctx context.Context, route worktree.Route, r api.PushRequest) error {
	e.step = api.StepPullRequest
	gh, installed := e.findGh()
	if !installed {
		return worktree.Hitchf(api.HitchNoGh, "The branch is pushed, but gh, GitHub's command line, is not installed, so no pull request was opened.")
	}
	existing := func() bool {
		pull, _ := e.findPull(ctx, gh, e.task, route) // opening one will say what is wrong
		if pull != nil && (pull.IsOpen() || pull.State == api.PullRequestMerged && e.task.Has(ctx, pull.Head, e.task.Head)) {
			e.landed.PullRequest = &pull.PullRequest
		}
		return e.landed.PullRequest != nil
	}
	if existing() {
		return nil
	}
	if route.BaseBranch == "" {
		return worktree.Hitchf(api.HitchOther, "The branch is pushed, but it has no base branch for a pull request to go to.")
	}
	p := forge.Proposal{Head: e.task.Branch, Base: route.BaseBranch}
	if route.Remote != route.BaseRemote && route.Owner != "" {
		p.Head = route.Owner + ":" + p.Head
	}
	title, body := e.task.Summary(ctx)
	p.Title, p.Body = cmp.Or(strings.TrimSpace(r.Title), title), cmp.Or(r.Body, body)
	pull, err := gh.Open(ctx, p)
	if err != nil {
		if ctx.Err() != nil || existing() { // the agent may have been quicker
			return ctx.Err()
		}
		h := worktree.Hitchf(api.HitchOther, "The branch is pushed, but no pull request could be opened.")
		h.Output = err.Error()
		return h
	}
	pull.Head = e.task.Head
	e.notePull(e.task, &pull)
	e.landed.PullRequest = &pull.PullRequest
	e.did(api.StepPullRequest)
	return nil
}
