// Package landing owns the way from a worktree's edits to its base: commit, update, check, merge,
// push and pull request.
package landing

import (
	"context"
	"errors"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/projects"
	"berth/backend/internal/host/repos"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// maxUnderWay bounds the worktrees that are being landed or pushed. Any more wait.
const maxUnderWay = 64

// Needs is what the Service stands on.
type Needs struct {
	State     *state.State
	Feed      *feed.Feed
	Journal   *journal.Service
	Env       *environment.Environment
	Terminals *terminals.Service
	Checkouts *checkouts.Service
	Activity  *activity.Service
	Projects  *projects.Service
	Repos     *repos.Service
}

// Service lands worktrees. A new host has nothing to finish: the one git that moves a base outlives a
// host, and every step can be asked for again.
type Service struct {
	Needs
	underWay map[string]bool // by root
	polling  polling
}

// New returns the Service.
func New(n Needs) *Service {
	s := &Service{Needs: n, underWay: map[string]bool{}}
	n.State.OnMeasure(func(c state.Collections) {
		c["landings"] = api.Collection{Size: len(s.underWay), Bound: maxUnderWay}
		c["pull_request_watches"] = api.Collection{Size: len(s.polling.watches), Bound: api.MaxTerminals}
	})
	s.offerPullRequests()
	return s
}

// find returns the checkout of the worktree that a request names.
func (s *Service) find(ctx context.Context, ref api.WorktreeRef) (worktree.Checkout, error) {
	c, err := checkouts.Open(ref.Folder)
	if err != nil {
		return c, err
	}
	w, err := s.Checkouts.Git().Lookup(ctx, c, pathname.Raw(ref.Branch))
	if err != nil {
		return c, err
	}
	if c, err = worktree.Open(w.Path); w.Missing || err == nil && c.Root != w.Path {
		err = errGone(w.Path)
	}
	return c, err
}

func errGone(root string) error {
	return api.Errorf(api.CodeNotFound, "the folder of that worktree, %s, is gone", pathname.Text(root))
}

// An effort is one request's steps in one worktree.
type effort struct {
	*Service
	who    *api.Surroundings // or nil for the window
	env    []string
	task   worktree.Task
	step   api.Step // the one being taken
	landed api.Landed
}

// run does a request's steps, after those of any earlier request for that worktree. A Hitch is its result, and is noted.
func (s *Service) run(ctx context.Context, ref api.WorktreeRef, who *api.Surroundings, steps func(*effort) error) (api.Landed, error) {
	c, err := s.find(ctx, ref)
	if err != nil {
		return api.Landed{}, err
	}
	err = s.State.Await(ctx, func() (bool, error) {
		if s.underWay[c.Root] || len(s.underWay) >= maxUnderWay {
			return false, nil
		}
		s.underWay[c.Root] = true
		return true, nil
	})
	if err != nil {
		return api.Landed{}, err
	}
	defer s.State.Do(func() {
		delete(s.underWay, c.Root)
		s.State.ChangedLocked()
	})
	defer s.Repos.Stir("")
	if now, err := worktree.Open(c.Root); err != nil || now != c {
		return api.Landed{}, errGone(c.Root)
	}
	e := &effort{Service: s, who: who, env: s.Env.Plain(), step: api.StepCommit}
	if who != nil {
		e.env = s.Env.With(who, s.Env.Path(environ.Get(who.Env, "PATH")), nil)
	}
	if e.task, err = s.Checkouts.GitWith(e.env).Task(ctx, c); err != nil {
		return api.Landed{}, err
	}
	e.landed = api.Landed{Branch: pathname.Text(e.task.Branch), Base: pathname.Text(e.task.Base), Done: []api.Step{}}
	if err = e.task.Steady(ctx); err == nil {
		err = steps(e)
	}
	if errors.Is(err, worktree.ErrMoved) {
		err = worktree.Hitchf(api.HitchOther, "%s or %s kept changing meanwhile. Try again once they are still.", e.landed.Branch, e.landed.Base)
	}
	if h, ok := errors.AsType[*worktree.Hitch](err); ok {
		if h.Step == "" {
			h.Step = e.step
		}
		e.landed.Hitch, err = &h.Hitch, nil
	}
	if err == nil {
		s.noteHitch(ctx, e.task, e.landed.Hitch)
	}
	return e.landed, err
}

func (e *effort) did(step api.Step) {
	switch step {
	case api.StepCommit, api.StepUpdate:
		e.Repos.Changed(e.task.Root)
	case api.StepMerge:
		e.Repos.BaseMoved(e.task.Project)
	}
	if !slices.Contains(e.landed.Done, step) {
		e.landed.Done = append(e.landed.Done, step)
	}
}

// look reads the task again. It must still be on its branch.
func (e *effort) look(ctx context.Context) error {
	now, err := e.task.Again(ctx)
	if err == nil {
		err = now.Steady(ctx)
	}
	if err != nil {
		return err
	}
	if now.Branch != e.task.Branch {
		return worktree.Hitchf(api.HitchOther, "The worktree has left %s for %s meanwhile.", e.task.Branch, now.Branch)
	}
	e.task = now
	return nil
}

func (e *effort) record(ctx context.Context, kind api.Kind) {
	e.State.Do(func() { e.Journal.RecordLocked(store.Event{Kind: kind, Detail: caller.Of(ctx).Sign(api.Detail{})}) })
}

func checkTexts(texts ...string) error {
	for _, text := range texts {
		if len(text) > api.MaxCommitMessage || strings.ContainsRune(text, 0) {
			return api.Errorf(api.CodeInvalid, "a message is at most %d KiB of text, with no NUL in it", api.MaxCommitMessage>>10)
		}
	}
	return nil
}
