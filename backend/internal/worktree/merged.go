package worktree

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The bounds of the search for the commit that squashed or rebased a branch.
const (
	maxSearchedPaths   = 50
	maxSearchedCommits = 1000 // of those that touch them, the oldest
	maxGuesses         = 4    // commits that are tried without a likeness
)

// merged reports whether a branch has commits of its own, and one of tips has all their changes.
func (g Git) merged(ctx context.Context, c Checkout, p position, tips []string) (bool, error) {
	if p.head == "" || p.adrift || len(tips) == 0 {
		return false, nil
	}
	beyond, err := g.count(ctx, c.Root, p.head, tips...)
	if err != nil {
		return false, err
	}
	if beyond == 0 {
		return g.hasWorked(ctx, c, p, tips)
	}
	for _, tip := range slices.Compact(slices.Clone(tips)) {
		if absorbed, err := g.absorbed(ctx, c.Root, p.head, tip); absorbed || err != nil {
			return absorbed, err
		}
	}
	return false, nil
}

// count counts the commits of head that are in none of others.
func (g Git) count(ctx context.Context, dir, head string, others ...string) (int, error) {
	out, err := g.line(ctx, dir, slices.Concat([]string{"rev-list", "--count", head, "--not"}, others, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// The entries of a reflog, which git never translates, that made a commit of the branch's own.
var (
	madeCommit = regexp.MustCompile(`^(commit|cherry-pick|revert|am)( \((amend|initial|cherry-pick)\))?: `)
	rebased    = regexp.MustCompile(`finish.* onto ([0-9a-f]+)$`)
)

// hasWorked tells a branch that was merged from one that only ever stood on the base's commits. The
// commits alone cannot: after a fast-forward the two look the same.
func (g Git) hasWorked(ctx context.Context, c Checkout, p position, tips []string) (bool, error) {
	name := "HEAD"
	if p.branch != "" {
		name = heads + p.branch
	}
	out, err := g.run(ctx, call{dir: c.Root}, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", name, "--")
	if err != nil {
		return false, err
	}
	entries := split(out, "\n")
	elsewhere := len(entries) == 0 // its commits may have been made where this reflog does not see
	for _, entry := range entries {
		commit, what, _ := strings.Cut(entry, " ")
		onto := rebased.FindStringSubmatch(what)
		if madeCommit.MatchString(what) && !strings.HasSuffix(what, ": fast-forward") || onto != nil && onto[1] != commit {
			if lacking, err := g.count(ctx, c.Root, commit, p.head); lacking == 0 || err != nil {
				return err == nil, err
			}
			// A rebase drops the commits that the base has already.
			return g.absorbed(ctx, c.Root, commit, p.head)
		}
		elsewhere = elsewhere || p.branch != "" && strings.HasSuffix(what, "/"+p.branch) || strings.HasPrefix(what, "fetch")
	}
	if !elsewhere {
		return false, nil
	}
	// Then only a merge commit shows it: the base's own line of commits passes the branch by.
	for _, tip := range tips {
		line, err := g.run(ctx, call{dir: c.Root}, "rev-list", "--first-parent", "--parents", tip, "--not", p.head, "--")
		if commits := split(line, "\n"); err != nil || len(commits) == 0 || slices.Index(strings.Fields(commits[len(commits)-1]), p.head) == 1 {
			return false, err
		}
	}
	return true, nil
}

// absorbed reports whether tip, or a commit before it, has every change of head under other commits.
func (g Git) absorbed(ctx context.Context, dir, head, tip string) (bool, error) {
	fork, paths, err := g.changedSinceFork(ctx, dir, head, tip)
	if err != nil || fork == "" {
		return false, err
	}
	last, err := g.line(ctx, dir, "rev-list", "--max-count=1", "--no-merges", "--topo-order", head, "--not", tip, "--")
	if err != nil {
		return false, err
	}
	if len(paths) == 0 {
		// It has merged its own squash back in, or else its commits come to nothing.
		if last == "" || last == head {
			return false, nil
		}
		return g.absorbed(ctx, dir, last, tip)
	}
	if fork == tip {
		return false, nil
	}
	suspects, err := g.suspects(ctx, dir, fork, head, last, tip, paths[:min(len(paths), maxSearchedPaths)])
	if err != nil {
		return false, err
	}
	for _, commit := range slices.Compact(append([]string{tip}, suspects...)) {
		if has, err := g.hasChanges(ctx, dir, commit, head, paths); has || err != nil {
			return has, err
		}
	}
	return false, nil
}

// changedSinceFork gives no fork for commits that have nothing in common.
func (g Git) changedSinceFork(ctx context.Context, dir, head, tip string) (fork string, paths []string, err error) {
	if fork, err = g.line(ctx, dir, "merge-base", head, tip); saidNo(err) {
		return "", nil, nil
	} else if err != nil {
		return "", nil, err
	}
	paths, err = g.differing(ctx, dir, fork, head)
	return fork, paths, err
}

// differing returns the paths in which two trees differ, sorted.
func (g Git) differing(ctx context.Context, dir, from, to string) (paths []string, err error) {
	deltas, err := g.deltas(ctx, dir, from, to)
	for _, d := range deltas {
		paths = append(paths, d.new.path)
	}
	slices.Sort(paths)
	return paths, err
}

// hasChanges reports whether merging head, which has changed paths, would leave a commit's files as they are.
func (g Git) hasChanges(ctx context.Context, dir, commit, head string, paths []string) (bool, error) {
	differing, err := g.differing(ctx, dir, commit, head)
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(differing, func(path string) bool { _, own := slices.BinarySearch(paths, path); return own }) {
		return true, nil
	}
	result, err := g.mergeCommits(ctx, dir, commit, head)
	if err != nil || len(result.Conflicts) > 0 {
		return false, ctx.Err() // an old git cannot tell
	}
	tree, err := g.line(ctx, dir, "rev-parse", "--verify", commit+"^{tree}")
	return tree == result.Tree, err
}

// suspects returns the base's commits that may have brought in a branch: those whose patch is like that
// of the whole branch or of its last commit, and the first few that touch its paths. A patch's id
// overlooks white space and places, so it proves nothing.
func (g Git) suspects(ctx context.Context, dir, fork, head, last, tip string, paths []string) ([]string, error) {
	specs := append([]string{"--"}, literal(paths...)...)
	out, err := g.run(ctx, call{dir: dir}, append([]string{"rev-list", "--no-merges", "--full-history", "--reverse", tip, "--not", head}, specs...)...)
	commits := split(out, "\n")
	if err != nil || len(commits) <= maxGuesses {
		return commits, err
	}
	commits = commits[:min(len(commits), maxSearchedCommits)]
	input := append([]string{last, head + " " + fork}, commits...) // a commit, and what to take for its parent
	patches, _ := g.run(ctx, call{dir: dir, stdin: strings.Join(input, "\n") + "\n"},
		append([]string{"diff-tree", "--stdin", "-r", "-p", "-U0", "--full-index", "--no-ext-diff", "--no-textconv"}, specs...)...) // as far as they go
	out, err = g.run(ctx, call{dir: dir, stdin: patches}, "patch-id", "--stable")
	var suspects []string
	own := map[string]bool{}
	for _, line := range split(out, "\n") {
		switch id, commit, _ := strings.Cut(line, " "); {
		case commit == head || commit == last:
			own[id] = true
		case own[id] && len(suspects) < maxGuesses:
			suspects = append(suspects, commit)
		}
	}
	return append(suspects, commits[:maxGuesses]...), err
}
