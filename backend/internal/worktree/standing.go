package worktree

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// A standing is how a checkout's work relates to its base.
type standing struct {
	position
	history
	root      string
	files     Snapshot // empty if its folder is gone
	dirty     bool
	conflicts []string
	work      footprint // of what the base lacks
}

// history is the part of a standing that follows from commits alone.
type history struct {
	ahead, behind int
	merged        bool
}

// A look is one reading of a repository, whose new objects last until it is over.
type look struct {
	Git
	gauge *Gauge
	c     Checkout
}

func (g *Gauge) begin(ctx context.Context, git Git, c Checkout) (l look, end func(), err error) {
	git, end, err = git.Scratch(ctx, c)
	return look{git, g, c}, end, err
}

// stand measures a checkout. Its files are left alone if they are missing.
func (l look) stand(ctx context.Context, c Checkout, missing bool) (s standing, with comparison, err error) {
	s.root = c.Root
	if missing {
		c = c.withoutFiles()
	}
	if c.Root != l.c.Root {
		l.guard = nil // each worktree may have settings of its own
		if l.Git, err = l.guarded(ctx, c.Root); err != nil {
			return s, with, err
		}
	}
	if s.position, err = l.locate(ctx, c); err != nil {
		return s, with, err
	}
	if with, err = l.compareFrom(ctx, c, s.position, false); err != nil {
		return s, with, err
	}
	if s.history, err = l.historyOf(ctx, c, s.position); err != nil || missing {
		return s, with, err
	}
	if s.files, err = l.Snapshot(ctx, c); err != nil {
		return s, with, err
	}
	if s.dirty, err = l.dirty(ctx, c, s); err != nil || s.head == "" || !c.Linked() {
		return s, with, err
	}
	from := with.from
	if s.merged {
		from = s.head
	}
	s.work, err = recall(l.gauge, []any{"work", from, s.files.Tree}, func() (footprint, error) { return l.footprint(ctx, c.Root, from, s.files.Tree) })
	if err == nil {
		s.conflicts, err = l.conflicts(ctx, c, s)
	}
	return s, with, err
}

func (l look) historyOf(ctx context.Context, c Checkout, p position) (history, error) {
	if p.head == "" || len(p.tips) == 0 {
		return history{}, nil
	}
	targets, err := l.targets(ctx, c, p)
	if err != nil {
		return history{}, err
	}
	return recall(l.gauge, []any{"history", c.gitDir, p, targets}, func() (h history, err error) {
		var failures [3]error
		head := cmp.Or(p.parked, p.head)
		h.ahead, failures[0] = l.count(ctx, c.Root, head, p.tips...)
		h.behind, failures[1] = l.count(ctx, c.Root, p.tips[0], head)
		if c.Linked() {
			h.merged, failures[2] = l.merged(ctx, c, p, targets)
		}
		return h, errors.Join(failures[:]...)
	})
}

// targets returns the commits that a branch may have been merged into. Nothing is merged into a tag or
// a commit, so the default branch stands in for such a base. Work on "origin/x" may be merged into "x".
func (g Git) targets(ctx context.Context, c Checkout, p position) ([]string, error) {
	if len(p.bases) > 0 && strings.HasPrefix(p.bases[0], heads) {
		return p.tips, nil
	}
	refs, err := g.refs(ctx, c.Root, heads, remotes)
	var tips []string
	names := []string{c.defaultBranch(refs)}
	if len(p.bases) > 0 && strings.HasPrefix(p.bases[0], remotes) {
		_, local, _ := strings.Cut(shortName(p.bases[0]), "/")
		names = []string{heads + local, p.bases[0]}
	}
	for _, name := range append(names, refs[names[0]].upstream) {
		if tip := refs[name].commit; tip != "" && name != heads+p.branch && !slices.Contains(tips, tip) {
			tips = append(tips, tip)
		}
	}
	return tips, err
}

func (l look) dirty(ctx context.Context, c Checkout, s standing) (bool, error) {
	if len(s.files.LeftOut)+len(s.files.Unindexed) > 0 || s.adrift {
		return true, nil
	}
	if s.head == "" {
		staged, err := l.fields(ctx, c.Root, "ls-files", "-z")
		return len(staged) > 0, err
	}
	tree, err := recall(l.gauge, []any{"tree", s.head}, func() (string, error) { return l.line(ctx, c.Root, "rev-parse", "--verify", s.head+"^{tree}") })
	if err != nil || tree != s.files.Tree {
		return err == nil, err
	}
	// An edit may be in the index alone.
	if _, err = l.line(ctx, c.Root, "diff-index", "--cached", "--quiet", s.head, "--"); saidNo(err) {
		return true, nil
	}
	if err != nil || !c.Linked() {
		return false, err
	}
	edited, _ := l.editedSubmodules(ctx, c.Root, false) // a broken one is no reason to give no standing
	return len(edited) > 0, nil
}

// conflicts returns none where git cannot merge: an old one, or commits with nothing in common.
func (l look) conflicts(ctx context.Context, c Checkout, s standing) ([]string, error) {
	if s.adrift {
		return l.unmergedFiles(ctx, c)
	}
	if s.behind == 0 || len(s.work.origins) == 0 {
		return nil, nil
	}
	return recall(l.gauge, []any{"conflicts", s.head, s.files.Tree, s.tips[0], s.merged}, func() ([]string, error) {
		ours, err := l.hold(ctx, c.Root, s.files.Tree, s.head)
		theirs := s.tips[0]
		if err == nil && s.merged { // only what is uncommitted is still to be merged
			theirs, err = l.hold(ctx, c.Root, theirs+"^{tree}", s.head)
		}
		if err != nil {
			return nil, err
		}
		result, _ := l.mergeCommits(ctx, c.Root, theirs, ours)
		return asNamed(result.Conflicts), ctx.Err()
	})
}

// movedAside ends the name that git gives to a file where the other side has a folder.
var movedAside = regexp.MustCompile(`~[0-9a-f]{40,64}$`)

func asNamed(conflicts []string) []string {
	for i, name := range conflicts {
		conflicts[i] = movedAside.ReplaceAllString(name, "")
	}
	slices.Sort(conflicts)
	return slices.Compact(conflicts)
}
