package worktree

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

const maxNamed = 200

func firstNames(all []string) api.Names {
	return api.Names{Names: append([]string{}, all[:min(len(all), maxNamed)]...), Total: len(all)}
}

// Doomed is a worktree that somebody wants removed, with what that would cost.
type Doomed struct {
	api.Removal
	repository string
	spent      bool // Berth made the branch, and it holds nothing of its own
	head       string
}

// Inspect finds the worktree with a branch or a path, and all that exists only in it.
func (g Git) Inspect(ctx context.Context, c Checkout, which string) (Doomed, error) {
	list, err := g.List(ctx, c)
	if err != nil {
		return Doomed{}, err
	}
	i := slices.IndexFunc(list, func(w api.Worktree) bool {
		return which != "" && (w.Branch == which || filepath.IsAbs(which) && w.Path == resolve(which))
	})
	if i < 0 {
		return Doomed{}, api.Errorf(api.CodeNotFound, "%s has no worktree for %q: `berth worktree ls` lists them", c.Project, which)
	}
	w := list[i]
	switch {
	case w.Main:
		return Doomed{}, api.Errorf(api.CodeInvalid, "%s is the repository's main folder, which is never removed", w.Path)
	case w.Locked:
		return Doomed{}, api.Errorf(api.CodeRefused, "%s is locked: `git worktree unlock` releases it", w.Path)
	}
	d := Doomed{Removal: api.Removal{Branch: w.Branch, Path: w.Path, Running: firstNames(nil)}, repository: list[0].Path, head: w.Head}
	var uncommitted, ignored, bases []string
	if !w.Missing {
		own, ok := checkoutAt(w.Path)
		if !ok || own.common != c.common {
			return Doomed{}, api.Errorf(api.CodeRefused, "%s is no longer a worktree of this repository: `git worktree repair` may mend it", w.Path)
		}
		p, err := g.locate(ctx, own)
		if err != nil {
			return Doomed{}, err
		}
		if uncommitted, ignored, err = g.looseFiles(ctx, own); err != nil {
			return Doomed{}, err
		}
		born, _ := own.birth()
		d.Base, bases, d.spent = p.baseName(), p.bases, born != "" && born == w.Branch
	}
	unmerged, err := g.unmerged(ctx, d, bases)
	if err != nil {
		return Doomed{}, err
	}
	d.spent = d.spent && len(unmerged) == 0
	d.Uncommitted, d.Unmerged, d.Ignored = firstNames(uncommitted), firstNames(unmerged), firstNames(ignored)
	d.Stamp = stamp(w.Path, uncommitted, unmerged, ignored)
	return d, nil
}

// looseFiles spells out every option that the user's configuration could use to hide a file.
func (g Git) looseFiles(ctx context.Context, c Checkout) (uncommitted, ignored []string, err error) {
	entries, err := g.fields(ctx, c.Root, "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if name, ok := strings.CutPrefix(entry, "!! "); ok {
			ignored = append(ignored, name)
		} else {
			uncommitted = append(uncommitted, entry[min(3, len(entry)):])
		}
	}
	// Status overlooks a file marked assume-unchanged or skip-worktree, and a submodule's own commits
	// and ignored files.
	if entries, err = g.fields(ctx, c.Root, "ls-files", "-z", "-v", "--stage"); err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		meta, name, _ := strings.Cut(entry, "\t")
		f := strings.Fields(meta) // tag, mode, id, stage
		if len(f) < 3 || f[0] == "H" && f[1] != "160000" {
			continue
		}
		if f[1] == "160000" {
			if inside, _ := os.ReadDir(filepath.Join(c.Root, name)); len(inside) > 0 {
				ignored = append(ignored, name+"/")
			}
		} else if _, err := os.Lstat(filepath.Join(c.Root, name)); err == nil {
			if id, _ := g.line(ctx, c.Root, "hash-object", "--", name); id != f[2] {
				uncommitted = append(uncommitted, name)
			}
		}
	}
	slices.Sort(uncommitted)
	return slices.Compact(uncommitted), ignored, nil
}

// unmerged lists the commits that are in neither the base nor the default branch. Without a base
// branch, any other branch will do.
func (g Git) unmerged(ctx context.Context, d Doomed, bases []string) ([]string, error) {
	if strings.Trim(d.head, "0") == "" {
		return nil, nil
	}
	refs, err := g.refs(ctx, d.repository, heads, origin)
	if err != nil {
		return nil, err
	}
	// A bare commit is no base here: nothing may hold on to it once the branch is gone.
	bases = slices.DeleteFunc(slices.Clone(bases), func(name string) bool { return !strings.HasPrefix(name, "refs/") })
	if main := (Checkout{}).defaultBranch(refs); len(bases) == 0 {
		bases = []string{"--exclude=" + cmp.Or(d.Branch, "/"), "--branches"}
	} else if main != "" && main != heads+d.Branch {
		bases = append(bases, main)
	}
	out, err := g.run(ctx, call{dir: d.repository},
		slices.Concat([]string{"log", "--no-show-signature", "--format=%h %s", d.head, "--not"}, bases, []string{"--"})...)
	return split(out, "\n"), err
}

// SetRunning adds the terminals whose programs run in the worktree to what is at stake.
func (d *Doomed) SetRunning(terminals []string) {
	d.Running, d.Stamp = firstNames(terminals), stamp(d.Stamp, terminals)
}

// AtStake reports whether removing d needs the user's word.
func (d *Doomed) AtStake() bool {
	return d.Uncommitted.Total+d.Unmerged.Total+d.Ignored.Total+d.Running.Total > 0
}

// Remove deletes the worktree's folder, whatever is in it. The branch stays, unless Berth made it
// and it holds nothing of its own.
func (g Git) Remove(ctx context.Context, d Doomed) (api.Removal, error) {
	ctx = context.WithoutCancel(ctx) // half a worktree is of no use to anybody
	args := []string{"worktree", "remove", d.Path}
	if d.AtStake() {
		args = append(args, "--force")
	}
	if _, err := g.run(ctx, call{dir: d.repository, write: true}, args...); err != nil {
		return d.Removal, fmt.Errorf("cannot remove %s: %w", d.Path, err)
	}
	d.Removed = true
	if d.spent {
		// Only at the commit that was inspected, in case an agent has added one since.
		_, err := g.run(ctx, call{dir: d.repository, write: true}, "update-ref", "-d", heads+d.Branch, d.head)
		d.BranchDeleted = err == nil
	}
	return d.Removal, nil
}
