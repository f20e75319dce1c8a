package repos

import (
	"context"
	"encoding/json"
	"slices"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

const (
	maxJobs = 64
	// unfinishedKey is the document of the worktrees that are half made or half removed.
	unfinishedKey = "unfinished-worktrees"
)

// A job is a repository's turn: git's own locks fail instead of waiting.
type job struct {
	api.GitWork
	service    *Service
	unfinished *worktree.Unfinished
	inherited  bool // from the last host
}

func (s *Service) describeJobsLocked() ([]api.GitWork, error) {
	all := []api.GitWork{}
	for _, j := range s.jobs {
		all = append(all, api.GitWork{Project: pathname.Text(j.Project), Branch: j.Branch, Step: j.Step})
	}
	return all, nil
}

// beginJob waits for a repository's turn.
func (s *Service) beginJob(ctx context.Context, project, branch string) (j *job, err error) {
	err = s.state.Await(ctx, func() (bool, error) {
		if len(s.jobs) >= maxJobs || slices.ContainsFunc(s.jobs, func(j *job) bool { return j.Project == project }) {
			return false, nil
		}
		j = s.addJobLocked(project, branch)
		return true, nil
	})
	return j, err
}

// awaitInherited waits until the removals that the last host left in a repository are finished.
func (s *Service) awaitInherited(ctx context.Context, project string) error {
	return s.state.Await(ctx, func() (bool, error) {
		return !slices.ContainsFunc(s.jobs, func(j *job) bool { return j.inherited && j.Project == project && j.unfinished.Trash != "" }), nil
	})
}

// TakeTurn waits for a repository's turn, for a higher floor's work. step says what that is doing.
func (s *Service) TakeTurn(ctx context.Context, project, branch string) (step func(string), end func(), err error) {
	j, err := s.beginJob(ctx, project, branch)
	if err != nil {
		return nil, nil, err
	}
	return j.step, j.end, nil
}

func (s *Service) addJobLocked(project, branch string) *job {
	j := &job{GitWork: api.GitWork{Project: project, Branch: pathname.Text(branch), Step: "Asking git"}, service: s}
	s.jobs = append(s.jobs, j)
	s.jobsTopic.ChangedLocked()
	return j
}

func (j *job) step(what string) {
	j.service.state.Do(func() {
		j.Step = what
		j.service.jobsTopic.ChangedLocked()
	})
}

// note stores what the next host would have to finish, were this one to die now.
func (j *job) note(u worktree.Unfinished) error {
	s := j.service
	return s.state.Try(func() error {
		j.unfinished = &u
		s.saveUnfinishedLocked()
		return s.state.FlushLocked()
	})
}

func (j *job) end() {
	s := j.service
	s.state.Do(func() {
		s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
		s.jobsTopic.ChangedLocked()
		if j.unfinished != nil {
			s.saveUnfinishedLocked()
		}
	})
}

func (s *Service) saveUnfinishedLocked() {
	all := []worktree.Unfinished{}
	for _, j := range s.jobs {
		if j.unfinished != nil {
			all = append(all, j.unfinished.Spelt(pathname.Text))
		}
	}
	data, _ := json.Marshal(all)
	s.state.SaveDocumentLocked(unfinishedKey, data)
}

// resumeJobsLocked takes each repository's turn before any request can.
func (s *Service) resumeJobsLocked() {
	var all []worktree.Unfinished
	data, _ := s.state.DocumentLocked(unfinishedKey)
	_ = json.Unmarshal(data, &all) // there are none at first
	for _, u := range all {
		u := u.Spelt(pathname.Raw)
		j := s.addJobLocked(u.Project, u.Branch)
		j.unfinished, j.inherited = &u, true
		s.state.Go(func() {
			defer j.end()
			if err := s.finish(u, j); err != nil && s.state.Err() == nil {
				s.state.Log.Warn("cannot finish a worktree", zap.Error(err))
				s.state.Do(func() { s.journal.TellLocked(api.NoticeWorktree, err.Error()+".") })
			}
		})
	}
}

func (s *Service) finish(u worktree.Unfinished, j *job) error {
	if u.Trash == "" {
		return s.git().Finish(s.state.Context(), u, j.step)
	}
	j.step("Removing files")
	removal, err := s.git().FinishRemoval(s.state.Context(), u)
	s.removed(removal, u.Path, api.Detail{})
	return err
}
