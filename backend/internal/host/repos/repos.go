// Package repos owns the host's work in git: the jobs that make and remove worktrees, and the status
// of each terminal's checkout.
package repos

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/projects"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// Service runs git for the terminals.
type Service struct {
	terminals.Unconcerned

	state     *state.State
	feed      *feed.Feed
	settings  *settings.Service
	journal   *journal.Service
	env       *environment.Environment
	terminals *terminals.Service
	checkouts *checkouts.Service
	programs  *activity.Service
	projects  *projects.Service

	tracker       worktree.Tracker
	gauge         worktree.Gauge
	attemptsTopic feed.Topic
	statuses      map[string]api.GitStatus // replaced, and never changed
	statusTopic   feed.Topic
	jobs          []*job // at most one for each repository
	jobsTopic     feed.Topic
}

// Needs is what the Service stands on.
type Needs struct {
	State     *state.State
	Feed      *feed.Feed
	Settings  *settings.Service
	Journal   *journal.Service
	Env       *environment.Environment
	Terminals *terminals.Service
	Checkouts *checkouts.Service
	Activity  *activity.Service
	Projects  *projects.Service
}

// New returns the Service.
func New(n Needs) *Service {
	st, f := n.State, n.Feed
	s := &Service{
		state: st, feed: f, settings: n.Settings, journal: n.Journal, env: n.Env, terminals: n.Terminals,
		checkouts: n.Checkouts, programs: n.Activity, projects: n.Projects, statuses: map[string]api.GitStatus{},
	}
	s.statusTopic = feed.Offer(f, api.TopicGit, func() (map[string]api.GitStatus, error) { return s.statuses, nil })
	s.jobsTopic = feed.Offer(f, api.TopicGitWork, s.describeJobsLocked)
	s.attemptsTopic = feed.Offer(f, api.TopicAttempts, s.describeAttemptsLocked)
	n.Checkouts.OnForget(func(store.Checkout) { s.attemptsTopic.ChangedLocked() })
	s.tracker.Status = s.status
	s.tracker.Folders, s.tracker.Publish = s.watchedFolders, s.publish
	f.OnSubscribe(func() { s.tracker.Stir("") })
	st.OnMeasure(func(c state.Collections) {
		c["git_statuses"] = api.Collection{Size: len(s.statuses), Bound: api.MaxTerminals}
		c["git_findings"] = api.Collection{Size: s.gauge.Size(), Bound: worktree.MaxRemembered}
		c["git_work"] = api.Collection{Size: len(s.jobs), Bound: maxJobs}
	})
	return s
}

// Start follows the checkouts, and takes up the jobs that the last host left.
func (s *Service) Start() {
	s.state.Go(func() { s.tracker.Run(s.state.Context()) })
	s.state.Do(s.resumeJobsLocked)
}

func (s *Service) git() worktree.Git { return s.checkouts.Git() }

// watchedFolders is empty with no window open, since nobody would see what git says.
func (s *Service) watchedFolders() map[string]string {
	folders := map[string]string{}
	s.state.Do(func() {
		if s.feed.WatchedLocked() {
			for _, t := range s.terminals.AllLocked() {
				folders[store.FormatID(t.ID)] = t.Cwd
			}
		}
	})
	return folders
}

func (s *Service) publish(statuses map[string]api.GitStatus) {
	s.state.Do(func() {
		if !maps.Equal(statuses, s.statuses) {
			s.statuses = statuses
			s.statusTopic.ChangedLocked()
		}
	})
}

// Pulsed implements terminals.Observer.
func (s *Service) Pulsed(t *terminals.Terminal, _ bool) {
	s.state.Do(func() {
		if s.feed.WatchedLocked() {
			s.tracker.Stir(store.FormatID(t.ID))
		}
	})
}

// ClosedLocked implements terminals.Observer.
func (s *Service) ClosedLocked(*terminals.Terminal) { s.tracker.Survey() }

// Stir has a terminal's checkout looked at again, or with "" every one.
func (s *Service) Stir(terminal string) { s.tracker.Stir(terminal) }

// Changed has a checkout that Berth has just changed looked at at once.
func (s *Service) Changed(root string) {
	s.tracker.Hasten(func(c worktree.Checkout) bool { return c.Root == root })
}

// BaseMoved is Changed for every checkout of a project.
func (s *Service) BaseMoved(project string) {
	s.tracker.Hasten(func(c worktree.Checkout) bool { return c.Project == project })
}

// Refresh has every checkout looked at again.
func (s *Service) Refresh(context.Context, api.None) (api.None, error) {
	s.gauge.Doubt()
	s.tracker.Stir("")
	return api.None{}, nil
}

// Project describes the project that a folder belongs to.
func (s *Service) Project(ctx context.Context, r api.FolderRef) (api.Project, error) {
	dir := folder.ExpandHome(pathname.Raw(r.Folder))
	err := folder.Check(dir)
	// A folder's name may end in a space, but more often one was pasted with it.
	if trimmed := folder.ExpandHome(strings.TrimSpace(r.Folder)); err != nil && folder.Check(trimmed) == nil {
		dir, err = trimmed, nil
	}
	if err != nil {
		return api.Project{}, err
	}
	project := s.git().Describe(ctx, filepath.Clean(dir))
	if project.NoWorktree == "" {
		project.Occupied = s.occupied(ctx, project.Folder)
	}
	project.Folder, project.Project = pathname.Text(project.Folder), pathname.Text(project.Project)
	return project, nil
}

// occupied returns the branches whose worktree has an agent in it.
func (s *Service) occupied(ctx context.Context, dir string) []string {
	branches := []string{}
	c, err := worktree.Open(dir)
	if err != nil {
		return branches
	}
	list, _ := s.git().List(ctx, c) // the warning is no reason to fail
	tenants := s.tenants()
	for _, w := range list {
		if !w.Main && w.Branch != "" && slices.ContainsFunc(livingIn(w, tenants), func(t tenant) bool { return t.running && t.Agent != "" }) {
			branches = append(branches, w.Branch)
		}
	}
	return branches
}
