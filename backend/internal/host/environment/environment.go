// Package environment makes the variables that programs are started with. It may run the login
// shell, which takes seconds, so nothing here is called under the state lock.
package environment

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"berth/backend/internal/environ"
	"berth/backend/internal/home"
	"berth/backend/internal/launch"
)

// loginPathAge is how old the login shell's PATH must be to be asked for again, when a command is
// not on it. The user may just have installed it.
const loginPathAge = 10 * time.Second

// Environment is what the host was started with, and what it has learnt of the login shell.
type Environment struct {
	// Berth is the berth that terminals run. Where it can be, it is a link that follows upgrades.
	Berth string

	base  []string
	shell func() string

	mu      sync.Mutex
	login   string
	loginAt time.Time
}

// New returns the Environment made from env. shell gives the user's setting of it.
func New(at home.Home, binary string, env []string, shell func() string) *Environment {
	e := &Environment{Berth: binary, base: environ.Set(launch.Environ(env), at.Env...), shell: shell}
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
	return joinPaths(filepath.Dir(e.Berth), callers, e.login, environ.Get(e.base, "PATH"))
}

// With returns the environment of a terminal, but for its id and token.
func (e *Environment) With(path string, extra []string) []string {
	bin := filepath.Dir(e.Berth)
	env := environ.Set(e.base, "PATH="+joinPaths(bin, path, environ.Get(e.base, "PATH")))
	env = environ.Set(env, extra...)
	if own := environ.Get(env, "PATH"); !slices.Contains(filepath.SplitList(own), bin) {
		env = environ.Set(env, "PATH="+joinPaths(own, bin))
	}
	return env
}

// Plain is the environment of git and editors, and the one in which agents are looked for.
func (e *Environment) Plain() []string { return e.With(e.Path(""), nil) }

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
