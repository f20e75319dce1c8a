package landing

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

// maxRounds is how often a landing begins again because its base has moved, as when others land first.
const maxRounds = 10

// Commit commits all that is uncommitted in a worktree.
func (s *Service) Commit(ctx context.Context, r api.LandRequest) (api.Landed, error) {
	return s.afterCommit(ctx, r, nothing, nothing)
}

// Update commits, and merges the base into the branch.
func (s *Service) Update(ctx context.Context, r api.LandRequest) (api.Landed, error) {
	return s.afterCommit(ctx, r, nothing, func(e *effort) error {
		j, err := e.join(ctx)
		if err != nil {
			return err
		}
		return e.update(ctx, j)
	})
}

// Land commits, checks, and merges the branch into its base.
func (s *Service) Land(ctx context.Context, r api.LandRequest) (api.Landed, error) {
	r.Message = strings.TrimSpace(r.Message)
	possible := func(e *effort) error {
		e.step = api.StepMerge
		if !e.task.Linked() {
			return api.Errorf(api.CodeInvalid, "%s is in the repository's main folder, and only a worktree lands", e.task.Branch)
		}
		if err := e.task.Landable(); err != nil {
			return err
		}
		e.step = api.StepCommit
		return e.task.VetSubmodules(ctx)
	}
	return s.afterCommit(ctx, r, possible, func(e *effort) error {
		err := worktree.ErrMoved
		for round := 0; round < maxRounds && errors.Is(err, worktree.ErrMoved); round++ {
			err = e.land(ctx, r)
		}
		if err == nil && r.Remove {
			e.remove(ctx)
		}
		return err
	})
}

func nothing(*effort) error { return nil }

func (s *Service) afterCommit(ctx context.Context, r api.LandRequest, before, after func(*effort) error) (api.Landed, error) {
	if err := checkTexts(r.Message); err != nil {
		return api.Landed{}, err
	}
	return s.run(ctx, r.WorktreeRef, r.Caller, func(e *effort) error {
		if err := before(e); err != nil {
			return err
		}
		if err := e.commit(ctx, strings.TrimSpace(r.Message)); err != nil {
			return err
		}
		return after(e)
	})
}

// The messages of Hitches that end by themselves, and so are not noted.
const (
	workingMessage   = "An agent is in the middle of a turn in this worktree. Wait for it, or interrupt it."
	settingUpMessage = "The worktree's setup is still running."
)

// undisturbed refuses while setup runs in the worktree, or an agent works there that is not who asks.
func (e *effort) undisturbed(ctx context.Context) error {
	var folders []string
	var settingUp bool
	e.State.Do(func() {
		settingUp = e.Terminals.SettingUpLocked(pathname.Text(e.task.Root), nil) != nil
		for _, p := range e.Activity.AllLocked() {
			t := p.Terminal
			a := e.Activity.ActivityLocked(t)
			inTurn := p.InTurn || a.Agent != "" && (a.State == api.StateWorking || a.State == api.StateWaiting)
			if t.Running() && inTurn && t.ID != caller.Of(ctx).Terminal {
				folders = append(folders, t.Cwd)
			}
		}
	})
	if settingUp {
		return worktree.Hitchf(api.HitchOther, settingUpMessage)
	}
	for _, dir := range folders {
		if c, _ := worktree.Open(dir); c.Root == e.task.Root {
			return worktree.Hitchf(api.HitchOther, workingMessage)
		}
	}
	return nil
}

// holding runs f in the turn to change the worktree's files.
func (e *effort) holding(ctx context.Context, f func() error) error {
	release, err := e.Checkouts.Hold(ctx, e.task.Root)
	if err != nil {
		return err
	}
	defer release()
	return f()
}

func (e *effort) commit(ctx context.Context, message string) error {
	e.step = api.StepCommit
	if err := e.undisturbed(ctx); err != nil {
		return err
	}
	return e.holding(ctx, func() error {
		committed, err := e.task.Commit(ctx, cmp.Or(message, e.task.Title()))
		if committed {
			e.did(api.StepCommit)
		}
		return err
	})
}

// tie merges a squash back into the branch. That only spares a later conflict, so it may fail, and is tried again then.
func (e *effort) tie(ctx context.Context) error {
	if err := e.look(ctx); err != nil {
		return err
	}
	return e.holding(ctx, func() error {
		if moved, _ := e.task.Tie(ctx); moved {
			return e.look(ctx)
		}
		return nil
	})
}

func (e *effort) join(ctx context.Context) (worktree.Joined, error) {
	e.step = api.StepUpdate
	if err := e.tie(ctx); err != nil {
		return worktree.Joined{}, err
	}
	return e.task.Join(ctx)
}

func (e *effort) update(ctx context.Context, j worktree.Joined) error {
	e.step = api.StepUpdate
	if !j.Behind {
		return nil
	}
	base := e.task.BaseTip
	if err := e.holding(ctx, func() error { return e.task.Update(ctx, j) }); err != nil {
		return err
	}
	e.did(api.StepUpdate)
	if err := e.look(ctx); err != nil {
		return err
	}
	e.task.BaseTip = base // the one that j was made from
	return nil
}

// land is one round. It returns worktree.ErrMoved if the base has moved on before its end.
func (e *effort) land(ctx context.Context, r api.LandRequest) error {
	j, err := e.join(ctx)
	if err != nil {
		if _, conflict := errors.AsType[*worktree.Hitch](err); conflict && e.merged(ctx) {
			return nil // the base has the work, and has changed it since
		}
		return err
	}
	e.step = api.StepMerge
	if !j.Adds {
		if e.merged(ctx) {
			return nil
		}
		return worktree.Hitchf(api.HitchOther, "There is nothing to land: %s has no change that %s lacks.", e.task.Branch, e.task.Base)
	}
	if err := e.task.VetMarkers(ctx, e.task.BaseTip, j.Tree); err != nil {
		return err
	}
	if err := e.clear(ctx, j); err != nil { // before a check that may take long
		return err
	}
	if err := e.check(ctx, j); err != nil {
		return err
	}
	if err := e.merge(ctx, j, r); err != nil {
		return err
	}
	if r.Squash {
		_ = e.tie(context.WithoutCancel(ctx)) // it has landed, whatever happens here
	}
	return nil
}

func (e *effort) ref() api.WorktreeRef {
	return api.WorktreeRef{Folder: pathname.Text(e.task.Root), Branch: pathname.Text(e.task.Root)}
}

// merged reports whether the branch has work, all of which has landed before.
func (e *effort) merged(ctx context.Context) bool {
	w, err := e.Repos.Worktree(ctx, e.ref())
	if err != nil || !w.Merged {
		return false
	}
	e.landed.Commit = e.task.BaseTip
	return true
}

// holdBase waits for the turn to change the files of the base's folder. That is nil if the base has none.
func (e *effort) holdBase(ctx context.Context) (folder *worktree.Checkout, release func(), err error) {
	c, found, err := e.task.BaseFolder(ctx)
	if err != nil || !found {
		return nil, func() {}, err
	}
	release, err = e.Checkouts.Hold(ctx, c.Root)
	return &c, release, err
}

func (e *effort) clear(ctx context.Context, j worktree.Joined) error {
	folder, release, err := e.holdBase(ctx)
	if err != nil || folder == nil {
		return err
	}
	defer release()
	return e.task.Clear(ctx, *folder, j)
}

func (e *effort) merge(ctx context.Context, j worktree.Joined, r api.LandRequest) error {
	e.step = api.StepMerge
	progress, end, err := e.Repos.TakeTurn(ctx, e.task.Project, e.task.Branch)
	if err != nil {
		return err
	}
	defer end()
	progress("Merging into " + e.task.Base)
	checked := e.task
	if err := e.look(ctx); err != nil {
		return err
	}
	if e.task.Head != checked.Head || e.task.BaseTip != checked.BaseTip {
		return worktree.ErrMoved
	}
	_, release, err := e.holdBase(ctx)
	if err != nil {
		return err
	}
	defer release()
	var commit string
	if r.Squash {
		commit, err = e.task.Squash(ctx, j, r.Message)
	} else {
		commit, err = e.task.Merge(ctx, j)
	}
	if err != nil {
		return err
	}
	e.landed.Commit = commit
	e.did(api.StepMerge)
	e.record(ctx, api.KindLanded)
	e.noteHabit(e.task.Project, func(h *habit) { h.Squash, h.ByPullRequest = r.Squash, false })
	return nil
}

// remove never fails the landing that it follows.
func (e *effort) remove(ctx context.Context) {
	ref := e.ref()
	removal, err := e.Repos.RemoveWorktree(ctx, api.RemoveWorktreeRequest{Folder: ref.Folder, Branch: ref.Branch, Close: true})
	switch {
	case err != nil:
		e.landed.Kept = err.Error()
		return
	case removal.Removed:
		e.did(api.StepCleanUp)
	default:
		e.landed.Kept = cmp.Or(removal.Teardown, "Something in it would be lost.")
	}
	e.landed.Removal = &removal
}
