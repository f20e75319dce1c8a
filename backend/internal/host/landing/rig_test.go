package landing_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/environ"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

// A shop is a host, and a repository whose git speaks German.
type shop struct {
	*bt.Berth
	t    *testing.T
	main place
}

// A place is a folder in which the test runs commands.
type place struct {
	*shop
	dir string
}

func open(t *testing.T, env ...string) *shop {
	bt.NeedUnix(t)
	t.Parallel()
	s := &shop{Berth: bt.Prepare(t, ""), t: t}
	s.Env = slices.DeleteFunc(s.Env, func(pair string) bool { return strings.HasPrefix(pair, "GIT_") || strings.HasPrefix(pair, "EMAIL=") })
	s.Env = environ.Set(s.Env, append(env, "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C.UTF-8", "LANGUAGE=de", "GIT_EDITOR=false")...)
	s.StartHost()
	s.main = s.folder()
	s.main.sh(`git config --global user.name Tester; git config --global user.email tester@example.com; git init -qb main
		seq 20 >a; echo b >b; echo c >c; printf '.env\nout/\n' >.gitignore; git add -A; git commit -qm Begin`)
	return s
}

func (s *shop) folder() place {
	dir, _ := filepath.EvalSymlinks(s.t.TempDir())
	return place{s, dir}
}

func (p place) sh(script string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.dir, p.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (p place) prints(script, want string) {
	p.t.Helper()
	if got := p.sh(script); got != want {
		p.t.Errorf("%s printed\n%s\nand not\n%s", script, got, want)
	}
}

// all is a checkout's commit, index and files, ignored ones too.
func (p place) all() string {
	p.t.Helper()
	return p.sh(`git rev-parse HEAD; git ls-files -s; git status --porcelain --ignored; git stash list
		find . -name .git -prune -o -type f -exec cksum {} + | sort; ls "$(git rev-parse --git-dir)" | grep -e MERGE_HEAD -e lock || true`)
}

func (p place) hook(name, script string) {
	p.t.Helper()
	path := p.sh("git rev-parse --path-format=absolute --git-path hooks/" + name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		p.t.Fatal(err)
	}
}

// task makes a worktree, with no terminal left in it, and runs a script there.
func (p place) task(branch, script string) place {
	p.t.Helper()
	return p.taskOn("", branch, script)
}

func (p place) taskOn(base, branch, script string) place {
	p.t.Helper()
	made := bt.Do(p.t, p.Client, api.OpNew, api.NewRequest{Cwd: p.dir, Worktree: branch, Base: base, Command: []string{"true"}})
	bt.Do(p.t, p.Client, api.OpClose, api.CloseRequest{Terminal: made.ID})
	w := place{p.shop, made.Cwd}
	w.sh(script)
	return w
}

func (p place) ref() api.WorktreeRef { return api.WorktreeRef{Folder: p.dir, Branch: p.dir} }

func (p place) try(op api.Op[api.LandRequest, api.Landed], r api.LandRequest) api.Landed {
	p.t.Helper()
	r.WorktreeRef = p.ref()
	return bt.Do(p.t, p.Client, op, r)
}

// lands checks that a landing takes these steps, and meets no Hitch.
func (p place) lands(r api.LandRequest, steps ...api.Step) api.Landed {
	p.t.Helper()
	l := p.try(api.OpLand, r)
	if l.Hitch != nil || !slices.Equal(l.Done, steps) {
		p.t.Fatalf("landing did %v, not %v; hitch: %+v; removal: %+v %s", l.Done, steps, l.Hitch, l.Removal, l.Kept)
	}
	return l
}

// refused checks that a landing meets a Hitch that names files, and leaves the main folder as it was.
func (p place) refused(kind api.HitchKind, text string, files ...string) api.Hitch {
	p.t.Helper()
	before := p.main.all() + p.main.sh("git rev-parse refs/heads/main")
	h := p.try(api.OpLand, plain).Hitch
	if h == nil || h.Kind != kind || !strings.Contains(h.Message+h.Output, text) || !slices.Equal(h.Files.Names, files) {
		p.t.Fatalf("the hitch is %+v, not %s with %q and %q", h, kind, text, files)
	}
	if after := p.main.all() + p.main.sh("git rev-parse refs/heads/main"); after != before {
		p.t.Errorf("the main folder was\n%s\nand is\n%s", before, after)
	}
	return *h
}

func (p place) landing() api.Landing {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpLanding, p.ref())
}

func (p place) next(here, remote api.Step) api.Landing {
	p.t.Helper()
	l := p.landing()
	if l.Next != here || l.NextRemote != remote {
		p.t.Fatalf("next are %s and %s, not %s and %s: %+v", l.Next, l.NextRemote, here, remote, l)
	}
	return l
}

var plain, squash = api.LandRequest{}, api.LandRequest{Squash: true}

const (
	none, commit, update, check, merge = api.StepNone, api.StepCommit, api.StepUpdate, api.StepCheck, api.StepMerge
	push, propose, cleanUp             = api.StepPush, api.StepPullRequest, api.StepCleanUp
)
