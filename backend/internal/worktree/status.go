package worktree

import (
	"context"
	"slices"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// siblingTime is how long a look at one checkout may go on to read others that it has not met.
const siblingTime = time.Second

// Status sums up the changes of c since its base, and its standing. It also returns the roots of the
// other worktrees whose last status is outdated: their base has moved, or a clash has come or gone.
func (g *Gauge) Status(ctx context.Context, git Git, c Checkout, attemptsOf func(root string) string) (_ api.GitStatus, outdated []string, _ error) {
	l, end, err := g.begin(ctx, git, c)
	if err != nil {
		return api.GitStatus{}, nil, err
	}
	defer end()
	siblings := l.siblings(ctx)
	outdated = l.outrun(ctx, siblings)
	s, with, err := l.stand(ctx, c, false)
	if err != nil {
		return api.GitStatus{}, outdated, err
	}
	all, err := l.changesSince(ctx, c, with.from, s.files)
	status := api.GitStatus{
		Project: pathname.Text(c.Project), Root: pathname.Text(c.Root), Branch: pathname.Text(with.name()), Linked: c.Linked(),
		Files: all.Total, Added: all.Added, Removed: all.Removed, Stamp: stamp(with.from, with.head, s.files.Tree, s.files.LeftOut),
	}
	if err != nil || !c.Linked() {
		return status, outdated, err
	}
	g.see(s)
	rivals := l.rivals(ctx, &s, siblings, attemptsOf)
	status.Ahead, status.Behind, status.Dirty, status.Merged = s.ahead, s.behind, s.dirty, s.merged
	status.Conflicts, status.Clashes = len(s.conflicts), len(rivals)
	before, _ := recalled[told](g, []any{"told", c.Root})
	g.remember([]any{"told", c.Root}, told{s.position, status.Stamp, rivals})
	// Only a change here is news there, so two that disagree cannot stir each other for ever.
	if before.stamp == status.Stamp {
		return status, outdated, nil
	}
	for _, w := range siblings {
		if last, ok := recalled[told](g, []any{"told", w.Path}); ok && slices.Contains(last.rivals, c.Root) != slices.Contains(rivals, w.Path) {
			outdated = append(outdated, w.Path)
		}
	}
	return status, outdated, nil
}

// told is what a worktree's last status rested on.
type told struct {
	position
	stamp  string
	rivals []string // the roots that it clashed with
}

// A sighting is a worktree's standing when its files were last read.
type sighting struct {
	standing
	epoch int
}

func (g *Gauge) now() (epoch int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.epoch
}

func (g *Gauge) see(s standing) {
	s.files = Snapshot{Tree: s.files.Tree}
	g.remember([]any{"seen", s.root}, sighting{s, g.now()})
}

// siblings returns the other linked worktrees. A repository that has none costs no git.
func (l look) siblings(ctx context.Context) []api.Worktree {
	if !l.c.hasWorktrees() {
		return nil
	}
	list, _ := l.List(ctx, l.c) // a status is of use without them
	return slices.DeleteFunc(list, func(w api.Worktree) bool { return w.Main || w.Missing || w.Path == l.c.Root })
}

// outrun returns the roots of the worktrees whose base has moved since their last status.
func (l look) outrun(ctx context.Context, siblings []api.Worktree) (roots []string) {
	if len(siblings) == 0 {
		return nil
	}
	tips := map[string]string{}
	for _, w := range siblings {
		last, _ := recalled[told](l.gauge, []any{"told", w.Path})
		for i, base := range last.bases {
			if _, asked := tips[base]; !asked {
				tips[base], _ = l.commitOf(ctx, l.c.Root, base) // one that is gone has moved too
			}
			if tips[base] != last.tips[i] {
				roots = append(roots, w.Path)
				l.gauge.remember([]any{"told", w.Path}, told{stamp: last.stamp, rivals: last.rivals}) // once is enough
				break
			}
		}
	}
	return roots
}

// rivals returns the roots of the siblings that s clashes with. It reads a sibling's files only if it
// has not seen them, or needs them for a merge.
func (l look) rivals(ctx context.Context, s *standing, siblings []api.Worktree, attemptsOf func(string) string) (roots []string) {
	if len(s.work.origins) == 0 {
		return nil
	}
	var pairs []pair
	deadline := time.Now().Add(siblingTime)
	for _, w := range siblings {
		seen, known := recalled[sighting](l.gauge, []any{"seen", w.Path})
		found := pairUp(s, &seen.standing, attemptsOf)
		needed := slices.ContainsFunc(found, func(p pair) bool {
			_, merged := recalled[[]string](l.gauge, p.key())
			return !merged
		})
		stale := !known || seen.head != w.Head || seen.epoch != l.gauge.now() || len(found) > 0 && !slices.Equal(seen.tips, s.tips)
		if needed || stale && time.Now().Before(deadline) {
			other, err := l.standOf(ctx, w)
			if err != nil {
				continue
			}
			l.gauge.see(other)
			found = pairUp(s, &other, attemptsOf)
		}
		pairs = append(pairs, found...)
	}
	_ = l.findClashes(ctx, pairs) // those that it did find still count
	for _, p := range pairs {
		if len(p.files) > 0 {
			roots = append(roots, p.a.root, p.b.root)
		}
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == s.root })
}
