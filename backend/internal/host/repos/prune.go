package repos

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

// RemoveMerged removes every merged worktree that has nothing to lose, and says why each other one stays.
func (s *Service) RemoveMerged(ctx context.Context, r api.RemoveMergedRequest) ([]api.Tidied, error) {
	c, err := checkouts.Open(r.Folder)
	if err != nil {
		return nil, err
	}
	c = c.Outlasting()
	list, err := s.git().List(ctx, c)
	if err != nil {
		return nil, err
	}
	list = slices.DeleteFunc(list, func(w api.Worktree) bool { return w.Main })
	// As if all were attempts at one task, since their clashes are of no interest.
	if err := s.gauge.Measure(ctx, s.git(), c, list, func(string) string { return "all" }); err != nil {
		return nil, err
	}
	all := make([]api.Tidied, len(list))
	// git lists them by path, so backwards one that lies inside another goes first.
	for i, w := range slices.Backward(list) {
		all[i] = s.tidy(ctx, c, w, r.Check)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return all, nil
}

func (s *Service) tidy(ctx context.Context, c worktree.Checkout, w api.Worktree, check bool) api.Tidied {
	t := api.Tidied{Branch: pathname.Text(w.Branch), Path: pathname.Text(w.Path), Merged: w.Merged}
	switch {
	case w.Locked:
		t.Skipped = "it is locked"
	case !w.Merged && w.Base == "":
		t.Skipped = "it has no base to be merged into"
	case !w.Merged && w.Ahead == 0:
		t.Skipped = "it has no commits of its own"
	case !w.Merged:
		t.Skipped = "it is not merged into " + w.Base
	default:
		removal, busy, err := s.remove(ctx, c, api.RemoveWorktreeRequest{Branch: w.Path, Check: check, Close: true}, true)
		t.Removed, t.BranchDeleted = removal.Removed, removal.BranchDeleted
		if err != nil {
			t.Skipped = err.Error()
		} else if !removal.Removed {
			t.Skipped = whyKept(removal, busy)
		}
	}
	return t
}

func whyKept(r api.Removal, busy []string) string {
	if !r.Merged {
		return "it is not merged into " + r.Base
	}
	var reasons []string
	for _, part := range []struct {
		format string
		list   api.Names
	}{
		{"it has uncommitted files: %s", r.Uncommitted},
		{"it has ignored files of its own: %s", r.Ignored},
		{"it has edits that a merge has set aside: %s", r.Stashed},
		{"it has commits that no branch has: %s", r.Stranded},
		{"it has a worktree inside it: %s", r.Nested},
		{"it has comments that were not sent: %s", r.Comments},
		{"it is busy: %s", api.Names{Names: busy, Total: len(busy)}},
	} {
		if part.list.Total == 0 {
			continue
		}
		reason := fmt.Sprintf(part.format, part.list.Names[0])
		if part.list.Total > 1 {
			reason += fmt.Sprintf(" and %d more", part.list.Total-1)
		}
		reasons = append(reasons, reason)
	}
	if r.Teardown != "" {
		first, _, _ := strings.Cut(r.Teardown, ":\n") // its output follows
		reasons = append(reasons, first)
	}
	return strings.Join(reasons, "; ")
}
