package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/folder"
)

// The git that a dead host started goes on without it. It has so long to list its worktree, and
// so long to check it out.
const (
	listPatience     = time.Second
	checkoutPatience = 30 * time.Second
)

// Unfinished is all that it takes to finish a worktree that is being made or removed, or to take it
// back. It is stored as JSON, after Spelt has made text of its paths.
type Unfinished struct {
	Project   string   `json:"project"`
	From      string   `json:"from"` // the checkout that it is made from
	Path      string   `json:"path"`
	Branch    string   `json:"branch"`
	Commit    string   `json:"commit,omitempty"`  // where the branch is made, if it is new
	Birth     string   `json:"birth,omitempty"`   // what its work is measured against
	Adopted   bool     `json:"adopted,omitempty"` // the branch was there before
	Copy      []string `json:"copy,omitempty"`
	Encrypted bool     `json:"encrypted,omitempty"` // by git-crypt
	Undoing   bool     `json:"undoing,omitempty"`
	// Trash is set for one that is being removed, and is where its folder goes first. From is then the
	// repository, and Commit is where the branch is deleted, if it is to be.
	Trash string `json:"trash,omitempty"`
}

// Spelt returns u with each of its names put through spell.
func (u Unfinished) Spelt(spell func(string) string) Unfinished {
	for _, name := range []*string{&u.Project, &u.From, &u.Path, &u.Branch, &u.Birth, &u.Trash} {
		*name = spell(*name)
	}
	return u
}

// Finish completes a worktree whose making a crash cut short, or takes it back if git never had it.
func (g Git) Finish(ctx context.Context, u Unfinished, step func(string)) error {
	if _, err := folder.Stat(u.From); err != nil {
		return fmt.Errorf("cannot finish the worktree %s, which a crash left half made: %w", u.Path, err)
	}
	var w *api.Worktree
	var err error
	if !u.Undoing {
		step("Waiting for git")
		w, err = g.awaitCheckout(ctx, u)
	}
	switch {
	case err != nil:
	case w == nil || w.Locked && u.Encrypted:
		g.TakeBack(u, func(Unfinished) error { return nil })
	case w.Locked:
		err = errors.New("git has not checked it out; `git worktree remove -f -f` removes it")
	default:
		_, err = g.furnish(ctx, u, step)
	}
	if err != nil {
		return fmt.Errorf("cannot finish the worktree %s, which a crash left half made: %w", u.Path, err)
	}
	return nil
}

// awaitCheckout returns a worktree once git has let go of it, or nil if git does not have it.
func (g Git) awaitCheckout(ctx context.Context, u Unfinished) (*api.Worktree, error) {
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		list, err := g.List(ctx, Checkout{Root: u.From})
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(list, func(w api.Worktree) bool { return w.Path == u.Path })
		switch waited := time.Since(began); {
		case i < 0 && waited > listPatience:
			return nil, nil
		case i >= 0 && (!list[i].Locked || waited > checkoutPatience || u.Encrypted && waited > listPatience && !indexLocked(u.Path)):
			return &list[i], nil
		}
	}
}

// indexLocked reports whether a git is writing a worktree's files.
func indexLocked(path string) bool {
	c, ok := checkoutAt(path)
	_, err := os.Stat(filepath.Join(c.gitDir, "index.lock"))
	return ok && err == nil
}

// TakeBack removes whatever was made of a worktree that nothing has run in. It tells note first.
func (g Git) TakeBack(u Unfinished, note func(Unfinished) error) {
	u.Undoing = true
	_ = note(u) // a full disk is no reason to keep it
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	// Each step fails harmlessly where there is nothing for it to take back.
	_ = erase(u.Path)
	_, _ = g.run(ctx, call{dir: u.From, write: true}, "worktree", "remove", "--force", "--force", u.Path)
	_ = os.Remove(filepath.Dir(u.Path))
	if refs, _ := g.refs(ctx, u.From, heads+u.Branch); u.Commit != "" && refs[heads+u.Branch].commit == u.Commit {
		_, _ = g.run(ctx, call{dir: u.From, write: true}, "branch", "-D", u.Branch)
	}
}
