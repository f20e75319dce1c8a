package worktree

import (
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"berth/backend/api"
	"berth/backend/internal/folder"
	"berth/backend/internal/pathname"
)

// MaxRemembered bounds the findings of a Gauge. It has room for every pair of 100 worktrees.
const MaxRemembered = 8192

// Gauge measures the standing of worktrees. It remembers what follows from commits and trees, so a
// second look costs little. Its zero value is ready for use.
type Gauge struct {
	mu       sync.Mutex
	findings map[[sha256.Size]byte]any
	heavy    int // findings that list paths by the thousand count for more
	epoch    int // counts the times that files may have changed unseen
}

// Size counts what g remembers.
func (g *Gauge) Size() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.findings)
}

// Doubt says that any checkout's files may have changed since they were last seen.
func (g *Gauge) Doubt() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.epoch++
}

func digest(key []any) [sha256.Size]byte { return sha256.Sum256(fmt.Appendln(nil, key...)) }

func (g *Gauge) remember(key []any, value any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if f, ok := value.(footprint); ok {
		g.heavy += len(f.origins) / 10
	}
	if g.findings == nil || len(g.findings)+g.heavy >= MaxRemembered {
		g.findings, g.heavy = map[[sha256.Size]byte]any{}, 0
	}
	g.findings[digest(key)] = value
}

func recalled[T any](g *Gauge, key []any) (T, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	value, ok := g.findings[digest(key)].(T)
	return value, ok
}

// recall calls find, unless what it would find is remembered under key.
func recall[T any](g *Gauge, key []any, find func() (T, error)) (T, error) {
	if value, ok := recalled[T](g, key); ok {
		return value, nil
	}
	value, err := find()
	if err == nil {
		g.remember(key, value)
	}
	return value, err
}

// Measure fills in the standing of worktrees that List gave, and their clashes with each other. One
// that cannot be read is left without. attemptsOf names the task that a root is an attempt at, if any.
func (g *Gauge) Measure(ctx context.Context, git Git, c Checkout, list []api.Worktree, attemptsOf func(root string) string) error {
	l, end, err := g.begin(ctx, git, c)
	if err != nil {
		return err
	}
	defer end()
	all := make([]standing, len(list))
	var looks errgroup.Group
	looks.SetLimit(min(runtime.NumCPU(), 8))
	for i, w := range list {
		looks.Go(func() error {
			all[i], _ = l.standOf(ctx, w)
			return ctx.Err()
		})
	}
	if err := looks.Wait(); err != nil {
		return err
	}
	var pairs []pair
	byRoot := map[string]*api.Worktree{}
	for i, s := range all {
		w := &list[i]
		byRoot[w.Path] = w
		w.Base, w.Ahead, w.Behind, w.Merged = pathname.Text(s.baseName()), s.ahead, s.behind, s.merged
		w.Dirty, w.Conflicts = s.dirty, pathname.Texts(s.conflicts)
		for j := range i {
			pairs = append(pairs, pairUp(&all[j], &all[i], attemptsOf)...)
		}
	}
	err = l.findClashes(ctx, pairs)
	for _, p := range pairs {
		if a, b := byRoot[p.a.root], byRoot[p.b.root]; len(p.files) > 0 {
			files := pathname.Texts(p.files)
			a.Clashes = append(a.Clashes, api.Clash{Branch: pathname.Text(b.Branch), Path: pathname.Text(b.Path), Files: files})
			b.Clashes = append(b.Clashes, api.Clash{Branch: pathname.Text(a.Branch), Path: pathname.Text(a.Path), Files: files})
		}
	}
	return err
}

// standOf measures a worktree that List gave.
func (l look) standOf(ctx context.Context, w api.Worktree) (standing, error) {
	own, err := folder.Ask(w.Path, func() (Checkout, error) {
		own, ok := l.c.of(w)
		if !ok || own.Bare() || w.Locked && !w.Missing && halfMade(w.Path) {
			return own, api.Errorf(api.CodeNotFound, "%s has no files to look at", w.Path)
		}
		return own, nil
	})
	if err != nil {
		return standing{}, err
	}
	_, intact := checkoutAt(w.Path)
	s, _, err := l.stand(ctx, own, !intact)
	return s, err
}
