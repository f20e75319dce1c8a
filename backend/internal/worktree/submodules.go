package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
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
