package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/folder"
)

// List returns the worktrees of the repository of c, the main one first.
func (g Git) List(ctx context.Context, c Checkout) ([]api.Worktree, error) {
	fields, err := g.fields(ctx, c.Root, "worktree", "list", "--porcelain", "-z")
	if err != nil { // git has had -z only since 2.36
		var out string
		out, err = g.run(ctx, call{dir: c.Root}, "worktree", "list", "--porcelain")
		fields = split(out, "\n")
	}
	list := []api.Worktree{}
	for _, field := range fields {
		name, value, _ := strings.Cut(field, " ")
		if name == "worktree" {
			_, gone := os.Stat(value)
			list = append(list, api.Worktree{
				Path: resolve(value), Main: len(list) == 0, Missing: gone != nil, Terminals: []string{}, Conflicts: []string{}, Clashes: []api.Clash{},
			})
		}
		if len(list) == 0 {
			continue
		}
		switch w := &list[len(list)-1]; name {
		case "HEAD":
			w.Head = value
		case "branch":
			w.Branch = strings.TrimPrefix(value, heads)
		case "detached":
			if own, ok := c.of(*w); ok {
				w.Branch = own.awayFrom()
			}
		case "locked":
			w.Locked = true
		}
	}
	return list, err
}

// of returns the checkout of one of the worktrees that List gave.
func (c Checkout) of(w api.Worktree) (Checkout, bool) {
	if w.Main {
		return checkoutAt(w.Path)
	}
	return c.registered(w.Path)
}

// Lookup returns the worktree that has a branch or a path, without its standing.
func (g Git) Lookup(ctx context.Context, c Checkout, which string) (api.Worktree, error) {
	list, err := g.List(ctx, c)
	if err != nil {
		return api.Worktree{}, err
	}
	return pick(c, list, which)
}

func pick(c Checkout, list []api.Worktree, which string) (api.Worktree, error) {
	path := folder.ExpandHome(which)
	for _, w := range list {
		if which != "" && (w.Branch == which || filepath.IsAbs(path) && w.Path == resolve(path)) {
			return w, nil
		}
	}
	return api.Worktree{}, api.Errorf(api.CodeNotFound, "%s has no worktree for %.200q: `berth worktree ls` lists them", c.Project, which)
}

// Describe says whether a worktree can be made from folder, and what it would start from.
func (g Git) Describe(ctx context.Context, folder string) api.Project {
	project := api.Project{Folder: folder, Project: Project(folder), Branches: []string{}, Occupied: []string{}}
	c, ok := Find(folder)
	if !ok {
		project.NoWorktree = "this folder is not in a git repository"
		return project
	}
	p, err := g.locate(ctx, c)
	if err != nil {
		project.NoWorktree = err.Error()
		return project
	}
	project.Branch = p.name()
	if p.head == "" {
		project.NoWorktree = "this repository has no commit yet"
	}
	refs, _ := g.refs(ctx, c.Root, heads, remotes) // locate has just read them
	for name, r := range refs {
		if r.target != "" {
			continue
		}
		name, remote := shortName(name), strings.HasPrefix(name, remotes)
		if remote {
			_, name, _ = strings.Cut(name, "/")
		}
		project.Branches = append(project.Branches, name)
	}
	slices.Sort(project.Branches)
	project.Branches = slices.Compact(project.Branches)
	return project
}

func (c Checkout) hasWorktrees() bool {
	_, err := os.Stat(filepath.Join(c.common, "worktrees"))
	return err == nil
}
