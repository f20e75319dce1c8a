package host

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/worktree"
)

const maxGitJobs = 64

// beginJob waits for a repository's turn, because git's own locks fail instead of waiting. It takes
// the mutex, as do the functions that it returns.
func (h *Host) beginJob(ctx context.Context, project, branch string) (step func(string), end func(), err error) {
	w := &h.workspace
	h.mu.Lock()
	defer h.mu.Unlock()
	err = h.await(ctx, func() (bool, error) {
		return len(w.jobs) < maxGitJobs && !slices.ContainsFunc(w.jobs, func(j *api.GitWork) bool { return j.Project == project }), nil
	})
	if err != nil {
		return nil, nil, err
	}
	job := &api.GitWork{Project: project, Branch: branch, Step: "Asking git"}
	w.jobs = append(w.jobs, job)
	update := func(change func()) {
		h.locked(func() {
			change()
			h.publish(string(api.TopicGitWork))
		})
	}
	step = func(what string) { update(func() { job.Step = what }) }
	end = func() {
		update(func() { w.jobs = slices.DeleteFunc(w.jobs, func(j *api.GitWork) bool { return j == job }) })
	}
	return step, end, nil
}

// workspacePrepare runs without the mutex, and may change Cwd. undo runs if the terminal fails to start.
func (h *Host) workspacePrepare(ctx context.Context, r *api.NewRequest) (undo func(), err error) {
	// By the end of the request its terminal is there, and it may never print.
	context.AfterFunc(ctx, h.workspace.tracker.Survey)
	if r.Worktree == "" {
		return func() {}, nil
	}
	step, end, err := h.beginJob(ctx, worktree.Project(r.Cwd), r.Worktree)
	if err != nil {
		return nil, err
	}
	defer end()
	settings := h.inForce()
	git := worktree.Git{Env: h.env.with(h.env.path(r.Path, settings.Terminal.Shell, false), nil)}
	made, err := git.Add(ctx, worktree.Plan{
		From: r.Cwd, Branch: r.Worktree, Copy: settings.Worktrees.Copy, Step: step,
		Parent: cmp.Or(expandHome(settings.Worktrees.Folder), filepath.Join(h.home.Dir, "worktrees")),
	})
	if err != nil {
		return nil, err
	}
	r.Cwd = made.Folder
	return func() {
		// Another request may have been given the same worktree meanwhile.
		if c, ok := worktree.Find(made.Folder); ok && len(h.terminalsIn(c.Root)) == 0 {
			made.Undo()
		}
	}, nil
}

// A tenant is a terminal whose folder is in some worktree.
type tenant struct {
	id, label, folder string
	running           bool
}

// terminalsIn takes the mutex.
func (h *Host) terminalsIn(root string) []tenant {
	var all []tenant
	h.locked(func() {
		for _, t := range h.sorted() {
			all = append(all, tenant{t.id(), t.label(), t.Cwd, t.Status == api.StatusRunning})
		}
	})
	return slices.DeleteFunc(all, func(t tenant) bool { return !worktree.Contains(root, t.folder) })
}

func checkoutOf(folder string) (worktree.Checkout, error) {
	if folder = expandHome(folder); !filepath.IsAbs(folder) {
		return worktree.Checkout{}, api.Errorf(api.CodeInvalid, "%.1000q is not a folder's full path", folder)
	}
	return worktree.Open(folder)
}

// Project describes the project that a folder belongs to.
func (h *Host) Project(ctx context.Context, r api.FolderRef) (api.Project, error) {
	folder := expandHome(r.Folder)
	if err := checkFolder(folder); err != nil {
		return api.Project{}, err
	}
	return h.git().Describe(ctx, filepath.Clean(folder)), nil
}

// Worktrees lists a repository's worktrees, with the terminals in each.
func (h *Host) Worktrees(ctx context.Context, r api.FolderRef) ([]api.Worktree, error) {
	c, err := checkoutOf(r.Folder)
	if err != nil {
		return nil, err
	}
	list, err := h.git().List(ctx, c)
	for i := range list {
		w := &list[i]
		for _, t := range h.terminalsIn(w.Path) {
			// A worktree may lie inside the main folder.
			if own, _ := worktree.Find(t.folder); w.Missing || own.Root == w.Path {
				w.Terminals = append(w.Terminals, t.id)
			}
		}
	}
	return list, err
}

// RemoveWorktree removes a worktree, unless something is at stake that the caller has not accepted.
func (h *Host) RemoveWorktree(ctx context.Context, r api.RemoveWorktreeRequest) (api.Removal, error) {
	c, err := checkoutOf(r.Folder)
	if err != nil {
		return api.Removal{}, err
	}
	step := func(string) {}
	if !r.Check {
		var end func()
		if step, end, err = h.beginJob(ctx, c.Project, filepath.Base(r.Branch)); err != nil {
			return api.Removal{}, err
		}
		defer end()
	}
	git := h.git()
	doomed, err := git.Inspect(ctx, c, r.Branch)
	if err != nil {
		return api.Removal{}, err
	}
	inside := h.terminalsIn(doomed.Path)
	var running []string
	for _, t := range inside {
		if t.running {
			running = append(running, t.label)
		}
	}
	doomed.SetRunning(running)
	if r.Check || doomed.AtStake() && !r.Force && r.Accept != doomed.Stamp {
		return doomed.Removal, nil
	}
	step("Removing files")
	if r.Close {
		for _, t := range inside {
			_, _ = h.CloseTerminal(ctx, api.CloseRequest{Terminal: t.id}) // it may be closed already
		}
	}
	defer h.workspace.tracker.Stir("")
	return git.Remove(ctx, doomed)
}

// RefreshGit has every checkout looked at again.
func (h *Host) RefreshGit(context.Context, api.None) (api.None, error) {
	h.workspace.tracker.Stir("")
	return api.None{}, nil
}

// checkoutOfTerminal takes the mutex.
func (h *Host) checkoutOfTerminal(ctx context.Context, ref string) (worktree.Checkout, error) {
	t, err := h.Show(ctx, api.Ref{Terminal: ref})
	if err != nil {
		return worktree.Checkout{}, err
	}
	return worktree.Open(t.Cwd)
}

// Changes lists what has changed in a terminal's checkout.
func (h *Host) Changes(ctx context.Context, r api.ChangesRequest) (api.Changes, error) {
	c, err := h.checkoutOfTerminal(ctx, r.Terminal)
	if err != nil {
		return api.Changes{}, err
	}
	h.workspace.tracker.Stir(r.Terminal) // so that the tab agrees with the panel
	return h.git().Changes(ctx, c, r.Uncommitted)
}

// Diff returns the diff of one changed file.
func (h *Host) Diff(ctx context.Context, r api.DiffRequest) (api.Diff, error) {
	c, err := h.checkoutOfTerminal(ctx, r.Terminal)
	if err != nil {
		return api.Diff{}, err
	}
	return h.git().Diff(ctx, c, r.Uncommitted, r.Path, r.OldPath)
}
