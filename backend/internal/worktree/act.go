package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
	"berth/backend/internal/pathname"
)

const (
	// actLimit ends a git whose hook, signer or remote never answers.
	actLimit = 30 * time.Minute
	// indexPatience is how long another git may keep a checkout's index: an agent's, or a dead host's.
	indexPatience = 10 * time.Second
	maxPrinted    = 8 << 10
)

// A deed is how a git ended that was to change something.
type deed struct {
	code    int
	answer  string // the end of its standard output, if that was kept apart
	printed string // the end of the rest
}

// An action is a git that changes something.
type action struct {
	dir     string
	config  []string
	answers bool // its standard output is kept apart
}

// act runs a git that takes locks, or runs the user's hooks. It goes on to its end if the host is killed,
// and is given time to drop its locks if ctx ends. It can open no editor, and ask on no terminal.
func (g Git) act(ctx context.Context, a action, args ...string) (deed, error) {
	env := environ.Set(environ.Unset(g.Env, misleading...), "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=:")
	path, _, err := launch.Resolve([]string{"git"}, "", env)
	if err != nil {
		return deed{}, err
	}
	argv := []string{"-C", a.dir, "-c", longPaths}
	for _, setting := range a.config {
		argv = append(argv, "-c", setting)
	}
	dir, discard, err := g.tempDir()
	if err != nil {
		return deed{}, err
	}
	defer discard()
	var files [2]*os.File // a pipe would end git with the host
	for i, name := range []string{"printed", "answer"} {
		if files[i], err = os.Create(filepath.Join(dir, name)); err != nil {
			return deed{}, err
		}
		defer files[i].Close()
	}
	limited, cancel := context.WithTimeout(ctx, actLimit)
	defer cancel()
	cmd := exec.CommandContext(limited, path, append(argv, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, files[0], files[0], 10*time.Second
	if a.answers {
		cmd.Stdout = files[1]
	}
	launch.Gently(cmd)
	err = cmd.Run()
	d := deed{cmd.ProcessState.ExitCode(), endOf(files[1]), endOf(files[0])}
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case d.code == 0:
		return d, nil
	case ctx.Err() != nil:
		return d, ctx.Err()
	case limited.Err() != nil:
		return d, Hitchf(api.HitchOther, "Git was stopped after %.0f minutes without an end.", actLimit.Minutes()).showing(d)
	case exited:
		return d, nil
	}
	return d, fmt.Errorf("git %s failed: %w", args[0], err)
}

// endOf returns the last whole lines of a file.
func endOf(f *os.File) string {
	info, err := f.Stat()
	if err != nil {
		return ""
	}
	from := max(0, info.Size()-maxPrinted)
	data, _ := io.ReadAll(io.NewSectionReader(f, from, maxPrinted))
	text := strings.TrimSpace(strings.ToValidUTF8(string(data), "\uFFFD"))
	if _, whole, cut := strings.Cut(text, "\n"); cut && from > 0 {
		return whole
	}
	return text
}

// awaitIndex waits for any other git to let go of a checkout's index.
func awaitIndex(ctx context.Context, c Checkout) error {
	lock := filepath.Join(c.gitDir, "index.lock")
	for began := time.Now(); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if !present(lock) {
			return nil
		}
		if time.Since(began) > indexPatience {
			return Hitchf(api.HitchOther, "Another git is at work in %s. If none is, %s was left behind, and can be deleted.",
				pathname.Text(c.Root), pathname.Text(lock))
		}
	}
	return ctx.Err()
}

// hasHook reports whether git would run any of these hooks in c.
func (g Git) hasHook(ctx context.Context, c Checkout, names ...string) bool {
	dir, err := g.run(ctx, call{dir: c.Root, write: true}, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return err == nil && slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(strings.TrimSuffix(dir, "\n"), name))
		return err == nil && info.Mode().IsRegular()
	})
}

// messageFile puts a commit's message where git, and a hook, can read it.
func (g Git) messageFile(message string) (path string, discard func(), err error) {
	dir, discard, err := g.tempDir()
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(dir, "COMMIT_EDITMSG")
	if err := os.WriteFile(path, []byte(strings.TrimSpace(message)+"\n"), 0o600); err != nil {
		discard()
		return "", nil, err
	}
	return path, discard, nil
}
