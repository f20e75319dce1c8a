package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/pathname"
)

// Remove deletes a worktree, whatever is in it. The branch stays, unless Berth made it and it holds
// nothing of its own. One rename decides it: before that nothing has changed, and after it
// FinishRemoval can do the rest from what note was told.
func (g Git) Remove(ctx context.Context, d Doomed, note func(Unfinished) error) (api.Removal, error) {
	u := Unfinished{
		Project: d.Project, From: d.common, Path: d.Root, Branch: d.branch, Commit: d.spentAt,
		Trash: filepath.Join(filepath.Dir(d.Root), ".berth-removed-"+rand.Text()[:10]),
	}
	removal := d.Describe()
	_ = note(u) // on a full disk this is how room is made
	if !d.Missing {
		if err := patiently(onWindows, func() error { return os.Rename(u.Path, u.Trash) }); err != nil {
			return removal, fmt.Errorf("cannot remove %s, which is as it was: %w", d.Root, err)
		}
	}
	done, err := g.FinishRemoval(ctx, u)
	if err != nil && !d.Missing && present(d.gitDir) && os.Rename(u.Trash, u.Path) == nil {
		return removal, fmt.Errorf("cannot remove %s, which is as it was: %w", d.Root, cmp.Or(errors.Unwrap(err), err))
	}
	removal.Removed, removal.BranchDeleted, removal.LeftBehind = done.Removed, done.BranchDeleted, done.LeftBehind
	if len(d.Unmerged) > 0 {
		removal.KeptOn = removal.Branch
	}
	return removal, err
}

const onWindows = runtime.GOOS == "windows"

// patiently tries again for two seconds, where it is worth it: Windows lets go of a dead program's
// files late, a virus scanner holds new ones, and another git may have a lock.
func patiently(worthIt bool, try func() error) (err error) {
	for range 20 {
		if err = try(); err == nil || !worthIt {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

// FinishRemoval does what follows the rename, or nothing if that never happened. It may be done twice.
func (g Git) FinishRemoval(ctx context.Context, u Unfinished) (removal api.Removal, err error) {
	ctx = context.WithoutCancel(ctx)
	if _, err := folder.Stat(u.From); err != nil {
		return removal, fmt.Errorf("cannot finish removing %s: %w", u.Path, err)
	}
	// A program that was left running there may have made the folder anew, but not as a worktree.
	if _, intact := checkoutAt(u.Path); !intact {
		repository := Checkout{Root: u.From, gitDir: u.From, common: u.From}
		others, err := g.deregister(ctx, repository, u)
		if err != nil {
			return removal, fmt.Errorf("cannot finish removing %s: %w", u.Path, err)
		}
		removal.Removed = true
		if u.Commit != "" && !slices.ContainsFunc(others, func(w api.Worktree) bool { return w.Branch == u.Branch }) {
			removal.BranchDeleted = g.deleteBranch(ctx, u)
		}
	}
	if erase(u.Trash) != nil {
		removal.LeftBehind = pathname.Text(u.Trash)
	}
	return removal, nil
}

// deregister makes git forget a worktree and those that were inside it, and returns the others. An inner one
// without a branch stays listed, as nothing else leads to its commits.
func (g Git) deregister(ctx context.Context, repository Checkout, u Unfinished) (others []api.Worktree, err error) {
	// Out of git's sight at one stroke, so that it never lists half of one.
	bin := filepath.Join(u.From, filepath.Base(u.Trash))
	list, err := g.List(ctx, repository)
	if err != nil {
		return nil, err
	}
	for _, w := range list {
		own, ok := repository.of(w)
		if !ok || w.Main || w.Path != u.Path && (!Contains(u.Path, w.Path) || w.Branch == "" || w.Locked) {
			others = append(others, w)
			continue
		}
		_ = erase(bin) // the rename says so if it is in the way
		if err := patiently(onWindows, func() error { return os.Rename(own.gitDir, bin) }); err != nil {
			return nil, err
		}
	}
	_ = os.Remove(filepath.Join(u.From, "worktrees")) // if it is empty, as git does
	return others, erase(bin)
}

// deleteBranch deletes a branch with its settings, but only at the commit that was inspected.
func (g Git) deleteBranch(ctx context.Context, u Unfinished) (gone bool) {
	write := func(args ...string) error {
		_, err := g.run(ctx, call{dir: u.From, write: true}, args...)
		return err
	}
	_ = patiently(true, func() error { // a branch that stays is no failure
		refs, err := g.refs(ctx, u.From, heads+u.Branch)
		at := refs[heads+u.Branch].commit
		if err != nil || at != "" && at != u.Commit {
			return err
		}
		if at != "" {
			if err := write("update-ref", "-d", heads+u.Branch, u.Commit); err != nil {
				return err
			}
		}
		gone = true
		if err := write("config", "--local", "--remove-section", "branch."+u.Branch); present(filepath.Join(u.From, "config.lock")) {
			return err // otherwise it had no settings
		}
		return nil
	})
	return gone
}
