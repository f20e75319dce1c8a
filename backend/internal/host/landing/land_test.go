package landing_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestLandingTouchesNoEditInTheMainFolder(t *testing.T) {
	for _, r := range []api.LandRequest{plain, squash} {
		t.Run(fmt.Sprint("squash=", r.Squash), func(t *testing.T) {
			s := open(t)
			w := s.main.task("fix", "sed -i.old 1s/1/one/ a; rm a.old; echo new >new")
			s.main.sh(`echo later >later; git add later; git commit -qm Later
				git config merge.autostash true; git config merge.ff only; git config pull.rebase true; git config branch.main.mergeOptions '--squash --no-commit'
				echo staged >>b; git add b; echo unstaged | tee -a b >>c; echo mine >untracked; echo key >.env`)
			const edits = "git status --porcelain --ignored; git diff; git diff --cached; git stash list; cat untracked .env"
			before := s.main.sh(edits)
			r.Message = "#12 Spell it out"
			l := w.lands(r, commit, merge)
			s.main.prints(edits, before)
			s.main.prints("head -1 a; git diff --name-only HEAD^ HEAD; git rev-parse HEAD", "one\na\nnew\n"+l.Commit)
			s.main.prints("git log --no-merges --format='%an %s' -- new", "Tester #12 Spell it out")
			if parents := len(strings.Fields(s.main.sh("git log -1 --format=%P"))); r.Squash != (parents == 1) {
				t.Errorf("the commit has %d parents", parents)
			}
			if !slices.ContainsFunc(bt.Do(t, s.Client, api.OpJournal, api.JournalRequest{}), func(e api.Entry) bool { return e.Kind == api.KindLanded }) {
				t.Error("the journal has no landing")
			}
			if w.next(cleanUp, none).Squash != r.Squash {
				t.Error("the way that it landed is forgotten")
			}
		})
	}
}

func TestEveryFileInTheWayIsNamed(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo x | tee -a a b new .env folder >/dev/null; rm c; mkdir dir; echo x >dir/file; git add -f .env")
	s.main.sh("git config merge.autostash true; echo mine >>b; git add b; mkdir folder; echo mine | tee -a a c new .env dir folder/own unrelated >/dev/null")
	w.refused(api.HitchInTheWay, s.main.dir, ".env", "a", "b", "c", "dir", "folder/own", "new")
	s.main.sh("git reset -q --hard; git clean -qfdx; git update-index --assume-unchanged a; echo hidden >>a")
	w.refused(api.HitchInTheWay, s.main.dir, "a")
}

func TestFilesAndFoldersChangePlaces(t *testing.T) {
	s := open(t)
	s.main.sh("mkdir dir; echo x >dir/file; ln -s dir link; git add -A; git commit -qm More")
	s.main.task("fix", "rm -r b dir link; mkdir b link; echo 1 >b/file; echo 2 >dir; echo 3 >link/file").lands(plain, commit, merge)
	s.main.prints("cat b/file dir link/file; git status --porcelain", "1\n2\n3")
}

func TestANameThatIsNotUTF8IsNamedAndLands(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a file system that takes any name")
	}
	s := open(t)
	const name = `"$(printf 'caf\351.txt')"`
	w := s.main.task("fix", "echo theirs >"+name)
	s.main.sh("echo mine >" + name)
	w.refused(api.HitchInTheWay, "", `"caf\xe9.txt"`)
	s.main.sh("rm " + name)
	w.lands(plain, merge)
	s.main.prints("cat "+name, "theirs")
}

func TestAConflictLeavesNoMergeHalfDoneAndItsPromptMendsIt(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo theirs >b")
	s.main.sh("echo ours >b; git commit -qam Ours; git config merge.ff only")
	h := w.refused(api.HitchConflict, "conflicts with main", "b")
	w.prints("git status --porcelain; cat b; git rev-parse -q --verify MERGE_HEAD || true", "theirs")
	s.RestartHost()
	if l := w.next(update, none); l.Hitch == nil || l.Hitch.Prompt != h.Prompt {
		t.Errorf("after a restart the hitch is %+v", l.Hitch)
	}
	w.sh(strings.Split(h.Prompt, "`")[1] + " || true")
	if l := w.next(api.StepResolve, none); l.Hitch == nil || !strings.Contains(l.Hitch.Prompt, "- b") {
		t.Errorf("in the merge the hitch is %+v", l.Hitch)
	}
	w.refused(api.HitchConflict, "middle of a merge", "b")
	w.sh("git commit -qam 'With its markers'")
	w.refused(api.HitchConflict, "markers", "b")
	w.sh("echo both >b")
	if l := w.next(commit, none); l.Hitch != nil {
		t.Errorf("the hitch outlasts an edit: %+v", l.Hitch)
	}
	w.lands(plain, commit, merge)
	s.main.prints("cat b; git log --first-parent --format=%s", "both\nMerge branch 'fix' into main\nOurs\nBegin")
}

func TestWhatNobodyWantsInAHistoryIsNotCommitted(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", `printf '<<<<<<< a\n=======\n>>>>>>> b\n' >sample; dd of=huge bs=1048576 seek=101 count=0 2>/dev/null </dev/null; git init -q inner`)
	w.refused(api.HitchOther, "repository of its own", "inner/")
	w.sh("rm -rf inner")
	w.refused(api.HitchOther, "over 100 MiB", "huge")
	w.sh("echo huge >>.gitignore")
	w.refused(api.HitchConflict, "markers", "sample")
	w.sh("echo 'sample conflict-marker-size=32' >.gitattributes")
	w.lands(plain, commit, merge)
}

func TestAFailedHookLeavesTheIndexAndFilesAsTheyWere(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo staged >>a; git add a; echo more >>a; rm b; git rm -q --cached c; echo new >new")
	s.main.sh("mkdir -p .git/own; git config core.hooksPath $PWD/.git/own")
	w.hook("pre-commit", "git diff --cached --name-only | grep -q new && echo lint says no; read -r answer; exit 1")
	before := w.all()
	if h := w.refused(api.HitchHook, "lint says no"); !strings.Contains(h.Prompt, "lint says no") || h.Step != commit {
		t.Errorf("the hitch is %+v", h)
	}
	if after := w.all(); after != before {
		t.Errorf("the worktree was\n%s\nand is\n%s", before, after)
	}
	w.hook("pre-commit", "")
	w.hook("commit-msg", `grep -q ^feat: "$1"`)
	w.try(api.OpCommit, api.LandRequest{Message: "feat: one"})
	if h := w.try(api.OpLand, api.LandRequest{Squash: true, Message: "wrong"}).Hitch; h == nil || h.Kind != api.HitchHook {
		t.Errorf("a squash's message met %+v", h)
	}
	w.lands(squash, merge)
	s.main.prints("git log --format=%s", "feat: one\nBegin")
}

func TestCommitsAreTheUsersAndSigned(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("ssh-keygen is not installed")
	}
	s := open(t)
	w := s.main.task("fix", "echo new >new")
	s.main.sh("git config --global --unset user.name; git config user.useConfigOnly true")
	w.refused(api.HitchOther, "user.name")
	s.main.sh(`git config user.name Signer; git config merge.ff false; git config commit.gpgSign yes; git config gpg.format ssh; git config user.signingKey ~/key`)
	w.refused(api.HitchOther, "could not commit")
	w.prints("git status --porcelain; ssh-keygen -q -t ed25519 -N '' -f ~/key", "?? new")
	w.lands(plain, commit, merge)
	s.main.prints("for c in HEAD HEAD^2; do git cat-file commit $c | grep -c -e ^gpgsig -e '^committer Signer'; done", "2\n2")
}

func TestTheBaseLandsWhereverItIsCheckedOut(t *testing.T) {
	s := open(t)
	one, two, three := s.main.task("one", "echo 1 >one"), s.main.task("two", "echo 2 >two"), s.main.task("three", "echo 3 >three")
	s.main.sh("git switch -qc other; echo other >b; git commit -qam Other; echo mine >one")
	before := s.main.all()
	one.lands(plain, commit, merge)
	elsewhere := s.folder()
	s.main.sh("git worktree add -q " + elsewhere.dir + " main")
	two.lands(plain, commit, merge)
	elsewhere.prints("cat one two; git status --porcelain", "1\n2")
	if s.main.all() != before {
		t.Error("the main folder, on another branch, has changed")
	}
	s.main.sh("git worktree remove " + elsewhere.dir + "; rm one; git switch -q main; echo ours >b; git commit -qam Ours; git merge other || true")
	three.refused(api.HitchInTheWay, "middle of a merge")
	s.main.sh("git merge --abort; git rebase other || true")
	three.refused(api.HitchInTheWay, "middle of a rebase")
	s.main.sh("git rebase --abort; git switch -q other; git rebase main || true")
	three.lands(plain, merge)
	s.main.prints("git show main:three; git ls-files -u | wc -l | tr -d ' '", "3\n3")
}

func TestLandingInABareRepository(t *testing.T) {
	s := open(t)
	bare, w := s.folder(), s.folder()
	bare.sh("git clone -q --bare " + s.main.dir + " shop.git; git -C shop.git worktree add -qb fix " + w.dir + "; echo new >" + w.dir + "/new")
	w.lands(api.LandRequest{Remove: true}, commit, merge, cleanUp)
	bare.prints("git -C shop.git show main:new", "new")
}

func TestOnlyABranchLandsAndOnlyOnABranch(t *testing.T) {
	s := open(t)
	s.main.sh("git tag v1; git remote add up /nowhere; git update-ref refs/remotes/up/next HEAD; git update-ref refs/remotes/up/main HEAD; git branch -qu up/main")
	for i, base := range [][2]string{{"v1", "a tag or a commit"}, {s.main.sh("git rev-parse HEAD"), "a tag or a commit"}, {"up/next", "only a remote's"}} {
		w := s.main.taskOn(base[0], fmt.Sprint("fix", i), "echo new >new")
		w.refused(api.HitchOther, base[1])
		w.prints("git status --porcelain", "?? new")
	}
	s.main.task("adrift", "git switch -q --detach; echo new >new").refused(api.HitchOther, "no branch")
	s.main.task("idle", "").refused(api.HitchOther, "nothing to land")
	s.main.taskOn("up/main", "followed", "echo new >new").lands(plain, commit, merge)
	s.main.prints("cat new", "new")
}

func TestABranchLandsASecondTime(t *testing.T) {
	for _, r := range []api.LandRequest{plain, squash} {
		t.Run(fmt.Sprint("squash=", r.Squash), func(t *testing.T) {
			s := open(t)
			w := s.main.task("fix", "echo first >b; git commit -qam First")
			s.main.sh("echo later >c; git commit -qam Later")
			first := w.lands(r, merge)
			if again := w.lands(r); again.Commit != first.Commit {
				t.Errorf("the base went from %s to %s", first.Commit, again.Commit)
			}
			w.sh("echo second >b; git commit -qam Second")
			w.next(merge, none)
			w.lands(r, merge)
			s.main.prints("cat b c; git log --no-merges --format=%s -- b", "second\nlater\nSecond\nFirst\nBegin")
			s.main.sh("echo third >b; git commit -qam Third")
			r.Remove = true
			w.lands(r, cleanUp)
			s.main.prints("cat b; git branch --format='%(refname:short)'", "third\nmain")
		})
	}
}

func TestRemovalKeepsWhatWouldBeLost(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo new >new; echo secret >.env")
	if l := w.lands(api.LandRequest{Remove: true}, commit, merge); l.Kept == "" || !slices.Contains(l.Removal.Ignored.Names, ".env") {
		t.Errorf("%+v", l)
	}
	w.prints("cat .env", "secret")
}

func TestLandingsAtOnceEachHappenOnce(t *testing.T) {
	s := open(t)
	var all []place
	for _, name := range []string{"one", "two", "three"} {
		w := s.main.task(name, "echo x >"+name)
		all = append(all, w, w)
	}
	var landings sync.WaitGroup
	for _, w := range all {
		landings.Go(func() {
			if l, err := bt.Try(s.Client, api.OpLand, api.LandRequest{WorktreeRef: w.ref(), Squash: true}); err != nil || l.Hitch != nil {
				t.Errorf("%v, %+v", err, l.Hitch)
			}
		})
	}
	landings.Wait()
	s.main.prints("git log --format=%s | sort; git status --porcelain; cat one two three", "Begin\nOne\nThree\nTwo\nx\nx\nx")
}

func TestFilesAreTakenBackIfTheBaseCannotMove(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo new | tee b >new; rm c; git add -A; git commit -qm Work")
	s.main.sh("echo mine >>a; git add a")
	s.main.hook("reference-transaction", `[ "$1" != prepared ] || ! grep -q refs/heads/main`)
	w.refused(api.HitchOther, "could not move main")

	// As a loss of power would leave it: the files have moved, and the branch has not.
	s.main.hook("reference-transaction", "")
	s.main.sh("git read-tree -mu main fix")
	w.lands(plain, merge)
	s.main.prints("git status --porcelain", "M  a")
}

func TestUpdateMergesTheBaseIn(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "echo new >new")
	s.main.sh("echo later >c; git commit -qam Later")
	for _, want := range [][]api.Step{{commit, update}, {}} {
		if l := w.try(api.OpUpdate, plain); l.Hitch != nil || !slices.Equal(l.Done, want) {
			t.Errorf("%+v", l)
		}
	}
	w.prints("cat new c; git status --porcelain; git log -1 --format=%s", "new\nlater\nMerge branch 'main' into fix")
	s.main.prints("git log -1 --format=%s", "Later")
}

func TestAnEditThatNoCommitWouldTakeIsNoStep(t *testing.T) {
	s := open(t)
	w := s.main.task("fix", "git commit -qm Work --allow-empty; echo staged >b; git add b; echo b >b")
	w.next(merge, none)
	w.sh("git reset -q; echo new >new; git add new; git commit -qm New; git update-index --skip-worktree c; echo local >c")
	w.next(merge, none)
	w.lands(plain, merge)
	s.main.prints("cat c new", "c\nnew")
}

func TestAnUpdateDoesNotSetASubmoduleBack(t *testing.T) {
	s := open(t)
	library := s.folder()
	library.sh("git config --global protocol.file.allow always; git init -q; git commit -q --allow-empty -m One")
	s.main.sh("git submodule -q add " + library.dir + " lib; git commit -qm Library")
	w := s.main.task("fix", "git submodule -q update --init; echo new >new")
	library.sh("git commit -q --allow-empty -m Two")
	s.main.sh("git submodule -q update --remote; git commit -qam Newer")
	w.try(api.OpUpdate, plain)
	w.lands(plain, merge)
	s.main.prints("git rev-parse HEAD:lib", library.sh("git rev-parse HEAD"))
}

func TestACopiedEnvIsNotCommittedOnceItIsNoLongerIgnored(t *testing.T) {
	s := open(t)
	s.main.sh("echo KEY=1 >.env")
	w := s.main.task("fix", "echo out/ >.gitignore")
	w.refused(api.HitchOther, "may hold secrets", ".env")
	w.prints("git rev-list --count HEAD", "1")
	w.sh("echo .env >>.gitignore")
	w.lands(plain, commit, merge)
}

func TestABaseIsFollowedWhenRenamedAndNotReplacedWhenDeleted(t *testing.T) {
	s := open(t)
	s.main.sh("git switch -qc feature; echo f >f; git add f; git commit -qm Feature")
	renamed, orphan, late := s.main.task("one", "echo 1 >one"), s.main.task("two", "echo 2 >two"), s.main.task("three", "echo 3 >three")
	s.main.sh("git branch -m between; git branch -m newer")
	if l := renamed.lands(plain, commit, merge); l.Base != "newer" {
		t.Errorf("it landed on %s", l.Base)
	}
	s.main.sh("git switch -q main; git branch spare; git branch -qD newer")
	orphan.refused(api.HitchOther, "The base, feature, is gone")
	s.main.taskOn("spare", "two", "").lands(plain, commit, merge)
	s.main.prints("git show spare:two; git rev-list --count main", "2\n1")

	s.main.sh("echo f >f; git add f; git commit -qm 'Feature, squashed'")
	late.lands(plain, commit, merge)
}

func TestAWorktreeFromADetachedHeadCanBeGivenABase(t *testing.T) {
	s := open(t)
	s.main.sh("git switch -q --detach")
	s.main.task("fix", "echo new >new").refused(api.HitchOther, "berth new --worktree fix --base BRANCH")
	s.main.taskOn("main", "fix", "").lands(api.LandRequest{Remove: true}, commit, merge, cleanUp)
	s.main.prints("git show main:new; git branch --list fix", "new")
}

func TestARenamedBranchGoesWithItsWorktree(t *testing.T) {
	s := open(t)
	s.main.task("fix", "git branch -m better; echo new >new").lands(api.LandRequest{Remove: true}, commit, merge, cleanUp)
	s.main.prints("git branch", "* main")
}

func TestWorkInASubmoduleLandsWithItsCommitOrNotAtAll(t *testing.T) {
	s := open(t)
	library := s.folder()
	library.sh("git config --global protocol.file.allow always; git init -q; echo one >code; git add code; git commit -qm One")
	s.main.sh("git submodule -q add " + library.dir + " lib; git commit -qm Library")
	w := s.main.task("fix", "echo new >new; git add new; git commit -qm New; echo two >lib/code")
	if !w.landing().Worktree.Dirty {
		t.Error("an edit in a submodule leaves it clean")
	}
	w.refused(api.HitchOther, "would not land", "lib")
	w.sh("git config submodule.lib.ignore dirty")
	w.lands(plain, merge)
	w.sh("git -C lib commit -qam Two")
	w.lands(api.LandRequest{Remove: true}, commit, merge, cleanUp)
	s.main.prints("git -C lib gc -q --prune=now; git submodule -q update; cat lib/code", "two")
}

func TestChangesOutsideASparseCheckoutLand(t *testing.T) {
	for _, index := range []string{"--sparse-index", "--no-sparse-index"} {
		t.Run(index, func(t *testing.T) {
			s := open(t)
			s.main.sh("mkdir in out2 out3; echo 1 >in/1; echo 2 >out2/2; echo 3 >out3/3; git add -A; git commit -qm Folders")
			w := s.main.task("fix", "git sparse-checkout set "+index+" in; mkdir other; echo new >other/new")
			w.lands(plain, commit, merge)
			w.sh("mkdir out3; echo edited >out3/3; rm in/1")
			w.lands(plain, commit, merge)
			s.main.prints("cat other/new out2/2 out3/3; test ! -e in/1", "new\n2\nedited")
		})
	}
}

func TestASquashListsARepeatedMessageOnce(t *testing.T) {
	s := open(t)
	s.main.task("fix", "for m in Tax Tax Docs; do echo $m >>b; git commit -qam $m; done").lands(squash, merge)
	s.main.prints("git log -1 --format=%b", "- Tax\n- Docs")
}
