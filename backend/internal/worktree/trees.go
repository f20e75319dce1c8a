package worktree

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"berth/backend/api"
)

// The modes of git's entries that are no plain file's.
const (
	modeAbsent     = "000000"
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// A side is a path in one tree.
type side struct{ path, mode, id string }

func (s side) exists() bool { return s.mode != modeAbsent }

// A delta is one file's difference between two trees.
type delta struct {
	old, new       side
	added, removed int
	binary         bool
}

func (d delta) submodule() bool { return d.old.mode == modeSubmodule || d.new.mode == modeSubmodule }

var objectID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// CheckStates says that one of states, which come from a request, is not the id of a tree.
func CheckStates(states ...string) error {
	for _, state := range states {
		if !objectID.MatchString(state) {
			return api.Errorf(api.CodeInvalid, "%.80q is not the from or the to of a list of changes", state)
		}
	}
	return nil
}

// diffTree is plumbing, which none of the user's settings for diffs changes.
func (g Git) diffTree(ctx context.Context, dir string, limit int, args ...string) (string, error) {
	config := []string{fmt.Sprint("core.bigFileThreshold=", hugeBytes), "diff.suppressBlankEmpty=false"}
	return g.run(ctx, call{dir: dir, limit: limit, config: config},
		append([]string{"diff-tree", "-r", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", "--histogram"}, args...)...)
}

// Options of deltas.
const (
	withRenames = "--find-renames"
	withCounts  = "--numstat"
)

// deltas compares two trees.
func (g Git) deltas(ctx context.Context, dir, from, to string, options ...string) ([]delta, error) {
	if from == to {
		return nil, nil
	}
	out, err := g.diffTree(ctx, dir, maxListing, slices.Concat([]string{"-z", "--raw", "-l200"}, options, []string{from, to, "--"})...)
	if err != nil {
		return nil, err
	}
	fields := split(out, "\x00")
	next := func() (field string) {
		if len(fields) > 0 {
			field, fields = fields[0], fields[1:]
		}
		return field
	}
	var all []delta
	places := map[string]int{}
	for len(fields) > 0 {
		field := next()
		// First ":oldmode newmode oldid newid status" and paths for every file, and then the counts.
		if meta := strings.Fields(strings.TrimPrefix(field, ":")); strings.HasPrefix(field, ":") && len(meta) == 5 {
			path := next()
			d := delta{old: side{path, meta[0], meta[2]}, new: side{path, meta[1], meta[3]}}
			if meta[4][0] == 'R' {
				d.new.path = next()
			}
			places[d.new.path] = len(all)
			all = append(all, d)
			continue
		}
		added, rest, _ := strings.Cut(field, "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		if path == "" {
			next()
			path = next()
		}
		d := &all[places[path]]
		d.added, _ = strconv.Atoi(added)
		d.removed, _ = strconv.Atoi(removed)
		d.binary = added == "-"
	}
	return all, nil
}

// entries returns each of paths as a tree has it, or lacks it.
func (g Git) entries(ctx context.Context, dir, tree string, paths ...string) (map[string]side, error) {
	args := []string{"ls-tree", "-r", "-z", tree, "--"}
	if len(paths) <= 2 { // more might not fit on a command line
		args = append(args, literal(paths...)...)
	}
	out, err := g.run(ctx, call{dir: dir, limit: maxListing}, args...)
	entries := map[string]side{}
	for _, path := range paths {
		entries[path] = side{path, modeAbsent, strings.Repeat("0", len(tree))}
	}
	for _, entry := range split(out, "\x00") {
		meta, path, _ := strings.Cut(entry, "\t")
		if f := strings.Fields(meta); len(f) == 3 && entries[path].path != "" { // mode, type, id
			entries[path] = side{path, f[0], f[2]}
		}
	}
	return entries, err
}

// Contents returns, for each of paths, a text that changes whenever that file differs in a tree.
func (g Git) Contents(ctx context.Context, c Checkout, tree string, paths ...string) (map[string]string, error) {
	entries, err := g.entries(ctx, c.Root, tree, paths...)
	contents := map[string]string{}
	for path, s := range entries {
		contents[path] = s.mode + " " + s.id
	}
	return contents, err
}

// edit returns a tree with some paths replaced, added or removed.
func (g Git) edit(ctx context.Context, c Checkout, tree string, sides []side) (string, error) {
	if len(sides) == 0 {
		return tree, nil
	}
	x, err := g.newIndex(ctx, c)
	if err != nil {
		return "", err
	}
	defer x.discard()
	if _, err := x.run(ctx, "", "read-tree", tree); err != nil {
		return "", err
	}
	if err := x.set(ctx, sides); err != nil {
		return "", err
	}
	return x.tree(ctx)
}

func literal(paths ...string) (specs []string) {
	for _, path := range paths {
		specs = append(specs, ":(literal)"+path)
	}
	return specs
}

// sizes returns the bytes of objects, by id.
func (g Git) sizes(ctx context.Context, dir string, ids []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := g.run(ctx, call{dir: dir, stdin: strings.Join(ids, "\n") + "\n"}, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	for _, line := range split(out, "\n") {
		id, size, _ := strings.Cut(line, " ")
		sizes[id], _ = strconv.ParseInt(size, 10, 64)
	}
	return sizes, err
}
