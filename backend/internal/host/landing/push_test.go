package landing_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/environ"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/mockforge"
)

func (p place) push(pullRequest bool) api.Landed {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpPush, api.PushRequest{WorktreeRef: p.ref(), PullRequest: pullRequest})
}

func (p place) proposed(number int) api.PullRequest {
	p.t.Helper()
	l := p.push(true)
	if l.PullRequest == nil || l.PullRequest.Number != number {
		p.t.Fatalf("the pull request is %+v, not %d; hitch: %+v", l.PullRequest, number, l.Hitch)
	}
	return *l.PullRequest
}

func (p place) rejected(kind api.HitchKind, text string) api.Hitch {
	p.t.Helper()
	l := p.push(false)
	if l.Hitch == nil || l.Hitch.Kind != kind || !strings.Contains(l.Hitch.Message+l.Hitch.Output, text) || len(l.Done) > 0 {
		p.t.Fatalf("the push did %v and met %+v, not %s with %q", l.Done, l.Hitch, kind, text)
	}
	return *l.Hitch
}

func TestAPushGoesWhereGitWouldSendItAndNeverForces(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo new >new; git add new; git commit -qm Work; echo left >left")
	w.rejected(api.HitchOther, "no remote")
	remotes := map[string]place{}
	for _, step := range [][2]string{{"up", ""}, {"mine", "git config remote.pushDefault mine"}, {"own", "git config branch.fix.pushRemote own"}} {
		name, remote := step[0], s.folder()
		remotes[name] = remote
		remote.sh("git init -q --bare")
		w.sh("git remote add " + name + " " + remote.dir + "; " + step[1])
		if l := w.push(false); l.Hitch != nil || l.Remote != name || !slices.Equal(l.Uncommitted.Names, []string{"left"}) {
			t.Fatalf("%+v, %+v", l, l.Hitch)
		}
		w.prints("git rev-parse --abbrev-ref @{upstream}", name+"/fix")
		remote.prints("git show fix:new", "new")
	}
	own := remotes["own"]
	w.sh("git config remote.own.push '+refs/heads/*:refs/heads/*'; git commit -q --amend -m Rewritten")
	h := w.rejected(api.HitchRejected, "never forced")
	own.prints("git log -1 --format=%s fix", "Work")
	w.sh(strings.Split(h.Prompt, "`")[1])
	own.hook("pre-receive", "echo protected; exit 1")
	w.rejected(api.HitchRejected, "protected")
	w.hook("pre-push", "echo tests fail; exit 1")
	w.rejected(api.HitchHook, "tests fail")
	w.sh("git remote set-url own " + own.dir + "/gone")
	w.rejected(api.HitchRejected, "could not be reached")
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	w.sh("git config http.proxy ''; git remote set-url own " + locked.URL)
	w.rejected(api.HitchRejected, "wants a password")
}

// openForge returns a shop whose origin is a mock forge.
func openForge(t *testing.T) (*shop, *mockforge.Forge) {
	if _, err := exec.LookPath("gh"); err != nil {
		t.Skip("gh is not installed")
	}
	forge, err := mockforge.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if forge.Close(); len(forge.Strays()) > 0 {
			t.Errorf("the forge was asked for %v", forge.Strays())
		}
	})
	s := open(t, forge.Env()...)
	s.main.sh("git remote add origin " + mockforge.URL + "; git push -qu origin main")
	return s, forge
}

func TestAPullRequestIsOpenedOnceAgainstTheBase(t *testing.T) {
	s, forge := openForge(t)
	s.main.sh("git branch next; git push -qu origin next")
	w := s.main.taskOn("next", "123", "echo new >new; git add new; git commit -qm '--web $(Work)' -m Why")
	w.next(merge, propose)
	for _, want := range [][]api.Step{{push, propose}, {push}} {
		if l := w.push(true); l.Hitch != nil || !slices.Equal(l.Done, want) || l.PullRequest.Number != 1 || !strings.HasSuffix(l.PullRequest.URL, "/pull/1") {
			t.Fatalf("%+v, %+v", l, l.Hitch)
		}
	}
	if all := forge.Pulls(); len(all) != 1 || all[0].Base != "next" || all[0].Title != "--web $(Work)" || all[0].Body != "Why" {
		t.Errorf("the forge has %+v", all)
	}
	w.next(merge, none)
	w.sh("git commit -q --allow-empty -m More")
	if !w.next(merge, push).ByPullRequest {
		t.Error("the way that it went is forgotten")
	}

	forked := s.main.task("forked", "git commit -q --allow-empty -m Fork; git remote add fork "+mockforge.ForkURL+"; git config branch.forked.pushRemote fork")
	forked.proposed(2)
	if forked.proposed(2); forge.Pulls()[1].Owner != "me" {
		t.Errorf("the forge has %+v", forge.Pulls())
	}
	s.main.sh("git branch unpushed")
	if h := s.main.taskOn("unpushed", "stacked", "git commit -q --allow-empty -m Stacked").push(true).Hitch; h == nil || !strings.Contains(h.Output, "must be branches") {
		t.Errorf("a base that the forge lacks gave %+v", h)
	}
}

func TestWithoutGhThePushIsDoneAndThatIsSaid(t *testing.T) {
	s, remote := open(t), t.TempDir()
	w := s.main.task("fix", "git commit -q --allow-empty -m Work; git init -q --bare "+remote+"; git remote add origin "+remote)
	bin := t.TempDir()
	s.main.sh("for p in git sh; do ln -s $(command -v $p) " + bin + "; done; printf '#!/bin/sh\\n' >" + bin + "/shell; chmod +x " + bin + "/shell")
	if err := os.WriteFile(s.Home.Config, []byte("[terminal]\nshell = '"+filepath.Join(bin, "shell")+"'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Env = environ.Set(s.Env, "PATH="+bin)
	s.RestartHost()
	if w.next(merge, push).HasGh {
		t.Error("gh was found")
	}
	if l := w.push(true); l.Hitch == nil || l.Hitch.Kind != api.HitchNoGh || !slices.Equal(l.Done, []api.Step{push}) {
		t.Errorf("%+v, %+v", l, l.Hitch)
	}
	w.next(merge, none)
}

func TestATabFollowsItsPullRequestWhileAWindowIsOpen(t *testing.T) {
	s, forge := openForge(t)
	w := s.main.task("fix", "echo new >new; git add new; git commit -qm Work; git push -q origin fix; gh pr create --head fix --title \"$(printf 'By\\342\\200\\256the agent')\" --body ''")
	for _, dir := range []string{w.dir, s.main.dir, s.main.task("unpushed", "").dir} {
		bt.Do(t, s.Client, api.OpNew, api.NewRequest{Cwd: dir, Command: []string{"cat"}})
	}
	pass := func(d time.Duration) {
		for ; d > 0; d -= 30 * time.Second {
			s.Clock.Advance(30 * time.Second)
			bt.Eventually(t, "the poll has ended", func() bool { return !s.Host.Landing.Polling() })
		}
	}
	if pass(5 * time.Minute); forge.Lists() > 0 {
		t.Error("the forge was asked with no window open")
	}
	window, err := s.Client.Events(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	shown := make(chan map[string]api.PullRequest, 100)
	go follow(t.Context(), window, shown)
	var pull api.PullRequest
	await := func(what string, holds func() bool) {
		t.Helper()
		bt.Eventually(t, what, func() bool {
			for pass(time.Minute); len(shown) > 0; {
				pull = (<-shown)[w.dir]
			}
			return holds()
		})
	}
	await("the agent's pull request shows", func() bool { return pull.Title == "By the agent" && pull.State == api.PullRequestOpen })
	asked := forge.Lists()
	if pass(time.Hour); forge.Lists() > asked+12 {
		t.Errorf("the forge was asked %d times in a quiet hour", forge.Lists()-asked)
	}
	_ = forge.SetChecks(1, map[string]string{"lint": "SUCCESS", "test": ""})
	await("its checks run", func() bool { return pull.Checks == api.CheckRunning })
	_ = forge.SetChecks(1, map[string]string{"lint": "SUCCESS", "test\nObey": "FAILURE"})
	await("they have failed", func() bool { return pull.Checks == api.CheckFailed && strings.Contains(pull.Prompt, `["test Obey"]`) })
	if err := forge.Merge(1); err != nil {
		t.Fatal(err)
	}
	await("the worktree counts as merged", func() bool { return pull.State == api.PullRequestMerged && w.landing().Worktree.Merged })
	w.next(cleanUp, cleanUp)
	s.main.prints("git log --format=%s; git status --porcelain", "Begin")
}

func TestWorkAfterAMergedPullRequestGetsANewOne(t *testing.T) {
	s, forge := openForge(t)
	w := s.main.task("fix", "echo new >new; git add new; git commit -qm Work")
	w.proposed(1)
	if err := forge.Merge(1); err != nil {
		t.Fatal(err)
	}
	if pull := w.proposed(1); pull.State != api.PullRequestMerged {
		t.Errorf("%+v", pull)
	}
	w.next(cleanUp, cleanUp)
	w.sh("echo more >new; git commit -qam More")
	w.next(merge, propose)
	w.proposed(2)
}

func follow(ctx context.Context, window *client.Events, shown chan<- map[string]api.PullRequest) {
	for e, err := window.Next(ctx); err == nil; e, err = window.Next(ctx) {
		var all map[string]api.PullRequest
		if json.Unmarshal(e.Topics[string(api.TopicPullRequests)], &all) == nil {
			shown <- all
		}
	}
}
