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

	"berth/backend/api"
)

// Plan is a worktree to be made.
type Plan struct {
	From   string   // a folder of the checkout to branch from
	Branch string   // made, unless it exists here or on a remote
	Base   string   // what a new branch starts from, if not From's
	Parent string   // the worktree goes in Parent/PROJECT/BRANCH
	Copy   []string // patterns of the ignored files to bring along
	Step   func(what string)
	// Note is told what a crash would leave unfinished, before there is any of it.
	Note func(Unfinished) error
}

// Made is a worktree that is ready for a terminal.
type Made struct {
	Root   string
	Folder string // the counterpart of Plan.From
	// Lacks says what a new one could not be given, for a person to read.
	Lacks []string
	New   *Unfinished // what TakeBack needs, unless the worktree was there already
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
	start, err := g.findStart(ctx, c, plan.Branch, plan.Base)
	if err != nil {
		return Made{}, err
	}
	plan.Branch = start.branch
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
		case w.Locked && halfMade(w.Path):
			return Made{}, api.Errorf(api.CodeRefused, "git has not finished checking out %s: wait, or if it was interrupted, run `git worktree remove -f -f` on it", w.Path)
		default:
			return Made{Root: w.Path, Folder: counterpart(c, plan.From, w.Path)}, g.adoptBase(ctx, w, plan.Base, start.base)
		}
	}
	var lacks []string
	u, err := g.create(ctx, c, plan, start, list)
	if err == nil {
		lacks, err = g.furnish(ctx, u, plan.Step)
	}
	if err != nil {
		if u.Path != "" {
			g.TakeBack(u, plan.Note)
		}
		return Made{}, fmt.Errorf("cannot make a worktree for %q: %w", plan.Branch, err)
	}
	return Made{Root: u.Path, Folder: counterpart(c, plan.From, u.Path), New: &u, Lacks: lacks}, nil
}

// halfMade reports whether git has yet to check out a worktree that it has locked. The lock's reason
// is in the user's language, but the index is written only after the last file.
func halfMade(path string) bool {
	c, ok := checkoutAt(path)
	_, noIndex := os.Stat(filepath.Join(c.gitDir, "index"))
	return !ok || noIndex != nil || initializing.MatchString(firstLine(filepath.Join(c.gitDir, "locked")))
}

var initializing = regexp.MustCompile(`^ini[ct]iali[sz]\pL*$`)

// adoptBase gives an existing worktree the base that was asked for, unless it has another branch for one.
func (g Git) adoptBase(ctx context.Context, w api.Worktree, asked, base string) error {
	own, ok := checkoutAt(w.Path)
	if asked == "" || !ok {
		return nil
	}
	p, err := g.locate(ctx, own)
	if err != nil {
		return err
	}
	var has string
	if len(p.bases) > 0 && p.former == "" {
		has = p.bases[0]
	}
	switch born, _ := own.birth(); {
	case has == base:
		return nil
	case strings.HasPrefix(has, heads) || strings.HasPrefix(has, remotes):
		return api.Errorf(api.CodeInvalid, "%q has a worktree already, whose base is not %s: leave the base out, or name another branch", w.Branch, asked)
	default:
		return own.recordBirth(born, base)
	}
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

// create returns what it has made, also when it fails.
func (g Git) create(ctx context.Context, c Checkout, plan Plan, from start, others []api.Worktree) (u Unfinished, err error) {
	u = Unfinished{Project: c.Project, From: c.Root, Branch: plan.Branch, Commit: from.commit, Birth: from.base, Copy: plan.Copy}
	// Its reflog tells a branch that was merged from one that never had a commit.
	branch := []string{"branch", "--create-reflog", "--no-track", plan.Branch, from.commit}
	if from.remote != "" {
		branch = []string{"branch", "--create-reflog", "--track", plan.Branch, from.remote}
	}
	_, noKeys := os.Stat(filepath.Join(c.common, cryptFolder))
	u.Adopted, u.Encrypted = from.commit == "", noKeys == nil
	if u.Path, err = claimFolder(plan.Parent, c.Project, plan.Branch, others); err != nil {
		return Unfinished{}, err
	}
	if err := plan.Note(u); err != nil {
		return u, err
	}
	if u.Commit != "" {
		// Not to be interrupted, or nobody could know whose branch it is.
		if _, err := g.run(context.WithoutCancel(ctx), call{dir: c.Root, write: true}, branch...); err != nil {
			u.Commit = ""
			return u, err
		}
	}
	plan.Step("Checking out files")
	if u.Encrypted {
		return u, g.addEncrypted(ctx, c, u)
	}
	_, err = g.run(ctx, call{dir: c.Root, write: true}, "worktree", "add", "--quiet", u.Path, u.Branch)
	return u, err
}

// cryptFolder has the keys of git-crypt, which looks for it in each worktree's own git folder.
const cryptFolder = "git-crypt"

// addEncrypted gives a worktree the keys before its files. It is locked until it has both.
func (g Git) addEncrypted(ctx context.Context, c Checkout, u Unfinished) error {
	if _, err := g.run(ctx, call{dir: c.Root, write: true}, "worktree", "add", "--quiet", "--no-checkout", "--lock", u.Path, u.Branch); err != nil {
		return err
	}
	made, ok := checkoutAt(u.Path)
	if !ok {
		return fmt.Errorf("git did not make %s", u.Path)
	}
	keys, own := filepath.Join(c.common, cryptFolder), filepath.Join(made.gitDir, cryptFolder)
	if os.Symlink(filepath.Join("..", "..", cryptFolder), own) != nil { // Windows may not allow links
		if err := errors.Join(os.Mkdir(own, 0o700), os.CopyFS(own, os.DirFS(keys))); err != nil {
			return err
		}
	}
	if _, err := g.run(ctx, call{dir: u.Path, write: true}, "checkout", "--quiet", "--force", "--no-recurse-submodules"); err != nil {
		return err
	}
	_, err := g.run(ctx, call{dir: c.Root, write: true}, "worktree", "unlock", u.Path)
	return err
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
	if rel, err := filepath.Rel(c.Root, resolve(folder)); err == nil && filepath.IsLocal(rel) {
		if info, err := os.Stat(filepath.Join(root, rel)); err == nil && info.IsDir() {
			return filepath.Join(root, rel)
		}
	}
	return root
}
