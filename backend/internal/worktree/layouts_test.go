package worktree

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// liveThrough takes a new worktree through a commit, a merge and its removal.
func (f clone) liveThrough(tree clone, branch string) {
	f.t.Helper()
	if w := f.standings(noAttempts)[branch]; w.Dirty || w.Merged || w.Base == "" {
		f.t.Errorf("new, it is %+v", w)
	}
	f.expectStakes(branch, Stakes{})
	tree.commitFiles("work.txt", "work")
	tree.git("update-ref", heads+f.standings(noAttempts)[branch].Base, "HEAD")
	if w := f.standings(noAttempts)[branch]; !w.Merged || !f.remove(branch) {
		f.t.Errorf("merged, it is %+v", w)
	}
}

func TestARemotesBranchBringsItsCommits(t *testing.T) {
	t.Parallel()
	source := newRepo(t)
	for _, branch := range []string{"one", "two", "three", "stale"} {
		source.add(branch).commitFiles("which", branch)
	}
	repo := source.beside("clone")
	source.git("clone", "--origin", "up", source.path, repo.path)
	for asked, branch := range map[string]string{"up/one": "one", "two": "two"} {
		tree := repo.add(asked)
		if tree.read("which") != branch || tree.git("rev-parse", "--abbrev-ref", "HEAD", "@{upstream}") != branch+"\nup/"+branch || repo.add(asked).path != tree.path {
			t.Errorf("%s gave %s", asked, repo.git("branch", "-vv"))
		}
	}
	repo.git("remote", "add", "--fetch", "fork", source.path)
	repo.git("branch", "stale")
	for asked, why := range map[string]string{"three": "fork and up", "up/none": "fetch it", "up/stale": "lacks commits", "up/HEAD": "main folder"} {
		if _, err := repo.Add(t.Context(), repo.plan(asked)); api.CodeOf(err) != api.CodeInvalid || !strings.Contains(err.Error(), why) {
			t.Errorf("%s gave %v", asked, err)
		}
	}
}

func TestEveryBareLayoutGivesAWorktree(t *testing.T) {
	for name, c := range map[string]struct{ gitDir, project, link string }{
		"x.git": {"x.git", "x.git", ""}, "hidden": {"p/.bare", "p", ""}, "linked": {"p/.bare", "p", "gitdir: ./.bare\n"}, ".git": {"p/.git", "p", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := newRepo(t)
			source.git("branch", "-m", "trunk")
			source.git("clone", "--bare", source.path, source.beside(c.gitDir).path)
			repo := source.beside(c.project)
			if c.link != "" {
				repo.write(".git", c.link)
			}
			tree := repo.add("work", ".env*")
			if p := repo.Describe(t.Context(), repo.path); p.NoWorktree != "" || p.Project != repo.path || Project(tree.path) != repo.path || tree.read("a.txt") == "" {
				t.Errorf("got %+v, and a worktree of %s", p, Project(tree.path))
			}
			if trunk := repo.add("trunk"); trunk.read("a.txt") == "" || repo.remove("trunk") {
				t.Error("the default branch has no worktree, or went with it")
			}
			source.beside(c.gitDir).liveThrough(tree, "work")
		})
	}
}

func TestSubmodulesComeWithTheirFiles(t *testing.T) {
	t.Parallel()
	repo, library, inner := newRepo(t), newRepo(t), newRepo(t)
	local := []string{"-c", "protocol.file.allow=always", "submodule"}
	library.git(append(local, "add", inner.path, "inner")...)
	library.commit("Add inner")
	repo.git(append(local, "add", library.path, "my lib")...)
	repo.git(append(local, "update", "--init", "--recursive")...)
	repo.commit("Add lib")
	check(t, os.RemoveAll(inner.path)) // as if there were no network
	tree := repo.add("work")
	lib := tree.at(filepath.Join(tree.path, "my lib"))
	if lib.read("inner/a.txt") == "" || tree.git("status", "--porcelain") != "" || lib.git("remote", "get-url", "origin") != library.path {
		t.Fatalf("got %q, from %s", tree.git("submodule", "status", "--recursive"), lib.git("remote", "-v"))
	}
	lib.commitFiles("fix", "")
	tree.commit("Take the fix")
	lib.write("inner/draft", "")
	repo.git("merge", "work")
	repo.expectStakes("work", Stakes{Uncommitted: []string{"my lib/inner/draft"}, Stranded: []string{"Change fix (in my lib/)"}})
	repo.git("reset", "--hard", "HEAD~")
	repo.liveThrough(repo.add("other"), "other")
	if repo.read("my lib/inner/a.txt") == "" {
		t.Error("the main folder lost its submodule")
	}
}

func TestFilteredFilesComeReadable(t *testing.T) {
	for tool, c := range map[string]struct {
		setUp  []string
		filter string
	}{"git-crypt": {[]string{"crypt", "init"}, "git-crypt"}, "git-lfs": {[]string{"lfs", "install", "--local"}, "lfs"}} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(tool); err != nil {
				t.Skip(tool + " is not installed")
			}
			repo := newRepo(t)
			repo.git(c.setUp...)
			repo.commitFiles(".gitattributes", "*.bin filter="+c.filter+"\n", "data.bin", "plain")
			tree := repo.add("work")
			if tree.read("data.bin") != "plain" || repo.git("cat-file", "blob", "HEAD:data.bin") == "plain" {
				t.Errorf("the file is %q", tree.read("data.bin"))
			}
			repo.liveThrough(tree, "work")
			repo.add("edited").write("data.bin", "other")
			repo.expectStakes("edited", Stakes{Uncommitted: []string{"data.bin"}})
		})
	}
}

func TestEachCopiedEnvCanBeRead(t *testing.T) {
	needsUnix(t)
	t.Parallel()
	repo := newRepo(t)
	repo.commitFiles(".gitignore", ".env*\n!.env.example\nsecrets/\nnode_modules/\n", ".env.example", "example")
	repo.write(".env.development", "dev", "secrets/test", "test", "../shared", "shared", "src/.env.local", "local",
		".env311/pyvenv.cfg", "", "node_modules/x/.envs/a", "")
	for link, target := range map[string]string{".env": ".env.development", ".env.test": "secrets/test", ".env.shared": "../shared"} {
		check(t, os.Symlink(target, filepath.Join(repo.path, link)))
	}
	tree := repo.add("work", ".env*")
	for name, want := range map[string]string{".env": "dev", ".env.development": "dev", ".env.test": "test", ".env.shared": "shared", "src/.env.local": "local"} {
		if got := tree.read(name); got != want {
			t.Errorf("%s is %q", name, got)
		}
	}
	if present(filepath.Join(tree.path, ".env311")) || present(filepath.Join(tree.path, "node_modules")) {
		t.Error("a virtual environment or a package was copied")
	}
	repo.expectStakes("work", Stakes{})

	plan := repo.plan("old", ".env.development")
	plan.Base = "main~"
	made, err := repo.Add(t.Context(), plan)
	if err != nil || repo.at(made.Root).git("status", "--porcelain") != "" || len(made.Lacks) != 1 {
		t.Errorf("a branch that does not ignore it gave %+v, %v", made, err)
	}
}

func TestAnyNameWorks(t *testing.T) {
	needsUnix(t)
	for _, name := range []string{"shop ", "caf\xe9"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := newRepo(t)
			repo := source.beside(name)
			if os.Mkdir(repo.path, 0o755) != nil {
				t.Skip("the file system refuses the name")
			}
			source.git("clone", source.path, repo.path)
			tree := repo.add("work")
			tree.write(name, "mine")
			repo.commitFiles(name, "theirs")
			want := []string{pathname.Text(name)}
			if w := repo.standings(noAttempts)["work"]; !slices.Equal(w.Conflicts, want) || !slices.Equal(repo.inspect("work").Describe().Uncommitted.Names, want) {
				t.Errorf("got %+v", w)
			}
			var stored Unfinished
			data, _ := json.Marshal(Unfinished{From: repo.path}.Spelt(pathname.Text))
			if check(t, json.Unmarshal(data, &stored)); stored.Spelt(pathname.Raw).From != repo.path {
				t.Errorf("stored as %s", data)
			}
			repo.liveThrough(repo.add("other"), "other")
		})
	}
}

func TestAWorktreeInMidRebaseIsFoundByItsBranch(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	tree := repo.add("work")
	tree.commitFiles("a.txt", "mine")
	repo.commitFiles("a.txt", "theirs")
	tree.stopped("rebase", "main")
	if w := repo.standings(noAttempts)["work"]; repo.add("work").path != tree.path || w.Merged || !w.Dirty || !slices.Equal(w.Conflicts, []string{"a.txt"}) {
		t.Errorf("got %+v", w)
	}
}

func TestAHalfMadeWorktreeIsRefusedInAnyLanguage(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	repo.Env = append(slices.Clone(repo.Env), "LANGUAGE=de", "LC_ALL=C.UTF-8")
	for branch, reason := range map[string]string{"de": "initialisiere", "zh": "初始化"} {
		half := repo.beside(branch)
		repo.git("worktree", "add", "--no-checkout", "-b", branch, half.path)
		repo.git("worktree", "lock", "--reason", reason, half.path)
		if _, err := repo.Add(t.Context(), repo.plan(branch)); api.CodeOf(err) != api.CodeRefused || repo.standings(noAttempts)[branch].Dirty {
			t.Errorf("%s gave %v", reason, err)
		}
	}
	whole := repo.add("whole")
	repo.git("worktree", "lock", "--reason", "auf dem Stick", whole.path)
	if repo.add("whole").path != whole.path {
		t.Error("a whole worktree that is locked was not found")
	}
	repo.liveThrough(repo.add("work"), "work")
}
