// Package environment makes the variables that programs are started with. It may run the login
// shell, which takes seconds, so nothing here is called under the state lock.
package environment

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"berth/backend/api"
	"berth/backend/internal/environ"
	"berth/backend/internal/home"
	"berth/backend/internal/launch"
)

// loginPathAge is how old the login shell's PATH must be to be asked for again, when a command is
// not on it. The user may just have installed it.
const loginPathAge = 10 * time.Second

// The variables that describe a terminal's checkout.
const (
	EnvRoot     = "BERTH_ROOT"
	EnvWorktree = "BERTH_WORKTREE"
	EnvPort     = "BERTH_PORT"
)

// Environment is what the host was started with, and what it has learnt of the window and the login shell.
type Environment struct {
	// Berth is the berth that terminals run. Where it can be, it is a link that follows upgrades.
	Berth string

	home []string         // by which berth finds this data folder
	own  api.Surroundings // the host's
	// base is what every terminal gets of that: all after `berth host start`, and else only the essentials.
	base   api.Surroundings
	window atomic.Pointer[api.Surroundings]
	shell  func() string

	mu      sync.Mutex
	login   string
	loginAt time.Time
}

// New returns the Environment made from env. shell gives the user's setting of it.
func New(at home.Home, binary string, env []string, shell func() string) *Environment {
	e := &Environment{Berth: binary, home: at.Env, own: api.Surroundings{Env: env, Umask: launch.Umask()}, shell: shell}
	e.base = e.own
	if environ.Get(env, launch.EnvIncidental) != "" {
		e.base = api.Surroundings{Env: launch.Essentials(env), Umask: 0o022}
	}
	if runtime.GOOS == "windows" {
		return e
	}
	// A folder of berth alone can lead the PATH without reordering the user's other commands.
	link := filepath.Join(at.Run(), "bin", "berth")
	if target, _ := os.Readlink(link); target != binary {
		_ = os.MkdirAll(filepath.Dir(link), 0o700)
		_ = os.Remove(link + ".new")
		if os.Symlink(binary, link+".new") == nil {
			_ = os.Rename(link+".new", link)
		}
	}
	if _, err := os.Stat(link); err == nil {
		e.Berth = link
	}
	return e
}

// Refresh has the login shell asked again, unless it just was.
func (e *Environment) Refresh() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Since(e.loginAt) > loginPathAge {
		e.loginAt = time.Time{}
	}
}

// Path joins berth's folder, the caller's PATH, the login shell's and the host's.
func (e *Environment) Path(callers string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loginAt.IsZero() {
		e.login = launch.LoginPath(context.Background(), e.shell())
		e.loginAt = time.Now()
	}
	return joinPaths(filepath.Dir(e.Berth), callers, e.login, environ.Get(e.base.Env, "PATH"))
}

// SetWindow takes the surroundings of the window that last connected.
func (e *Environment) SetWindow(s *api.Surroundings) { e.window.Store(s) }

// Window returns them, or nil.
func (e *Environment) Window() *api.Surroundings { return e.window.Load() }

// Umask returns that of a terminal with this caller, which may be nil.
func (e *Environment) Umask(caller *api.Surroundings) int {
	return cmp.Or(caller, e.Window(), &e.base).Umask
}

// With returns the environment of a terminal with this caller, but for its id and token.
func (e *Environment) With(caller *api.Surroundings, path string, extra []string) []string {
	env := launch.Environ(environ.Set(e.base.Env, cmp.Or(caller, e.Window(), &e.base).Env...))
	env = environ.Unset(env, EnvRoot, EnvWorktree, EnvPort) // the caller may be in another checkout
	env = environ.Set(env, "PATH="+joinPaths(filepath.Dir(e.Berth), path, environ.Get(e.base.Env, "PATH")))
	return e.finish(env, extra)
}

// AsTyped returns a terminal's environment as a command would get it that was typed into a shell there.
func (e *Environment) AsTyped(dir string, env, extra []string) []string {
	return e.finish(launch.ShellEnviron(launch.Shell(e.shell()), dir, env), extra)
}

// finish adds a terminal's own variables, and keeps berth within reach.
func (e *Environment) finish(env, extra []string) []string {
	env = environ.Set(environ.Set(env, e.home...), extra...)
	if own, bin := environ.Get(env, "PATH"), filepath.Dir(e.Berth); !slices.Contains(filepath.SplitList(own), bin) {
		env = environ.Set(env, "PATH="+joinPaths(own, bin))
	}
	return env
}

// Plain is the environment of git, editors and the notifier, and the one in which agents are looked for.
func (e *Environment) Plain() []string { return e.With(cmp.Or(e.Window(), &e.own), e.Path(""), nil) }

func joinPaths(lists ...string) string {
	var dirs []string
	for _, list := range lists {
		for _, dir := range filepath.SplitList(list) {
			if dir != "" && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return strings.Join(dirs, string(os.PathListSeparator))
}
