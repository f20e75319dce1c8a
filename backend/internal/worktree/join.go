package worktree

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"berth/backend/api"
)

// ErrMoved says that a branch is no longer where its Task saw it.
var ErrMoved = errors.New("the branch has moved")

// Joined is what a branch and its base come to together.
type Joined struct {
	Tree string
	// Behind says that the branch lacks commits of the base, and Adds that the base lacks changes of the branch.
	Behind, Adds bool
}

// Join merges the branch and its base with the user's merge drivers, and changes no file, index or ref.
func (t Task) Join(ctx context.Context) (j Joined, err error) {
	if t.BaseTip == "" {
		return j, t.Landable()
	}
	baseTree, err := t.treeAt(ctx, t.BaseTip)
	if err != nil {
		return j, err
	}
	j.Behind = !t.Has(ctx, t.Head, t.BaseTip)
	if j.Behind {
		j.Tree, err = t.mergeWithBase(ctx)
	} else {
		j.Tree, err = t.treeAt(ctx, t.Head)
	}
	j.Adds = j.Tree != baseTree
	return j, err
}

func (t Task) mergeWithBase(ctx context.Context) (tree string, err error) {
	if _, err := t.git.line(ctx, t.Root, "merge-base", t.Head, t.BaseTip); saidNo(err) {
		return "", Hitchf(api.HitchOther, "%s and %s have no history in common.", t.Branch, t.Base)
	}
	out, err := t.git.run(ctx, call{dir: t.Root, write: true}, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", t.Head, t.BaseTip)
	fields := slices.DeleteFunc(split(out, "\x00"), func(field string) bool { return field == "" })
	if failure, ok := errors.AsType[*exitError](err); ok && failure.code == usageCode {
		return "", api.Errorf(api.CodeFailed, "landing needs git 2.38 or newer, which can merge without a checkout")
	}
	switch {
	case len(fields) == 0:
		return "", fmt.Errorf("cannot merge %s and %s: %w", t.Branch, t.Base, err)
	case saidNo(err):
		return "", t.conflict(asNamed(fields[1:]))
	}
	return fields[0], err
}

// conflict is the Hitch of files that conflict with the base.
func (t Task) conflict(files []string) *Hitch {
	h := Hitchf(api.HitchConflict, "%s conflicts with %s.", t.Branch, t.Base).naming(files)
	h.Step = api.StepUpdate
	h.Prompt = fmt.Sprintf("This branch conflicts with its base, %s. In this worktree, commit anything uncommitted, run `git merge --no-ff --no-edit %s`, "+
		"resolve each conflict so that the intent of both sides is kept, run the tests, and commit the merge. Do not change %[1]s, and do not push.",
		t.Base, shellWord(t.baseRef)) + h.fileList()
	return h
}

// Update merges the base into the branch. The merge is whole before any file changes, so none is ever left half done.
func (t Task) Update(ctx context.Context, j Joined) (err error) {
	to := t.BaseTip
	if !t.Has(ctx, t.BaseTip, t.Head) {
		if to, err = t.makeMerge(ctx, j.Tree, fmt.Sprintf("Merge branch '%s' into %s", t.Base, t.Branch), t.Head, t.BaseTip); err != nil {
			return err
		}
	}
	return t.moveBranch(ctx, to)
}

// moveBranch takes the submodules along. The next commit would otherwise set them back.
func (t Task) moveBranch(ctx context.Context, to string) error {
	changes, err := t.git.deltas(ctx, t.Root, t.Head, to)
	if err != nil {
		return err
	}
	if err := t.git.fastForward(ctx, t.Checkout, heads+t.Branch, t.Head, to); err != nil {
		return err
	}
	var moved []string
	for _, d := range changes {
		if _, there := checkoutAt(filepath.Join(t.Root, d.new.path)); there && d.new.mode == modeSubmodule {
			moved = append(moved, d.new.path)
		}
	}
	if len(moved) == 0 {
		return nil
	}
	d, err := t.git.act(context.WithoutCancel(ctx), action{dir: t.Root},
		append([]string{"submodule", "update", "--checkout", "--recursive", "--"}, literal(moved...)...)...)
	if err != nil || d.code == 0 {
		return err
	}
	h := Hitchf(api.HitchOther, "A submodule could not be brought up to date. Do that before the next commit, which would set it back.").naming(moved).showing(d)
	h.Prompt = "Submodules in this worktree are behind the commits that its branch records. Get `git submodule update` to succeed for them, and lose no edit." + h.fileList()
	return h
}

// Merge moves the base to a commit that has the branch merged in, and returns that. It makes a merge
// commit, unless the branch simply continues the base and merge.ff allows a fast-forward.
func (t Task) Merge(ctx context.Context, j Joined) (commit string, err error) {
	commit = t.Head
	if !t.continuesBase(ctx) || t.settingOf(ctx, "merge.ff", "--type=bool-or-str") == "false" {
		if commit, err = t.makeMerge(ctx, j.Tree, fmt.Sprintf("Merge branch '%s' into %s", t.Branch, t.Base), t.BaseTip, t.Head); err != nil {
			return "", err
		}
	}
	return commit, t.moveBase(ctx, commit)
}

// continuesBase reports whether the branch is a straight line of commits from the base's last.
func (t Task) continuesBase(ctx context.Context) bool {
	merges, err := t.git.line(ctx, t.Root, "rev-list", "--merges", "--max-count=1", t.BaseTip+".."+t.Head, "--")
	return err == nil && merges == "" && t.Has(ctx, t.Head, t.BaseTip)
}

func (t Task) makeMerge(ctx context.Context, tree, message string, parents ...string) (string, error) {
	if err := t.runHook(ctx, "merge", "pre-merge-commit"); err != nil {
		return "", err
	}
	return t.makeCommit(ctx, tree, message, true, parents...)
}

func (t Task) runHook(ctx context.Context, what, name string, args ...string) error {
	d, err := t.git.act(ctx, action{dir: t.Root}, append([]string{"hook", "run", "--ignore-missing", name, "--"}, args...)...)
	if err == nil && d.code != 0 {
		return hookHitch(what, d)
	}
	return err
}

// makeCommit makes a commit that no ref leads to yet, as the user, and signed if they sign. With vetted,
// their commit-msg hook sees its message.
func (t Task) makeCommit(ctx context.Context, tree, message string, vetted bool, parents ...string) (string, error) {
	if err := t.identified(ctx); err != nil {
		return "", err
	}
	file, discard, err := t.git.messageFile(message)
	if err != nil {
		return "", err
	}
	defer discard()
	if vetted {
		if err := t.runHook(ctx, "message", "commit-msg", file); err != nil {
			return "", err
		}
	}
	args := []string{"commit-tree", "-F", file}
	if t.settingOf(ctx, "commit.gpgSign", "--type=bool") == "true" {
		args = append(args, "-S")
	}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	d, err := t.git.act(ctx, action{dir: t.Root, answers: true}, append(args, tree)...)
	if err == nil && d.code != 0 {
		err = Hitchf(api.HitchOther, "Git could not make the commit.").showing(d)
	}
	return d.answer, err
}

// Holds reports whether the worktree's last commit, and its tracked files, are the joined ones.
func (t Task) Holds(ctx context.Context, j Joined) (bool, error) {
	tree, err := t.treeAt(ctx, "HEAD")
	if err != nil || tree != j.Tree {
		return false, err
	}
	return t.unedited(ctx)
}
