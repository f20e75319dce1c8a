package repos

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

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
	if r.Worktree == "" {
		return func() {}, nil
	}
	j, err := s.beginJob(ctx, worktree.Project(r.Cwd), r.Worktree)
	if err != nil {
		return nil, err
	}
	defer j.end()
	settings := s.settings.Now().Worktrees
	git := s.checkouts.GitWith(s.env.With(r.Caller, s.env.Path(r.Path), nil))
	made, err := git.Add(ctx, worktree.Plan{
		From: r.Cwd, Branch: r.Worktree, Copy: settings.Copy, Step: j.step, Note: j.note,
		Parent: cmp.Or(folder.ExpandHome(settings.Folder), filepath.Join(s.state.Home.Dir, "worktrees")),
	})
	if err != nil {
		return nil, err
	}
	r.Cwd = made.Folder
	return func() { s.takeBack(git, made) }, nil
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
	}
}

// A tenant is a terminal, as a worktree's removal sees it.
type tenant struct {
	id, label string
	running   bool
	folder    string // with its links resolved
}

// tenants looks at all folders at once, so that those which hang cost one deadline.
func (s *Service) tenants() (all []tenant) {
	s.state.Do(func() {
		for _, t := range s.terminals.AllLocked() {
			all = append(all, tenant{store.FormatID(t.ID), t.Label(), t.Running(), t.Cwd})
		}
	})
	var looks sync.WaitGroup
	for i, t := range all {
		looks.Go(func() { all[i].folder = worktree.Resolve(t.folder) })
	}
	looks.Wait()
	return all
}

func within(root string, all []tenant) []tenant {
	return slices.DeleteFunc(slices.Clone(all), func(t tenant) bool { return !worktree.Contains(root, t.folder) })
}

// Worktrees lists a repository's worktrees, with the terminals in each.
func (s *Service) Worktrees(ctx context.Context, r api.FolderRef) ([]api.Worktree, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return nil, err
	}
	list, err := s.git().List(ctx, c)
	tenants := s.tenants()
	for i := range list {
		w := &list[i]
		for _, t := range within(w.Path, tenants) {
			// A worktree may lie inside the main folder.
			if own, _ := worktree.Open(t.folder); w.Missing || own.Root == w.Path {
				w.Terminals = append(w.Terminals, t.id)
			}
		}
	}
	return list, err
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
