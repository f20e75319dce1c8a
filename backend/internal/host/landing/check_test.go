package landing_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// checkWith commits a check, and trusts it. Each run of it adds a line to ~/runs.
func (p place) checkWith(command string) {
	p.t.Helper()
	command = "echo >>~/runs; " + command
	if err := os.WriteFile(filepath.Join(p.dir, "berth.toml"), []byte("check = '''"+command+"'''\n"), 0o600); err != nil {
		p.t.Fatal(err)
	}
	p.sh("git add berth.toml; git commit -qm Check")
	p.trust(command)
}

func (p place) trust(command string) {
	p.t.Helper()
	bt.Do(p.t, p.Client, api.OpTrust, api.TrustRequest{Folder: p.dir, Texts: []string{command}})
}

const runs = "grep -c '' ~/runs"

func TestTheCheckSeesWhatWouldReallyLand(t *testing.T) {
	s := open(t)
	s.main.checkWith("if [ -e one ] && [ -e two ]; then echo not both; exit 7; fi")
	one, two := s.main.task("one", "echo 1 >one"), s.main.task("two", "echo 2 >two")
	one.next(commit, none)
	one.try(api.OpCommit, plain)
	one.next(check, none)
	bt.Do(t, s.Client, api.OpCheck, api.CheckRequest{Folder: one.dir})
	one.next(merge, none)
	one.lands(plain, check, merge)
	one.prints(runs, "1")

	bt.Do(t, s.Client, api.OpCheck, api.CheckRequest{Folder: two.dir}) // which passes without the base
	h := two.refused(api.HitchCheckFailed, "not both")
	if l := two.next(check, none); l.Hitch == nil || l.Hitch.Prompt != h.Prompt || !strings.Contains(h.Prompt, "exit code 7") {
		t.Errorf("the hitch is %+v, after %+v", l.Hitch, h)
	}
	two.sh("mv two three")
	two.lands(plain, commit, check, merge)
}

func TestABranchCannotGetRoundTheCheck(t *testing.T) {
	s := open(t)
	early := s.main.task("early", "echo new >new")
	s.main.checkWith("false")
	early.refused(api.HitchCheckFailed, "exit code 1")
	w := s.main.task("fix", "rm berth.toml")
	w.refused(api.HitchCheckRemoved, "removes the check")
	w.sh(`echo 'check = ""' >berth.toml`)
	if h := w.try(api.OpLand, plain).Hitch; h == nil || h.Step != check {
		t.Errorf("an empty check met %+v", h)
	}
	w.sh("echo 'check = ' >berth.toml")
	w.refused(api.HitchCheckFailed, "cannot be read")
	w.sh(`echo 'check = "touch ~/ran"' >berth.toml`)
	w.refused(api.HitchUntrusted, "touch ~/ran")
	w.sh("[ ! -e ~/ran ]")
	w.trust("touch ~/ran")
	if l := w.landing(); l.Hitch != nil {
		t.Errorf("the hitch outlasts the trust: %+v", l.Hitch)
	}
	w.lands(plain, check, merge)
}

func TestWhatChangesDuringTheCheckDoesNotLandUnchecked(t *testing.T) {
	s := open(t)
	s.main.checkWith("if [ -e ~/once ]; then mv ~/once ~/now; sh ~/now; fi")
	w := s.main.task("fix", "echo new >new; echo 'echo late >>new' >~/once")
	w.refused(api.HitchOther, "changed during the check")
	w.sh("echo 'echo later >>new; git commit -qam Late' >~/once")
	w.refused(api.HitchOther, "changed during the check")

	// Another landing gets in first, which it can only if the repository's turn is free.
	other := s.main.task("other", "echo other >other")
	w.sh("echo 'touch ~/began; while [ ! -e ~/go ] && [ -e ~/began ]; do sleep 0.05; done' >~/once; : >~/runs")
	ended := make(chan api.Landed)
	go func() {
		l, _ := bt.Try(s.Client, api.OpLand, api.LandRequest{WorktreeRef: w.ref()})
		ended <- l
	}()
	bt.Eventually(t, "the check has begun", func() bool { return w.sh("ls ~ | grep began || true") != "" })
	other.lands(plain, commit, check, merge)
	w.sh("touch ~/go")
	if l := <-ended; l.Commit == "" {
		t.Fatalf("%+v, %+v", l, l.Hitch)
	}
	w.prints(runs+"; git diff HEAD main", "3")

	s.main.task("reports", "echo x >x; echo 'echo 100 >coverage' >~/once").lands(plain, commit, check, merge)
	s.main.sh("[ ! -e coverage ]")
}
