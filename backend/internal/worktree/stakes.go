package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// Stakes are all that exists only in a worktree, as in api.Removal. The host adds what git cannot know.
type Stakes struct {
	Uncommitted, Ignored, Stashed, Unmerged, Stranded, Nested []string
	Comments, Running, Ended                                  []string
}

func (s Stakes) lists() [][]string {
	return [][]string{s.Uncommitted, s.Ignored, s.Stashed, s.Unmerged, s.Stranded, s.Nested, s.Comments, s.Running, s.Ended}
}

// Beyond reports whether s has anything that known has not.
func (s Stakes) Beyond(known Stakes) bool {
	before := known.lists()
	for i, list := range s.lists() {
		sorted := slices.Sorted(slices.Values(before[i]))
		if slices.ContainsFunc(list, func(name string) bool { _, found := slices.BinarySearch(sorted, name); return !found }) {
			return true
		}
	}
	return false
}

// Doomed is a worktree that somebody wants removed, with what that would cost.
type Doomed struct {
	Stakes
	Checkout
	Missing, Merged bool
	branch, base    string
	spentAt         string // the branch's commit, if Berth made the branch and it holds nothing of its own
}

// Describe names the stakes. Its Stamp also covers all else that the person is told.
func (d Doomed) Describe(told ...any) api.Removal {
	return api.Removal{
		Branch: pathname.Text(d.branch), Path: pathname.Text(d.Root), Base: pathname.Text(d.base), Merged: d.Merged,
		Uncommitted: firstNames(d.Uncommitted), Ignored: firstNames(d.Ignored), Stashed: firstNames(d.Stashed),
		Unmerged: firstNames(d.Unmerged), Stranded: firstNames(d.Stranded), Nested: firstNames(d.Nested),
		Comments: firstNames(d.Comments), Running: firstNames(d.Running), Ended: firstNames(d.Ended),
		Stamp: stamp(d.Root, d.lists(), told),
	}
}

// Inspect finds the worktree with a branch or a path, and all that exists only in it.
func (g Git) Inspect(ctx context.Context, c Checkout, which string) (Doomed, error) {
	list, err := g.List(ctx, c)
	if err != nil {
		return Doomed{}, err
	}
	w, err := pick(c, list, which)
	if err != nil {
		return Doomed{}, err
	}
	own, registered := c.of(w)
	switch found, _ := checkoutAt(w.Path); {
	case w.Main:
		return Doomed{}, api.Errorf(api.CodeInvalid, "%s is the repository's main folder, which is never removed", w.Path)
	case w.Locked:
		return Doomed{}, api.Errorf(api.CodeRefused, "%s is locked: `git worktree unlock` releases it", w.Path)
	case !registered || present(w.Path) && found != own:
		return Doomed{}, api.Errorf(api.CodeRefused, "%s is no longer a worktree of this repository: `git worktree repair` may mend it", w.Path)
	case Contains(w.Path, c.common):
		return Doomed{}, api.Errorf(api.CodeRefused, "%s has the repository itself inside it, so it is never removed", w.Path)
	}
	d := Doomed{Checkout: own, Missing: w.Missing, branch: w.Branch}
	if w.Missing {
		own = own.withoutFiles()
	} else if err := g.inspectFiles(ctx, &d, list); err != nil {
		return Doomed{}, err
	}
	g, discard, err := g.Scratch(ctx, own)
	if err != nil {
		return Doomed{}, err
	}
	defer discard()
	return d, g.inspectCommits(ctx, &d, own)
}

func (g Git) inspectFiles(ctx context.Context, d *Doomed, list []api.Worktree) error {
	roots := []string{d.Root}
	for _, w := range list {
		if w.Path == d.Root || w.Missing || !Contains(d.Root, w.Path) {
			continue
		}
		if w.Locked {
			return api.Errorf(api.CodeRefused, "%s has the locked worktree %s inside it: `git worktree unlock` releases that", d.Root, w.Path)
		}
		roots, d.Nested = append(roots, w.Path), append(d.Nested, d.relative(w.Path))
	}
	for _, root := range roots {
		if c, ok := checkoutAt(root); ok {
			if err := g.looseFiles(ctx, d, c, &sieve{root: root, original: d.Project, copies: c.copies(), apart: roots}); err != nil {
				return err
			}
		}
	}
	d.Uncommitted = slices.DeleteFunc(d.Uncommitted, func(name string) bool { return slices.Contains(d.Nested, name) })
	slices.Sort(d.Uncommitted)
	d.Uncommitted = slices.Compact(d.Uncommitted)
	return nil
}

// relative returns the name in d of a folder, with a "/" at its end, or "" for its top.
func (d *Doomed) relative(dir string) string {
	rel, _ := filepath.Rel(d.Root, dir)
	return strings.TrimPrefix(filepath.ToSlash(rel)+"/", "./")
}

// looseFiles adds the files of c, which is d or lies in it. It spells out every option that the user's
// configuration could use to hide a file. Without its filter an encrypted file may pass for an edited
// one, so filters also run untrusted where they ran when Berth made the worktree.
func (g Git) looseFiles(ctx context.Context, d *Doomed, c Checkout, spare *sieve) error {
	own := present(filepath.Join(d.gitDir, birthFile))
	read := func(args ...string) (string, error) {
		return g.run(ctx, call{dir: c.Root, write: own, limit: maxListing, env: []string{"GIT_OPTIONAL_LOCKS=0"}}, args...)
	}
	out, err := read("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	prefix := d.relative(c.Root)
	for _, entry := range split(out, "\x00") {
		if name, ignored := strings.CutPrefix(entry, "!! "); !ignored {
			d.Uncommitted = append(d.Uncommitted, prefix+entry[min(3, len(entry)):])
		} else if spare.precious(name) {
			d.Ignored = append(d.Ignored, prefix+name)
		}
	}
	// Status overlooks a file marked assume-unchanged or skip-worktree, and what is inside a submodule.
	if out, err = read("ls-files", "-z", "-v", "--stage"); err != nil {
		return err
	}
	for _, entry := range split(out, "\x00") {
		meta, name, _ := strings.Cut(entry, "\t")
		switch f := strings.Fields(meta); { // tag, mode, id, stage
		case len(f) < 3:
		case f[1] == modeSubmodule:
			if err := g.inspectSubmodule(ctx, d, filepath.Join(c.Root, name), filepath.Join(spare.original, name)); err != nil {
				return err
			}
		case f[0] != "H" && present(filepath.Join(c.Root, name)):
			if id, _ := read("hash-object", "--", name); id != f[2]+"\n" {
				d.Uncommitted = append(d.Uncommitted, prefix+name)
			}
		}
	}
	return nil
}

// inspectSubmodule also adds commits, as a worktree has a clone of its own of each submodule.
func (g Git) inspectSubmodule(ctx context.Context, d *Doomed, root, original string) error {
	c, ok := checkoutAt(root)
	if !ok {
		if inside, _ := os.ReadDir(root); len(inside) > 0 {
			d.Ignored = append(d.Ignored, d.relative(root))
		}
		return nil
	}
	commits, err := g.subjects(ctx, root, "--all", "--not", "--remotes")
	if _, filled := checkoutAt(original); filled && err == nil && len(commits) > 0 {
		// What the main folder's clone leads to is safe too.
		held, _ := g.line(ctx, original, "rev-parse", "HEAD", "--all")
		commits, err = g.subjects(ctx, root, append([]string{"--ignore-missing", "--all", "--not", "--remotes"}, strings.Fields(held)...)...)
	}
	if err != nil {
		return err
	}
	for _, commit := range commits {
		d.Stranded = append(d.Stranded, commit+" (in "+d.relative(root)+")")
	}
	return g.looseFiles(ctx, d, c, &sieve{root: root, original: original})
}

// subjects lists commits for a person to read.
func (g Git) subjects(ctx context.Context, dir string, revisions ...string) ([]string, error) {
	out, err := g.run(ctx, call{dir: dir}, slices.Concat([]string{"log", "--no-show-signature", "--encoding=UTF-8", "--format=%h %s"}, revisions, []string{"--"})...)
	return split(out, "\n"), err
}

// unheld begins the revisions that leave out every commit that outlasts a worktree.
var unheld = []string{"--not", "--branches", "--tags", "--remotes"}

func (g Git) inspectCommits(ctx context.Context, d *Doomed, c Checkout) error {
	p, err := g.locate(ctx, c)
	if err != nil || p.head == "" {
		return err
	}
	d.base = p.baseName()
	targets, err := g.targets(ctx, c, p)
	if err != nil {
		return err
	}
	if d.Merged, err = g.merged(ctx, c, p, targets); err != nil {
		return err
	}
	if !d.Merged {
		if d.Unmerged, err = g.unmerged(ctx, c, p); err != nil {
			return err
		}
	}
	born, _ := c.birth()
	ours := born != "" && (born == p.branch || g.renamed(ctx, c.Root, heads+born) == heads+p.branch)
	if ours && len(d.Unmerged) == 0 && !p.adrift {
		d.spentAt = p.head
	}
	if d.Stashed, err = g.autostashed(ctx, c); err != nil {
		return err
	}
	stranded, err := g.stranded(ctx, c, p)
	d.Stranded = append(d.Stranded, stranded...)
	return err
}

// unmerged lists the commits that are in neither the base nor the default branch. Without a base
// branch, any other branch will do.
func (g Git) unmerged(ctx context.Context, c Checkout, p position) ([]string, error) {
	if p.branch == "" {
		return g.subjects(ctx, c.Root, append([]string{p.head}, unheld...)...)
	}
	refs, err := g.refs(ctx, c.Root, heads, origin)
	if err != nil {
		return nil, err
	}
	// A bare commit is no base here: nothing may hold on to it once the branch is gone.
	bases := slices.DeleteFunc(slices.Clone(p.bases), func(name string) bool { return !strings.HasPrefix(name, "refs/") })
	if main := c.defaultBranch(refs); len(bases) == 0 {
		bases = []string{"--exclude=" + p.branch, "--branches"}
	} else if main != "" && main != heads+p.branch {
		bases = append(bases, main)
	}
	return g.subjects(ctx, c.Root, append([]string{cmp.Or(p.parked, p.head), "--not"}, bases...)...)
}

// leftDetached is the entry of HEAD's reflog for leaving a commit that no branch was on.
var leftDetached = regexp.MustCompile(`^checkout: moving from ([0-9a-f]{40,64}) to `)

// stranded lists the commits that only the worktree's own reflog and refs lead to. Those that an
// amendment or a rebase has replaced, or that were picked into HEAD, are not missed.
func (g Git) stranded(ctx context.Context, c Checkout, p position) ([]string, error) {
	out, err := g.run(ctx, call{dir: c.Root}, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	tips := []string{"--ignore-missing", "--glob=refs/worktree"}
	for _, entry := range split(out, "\n") {
		if m := leftDetached.FindStringSubmatch(entry); m != nil && !slices.Contains(tips, m[1]) {
			if picked, _ := g.absorbed(ctx, c.Root, m[1], p.head); !picked { // in doubt it is named
				tips = append(tips, m[1])
			}
		}
	}
	if p.adrift {
		return g.subjects(ctx, c.Root, slices.Concat(tips, []string{p.head}, unheld)...)
	}
	return g.subjects(ctx, c.Root, slices.Concat(tips, unheld, []string{p.head})...)
}

// autostashed lists the files whose edits git has set aside for a rebase or a merge. They are on no stash list.
func (g Git) autostashed(ctx context.Context, c Checkout) (files []string, err error) {
	merging, _ := g.commitOf(ctx, c.Root, "MERGE_AUTOSTASH") // there is seldom one
	for _, stash := range []string{
		firstLine(filepath.Join(c.gitDir, "rebase-merge", "autostash")), firstLine(filepath.Join(c.gitDir, "rebase-apply", "autostash")), merging,
	} {
		for _, state := range []string{stash, stash + "^2"} { // the files, and the index
			if objectID.MatchString(stash) {
				paths, err := g.differing(ctx, c.Root, stash+"^", state)
				if err != nil {
					return nil, err
				}
				files = append(files, paths...)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
