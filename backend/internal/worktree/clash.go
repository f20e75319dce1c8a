package worktree

import (
	"context"
	"path"
	"slices"
	"strings"
)

// A footprint is the paths that some work touches.
type footprint struct {
	origins map[string]string // by path, what the file was called before
	folders map[string]bool   // that those lie in
}

func (g Git) footprint(ctx context.Context, dir, from, to string) (footprint, error) {
	deltas, err := g.deltas(ctx, dir, from, to, withRenames)
	f := footprint{map[string]string{}, map[string]bool{}}
	for _, d := range deltas {
		f.origins[d.old.path], f.origins[d.new.path] = d.old.path, d.old.path
		for dir := path.Dir(d.new.path); dir != "."; dir = path.Dir(dir) {
			f.folders[dir] = true
		}
	}
	return f, err
}

// shares reports whether other touches what is a file of f, under either of its names.
func (f footprint) shares(other footprint, name string) bool {
	origin, own := f.origins[name]
	return own && (other.origins[name] != "" || other.origins[origin] != "" || other.folders[name])
}

func (f footprint) overlaps(other footprint) bool {
	for name := range f.origins {
		if f.shares(other, name) {
			return true
		}
	}
	for name := range other.origins {
		if f.folders[name] {
			return true
		}
	}
	return false
}

// A pair is two worktrees whose work touches the same files, and those in which it conflicts.
type pair struct {
	a, b  *standing
	files []string
}

// pairUp returns no pair where a merge would be a waste. attemptsOf names the task that a root is an attempt at.
func pairUp(a, b *standing, attemptsOf func(root string) string) []pair {
	if !a.work.overlaps(b.work) {
		return nil
	}
	if task := attemptsOf(a.root); task != "" && task == attemptsOf(b.root) {
		return nil
	}
	if a.root > b.root {
		a, b = b, a
	}
	return []pair{{a: a, b: b}}
}

func (p pair) key() []any {
	return []any{"clash", p.a.head, p.a.files.Tree, p.a.tips, p.b.head, p.b.files.Tree, p.b.tips}
}

// findClashes fills in the files of pairs. It merges those that the gauge has not met, whose trees this look must have.
func (l look) findClashes(ctx context.Context, pairs []pair) error {
	var unknown []*pair
	var merges [][2]string
	held := map[*standing]string{}
	for i := range pairs {
		p := &pairs[i]
		var known bool
		if p.files, known = recalled[[]string](l.gauge, p.key()); known {
			continue
		}
		for _, s := range []*standing{p.a, p.b} {
			if held[s] == "" {
				var err error
				if held[s], err = l.hold(ctx, l.c.Root, s.files.Tree, s.head); err != nil {
					return err
				}
			}
		}
		unknown, merges = append(unknown, p), append(merges, [2]string{held[p.a], held[p.b]})
	}
	for i, conflicts := range l.mergeAll(ctx, l.c.Root, merges) {
		if ctx.Err() != nil {
			break
		}
		p := unknown[i]
		// The others are between one of them and what the other has from the base.
		p.files = slices.DeleteFunc(asNamed(conflicts), func(name string) bool {
			return !p.a.work.shares(p.b.work, name) && !p.b.work.shares(p.a.work, name)
		})
		l.gauge.remember(p.key(), p.files)
	}
	return ctx.Err()
}

// mergeAll returns the conflicts of each merge, and none for one that git cannot make. Since 2.39 one git makes them all.
func (g Git) mergeAll(ctx context.Context, dir string, merges [][2]string) (conflicts [][]string) {
	if len(merges) > 1 {
		var input strings.Builder
		for _, m := range merges {
			input.WriteString(m[0] + " " + m[1] + "\n")
		}
		out, _ := g.run(ctx, call{dir: dir, stdin: input.String(), config: []string{"merge.renormalize=false"}},
			"merge-tree", "--write-tree", "--stdin", "-z", "--name-only", "--no-messages")
		for _, result := range split(out, "\x00\x00") {
			fields := strings.Split(result, "\x00") // whether it was clean, the tree, the files
			conflicts = append(conflicts, fields[min(2, len(fields)):])
		}
	}
	for _, m := range merges[min(len(conflicts), len(merges)):] {
		result, _ := g.mergeCommits(ctx, dir, m[0], m[1])
		conflicts = append(conflicts, result.Conflicts)
	}
	return conflicts[:len(merges)]
}
