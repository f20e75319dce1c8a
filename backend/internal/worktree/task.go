package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

// A Task is a checkout's branch and its base, as they were at one moment.
type Task struct {
	Checkout
	Branch  string // "" if HEAD is detached
	Head    string
	Base    string // its short name
	BaseTip string
	// UnderWay names what git has stopped in the middle of, such as "a merge".
	UnderWay string

	git     Git
	baseRef string // or a commit
	// lostBase is the deleted base whose commits the branch has, and Base has not.
	lostBase string
}

// Task looks at where the work of c stands.
func (g Git) Task(ctx context.Context, c Checkout) (Task, error) {
	p, err := g.locate(ctx, c)
	t := Task{Checkout: c, Branch: p.branch, Head: p.head, UnderWay: stoppedIn(c), git: g}
	if err != nil || len(p.bases) == 0 {
		return t, err
	}
	t.baseRef = p.bases[0]
	if remote, ok := strings.CutPrefix(t.baseRef, remotes); ok {
		// Work that began at origin/main lands on the main that follows it.
		_, name, _ := strings.Cut(remote, "/")
		if refs, _ := g.refs(ctx, c.Root, heads+name); refs[heads+name].upstream == t.baseRef && name != t.Branch {
			t.baseRef = heads + name
		}
	}
	t.Base = shortName(t.baseRef)
	t.BaseTip, err = g.line(ctx, c.Root, "rev-parse", "--verify", "--end-of-options", t.baseRef+"^{commit}")
	if err == nil && p.former != "" && !t.beganOnBase(ctx) {
		t.lostBase = shortName(p.former)
	}
	return t, err
}

// beganOnBase reports whether the base has all that the branch had when it was made. In doubt it has not.
func (t Task) beganOnBase(ctx context.Context) bool {
	out, _ := t.git.run(ctx, call{dir: t.Root}, "rev-list", "--walk-reflogs", heads+t.Branch, "--")
	stops := split(out, "\n")
	if len(stops) == 0 {
		return false
	}
	first := stops[len(stops)-1]
	if t.Has(ctx, t.BaseTip, first) {
		return true
	}
	g, discard, err := t.git.Scratch(ctx, t.Checkout)
	if err != nil {
		return false
	}
	defer discard()
	squashed, _ := g.absorbed(ctx, t.Root, first, t.BaseTip)
	return squashed
}

// Again returns the Task as it is now.
func (t Task) Again(ctx context.Context) (Task, error) { return t.git.Task(ctx, t.Checkout) }

// stoppedIn names the operation that waits for somebody in a checkout, if one does.
func stoppedIn(c Checkout) string {
	for _, mark := range [][2]string{
		{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase"}, {"MERGE_HEAD", "a merge"},
		{"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}, {"BISECT_LOG", "a bisection"},
	} {
		if present(filepath.Join(c.gitDir, mark[0])) {
			return mark[1]
		}
	}
	return ""
}

// Steady says why no step can be taken in the checkout, if none can.
func (t Task) Steady(ctx context.Context) error {
	switch {
	case t.UnderWay != "":
		unmerged, err := t.git.unmergedFiles(ctx, t.Checkout)
		if err != nil {
			return err
		}
		h := Hitchf(api.HitchConflict, "The worktree is in the middle of %s.", t.UnderWay).naming(unmerged)
		h.Step = api.StepResolve
		h.Prompt = "This worktree is in the middle of " + t.UnderWay + ". Run `git status`, resolve any conflicts so that the " +
			"intent of both sides is kept, and finish it. Do not push." + h.fileList()
		return h
	case t.Branch == "":
		return Hitchf(api.HitchOther, "The worktree is on no branch. Give its work one first.")
	case t.Head == "":
		return Hitchf(api.HitchOther, "%s has no commit yet.", t.Branch)
	}
	return nil
}

func (g Git) unmergedFiles(ctx context.Context, c Checkout) (names []string, err error) {
	entries, err := g.fields(ctx, c.Root, "ls-files", "-z", "--unmerged")
	for _, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		names = append(names, name)
	}
	return slices.Compact(names), err
}

// Landable says why the base is nothing that work can be merged into, if it is not.
func (t Task) Landable() error {
	cure := "`berth new --worktree " + shellWord(t.Branch) + " --base BRANCH` gives it a branch to land on."
	switch {
	case t.baseRef == "":
		return Hitchf(api.HitchOther, "%s has no base. %s", t.Branch, cure)
	case t.lostBase != "":
		return Hitchf(api.HitchOther, "The base, %s, is gone, and its commits would land on %s too. %s", t.lostBase, t.Base, cure)
	case strings.HasPrefix(t.baseRef, heads):
		return nil
	case strings.HasPrefix(t.baseRef, remotes):
		return Hitchf(api.HitchOther, "The base, %s, is only a remote's branch. A pull request can take the work there.", t.Base)
	}
	return Hitchf(api.HitchOther, "The base, %s, is a tag or a commit, and only a branch can be merged into. %s", t.Base, cure)
}

// Has reports whether a commit is in the history of another. One that the repository lacks is in none.
func (t Task) Has(ctx context.Context, tip, commit string) bool {
	if tip == commit || !objectID.MatchString(tip) || !objectID.MatchString(commit) {
		return tip == commit
	}
	_, err := t.git.line(ctx, t.Root, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

func (t Task) treeAt(ctx context.Context, commit string) (string, error) {
	return t.git.line(ctx, t.Root, "rev-parse", "--verify", commit+"^{tree}")
}

// State returns the checkout's files as a tree's id, and stores nothing.
func (t Task) State(ctx context.Context) (string, error) {
	g, discard, err := t.git.Scratch(ctx, t.Checkout)
	if err != nil {
		return "", err
	}
	defer discard()
	now, err := g.Snapshot(ctx, t.Checkout)
	return now.Tree, err
}

// Uncommitted returns the tracked files that differ from the last commit, and the new ones. It runs
// the repository's filters, so it is for what the person has asked for.
func (t Task) Uncommitted(ctx context.Context) (changed, untracked []string, err error) {
	return t.git.edits(ctx, t.Checkout, "--untracked-files=all", "--ignore-submodules=dirty")
}

func (g Git) edits(ctx context.Context, c Checkout, options ...string) (changed, untracked []string, err error) {
	out, err := g.run(ctx, call{dir: c.Root, write: true, env: []string{"GIT_OPTIONAL_LOCKS=0"}, limit: maxListing},
		append([]string{"status", "--porcelain", "-z", "--no-renames"}, options...)...)
	for _, entry := range split(out, "\x00") {
		if name, isNew := strings.CutPrefix(entry, "?? "); isNew {
			untracked = append(untracked, name)
		} else {
			changed = append(changed, entry[min(3, len(entry)):])
		}
	}
	return changed, untracked, err
}

// Committable reports whether a commit would take anything, given the checkout's State. It would not take an
// edit that git is told to overlook, or one that only the index has.
func (t Task) Committable(ctx context.Context, state string) (bool, error) {
	out, err := t.git.run(ctx, call{dir: t.Root, limit: maxListing},
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
	committed, _ := t.treeAt(ctx, "HEAD") // there may be no commit yet
	return slices.ContainsFunc(split(out, "\x00"), func(entry string) bool {
		return state != committed || entry[0] == '?' || entry[0] == ' ' || entry[1] == ' '
	}), err
}

// Left names what is uncommitted.
func (t Task) Left(ctx context.Context) (api.Names, error) {
	changed, untracked, err := t.Uncommitted(ctx)
	return firstNames(append(changed, untracked...)), err
}

// FileIn returns a file of a commit or a tree, or nil if it has none.
func (t Task) FileIn(ctx context.Context, tree, name string) ([]byte, error) {
	out, err := t.git.run(ctx, call{dir: t.Root, stdin: tree + ":" + name + "\n"}, "cat-file", "--batch=%(objecttype)", "--follow-symlinks")
	if text, found := strings.CutPrefix(out, "blob\n"); found && err == nil {
		return []byte(strings.TrimSuffix(text, "\n")), nil
	}
	return nil, err
}

// settingOf returns one of the user's settings of git, or "".
func (t Task) settingOf(ctx context.Context, key string, options ...string) string {
	value, _ := t.git.line(ctx, t.Root, slices.Concat([]string{"config"}, options, []string{"--get", key})...)
	return value
}

// Title is a subject for the work, made from its branch's name.
func (t Task) Title() string {
	words := []rune(strings.Join(strings.FieldsFunc(t.Branch[strings.LastIndex(t.Branch, "/")+1:], func(r rune) bool {
		return r == '-' || r == '_'
	}), " "))
	if len(words) == 0 {
		return "Work in progress"
	}
	return strings.ToUpper(string(words[0])) + string(words[1:])
}
