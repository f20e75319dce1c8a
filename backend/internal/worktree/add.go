package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
)

// Plan is a worktree to be made.
type Plan struct {
	From   string   // a folder of the checkout to branch from
	Branch string   // made, unless it exists here or on origin
	Parent string   // the worktree goes in Parent/PROJECT/BRANCH
	Copy   []string // patterns of the ignored files to bring along
	Step   func(what string)
}

// Made is a worktree that is ready for a terminal.
type Made struct {
	Folder string // the counterpart of Plan.From
	// Undo takes back whatever Add made. It is for a worktree that nothing has run in.
	Undo func()
}

// Add returns the worktree of a branch, and makes it if there is none. A failure leaves nothing
// behind. The caller runs one Add or Remove at a time in each repository.
func (g Git) Add(ctx context.Context, plan Plan) (Made, error) {
	c, err := Open(plan.From)
	if err != nil {
		return Made{}, api.Errorf(api.CodeInvalid, "cannot make a worktree: %v", err)
	}
	if err := g.checkName(ctx, c, plan.Branch); err != nil {
		return Made{}, err
	}
	list, err := g.List(ctx, c)
	if err != nil {
		return Made{}, err
	}
	for _, w := range list {
		switch {
		case w.Branch != plan.Branch:
		case w.Main:
			return Made{}, api.Errorf(api.CodeInvalid, "%q is checked out in the main folder, %s: name another branch", w.Branch, w.Path)
		case w.Missing:
			return Made{}, api.Errorf(api.CodeInvalid, "the worktree of %q, %s, is gone: run `berth worktree remove` for it first", w.Branch, w.Path)
		case w.Locked && initializing(w.Path):
			return Made{}, api.Errorf(api.CodeRefused, "git has not finished checking out %s: wait, or if it was interrupted, run `git worktree remove -f -f` on it", w.Path)
		default:
			return Made{Folder: counterpart(c, plan.From, w.Path), Undo: func() {}}, nil
		}
	}
	path, undo, err := g.create(ctx, c, plan, list)
	if err != nil {
		undo()
		return Made{}, fmt.Errorf("cannot make a worktree for %q: %w", plan.Branch, err)
	}
	return Made{Folder: counterpart(c, plan.From, path), Undo: undo}, nil
}

// initializing recognises the lock that git holds on a worktree until its files are there.
func initializing(path string) bool {
	c, ok := checkoutAt(path)
	return ok && firstLine(filepath.Join(c.gitDir, "locked")) == "initializing"
}

func (g Git) checkName(ctx context.Context, c Checkout, branch string) error {
	valid := len(branch) <= 200 && !strings.HasPrefix(branch, "-") && !strings.ContainsRune(branch, 0) && branch != "HEAD" && branch != "@"
	if valid {
		_, err := g.line(ctx, c.Root, "check-ref-format", heads+branch)
		if !saidNo(err) {
			return err
		}
	}
	return api.Errorf(api.CodeInvalid, "%.200q cannot be a branch's name: use letters, digits, \"-\" and \"/\", without spaces", branch)
}

func (g Git) create(ctx context.Context, c Checkout, plan Plan, others []api.Worktree) (string, func(), error) {
	undo := func() {}
	p, err := g.locate(ctx, c)
	if err != nil {
		return "", undo, err
	}
	refs, err := g.refs(ctx, c.Root, heads+plan.Branch, origin+plan.Branch)
	if err != nil {
		return "", undo, err
	}
	_, existed := refs[heads+plan.Branch]
	_, published := refs[origin+plan.Branch]
	if !existed && !published && p.head == "" {
		return "", undo, api.Errorf(api.CodeInvalid, "cannot make a worktree: %s has no commit yet", c.Root)
	}
	path, err := claimFolder(plan.Parent, c.Project, plan.Branch, others)
	if err != nil {
		return "", undo, err
	}
	branched := false
	undo = func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		// Each step fails harmlessly where there is nothing for it to take back.
		_, _ = g.run(ctx, call{dir: c.Root, write: true}, "worktree", "remove", "--force", "--force", path)
		_ = os.RemoveAll(path)
		_ = os.Remove(filepath.Dir(path))
		if branched {
			_, _ = g.run(ctx, call{dir: c.Root, write: true}, "branch", "-D", plan.Branch)
		}
	}
	if !existed {
		args := []string{"branch", "--no-track", plan.Branch, p.head}
		if published {
			args = []string{"branch", "--track", plan.Branch, origin + plan.Branch}
		}
		// Not to be interrupted, or undo could not know whose branch it is.
		if _, err := g.run(context.WithoutCancel(ctx), call{dir: c.Root, write: true}, args...); err != nil {
			return "", undo, err
		}
		branched = true
	}
	plan.Step("Checking out files")
	if _, err := g.run(ctx, call{dir: c.Root, write: true}, "worktree", "add", "--quiet", path, plan.Branch); err != nil {
		return "", undo, err
	}
	if made, ok := checkoutAt(path); ok && branched && !published {
		start := p.head
		if p.branch != "" {
			start = heads + p.branch
		}
		if err := made.recordBirth(plan.Branch, start); err != nil {
			return "", undo, err
		}
	}
	return path, undo, g.copyIgnored(ctx, c.Root, path, plan)
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_]+`)

// claimFolder makes an empty folder whose name needs no quoting in any shell.
func claimFolder(parent, project, branch string, others []api.Worktree) (string, error) {
	safe := func(name string) string {
		runes := []rune(strings.Trim(unsafeInName.ReplaceAllString(name, "-"), "-"))
		name = string(runes[:min(len(runes), 48)])
		if !filepath.IsLocal(name) { // empty, or a device on Windows
			return "_" + name
		}
		return name
	}
	dir := filepath.Join(parent, safe(filepath.Base(project)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	first := filepath.Join(resolve(dir), safe(branch))
	for path, n := first, 2; ; path, n = fmt.Sprint(first, "-", n), n+1 {
		if slices.ContainsFunc(others, func(w api.Worktree) bool { return w.Path == path }) {
			continue
		}
		if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func counterpart(c Checkout, folder, root string) string {
	if rel, err := filepath.Rel(c.Root, resolve(folder)); err == nil {
		if info, err := os.Stat(filepath.Join(root, rel)); err == nil && info.IsDir() {
			return filepath.Join(root, rel)
		}
	}
	return root
}
