package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
)

const maxOutput = 32 << 20

var errTooMuch = errors.New("it printed too much")

// Git runs the git on the PATH of Env.
type Git struct {
	Env []string
	// Trusts reports whether the person allows a command that a project names. If it is nil, they allow none.
	Trusts func(project, command string) bool
	// Temp is the folder for private indexes and objects, or "" for the system's.
	Temp string

	guard   *guard   // the repository's, once it has been read
	private []string // the variables that name a private index, or private objects
}

// Variables that point git at another repository than the folder's, or change what a path means.
var misleading = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_DIFF_OPTS",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

type call struct {
	dir   string
	stdin string
	limit int // of the output; maxOutput if 0
	// write is for what the person has asked git to do. It may take locks and fetch objects, and it runs
	// the repository's hooks, filters and merge drivers. Any other call runs only the filters that they trust.
	write  bool
	env    []string
	config []string // KEY=VALUE
}

// exitError is git's own failure.
type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

// saidNo reports whether git exited with 1, which for its queries is an answer.
func saidNo(err error) bool {
	e, ok := errors.AsType[*exitError](err)
	return ok && e.code == 1
}

// longPaths lets Git for Windows past 260 characters, which a worktree's longer root can take a file.
// Any other git ignores it.
const longPaths = "core.longpaths=true"

func (g Git) run(ctx context.Context, c call, args ...string) (string, error) {
	env := environ.Set(environ.Unset(g.Env, misleading...), "GIT_TERMINAL_PROMPT=0")
	// git enters the folder itself: one that hangs between fork and exec would stop this whole process.
	argv := []string{"git", "-C", c.dir, "-c", longPaths}
	config := []string{"core.fsmonitor="} // else a repository could name a program to run
	if !c.write {
		// An agent's own "git commit" would fail if it met our lock on the index.
		env = append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1")
		config = append(config, "core.hooksPath="+os.DevNull)
		if !slices.Contains(readsNoFile, args[0]) {
			guarded, err := g.guarded(ctx, c.dir)
			if err != nil {
				return "", err
			}
			config = append(config, guarded.guard.config...)
		}
	}
	env = environ.Set(env, slices.Concat(g.private, c.env)...)
	for _, setting := range append(config, c.config...) {
		argv = append(argv, "-c", setting)
	}
	// The PATH's relative entries must not find a "git" in the repository.
	path, _, err := launch.Resolve(argv[:1], "", env)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout := &capped{limit: maxOutput, full: cancel}
	if c.limit > 0 {
		stdout.limit = c.limit
	}
	stderr := &capped{limit: 4096}
	cmd := exec.CommandContext(ctx, path, append(argv[1:], args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, stdout, stderr
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	cmd.WaitDelay = 2 * time.Second // a hook's child may keep the pipes
	launch.Hide(cmd)
	err = cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case stdout.over:
		err = errTooMuch
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.data.String(), nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case exited:
		message := strings.TrimSpace(stderr.data.String())
		if message == "" {
			message = exit.Error()
		}
		err = &exitError{exit.ExitCode(), strings.TrimPrefix(message, "fatal: ")}
	}
	return stdout.data.String(), fmt.Errorf("git %s failed: %w", args[0], err)
}

// line runs a query that prints one line.
func (g Git) line(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := g.run(ctx, call{dir: dir}, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// fields runs a query whose output is separated by NULs.
func (g Git) fields(ctx context.Context, dir string, args ...string) ([]string, error) {
	out, err := g.run(ctx, call{dir: dir}, args...)
	return split(out, "\x00"), err
}

// joinFields is the reverse of fields, for git's input.
func joinFields(fields []string) string { return strings.Join(fields, "\x00") + "\x00" }

// split drops what follows the last separator, which is nothing unless the output was cut.
func split(out, separator string) []string {
	parts := strings.Split(out, separator)
	return parts[:len(parts)-1]
}

type capped struct {
	data  bytes.Buffer
	limit int
	over  bool
	full  func()
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - c.data.Len()
	c.data.Write(p[:min(room, len(p))])
	if len(p) > room {
		c.over = true
		if c.full != nil {
			c.full()
		}
	}
	return len(p), nil
}
