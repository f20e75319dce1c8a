package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"berth/backend/api"
)

// Merged is the result of a merge that was made without a checkout.
type Merged struct {
	Tree      string // with markers in the Conflicts
	Conflicts []string
}

// hold makes a commit of a tree, that no ref leads to. The same arguments give the same commit.
func (g Git) hold(ctx context.Context, dir, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Files", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	var env []string
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, who+"NAME=Berth", who+"EMAIL=", who+"DATE=2099-01-01T00:00:00Z") // git expects no commit before its parent
	}
	out, err := g.run(ctx, call{dir: dir, env: env}, args...)
	return strings.TrimSpace(out), err
}

// mergeCommits merges two commits, and changes no file, index or ref.
func (g Git) mergeCommits(ctx context.Context, dir, ours, theirs string, config ...string) (Merged, error) {
	out, err := g.run(ctx, call{dir: dir, config: append(config, "merge.renormalize=false")},
		"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	fields := split(out, "\x00")
	if failure, ok := errors.AsType[*exitError](err); ok && failure.code == usageCode {
		return Merged{}, api.Errorf(api.CodeFailed, "this needs git 2.38 or newer, which can merge without a checkout")
	}
	if err != nil && (!saidNo(err) || len(fields) == 0) {
		return Merged{}, err
	}
	conflicts := slices.DeleteFunc(fields[1:], func(name string) bool { return name == "" })
	if err != nil && len(conflicts) == 0 { // one of a folder, which git pins on no file
		conflicts = []string{"."}
	}
	return Merged{fields[0], conflicts}, nil
}

// usageCode is git's exit code for options that it does not know.
const usageCode = 129

// mergeTrees makes, in the tree onto, the changes that lead from the tree from to the tree to.
func (g Git) mergeTrees(ctx context.Context, dir, from, to, onto string) (Merged, error) {
	switch {
	case onto == from:
		return Merged{Tree: to}, nil
	case onto == to || from == to:
		return Merged{Tree: onto}, nil
	}
	base, err := g.hold(ctx, dir, from)
	if err != nil {
		return Merged{}, err
	}
	ours, err := g.hold(ctx, dir, onto, base)
	if err != nil {
		return Merged{}, err
	}
	theirs, err := g.hold(ctx, dir, to, base)
	if err != nil {
		return Merged{}, err
	}
	return g.mergeCommits(ctx, dir, ours, theirs, "merge.directoryRenames=false")
}
