package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
	origin  = remotes + "origin/"
	// birthFile lies in a worktree's own git folder, so it goes when the worktree does. It has the
	// branch that Berth made for the worktree, if it made one, and the ref or commit that is its base.
	birthFile = "berth-start"
)

func (c Checkout) birth() (branch, start string) {
	branch, start, _ = strings.Cut(firstLine(filepath.Join(c.gitDir, birthFile)), " ")
	return branch, start
}

func (c Checkout) recordBirth(branch, start string) error {
	return os.WriteFile(filepath.Join(c.gitDir, birthFile), []byte(branch+" "+start+"\n"), 0o644)
}

// A position is where a checkout's HEAD stands, and what its work is measured against.
type position struct {
	branch string   // "" if HEAD is detached, other than by a rebase or a bisection
	head   string   // "" before the first commit
	bases  []string // a branch and its upstream, as far as they exist, or a tag or a commit
	tips   []string // the commit of each
	adrift bool     // HEAD is away from the branch for the time being
	parked string   // where the branch is meanwhile
	former string   // the base that it began with, if that has been deleted
}

// awayFrom returns the branch that a rebase or a bisection has detached HEAD from, or "".
func (c Checkout) awayFrom() string {
	for _, name := range []string{"rebase-merge/head-name", "rebase-apply/head-name"} {
		if branch, ok := strings.CutPrefix(firstLine(filepath.Join(c.gitDir, name)), heads); ok {
			return branch
		}
	}
	if start := firstLine(filepath.Join(c.gitDir, "BISECT_START")); !objectID.MatchString(start) {
		return start
	}
	return ""
}

func (p position) name() string { return cmp.Or(p.branch, shortName(p.head)) }

func (p position) baseName() string {
	if len(p.bases) == 0 {
		return ""
	}
	return shortName(p.bases[0])
}

func shortName(refOrCommit string) string {
	if parts := strings.SplitN(refOrCommit, "/", 3); len(parts) == 3 {
		return parts[2]
	}
	return refOrCommit[:min(7, len(refOrCommit))]
}

type ref struct{ commit, target, upstream string }

func (g Git) refs(ctx context.Context, dir string, patterns ...string) (map[string]ref, error) {
	out, err := g.run(ctx, call{dir: dir},
		append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)"}, patterns...)...)
	refs := map[string]ref{}
	for _, line := range split(out, "\n") {
		if f := strings.Split(line, " "); len(f) == 4 {
			refs[f[0]] = ref{f[1], f[2], f[3]}
		}
	}
	return refs, err
}

// locate finds the base: what Berth started the worktree from, or else the default branch. On the
// default branch itself, that leaves its upstream.
func (g Git) locate(ctx context.Context, c Checkout) (position, error) {
	var p position
	head, attached := strings.CutPrefix(firstLine(filepath.Join(c.gitDir, "HEAD")), "ref: ")
	if head == heads+".invalid" { // the reftable format keeps HEAD elsewhere
		var err error
		if head, err = g.line(ctx, c.Root, "rev-parse", "--symbolic-full-name", "HEAD"); err != nil {
			return p, err
		}
		attached = head != "HEAD"
	}
	refs, err := g.refs(ctx, c.Root, heads, origin+"HEAD", origin+"main", origin+"master")
	if err != nil {
		return p, err
	}
	if attached {
		p.branch, p.head = strings.TrimPrefix(head, heads), refs[head].commit
	} else if p.head, err = g.line(ctx, c.Root, "rev-parse", "--verify", "HEAD"); err != nil {
		return p, err
	}
	if away := c.awayFrom(); !attached && away != "" {
		p.branch, p.adrift, p.parked, head = away, true, refs[heads+away].commit, heads+away
	}
	add := func(name string) bool {
		tip := refs[name].commit
		if tip == "" && name != "" && !strings.HasPrefix(name, heads) {
			tip, _ = g.commitOf(ctx, c.Root, name) // it may be gone
		}
		if tip == "" || name == head {
			return false
		}
		p.bases, p.tips = append(p.bases, name), append(p.tips, tip)
		return true
	}
	_, start := c.birth()
	if strings.HasPrefix(start, heads) && refs[start].commit == "" {
		start = g.renamed(ctx, c.Root, start)
	}
	if !add(start) {
		if start != head {
			p.former = start
		}
		start = c.defaultBranch(refs)
		add(start)
	}
	add(refs[start].upstream)
	return p, nil
}

// renamed returns the ref that a branch has become, or else the one given. A branch takes its reflog along.
func (g Git) renamed(ctx context.Context, dir, ref string) string {
	entry, _ := g.line(ctx, dir, "log", "--walk-reflogs", "--no-show-signature", "--format=%gD", "--max-count=1",
		"--fixed-strings", "--grep-reflog=Branch: renamed "+ref+" to ", "--glob="+heads, "--")
	if now, _, found := strings.Cut(entry, "@{"); found {
		return now
	}
	return ref
}

func (g Git) commitOf(ctx context.Context, dir, name string) (string, error) {
	return g.line(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}

// defaultBranch is origin's, or one of the usual name, or else the one that the main folder is on.
func (c Checkout) defaultBranch(refs map[string]ref) string {
	remote := refs[origin+"HEAD"].target
	for _, name := range []string{heads + strings.TrimPrefix(remote, origin), remote, heads + "main", heads + "master", origin + "main", origin + "master"} {
		if _, ok := refs[name]; ok || (name != "" && name == remote) {
			return name
		}
	}
	if name := strings.TrimPrefix(firstLine(filepath.Join(c.common, "HEAD")), "ref: "); refs[name].commit != "" {
		return name
	}
	return ""
}

// A comparison is the commit or tree that a checkout's files are compared with.
type comparison struct {
	position
	from string
}

func (g Git) compare(ctx context.Context, c Checkout, uncommitted bool) (comparison, error) {
	p, err := g.locate(ctx, c)
	if err != nil {
		return comparison{}, err
	}
	return g.compareFrom(ctx, c, p, uncommitted)
}

func (g Git) compareFrom(ctx context.Context, c Checkout, p position, uncommitted bool) (comparison, error) {
	if p.head != "" && len(p.bases) > 0 && !uncommitted {
		// The fork point, so that what the base has gained since does not show as removed.
		from, err := g.line(ctx, c.Root, append([]string{"merge-base", p.head}, p.tips...)...)
		if !saidNo(err) {
			return comparison{p, from}, err
		}
	}
	p.bases, p.tips = nil, nil
	if p.head != "" {
		return comparison{p, p.head}, nil
	}
	empty, err := g.line(ctx, c.Root, "hash-object", "-t", "tree", "--stdin")
	return comparison{p, empty}, err
}
