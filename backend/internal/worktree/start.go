package worktree

import (
	"context"
	"maps"
	"slices"
	"strings"

	"berth/backend/api"
)

// A start is where a worktree's branch comes from.
type start struct {
	branch string
	commit string // at which the branch is to be made; "" if it exists
	remote string // the ref that it is to follow
	base   string // a full ref or a commit; "" leaves it to the default branch
}

// findStart reads a name as a local branch, as a remote's with or without the remote's name, or else as a new one.
func (g Git) findStart(ctx context.Context, c Checkout, name, base string) (s start, err error) {
	refs, err := g.refs(ctx, c.Root, heads, remotes)
	if err != nil {
		return s, err
	}
	out, err := g.run(ctx, call{dir: c.Root}, "remote")
	if err != nil {
		return s, err
	}
	known := branches{refs, split(out, "\n")}
	var from string
	if base != "" {
		if s.base, from, err = g.findBase(ctx, c, known, base); err != nil {
			return s, err
		}
	}
	s.branch = name
	if refs[heads+name].commit != "" {
		return s, nil
	}
	if s.remote, s.branch, err = known.published(name); err != nil {
		return s, err
	}
	switch local := refs[heads+s.branch]; {
	case local.commit != "":
		if _, err = g.line(ctx, c.Root, "merge-base", "--is-ancestor", s.remote, local.commit); saidNo(err) {
			err = api.Errorf(api.CodeInvalid, "there is a branch %q here, which lacks commits of %s: update it, or name it as it is", s.branch, name)
		}
		return s, err
	case s.remote != "":
		s.commit = refs[s.remote].commit
		return s, g.checkName(ctx, c, s.branch)
	case from != "":
		s.commit = from
		return s, nil
	}
	p, err := g.locate(ctx, c)
	if err == nil && p.head == "" {
		err = api.Errorf(api.CodeInvalid, "cannot make a worktree: %s has no commit yet", c.Root)
	}
	s.commit, s.base = p.head, p.head
	if p.branch != "" && !p.adrift {
		s.base = heads + p.branch
	}
	return s, err
}

// findBase returns the full ref that a name stands for, or else its commit, and the commit.
func (g Git) findBase(ctx context.Context, c Checkout, known branches, name string) (base, commit string, err error) {
	if r, ok := known.refs[heads+name]; ok {
		return heads + name, r.commit, nil
	}
	if !strings.ContainsRune(name, 0) && !strings.HasPrefix(name, "-") && len(name) <= 1000 {
		commit, _ = g.commitOf(ctx, c.Root, name) // the error below says more than git's
	}
	if objectID.MatchString(commit) {
		if base, _ = g.line(ctx, c.Root, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", name); !strings.HasPrefix(base, "refs/") {
			base = commit
		}
		return base, commit, nil
	}
	if base, _, err = known.published(name); err == nil && base == "" {
		err = api.Errorf(api.CodeInvalid, "the base %.200q is no branch, tag or commit of %s", name, c.Project)
	}
	return base, known.refs[base].commit, err
}

// branches are those of a repository and of its remotes.
type branches struct {
	refs    map[string]ref
	remotes []string
}

// published returns the remote's branch that a name means, if any, and what that is called here.
func (b branches) published(name string) (remote, branch string, err error) {
	having := map[string]string{}
	for _, r := range b.remotes {
		if branch, ok := strings.CutPrefix(name, r+"/"); ok && b.refs[remotes+name].commit != "" {
			if target := b.refs[remotes+name].target; target != "" {
				return target, strings.TrimPrefix(target, remotes+r+"/"), nil
			}
			return remotes + name, branch, nil
		}
		if full := remotes + r + "/" + name; b.refs[full].commit != "" {
			having[r] = full
		}
	}
	names := slices.Sorted(maps.Keys(having))
	switch first, _, nested := strings.Cut(name, "/"); {
	case having["origin"] != "":
		return having["origin"], name, nil
	case len(names) == 1:
		return having[names[0]], name, nil
	case len(names) > 1:
		err = api.Errorf(api.CodeInvalid, "%q is on the remotes %s: name one, as in %s/%s", name, strings.Join(names, " and "), names[0], name)
	case nested && slices.Contains(b.remotes, first):
		err = api.Errorf(api.CodeInvalid, "the remote %s has no branch for %.200q, as far as was fetched: fetch it, or choose another name", first, name)
	}
	return "", name, err
}
