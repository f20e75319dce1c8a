package berthtest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"berth/backend/client"
	"berth/backend/internal/home"
)

var built struct {
	once sync.Once
	dir  string
	path string
	err  error
}

// Main is the TestMain of a package that uses this one. It checks that no goroutine is left.
func Main(m *testing.M) {
	// The tests may themselves run in a Berth terminal.
	for _, key := range []string{home.EnvHome, home.EnvTerminal, home.EnvToken} {
		_ = os.Unsetenv(key)
	}
	user := leaveHome()
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(user)
		_ = os.RemoveAll(built.dir)
		_ = os.RemoveAll(release.dir)
		os.Exit(code)
	}))
}

// leaveHome gives this process a home folder of its own, so that a host within it neither runs the
// developer's start-up files nor writes among them. Go's tools keep theirs.
func leaveHome() string {
	old, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	config, _ := os.UserConfigDir()
	user, err := os.MkdirTemp("", "berth-user")
	if err != nil || runtime.GOOS == "windows" {
		return user
	}
	for key, value := range map[string]string{
		"GOPATH": filepath.Join(old, "go"), "GOCACHE": filepath.Join(cache, "go-build"), "GOENV": filepath.Join(config, "go", "env"),
	} {
		_ = os.Setenv(key, cmp.Or(os.Getenv(key), value))
	}
	_ = os.Setenv("HOME", user)
	return user
}

// Binary returns the berth that BERTH_BIN names, or else one built from this tree.
func Binary(t testing.TB) string {
	t.Helper()
	built.once.Do(func() {
		if built.path = os.Getenv("BERTH_BIN"); built.path != "" {
			return
		}
		if built.dir, built.err = os.MkdirTemp("", "berth-bin"); built.err != nil {
			return
		}
		if built.path = filepath.Join(built.dir, "berth"); runtime.GOOS == "windows" {
			built.path += ".exe"
		}
		if out, err := exec.Command("go", "build", "-o", built.path, "berth/backend/cmd/berth").CombinedOutput(); err != nil {
			built.err = fmt.Errorf("build berth: %w\n%s", err, out)
		}
	})
	if built.err != nil {
		t.Fatal(built.err)
	}
	return built.path
}

// Installed is the real binary with a data folder of its own.
type Installed struct {
	Home   home.Home
	Binary string
	Env    []string // of each command, and so of the keeper that the first one starts
	Dir    string   // where commands run
	// Client starts no keeper, so that the keeper has Env: run a command first.
	Client *client.Client

	t testing.TB
}

// Install gives a test the real binary with the given config.toml, and stops its host afterwards.
func Install(t testing.TB, config string) *Installed {
	t.Helper()
	return InstallAt(t, filepath.Join(t.TempDir(), "berth"), config)
}

// InstallAt is Install with a chosen data folder.
func InstallAt(t testing.TB, dataDir, config string) *Installed {
	t.Helper()
	dir := t.TempDir()
	b := &Installed{Home: home.At(dataDir), Binary: Binary(t), Dir: dir, t: t}
	b.Env = append(environ(t, dir), b.Home.Env...)
	writeConfig(t, b.Home, config)
	var err error
	if b.Client, err = client.New(client.Options{Dir: b.Home.Dir, Binary: b.Binary, NoStart: true}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := b.Client.Stop(context.Background()); err != nil {
			t.Errorf("stop the host: %v", err)
		}
		b.Client.Close()
	})
	return b
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// Command returns a command that is not yet started.
func (b *Installed) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Binary, args...)
	cmd.Env, cmd.Dir = b.Env, b.Dir
	return cmd
}

// Pipe runs a command with stdin.
func (b *Installed) Pipe(stdin string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := b.Command(ctx, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{-1, "", err.Error()}
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Run runs a command that may fail.
func (b *Installed) Run(args ...string) Result { return b.Pipe("", args...) }

// Must runs a command that must succeed, and returns its output without the last newline.
func (b *Installed) Must(args ...string) string {
	b.t.Helper()
	r := b.Run(args...)
	if r.Code != 0 {
		b.t.Fatalf("berth %s: exit %d: %s", strings.Join(args, " "), r.Code, r.Stderr)
	}
	return strings.TrimSuffix(r.Stdout, "\n")
}

// JSON runs a command with --json, and decodes what it prints.
func JSON[T any](b *Installed, args ...string) (v T) {
	b.t.Helper()
	if err := json.Unmarshal([]byte(b.Must(append(args, "--json")...)), &v); err != nil {
		b.t.Fatalf("berth %s: %v", strings.Join(args, " "), err)
	}
	return v
}

// Repository makes a git repository with one commit, and an ignored .env.
func Repository(t testing.TB) string {
	t.Helper()
	NeedUnix(t)
	const script = `git init -q -b main && echo one >file && echo .env >.gitignore && echo KEY=value >.env &&
		git add . && git -c user.name=Test -c user.email=test@example.com commit -qm first`
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("make a repository: %v: %s", err, out)
	}
	return cmd.Dir
}
