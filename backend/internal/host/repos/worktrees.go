package repos

import (
	"cmp"
	"context"
	"path/filepath"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// Place implements terminals.Placer.
func (s *Service) Place(ctx context.Context, r *api.NewRequest) (undo func(), err error) {
	// By the end of the request its terminal is there, and it may never print.
	context.AfterFunc(ctx, s.tracker.Survey)
	switch {
	case r.Worktree == "" && (r.Base != "" || r.Attempts != ""):
		return nil, api.Errorf(api.CodeInvalid, "a base and attempts are those of a worktree: name its branch too")
	case r.Worktree == "":
		return func() {}, nil
	case len(r.Attempts) > maxAttemptsName:
		return nil, api.Errorf(api.CodeInvalid, "the name of the attempts is longer than %d bytes", maxAttemptsName)
	}
	j, err := s.beginJob(ctx, worktree.Project(r.Cwd), r.Worktree)
	if err != nil {
		return nil, err
	}
	defer j.end()
	settings := s.settings.Now().Worktrees
	git := s.checkouts.GitWith(s.env.With(r.Caller, s.env.Path(r.Path), nil))
	made, err := git.Add(ctx, worktree.Plan{
		From: r.Cwd, Branch: r.Worktree, Base: r.Base, Copy: settings.Copy, Step: j.step, Note: j.note,
		Parent: cmp.Or(folder.ExpandHome(settings.Folder), filepath.Join(s.state.Home.Dir, "worktrees")),
	})
	if err != nil {
		return nil, err
	}
	if err := s.record(made, r.Attempts); err != nil {
		if made.New != nil {
			git.TakeBack(*made.New, j.note)
		}
		return nil, err
	}
	r.Cwd, r.Fresh = made.Folder, made.New != nil
	return func() { s.takeBack(git, made) }, nil
}

// record begins what the host keeps of a worktree.
func (s *Service) record(made worktree.Made, attempts string) error {
	c, err := worktree.Open(made.Root)
	if err != nil {
		return err
	}
	return s.state.Try(func() error {
		if made.New != nil {
			s.checkouts.ForgetLocked(c.Root)
		}
		if attempts == "" {
			return nil
		}
		defer s.attemptsTopic.ChangedLocked()
		return attemptsNote.SetLocked(s.checkouts, c, attempts)
	})
}

// takeBack removes a worktree that was made for a terminal that then failed to start.
func (s *Service) takeBack(git worktree.Git, made worktree.Made) {
	if made.New == nil {
		return
	}
	j, err := s.beginJob(context.Background(), made.New.Project, made.New.Branch)
	if err != nil {
		return
	}
	defer j.end()
	// Another request may have been given the same worktree meanwhile.
	if len(within(made.New.Path, s.tenants())) == 0 {
		git.TakeBack(*made.New, j.note)
		s.state.Do(func() { s.checkouts.ForgetLocked(made.Root) })
	}
}

// RemoveWorktree removes a worktree, unless something is at stake that the caller has not accepted.
func (s *Service) RemoveWorktree(ctx context.Context, r api.RemoveWorktreeRequest) (api.Removal, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Removal{}, err
	}
	var j *job
	if !r.Check {
		if j, err = s.beginJob(ctx, c.Project, filepath.Base(r.Branch)); err != nil {
			return api.Removal{}, err
		}
		defer j.end()
	}
	git := s.git()
	doomed, err := git.Inspect(ctx, c, r.Branch)
	if err != nil {
		return api.Removal{}, err
	}
	inside := within(doomed.Path, s.tenants())
	var running []string
	for _, t := range inside {
		if t.running {
			running = append(running, t.label)
		}
	}
	doomed.SetRunning(running)
	if accepted := r.Force || r.Accept == doomed.Stamp; r.Check || doomed.AtStake() && !accepted {
		return doomed.Removal, nil
	}
	j.step("Removing files")
	if r.Close {
		for _, t := range inside {
			_, _ = s.terminals.Close(ctx, api.CloseRequest{Terminal: t.id}) // it may be closed already
		}
	}
	defer s.tracker.Stir("")
	removal, err := git.Remove(ctx, doomed)
	if err == nil {
		detail := caller.Of(ctx).Sign(api.Detail{Forced: doomed.AtStake()})
		s.state.Do(func() { s.journal.RecordLocked(store.Event{Kind: api.KindWorktreeRemoved, Detail: detail}) })
	}
	return removal, err
}
