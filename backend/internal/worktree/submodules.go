package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

// checkOutSubmodules fills the submodules of the checkout at root, all the way down. One that the checkout
// at from has is cloned from there, which needs no network; one that is empty there stays empty.
func (g Git) checkOutSubmodules(ctx context.Context, from, root string, step func(string)) (lacks []string) {
	if !present(filepath.Join(root, ".gitmodules")) {
		return nil
	}
	entries, _ := g.fields(ctx, root, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`) // it may name none
	for _, entry := range entries {
		key, name, _ := strings.Cut(entry, "\n")
		source, own := filepath.Join(from, name), filepath.Join(root, name)
		_, filled := checkoutAt(source)
		if !filepath.IsLocal(name) || !present(own) || present(source) && !filled {
			continue
		}
		step("Checking out " + strings.ToValidUTF8(name, "?"))
		if !filled {
			source = ""
		}
		if err := g.checkOutSubmodule(ctx, root, name, strings.TrimSuffix(key, "path")+"url", source); err != nil {
			lacks = append(lacks, fmt.Sprintf("the submodule %q is not checked out (%.300s)", name, err))
			continue
		}
		lacks = append(lacks, g.checkOutSubmodules(ctx, filepath.Join(from, name), own, step)...)
	}
	return lacks
}

func (g Git) checkOutSubmodule(ctx context.Context, root, name, urlKey, source string) error {
	submodule := func(config []string, args ...string) error {
		_, err := g.run(ctx, call{dir: root, write: true, config: config},
			append(append([]string{"submodule", "--quiet"}, args...), "--", ":(literal)"+name)...)
		return err
	}
	if err := submodule(nil, "init"); err != nil {
		return err
	}
	if source != "" && !strings.Contains(urlKey, "=") {
		url, err := g.line(ctx, root, "config", "--get", urlKey)
		if err != nil {
			return err
		}
		failure := submodule([]string{"protocol.file.allow=always", urlKey + "=" + source}, "update", "--checkout", "--force", "--no-fetch")
		if own, ok := checkoutAt(filepath.Join(root, name)); ok {
			if _, err = g.run(ctx, call{dir: own.Root, write: true}, "config", "remote.origin.url", url); err != nil || failure == nil {
				return err
			}
		}
	}
	return submodule(nil, "update", "--checkout", "--force")
}

// editedSubmodules returns the submodules of the checkout at root whose tracked files have edits, all the way
// down, but for those that git is told to overlook. write is as in a call.
func (g Git) editedSubmodules(ctx context.Context, root string, write bool) (edited []string, err error) {
	if !present(filepath.Join(root, ".gitmodules")) {
		return nil, nil
	}
	g.guard, g.private = nil, nil // each is a repository of its own
	const keys = `^submodule\..*\.(path|ignore)$`
	declared, _ := g.fields(ctx, root, "config", "-z", "--file", ".gitmodules", "--get-regexp", keys) // either may have none
	local, _ := g.fields(ctx, root, "config", "-z", "--get-regexp", keys)
	settings := map[string]string{}
	for _, entry := range slices.Concat(declared, local) {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
	}
	for key, name := range settings {
		section, isPath := strings.CutSuffix(key, ".path")
		if ignore := settings[section+".ignore"]; !isPath || !filepath.IsLocal(name) || ignore == "dirty" || ignore == "all" {
			continue
		}
		sub, filled := checkoutAt(filepath.Join(root, name))
		if !filled || sub.Root == root {
			continue
		}
		edits, err := g.run(ctx, call{dir: sub.Root, write: write, env: []string{"GIT_OPTIONAL_LOCKS=0"}},
			"status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty")
		if err != nil {
			return nil, err
		}
		var inner []string
		if edits == "" && resolve(sub.Root) == filepath.Join(root, name) { // a link could lead back up
			if inner, err = g.editedSubmodules(ctx, sub.Root, write); err != nil {
				return nil, err
			}
		}
		if edits != "" || len(inner) > 0 {
			edited = append(edited, name)
		}
	}
	slices.Sort(edited)
	return edited, nil
}

// VetSubmodules refuses edits inside a submodule. The check would see them, and no commit here takes them.
func (t Task) VetSubmodules(ctx context.Context) error {
	edited, err := t.git.editedSubmodules(ctx, t.Root, true)
	if err != nil || len(edited) == 0 {
		return err
	}
	h := Hitchf(api.HitchOther, "A submodule has uncommitted edits, which would not land. Commit them inside it, or take them back.").naming(edited)
	h.Prompt = "Submodules of this worktree have uncommitted edits, so its work cannot land. Commit them inside each submodule. Do not push." + h.fileList()
	return h
}

// shareSubmoduleCommits gives the submodules of other checkouts the commits that the base is about to name.
// A worktree has clones of its own, so a commit that was made in one is nowhere else.
func (t Task) shareSubmoduleCommits(ctx context.Context, to string, roots ...string) error {
	if !present(filepath.Join(t.Root, ".gitmodules")) {
		return nil
	}
	changes, err := t.git.deltas(ctx, t.Root, t.BaseTip, to)
	if err != nil {
		return err
	}
	for _, d := range changes {
		for _, root := range roots {
			own, other := filepath.Join(t.Root, d.new.path), filepath.Join(root, d.new.path)
			_, filled := checkoutAt(other)
			if d.new.mode != modeSubmodule || !filled || t.git.hasCommit(ctx, other, d.new.id) || !t.git.hasCommit(ctx, own, d.new.id) {
				continue
			}
			fetch, err := t.git.act(ctx, action{dir: other, config: []string{"protocol.file.allow=always"}}, "fetch", "--quiet", "--no-tags", "--no-prune",
				"--no-recurse-submodules", "--no-write-fetch-head", "--", own, d.new.id+":refs/berth/landed/"+d.new.id)
			if err != nil {
				return err
			}
			if fetch.code != 0 {
				return Hitchf(api.HitchOther, "The base's clone of a submodule could not be given this worktree's commit.").naming([]string{d.new.path}).showing(fetch)
			}
		}
	}
	return nil
}

func (g Git) hasCommit(ctx context.Context, dir, id string) bool {
	_, err := g.commitOf(ctx, dir, id)
	return err == nil
}
