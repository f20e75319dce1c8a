package worktree

import (
	"context"
	"slices"
	"strings"
)

// Pins are refs that keep trees from being collected. As they lead to no commit, neither
// "git log --all" nor a clone sees them.
type Pins struct {
	Repository string
	Owner      string // tells one Berth's from another's
}

func (p Pins) prefix() string { return "refs/berth/" + p.Owner + "/" }

// outside returns g for a repository's own folder, which safe.bareRepository could keep git from finding.
func (g Git) outside(repository string) Git {
	g.private = append(slices.Clone(g.private), "GIT_DIR="+repository)
	return g
}

// Pin keeps trees.
func (g Git) Pin(ctx context.Context, p Pins, trees ...string) error {
	var orders []string
	for _, tree := range slices.Compact(slices.Sorted(slices.Values(trees))) {
		orders = append(orders, "update "+p.prefix()+tree+" "+tree)
	}
	return g.updatePins(ctx, p, orders)
}

// verbatimSuffix ends the name of the ref that has a tree's [Git.Verbatim].
const verbatimSuffix = ".verbatim"

// PinVerbatim keeps the verbatim files of a tree, if it has any, for as long as that is pinned.
func (g Git) PinVerbatim(ctx context.Context, p Pins, tree, verbatim string) error {
	if verbatim == "" {
		return nil
	}
	return g.updatePins(ctx, p, []string{"update " + p.prefix() + tree + verbatimSuffix + " " + verbatim})
}

// VerbatimOf returns the verbatim files that are pinned with a tree, or "".
func (g Git) VerbatimOf(ctx context.Context, repository, tree string) string {
	verbatim, _ := g.outside(repository).line(ctx, repository, "for-each-ref", "--count=1", "--format=%(objectname)", "refs/berth/*/"+tree+verbatimSuffix)
	return verbatim
}

// UnpinAllBut lets go of every tree but those that are wanted.
func (g Git) UnpinAllBut(ctx context.Context, p Pins, wanted map[string]bool) error {
	out, err := g.outside(p.Repository).run(ctx, call{dir: p.Repository}, "for-each-ref", "--format=%(refname)", p.prefix())
	var orders []string
	for _, name := range split(out, "\n") {
		if !wanted[strings.TrimSuffix(strings.TrimPrefix(name, p.prefix()), verbatimSuffix)] {
			orders = append(orders, "delete "+name)
		}
	}
	if err != nil {
		return err
	}
	return g.updatePins(ctx, p, orders)
}

func (g Git) updatePins(ctx context.Context, p Pins, orders []string) error {
	if len(orders) == 0 {
		return nil
	}
	c := call{dir: p.Repository, stdin: strings.Join(orders, "\n") + "\n", config: []string{"core.filesRefLockTimeout=2000", "core.logAllRefUpdates=false"}}
	// Not to be interrupted, which would leave a lock.
	_, err := g.outside(p.Repository).run(context.WithoutCancel(ctx), c, "update-ref", "--stdin")
	return err
}
