package host

import (
	"context"
	"maps"
	"sync"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/worktree"
)

type workspaceState struct {
	// file orders reads and edits of config.toml. It is taken before the host's mutex.
	file    sync.Mutex
	problem string // why the file is not in force
	unwatch func()

	tracker  worktree.Tracker
	untrack  func()
	statuses map[string]api.GitStatus
	jobs     []*api.GitWork // at most one for each repository
}

func (h *Host) startWorkspace() error {
	w := &h.workspace
	w.statuses = map[string]api.GitStatus{}
	offer(h, api.TopicGit, func() (map[string]api.GitStatus, error) { return w.statuses, nil })
	offer(h, api.TopicGitWork, func() ([]api.GitWork, error) {
		jobs := []api.GitWork{}
		for _, job := range w.jobs {
			jobs = append(jobs, *job)
		}
		return jobs, nil
	})

	var err error
	if w.unwatch, err = config.Watch(h.home.Config, h.reloadSettings); err != nil {
		h.log.Warn("cannot watch the settings", zap.Error(err))
	}
	h.work.Go(h.reloadSettings) // the file may have changed before the watch began

	w.tracker.Status = func(ctx context.Context, c worktree.Checkout) (api.GitStatus, error) { return h.git().Status(ctx, c) }
	w.tracker.Folders = h.watchedFolders
	w.tracker.Publish = func(statuses map[string]api.GitStatus) {
		h.locked(func() {
			if !maps.Equal(statuses, w.statuses) {
				w.statuses = statuses
				h.publish(string(api.TopicGit))
			}
		})
	}
	var ctx context.Context
	ctx, w.untrack = context.WithCancel(context.Background())
	h.work.Go(func() { w.tracker.Run(ctx) })
	return nil
}

// stopWorkspace runs without the mutex, after the host has closed and even if it never started.
func (h *Host) stopWorkspace() {
	for _, stop := range []func(){h.workspace.unwatch, h.workspace.untrack} {
		if stop != nil {
			stop()
		}
	}
}

// watchedFolders takes the mutex. With no window open, nobody would see what git says.
func (h *Host) watchedFolders() map[string]string {
	folders := map[string]string{}
	h.locked(func() {
		if len(h.events.subscribers) > 0 {
			for _, t := range h.terminals {
				folders[t.id()] = t.Cwd
			}
		}
	})
	return folders
}

func (h *Host) workspaceWatched() { h.workspace.tracker.Stir("") }

func (h *Host) workspacePulse(t *terminal, _ bool) {
	if len(h.events.subscribers) > 0 {
		h.workspace.tracker.Stir(t.id())
	}
}

func (h *Host) workspaceClosed(*terminal) { h.workspace.tracker.Survey() }

func (h *Host) workspaceCollections(c map[string]api.Collection) {
	c["git_statuses"] = api.Collection{Size: len(h.workspace.statuses), Bound: api.MaxTerminals}
	c["git_work"] = api.Collection{Size: len(h.workspace.jobs), Bound: maxGitJobs}
}

// toolEnv is the environment of git and editors. It takes the mutex, and may run the login shell.
func (h *Host) toolEnv() []string {
	return h.env.with(h.env.path("", h.inForce().Terminal.Shell, false), nil)
}

// git takes the mutex.
func (h *Host) git() worktree.Git { return worktree.Git{Env: h.toolEnv()} }
