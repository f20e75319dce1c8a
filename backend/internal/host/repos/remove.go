package repos

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
	"berth/backend/internal/worktree"
)

// endPatience is how long closed terminals have to end. The keeper kills them well within it.
const endPatience = 5 * time.Second

// An appraisal is what a removal would cost now.
type appraisal struct {
	worktree.Doomed
	inside []tenant
	busy   []string
	// harmless are the Stakes that need nobody's word: the idle terminals of a merged worktree, if they are to be closed.
	harmless worktree.Stakes
}

func (s *Service) appraise(ctx context.Context, c worktree.Checkout, which string, closing bool) (a appraisal, err error) {
	if a.Doomed, err = s.git().Inspect(ctx, c, which); err != nil {
		return a, err
	}
	a.inside = s.tenantsNow(ctx, a.Root)
	for _, t := range a.inside {
		switch {
		case t.serves():
		case t.running:
			a.Running = append(a.Running, t.label)
		case t.Agent != "" || t.Resumable != "":
			a.Ended = append(a.Ended, t.label)
		}
		if t.busy() {
			a.busy = append(a.busy, t.label)
		}
	}
	if a.Merged && closing {
		a.harmless.Ended = a.Ended
		a.harmless.Running = slices.DeleteFunc(slices.Clone(a.Running), func(label string) bool { return slices.Contains(a.busy, label) })
	}
	err = s.state.Try(func() error {
		id := s.checkouts.IDLocked(a.Root)
		return s.state.ViewLocked(func(tx *store.Tx) error {
			comments, err := tx.Comments(id)
			for _, c := range comments {
				if text := strings.Join(strings.Fields(c.Text), " "); !c.Sent && text != "" {
					a.Comments = append(a.Comments, fmt.Sprintf("%s:%d: %s", pathname.Text(c.Path), c.Line, clip.Marked(text, 200)))
				}
			}
			return err
		})
	})
	return a, err
}

func (a appraisal) safe() bool { return !a.Beyond(a.harmless) }

// describe gives another stamp once the person is told that the teardown is not done.
func (a appraisal) describe(teardown string) api.Removal {
	r := a.Describe(a.safe(), teardown != "")
	r.Teardown, r.Safe = teardown, a.safe() && teardown == ""
	return r
}

// RemoveWorktree removes a worktree, unless something is at stake that the caller has not accepted.
func (s *Service) RemoveWorktree(ctx context.Context, r api.RemoveWorktreeRequest) (api.Removal, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return api.Removal{}, err
	}
	r.Branch = pathname.Raw(r.Branch)
	removal, _, err := s.remove(ctx, c.Outlasting(), r, false)
	return removal, err
}

// remove also returns the terminals that are busy in it.
func (s *Service) remove(ctx context.Context, c worktree.Checkout, r api.RemoveWorktreeRequest, onlyMerged bool) (api.Removal, []string, error) {
	var j *job
	var err error
	if !r.Check {
		if j, err = s.beginJob(ctx, c.Project, filepath.Base(r.Branch)); err != nil {
			return api.Removal{}, nil, err
		}
		defer j.end()
	}
	a, err := s.appraise(ctx, c, r.Branch, r.Close)
	if err != nil {
		return api.Removal{}, nil, err
	}
	hasTeardown, teardown := s.teardownOf(ctx, a)
	override := r.Force || r.Accept == a.describe("not done").Stamp
	if shown := a.describe(teardown); r.Check || onlyMerged && !a.Merged || !shown.Safe && !override && r.Accept != shown.Stamp {
		shown.Untrusted = hasTeardown && teardown != ""
		return shown, a.busy, nil
	}
	if hasTeardown && teardown == "" {
		j.step("Running teardown")
		if err := s.projects.Teardown(ctx, a.Checkout); ctx.Err() != nil {
			return api.Removal{}, nil, ctx.Err()
		} else if err != nil {
			teardown = err.Error()
			if !override {
				return a.describe(teardown), a.busy, nil
			}
		}
	}
	release, err := s.checkouts.Hold(ctx, a.Root)
	if err != nil {
		return api.Removal{}, nil, err
	}
	defer release()

	// The caller may be in one of the terminals that are about to close.
	ctx = context.WithoutCancel(ctx)
	// Work can go on until the last of them has ended, so it is appraised again before and after.
	now := a
	for closed := false; ; closed = true {
		if now, err = s.appraise(ctx, c, a.Root, r.Close); err != nil {
			return api.Removal{}, nil, err
		}
		if !r.Force && !now.safe() && (a.safe() || now.Beyond(a.Stakes)) {
			return now.describe(teardown), now.busy, nil
		}
		if closed || !s.evict(ctx, j, now.inside, r.Close) {
			break
		}
	}
	j.step("Removing files")
	now.Running, now.Ended = a.Running, a.Ended
	removal, err := s.git().Remove(ctx, now.Doomed, j.note)
	removal.Teardown, removal.Safe = teardown, a.safe() && teardown == ""
	s.removed(removal, a.Root, caller.Of(ctx).Sign(api.Detail{Forced: !removal.Safe}))
	return removal, nil, err
}

// teardownOf reports whether a worktree has a teardown, and why that cannot run.
func (s *Service) teardownOf(ctx context.Context, a appraisal) (has bool, problem string) {
	if a.Missing {
		return false, ""
	}
	all, err := s.projects.CommandsOf(ctx, a.Checkout)
	if err != nil {
		return false, "cannot tell whether there is a teardown to run: " + err.Error()
	}
	if all.Problem != "" {
		return false, "cannot tell whether there is a teardown to run: " + all.Problem
	}
	for _, command := range all.Commands {
		if command.Role == api.RoleTeardown && !command.Trusted {
			return true, "the teardown command is not trusted, and so is not run: " + clip.Marked(command.Text, 500)
		}
		has = has || command.Role == api.RoleTeardown
	}
	return has, ""
}

// evict closes the terminals that serve a worktree, or all, and waits for their programs to end. It
// reports whether there was any.
func (s *Service) evict(ctx context.Context, j *job, inside []tenant, all bool) bool {
	inside = slices.DeleteFunc(slices.Clone(inside), func(t tenant) bool { return !all && !t.serves() })
	if len(inside) == 0 {
		return false
	}
	j.step("Closing terminals")
	var pids []int
	for _, t := range inside {
		pids = append(pids, t.PID)
	}
	ended := pty.Watch(pids)
	for _, t := range inside {
		_, _ = s.terminals.Close(ctx, api.CloseRequest{Terminal: t.ID}) // it may be closed already
	}
	for began := time.Now(); !ended() && time.Since(began) < endPatience; {
		time.Sleep(10 * time.Millisecond)
	}
	return true
}

// removed drops what the host keeps of a worktree, if that is gone.
func (s *Service) removed(removal api.Removal, root string, detail api.Detail) {
	if !removal.Removed {
		return
	}
	s.state.Do(func() {
		s.checkouts.ForgetLocked(root)
		for _, name := range removal.Nested.Names {
			s.checkouts.ForgetLocked(filepath.Join(root, pathname.Raw(name)))
		}
		s.journal.RecordLocked(store.Event{Kind: api.KindWorktreeRemoved, Detail: detail})
		if removal.LeftBehind != "" {
			s.journal.TellLocked(api.NoticeWorktree, "Some files of a removed worktree could not be deleted. They are in "+removal.LeftBehind+".")
		}
	})
	s.tracker.Stir("")
}
