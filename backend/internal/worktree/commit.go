package worktree

import (
	"context"
	"slices"
	"strings"

	"berth/backend/api"
)

// Of files that git does not track, a commit takes none that is larger, and no more than so many.
const (
	maxCommitNewBytes = 100 << 20
	maxCommitNewFiles = 10_000
)

// Commit commits all that is uncommitted, as the user. If that fails, the index is as it was.
func (t Task) Commit(ctx context.Context, message string) (committed bool, err error) {
	g := t.git
	if err := awaitIndex(ctx, t.Checkout); err != nil {
		return false, err
	}
	changed, untracked, err := t.Uncommitted(ctx)
	if err != nil || len(changed)+len(untracked) == 0 {
		return false, err
	}
	if err := t.vetNew(ctx, untracked); err != nil {
		return false, err
	}
	if err := t.vetEdits(ctx); err != nil {
		return false, err
	}
	if err := t.identified(ctx); err != nil {
		return false, err
	}
	file, discard, err := g.messageFile(message)
	if err != nil {
		return false, err
	}
	defer discard()
	writing := action{dir: t.Root, config: []string{"index.sparse=false"}} // git 2.39 crashes on an announced file outside a sparse index
	// "commit --all" changes the index only if it succeeds, and takes those new files that are announced.
	if len(untracked) > 0 {
		lasting := context.WithoutCancel(ctx)
		defer func() {
			if now, _ := g.line(lasting, t.Root, "rev-parse", "HEAD"); !committed && now == t.Head {
				_, _ = g.run(lasting, call{dir: t.Root, write: true, stdin: joinFields(untracked)}, "update-index", "--force-remove", "-z", "--stdin")
			}
		}()
		d, err := g.act(lasting, writing, "add", "--intent-to-add", "--ignore-removal", "--sparse", "--", ".")
		if err != nil {
			return false, err
		}
		if d.code != 0 {
			return false, Hitchf(api.HitchOther, "Git could not add the new files.").showing(d)
		}
	} else if same, err := t.unedited(ctx); err != nil || same {
		return false, err // only the index differs
	}
	all := "--all"
	if sparse, _ := g.line(ctx, t.Root, "config", "--type=bool", "core.sparseCheckout"); sparse == "true" {
		all = "." // --all passes over what has changed outside the sparse folders
	}
	d, err := g.act(ctx, writing, "commit", "--quiet", "--cleanup=whitespace", "--file", file, all)
	switch {
	case err != nil:
		return false, err
	case d.code == 0:
		return true, nil
	case d.code == 1 && g.hasHook(ctx, t.Checkout, "pre-commit", "prepare-commit-msg", "commit-msg"):
		return false, hookHitch("commit", d)
	}
	return false, Hitchf(api.HitchOther, "Git could not commit.").showing(d)
}

// unedited reports whether the tracked files are as the last commit has them, whatever the index has.
func (t Task) unedited(ctx context.Context) (bool, error) {
	d, err := t.git.act(ctx, action{dir: t.Root}, "diff", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "HEAD", "--")
	return d.code == 0, err
}

func (t Task) identified(ctx context.Context) error {
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := t.git.run(ctx, call{dir: t.Root, write: true}, "var", who); err != nil && ctx.Err() == nil {
			return Hitchf(api.HitchOther, "Git does not know who you are. Set user.name and user.email in its configuration.")
		}
	}
	return ctx.Err()
}

// vetNew refuses new files that nobody would want in a history unasked, since they can't be taken out again.
func (t Task) vetNew(ctx context.Context, untracked []string) error {
	var copied, huge, repositories, folders []string
	copies := t.copies()
	for _, name := range untracked {
		top, _, _ := strings.Cut(name, "/")
		folders = append(folders, top)
		switch f, _ := measure(t.Checkout, name, true); {
		case copies[name] != "":
			copied = append(copied, name)
		case f.Why == api.OmitRepository:
			repositories = append(repositories, name)
		case f.Bytes > maxCommitNewBytes:
			huge = append(huge, name)
		}
	}
	filters, err := t.git.filterNames(ctx, t.Checkout, huge)
	if err != nil {
		return err
	}
	huge = slices.DeleteFunc(huge, func(name string) bool { return filters[name] == "lfs" })
	var h *Hitch
	switch {
	case len(copied) > 0:
		h = Hitchf(api.HitchOther, "An ignored file that was copied from the main folder is no longer ignored, and may hold secrets. "+
			"Ignore it again, or stage it if it belongs in the history.").naming(copied)
	case len(repositories) > 0:
		h = Hitchf(api.HitchOther, "A new folder is a repository of its own, so a commit would not hold its files. Ignore it, or make it a submodule.").naming(repositories)
	case len(huge) > 0:
		h = Hitchf(api.HitchOther, "A new file is over %d MiB. Ignore it, or stage it if it belongs in the history.", maxCommitNewBytes>>20).naming(huge)
	case len(untracked) > maxCommitNewFiles:
		h = Hitchf(api.HitchOther, "There are over %d new files. Ignore them, or stage those that belong in the history.", maxCommitNewFiles).naming(slices.Compact(folders))
	default:
		return nil
	}
	h.Prompt = "The work in this worktree could not be committed. " + h.Message + " Delete nothing." + h.fileList()
	return h
}

// vetEdits refuses to commit a conflict that nobody has resolved, such as one from a stash.
func (t Task) vetEdits(ctx context.Context) error {
	g, discard, err := t.git.Scratch(ctx, t.Checkout)
	if err != nil {
		return err
	}
	defer discard()
	now, err := g.Snapshot(ctx, t.Checkout)
	if err != nil {
		return err
	}
	t.git = g
	return t.VetMarkers(ctx, t.Head, now.Tree)
}

// VetMarkers refuses files that have gained conflict markers between two trees. A file that is meant to
// have them says so as it would to git, with the attribute conflict-marker-size.
func (t Task) VetMarkers(ctx context.Context, from, to string) error {
	out, err := t.git.diffTree(ctx, t.Root, maxListing, "-z", "--name-only", "--diff-filter=AM", "-G^(<<<<<<<|>>>>>>>) ", from, to, "--")
	if err != nil {
		return err
	}
	var marked []string
	for _, name := range split(out, "\x00") {
		size, err := t.git.fields(ctx, t.Root, "check-attr", "-z", "conflict-marker-size", "--", name)
		if err != nil {
			return err
		}
		if !slices.Contains(size, "unspecified") {
			continue
		}
		before, _ := t.git.run(ctx, call{dir: t.Root}, "cat-file", "blob", from+":"+name) // it may be new
		after, err := t.git.run(ctx, call{dir: t.Root}, "cat-file", "blob", to+":"+name)
		if err != nil {
			return err
		}
		if conflictsIn(after) > conflictsIn(before) {
			marked = append(marked, name)
		}
	}
	if len(marked) == 0 {
		return nil
	}
	h := Hitchf(api.HitchConflict, "Conflict markers are left in the work.").naming(marked)
	h.Prompt = "Files in this worktree still have conflict markers. Resolve each conflict so that the intent of both sides is kept, " +
		"remove the markers, and commit. Do not push." + h.fileList()
	return h
}

func conflictsIn(text string) int {
	return min(strings.Count("\n"+text, "\n<<<<<<< "), strings.Count(text, "\n>>>>>>> "))
}
