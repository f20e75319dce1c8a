package worktree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"berth/backend/api"
)

// clone is a checkout under test, with a git that ignores the machine's configuration.
type clone struct {
	Git
	t    testing.TB
	path string
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emptyRepo(t testing.TB) clone {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	f := clone{t: t, path: filepath.Join(resolve(t.TempDir()), "my shop")}
	f.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	check(t, os.Mkdir(f.path, 0o755))
	f.git("init", "-b", "main")
	return f
}

func newRepo(t testing.TB) clone {
	f := emptyRepo(t)
	f.write(".gitignore", ".env\nnode_modules/\ncerts/\n", "a.txt", "one\ntwo\nthree\n", "src/b.go", "package b\n")
	f.commit("Begin")
	return f
}

func (f clone) at(path string) clone { f.path = path; return f }

func (f clone) git(args ...string) string {
	f.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = f.path, f.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f clone) write(namesAndTexts ...string) {
	f.t.Helper()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(f.path, namesAndTexts[i])
		check(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(f.t, os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o600))
	}
}

func (f clone) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.path, name))
	return string(data)
}

func (f clone) commit(subject string) {
	f.t.Helper()
	f.git("add", "-A")
	f.git("commit", "-m", subject)
}

func (f clone) checkout() Checkout {
	f.t.Helper()
	c, err := Open(f.path)
	check(f.t, err)
	return c
}

func (f clone) plan(branch string, patterns ...string) Plan {
	return Plan{From: f.path, Branch: branch, Parent: filepath.Join(filepath.Dir(f.checkout().Project), "trees"), Copy: patterns, Step: func(string) {}, Note: func(Unfinished) error { return nil }}
}

func (f clone) add(branch string, patterns ...string) clone {
	f.t.Helper()
	made, err := f.Add(f.t.Context(), f.plan(branch, patterns...))
	check(f.t, err)
	return f.at(made.Folder)
}

// Status is a first look, by a Gauge that remembers nothing.
func (f clone) Status(ctx context.Context, c Checkout) (api.GitStatus, error) {
	status, _, err := new(Gauge).Status(ctx, f.Git, c, noAttempts)
	return status, err
}

func needsUnix(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs links, scripts or file names that Windows lacks")
	}
}

// beside returns a path next to a checkout.
func (f clone) beside(name string) clone { return f.at(filepath.Join(filepath.Dir(f.path), name)) }

func (f clone) commitFiles(namesAndTexts ...string) {
	f.t.Helper()
	f.write(namesAndTexts...)
	f.commit("Change " + namesAndTexts[0])
}

func noAttempts(string) string { return "" }

func (f clone) inspect(which string) Doomed {
	f.t.Helper()
	d, err := f.Inspect(f.t.Context(), f.checkout(), which)
	check(f.t, err)
	return d
}

func (f clone) snap() Snapshot {
	f.t.Helper()
	s, err := f.Snapshot(f.t.Context(), f.checkout())
	check(f.t, err)
	return s
}

func (f clone) unlink(names ...string) {
	for _, name := range names {
		check(f.t, os.RemoveAll(filepath.Join(f.path, name)))
	}
}

func numbered(n int, edits ...string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "line %d\n", i)
	}
	return strings.NewReplacer(edits...).Replace(b.String())
}
