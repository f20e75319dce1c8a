package worktree

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"berth/backend/api"
)

// readsNoFile has the commands that never pass a file through a filter or a merge driver.
var readsNoFile = []string{
	"cat-file", "check-attr", "check-ignore", "check-ref-format", "commit-tree", "config", "diff-tree", "for-each-ref",
	"ls-tree", "merge-base", "patch-id", "rev-list", "rev-parse", "update-ref", "worktree",
}

// A guard keeps git from running the commands in a repository's configuration. An unpacked archive
// can bring any, and Berth looks at a repository as soon as a shell enters it.
type guard struct {
	config  []string        // that turns them off
	trusted map[string]bool // by name, the filters that stay on
}

// commands returns the filters and merge drivers that git knows in dir, by key.
func (g Git) commands(ctx context.Context, dir string) (map[string]string, error) {
	entries, err := g.fields(ctx, dir, "config", "-z", "--get-regexp", `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`)
	if err != nil && !saidNo(err) {
		return nil, err
	}
	commands := map[string]string{}
	for _, entry := range entries {
		key, command, _ := strings.Cut(entry, "\n")
		commands[key] = command
	}
	maps.DeleteFunc(commands, func(_, command string) bool { return command == "" })
	return commands, nil
}

// filterOf returns the name of the filter that a key configures.
func filterOf(key string) (name string, isFilter bool) {
	return strings.CutPrefix(key[:strings.LastIndex(key, ".")], "filter.")
}

// guarded returns g with the guard of dir's repository, so that its calls there need not read it again.
func (g Git) guarded(ctx context.Context, dir string) (Git, error) {
	if g.guard != nil {
		return g, nil
	}
	commands, err := g.commands(ctx, dir)
	if err != nil {
		return g, err
	}
	made, project := &guard{trusted: map[string]bool{}}, Project(dir)
	for key, command := range commands {
		name, isFilter := filterOf(key)
		switch trusted, seen := made.trusted[name]; {
		case strings.Contains(key, "="): // git would take the rest for the value
			return g, fmt.Errorf("the repository's setting %q cannot be turned off, so Berth does not look at it", key)
		case isFilter:
			made.trusted[name] = (trusted || !seen) && g.trusts(project, command)
		default:
			made.config = append(made.config, key+"=git merge-file --quiet %A %O %B")
		}
	}
	for name, trusted := range made.trusted {
		if !trusted {
			for _, setting := range []string{".clean=", ".smudge=", ".process=", ".required=false"} {
				made.config = append(made.config, "filter."+name+setting)
			}
		}
	}
	g.guard = made
	return g, nil
}

func (g Git) trusts(project, command string) bool {
	return g.Trusts != nil && g.Trusts(project, command)
}

// filtered returns those of paths that name a filter which may not run. g is guarded.
func (g Git) filtered(ctx context.Context, c Checkout, paths []string) (map[string]bool, error) {
	names, err := g.filterNames(ctx, c, paths)
	filtered := map[string]bool{}
	for path, name := range names {
		if !g.guard.trusted[name] {
			filtered[path] = true
		}
	}
	return filtered, err
}

// filterNames returns the filter of each path that has one.
func (g Git) filterNames(ctx context.Context, c Checkout, paths []string) (map[string]string, error) {
	names := map[string]string{}
	if len(paths) == 0 {
		return names, nil
	}
	out, err := g.run(ctx, call{dir: c.Root, stdin: joinFields(paths), limit: maxListing}, "check-attr", "-z", "--stdin", "filter")
	for f := range slices.Chunk(split(out, "\x00"), 3) { // path, attribute, value
		if len(f) == 3 && !slices.Contains([]string{"unspecified", "unset", "set"}, f[2]) {
			names[f[0]] = f[2]
		}
	}
	return names, err
}

// Filters returns the commands of the filters that the files of c name, for the person to trust.
func (g Git) Filters(ctx context.Context, c Checkout) ([]api.Command, error) {
	commands, err := g.commands(ctx, c.Root)
	if err != nil || len(commands) == 0 {
		return nil, err
	}
	out, err := g.run(ctx, call{dir: c.Root, limit: maxListing}, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	names, err := g.filterNames(ctx, c, split(out, "\x00"))
	used := slices.Collect(maps.Values(names))
	var filters []api.Command
	for _, key := range slices.Sorted(maps.Keys(commands)) {
		name, isFilter := filterOf(key)
		filter := api.Command{Role: api.RoleFilter, Name: name, Text: commands[key], Trusted: g.trusts(c.Project, commands[key])}
		if isFilter && slices.Contains(used, name) && !slices.Contains(filters, filter) {
			filters = append(filters, filter)
		}
	}
	return filters, err
}
