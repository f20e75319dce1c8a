package repos

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/folder"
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
		Parent: s.parentFolder(settings.Folder),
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
		if len(made.Lacks) > 0 {
			lacks := strings.Join(made.Lacks[:min(len(made.Lacks), 3)], "; ")
			s.journal.TellLocked(api.NoticeWorktree, fmt.Sprintf("In the worktree of %s, %s.", made.New.Branch, lacks))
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

// parentFolder is where worktrees go. macOS has a space in the data folder's path, which breaks many a build.
func (s *Service) parentFolder(configured string) string {
	switch home := s.state.Home; {
	case configured != "":
		return folder.ExpandHome(configured)
	case home.Env == nil && strings.Contains(home.Dir, " ") && !strings.Contains(folder.ExpandHome("~"), " "):
		return folder.ExpandHome("~/.berth/worktrees")
	default:
		return filepath.Join(home.Dir, "worktrees")
	}
}
