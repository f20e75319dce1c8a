package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/internal/atomicfile"
)

const (
	// squashFile lies in a worktree's own git folder until a squash is tied to its branch. It has the
	// commit that was squashed, and the squash.
	squashFile = "berth-squash"
	// tieSubject begins the message of the commit that ties them.
	tieSubject = "Merge the squash of this branch"
	// maxSummed bounds the commits that a message lists.
	maxSummed = 100
)

// Squash adds the branch's changes to the base as one commit, and returns that. Tie is to follow.
func (t Task) Squash(ctx context.Context, j Joined, message string) (commit string, err error) {
	if message == "" {
		title, body := t.Summary(ctx)
		message = title + "\n\n" + body
	}
	if commit, err = t.makeCommit(ctx, j.Tree, message, true, t.BaseTip); err != nil {
		return "", err
	}
	if err := atomicfile.Write(filepath.Join(t.gitDir, squashFile), []byte(t.Head+" "+commit+"\n"), 0o644); err != nil {
		return "", err
	}
	return commit, t.moveBase(ctx, commit)
}

// Tie merges the branch's last squash back into it, if that has landed. Git would otherwise take further
// work on the same lines for a conflict with it. It reports whether the branch has moved.
func (t Task) Tie(ctx context.Context) (moved bool, err error) {
	path := filepath.Join(t.gitDir, squashFile)
	squashed, squash, due := strings.Cut(firstLine(path), " ")
	if !due || !t.Has(ctx, t.BaseTip, squash) || !t.Has(ctx, t.Head, squashed) {
		return false, nil
	}
	if !t.Has(ctx, t.Head, squash) {
		merged, err := t.git.mergeTrees(ctx, t.Root, squashed+"^{tree}", squash+"^{tree}", t.Head+"^{tree}")
		if err != nil || len(merged.Conflicts) > 0 {
			return false, err
		}
		tie, err := t.makeCommit(ctx, merged.Tree, tieSubject+" into "+t.Base, false, t.Head, squash)
		if err != nil {
			return false, err
		}
		if err := t.moveBranch(ctx, tie); err != nil {
			return false, err
		}
		moved = true
	}
	return moved, os.Remove(path)
}

// Summary describes the commits that have yet to land: as its own message if there is one, and else as a list.
func (t Task) Summary(ctx context.Context) (title, body string) {
	args := []string{"log", "-z", "--first-parent", "--no-show-signature", "--encoding=UTF-8", "--format=%P%n%B", "--max-count=1000", t.Head}
	if t.BaseTip != "" {
		args = append(args, "^"+t.BaseTip)
	}
	commits, _ := t.git.fields(ctx, t.Root, append(args, "--")...) // the branch's name will do
	var subjects []string
	for _, commit := range commits {
		parents, message, _ := strings.Cut(commit, "\n")
		if strings.HasPrefix(message, tieSubject) {
			break
		}
		if !strings.Contains(parents, " ") {
			title, body, _ = strings.Cut(message, "\n")
			subjects = append(subjects, "- "+title)
		}
	}
	if subjects = slices.Compact(subjects); len(subjects) == 1 && title != "" {
		return title, strings.TrimSpace(body)
	}
	slices.Reverse(subjects)
	return t.Title(), strings.Join(subjects[:min(len(subjects), maxSummed)], "\n")
}
