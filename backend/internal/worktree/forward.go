package worktree

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// BaseFolder returns the checkout that has the base, if one does. Moving a branch under a merge or
// a rebase would wreck that, so it is a Hitch.
func (t Task) BaseFolder(ctx context.Context) (c Checkout, found bool, err error) {
	list, err := t.git.List(ctx, t.Checkout)
	if err != nil {
		return c, false, err
	}
	for _, w := range list {
		other, ok := checkoutAt(w.Path)
		if !ok || other.common != t.common {
			if heads+w.Branch == t.baseRef && w.Locked {
				return c, false, Hitchf(api.HitchInTheWay, "%s is checked out in %s, which cannot be reached.", t.Base, pathname.Text(w.Path))
			}
			continue
		}
		holds := heads+w.Branch == t.baseRef
		for _, name := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			holds = holds || strings.TrimPrefix(firstLine(filepath.Join(other.gitDir, name)), heads) == t.Base
		}
		switch doing := stoppedIn(other); {
		case !holds:
		case doing != "":
			return c, false, Hitchf(api.HitchInTheWay, "%s is in the middle of %s, in %s.", t.Base, doing, pathname.Text(w.Path))
		case found:
			return c, false, Hitchf(api.HitchInTheWay, "%s is checked out in both %s and %s.", t.Base, pathname.Text(c.Root), pathname.Text(w.Path))
		default:
			c, found = other, true
		}
	}
	return c, found, nil
}

// Clear says what keeps c, the base's folder, from taking the joined files, if anything does.
func (t Task) Clear(ctx context.Context, c Checkout, j Joined) error {
	if err := awaitIndex(ctx, c); err != nil {
		return err
	}
	_, err := t.git.planMove(ctx, c, t.baseRef, t.BaseTip, j.Tree)
	return err
}

func (t Task) moveBase(ctx context.Context, to string) error {
	c, found, err := t.BaseFolder(ctx)
	if err == nil {
		err = t.shareSubmoduleCommits(ctx, to, t.Project, cmp.Or(c.Root, t.Project))
	}
	if err != nil {
		return err
	}
	if found {
		return t.git.fastForward(ctx, c, t.baseRef, t.BaseTip, to)
	}
	ctx = context.WithoutCancel(ctx)
	d, err := t.git.act(ctx, action{dir: t.Root}, "update-ref", "-m", "land "+t.Branch, t.baseRef, to, t.BaseTip)
	switch {
	case err != nil || d.code == 0:
		return err
	case !t.git.stillAt(ctx, t.Checkout, t.baseRef, t.BaseTip):
		return ErrMoved
	}
	return Hitchf(api.HitchOther, "Git could not move %s.", t.Base).showing(d)
}

func (g Git) stillAt(ctx context.Context, c Checkout, ref, commit string) bool {
	now, _ := g.line(ctx, c.Root, "rev-parse", "--verify", ref)
	return now == commit
}

// fastForward moves the branch that c has checked out on to a later commit, with its files. One git does
// all of that, and outlives a host that is killed. If it fails, what it has written is taken back.
func (g Git) fastForward(ctx context.Context, c Checkout, ref, from, to string) error {
	if err := awaitIndex(ctx, c); err != nil {
		return err
	}
	changes, err := g.planMove(ctx, c, ref, from, to)
	if err != nil {
		return err
	}
	if head, _ := g.line(ctx, c.Root, "symbolic-ref", "--quiet", "HEAD"); head != ref || !g.stillAt(ctx, c, ref, from) {
		return ErrMoved
	}
	ctx = context.WithoutCancel(ctx)
	var config []string
	if !strings.Contains(ref, "=") {
		config = []string{"branch." + shortName(ref) + ".mergeOptions="}
	}
	found := map[string]Loose{}
	for _, d := range changes {
		found[d.new.path], _ = measure(c, d.new.path, false)
	}
	d, err := g.act(ctx, action{dir: c.Root, config: config},
		"merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", to)
	if _, absent := g.line(ctx, c.Root, "merge-base", "--is-ancestor", to, ref); absent == nil {
		return nil // whatever became of the hook that follows a merge
	}
	if !g.stillAt(ctx, c, ref, from) {
		return ErrMoved
	}
	edited, stuck := g.takeBackMove(ctx, c, from, changes, found)
	switch {
	case len(stuck) > 0:
		return Hitchf(api.HitchOther, "Git could not move %s, nor put back these files in %s. They had no edits, so `git restore` mends them.",
			shortName(ref), pathname.Text(c.Root)).naming(stuck).showing(d)
	case err != nil:
		return err
	case len(edited) > 0:
		return editsInTheWay(c, edited)
	}
	return Hitchf(api.HitchOther, "Git could not move %s.", shortName(ref)).showing(d)
}

func editsInTheWay(c Checkout, names []string) *Hitch {
	slices.Sort(names)
	return Hitchf(api.HitchInTheWay, "Uncommitted files in %s are in the way. Commit them, or move them aside.", pathname.Text(c.Root)).
		naming(slices.Compact(names))
}

// planMove returns what changes in c as its branch moves, or a Hitch that names every file that would be overwritten.
func (g Git) planMove(ctx context.Context, c Checkout, ref, from, to string) ([]delta, error) {
	changes, err := g.deltas(ctx, c.Root, from, to)
	if err != nil {
		return nil, err
	}
	changed, _, err := g.edits(ctx, c, "--untracked-files=no", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	touched, folders, leaving := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, d := range changes {
		touched[d.new.path] = true
		if !d.new.exists() {
			leaving[strings.ToLower(d.old.path)] = true // where case does not count, a new name may find the old file
			continue
		}
		for dir := path.Dir(d.new.path); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	names := slices.DeleteFunc(changed, func(name string) bool { return !touched[name] && !folders[name] })
	stays := func(name string) bool { return !leaving[strings.ToLower(name)] }
	for dir := range folders {
		if info, err := os.Lstat(filepath.Join(c.Root, dir)); err == nil && !info.IsDir() && stays(dir) {
			names = append(names, dir)
		}
	}
	for _, d := range changes {
		if !d.old.exists() && !d.submodule() && !below(d.new.path, func(dir string) bool { return touched[dir] }) {
			names = append(names, slices.DeleteFunc(filesAt(c, d.new.path), func(name string) bool { return !stays(name) })...)
		}
	}
	switch {
	case len(names) == 0:
		return changes, nil
	case !g.stillAt(ctx, c, ref, from):
		return nil, ErrMoved
	case g.staged(ctx, c, to, touched):
		return nil, nil // the power failed between the files and the branch, and only that is left to move
	}
	return nil, editsInTheWay(c, names)
}

// filesAt returns the file at a path of a checkout, or those in the folder there.
func filesAt(c Checkout, name string) (names []string) {
	_ = filepath.WalkDir(filepath.Join(c.Root, name), func(full string, entry fs.DirEntry, err error) error {
		if rel, _ := filepath.Rel(c.Root, full); err == nil && !entry.IsDir() {
			names = append(names, filepath.ToSlash(rel))
		}
		return nil
	})
	return names
}

// staged reports whether the index of c has each of paths as a tree does.
func (g Git) staged(ctx context.Context, c Checkout, tree string, paths map[string]bool) bool {
	unlike, err := g.fields(ctx, c.Root, "diff-index", "-z", "--cached", "--name-only", tree, "--")
	return err == nil && !slices.ContainsFunc(unlike, func(name string) bool { return paths[name] })
}

// takeBackMove restores the files that a failed move has written or deleted. found has them as they were
// before it. It leaves alone any that somebody has edited, and returns those, and those that it could not restore.
func (g Git) takeBackMove(ctx context.Context, c Checkout, from string, changes []delta, found map[string]Loose) (edited, stuck []string) {
	changes = slices.DeleteFunc(slices.Clone(changes), delta.submodule)
	var before, after []side
	for _, d := range changes {
		before, after = append(before, d.old), append(after, d.new)
	}
	asBefore, asAfter := g.alike(ctx, c, before), g.alike(ctx, c, after)
	changed, _, _ := g.edits(ctx, c, "--untracked-files=no", "--ignore-submodules=all")
	slices.Sort(changed)
	var added, replaced []string
	for _, d := range changes {
		name := d.new.path
		_, listed := slices.BinarySearch(changed, name)
		switch exists := isFile(c, name); {
		case exists && asBefore[name], !exists && !listed:
		case exists && (found[name].unchangedIn(c) || !asAfter[name] && !g.cutShort(ctx, c, d.new)):
			edited = append(edited, name)
		case d.old.exists():
			replaced = append(replaced, name)
		default:
			added = append(added, name)
		}
	}
	if root, err := os.OpenRoot(c.Root); err == nil { // the new ones first, which makes room on a full disk
		defer root.Close()
		for _, name := range added {
			if isFile(c, name) && removeWithFolders(root, name) != nil {
				stuck = append(stuck, name)
			}
		}
	}
	write := func(paths []string, args ...string) error {
		_, err := g.run(ctx, call{dir: c.Root, write: true, stdin: joinFields(paths), config: []string{"core.hooksPath=" + os.DevNull}}, args...)
		return err
	}
	if len(added) > 0 {
		_ = write(added, "update-index", "--force-remove", "-z", "--stdin") // an index that can't be written never had them
	}
	if len(replaced) > 0 && write(literal(replaced...), "restore", "--source", from, "--staged", "--worktree",
		"--no-recurse-submodules", "--pathspec-from-file=-", "--pathspec-file-nul") != nil {
		stuck = append(stuck, replaced...)
	}
	return edited, stuck
}

// cutShort reports whether a file is only the beginning of a side, as when the disk filled up under git.
func (g Git) cutShort(ctx context.Context, c Checkout, s side) bool {
	if f, _ := measure(c, s.path, false); !s.exists() || f.Bytes > maxListing {
		return false
	}
	has, err := os.ReadFile(filepath.Join(c.Root, s.path))
	if err != nil {
		return false
	}
	whole, _ := g.run(ctx, call{dir: c.Root, write: true, limit: len(has) + 1}, "cat-file", "--filters", "--path="+s.path, s.id)
	return len(whole) > len(has) && whole[:len(has)] == string(has)
}

func isFile(c Checkout, name string) bool {
	info, err := os.Lstat(filepath.Join(c.Root, name))
	return err == nil && !info.IsDir()
}

// alike returns the paths of those sides that the files of c are the same as. In doubt, none is.
func (g Git) alike(ctx context.Context, c Checkout, sides []side) map[string]bool {
	same := map[string]bool{}
	var entries []string
	for _, s := range sides {
		if s.exists() {
			same[s.path], entries = true, append(entries, s.mode+" "+s.id+"\t"+s.path)
		}
	}
	x, err := g.newIndex(ctx, c)
	if err != nil {
		return nil
	}
	defer x.discard()
	run := func(stdin string, args ...string) (string, error) {
		return x.git.run(ctx, call{dir: c.Root, write: true, stdin: stdin, config: []string{"core.splitIndex=false", "core.ignoreStat=false"}}, args...)
	}
	if _, err := run(joinFields(entries), "update-index", "-z", "--index-info"); err != nil {
		return nil
	}
	_, _ = run("", "update-index", "-q", "--refresh") // it fails for a file that differs
	unlike, err := run("", "diff-files", "-z", "--name-only")
	if err != nil {
		return nil
	}
	for _, name := range split(unlike, "\x00") {
		delete(same, name)
	}
	return same
}
