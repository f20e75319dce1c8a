package host

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"berth/backend/internal/launch"
)

// loginPathAge is how old the login shell's PATH must be to be asked for again, when a command is
// not on it. The user may just have installed it.
const loginPathAge = 10 * time.Second

// environment makes what programs are started with. It needs no lock of the host's.
type environment struct {
	base   []string
	binary string
	bin    string // a folder that has berth

	mu      sync.Mutex
	login   string
	loginAt time.Time
}

func newEnvironment(o Options) *environment {
	e := &environment{base: setEnv(launch.Environ(o.Env), o.Home.Env...), binary: o.Binary, bin: filepath.Dir(o.Binary)}
	// A folder of berth alone can lead the PATH without reordering the user's other commands.
	link := filepath.Join(o.Home.Run(), "bin", "berth")
	if target, _ := os.Readlink(link); runtime.GOOS != "windows" && target != o.Binary {
		_ = os.MkdirAll(filepath.Dir(link), 0o700)
		_ = os.Remove(link + ".new")
		if os.Symlink(o.Binary, link+".new") == nil {
			_ = os.Rename(link+".new", link)
		}
	}
	if _, err := os.Stat(link); err == nil {
		e.bin = filepath.Dir(link)
	}
	return e
}

// path joins berth's folder, first, the login shell's PATH and the host's. It may take seconds, so
// the host's mutex must not be held.
func (e *environment) path(first, shell string, refresh bool) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loginAt.IsZero() || refresh && time.Since(e.loginAt) > loginPathAge {
		e.login, e.loginAt = launch.LoginPath(context.Background(), shell), time.Now()
	}
	return joinPaths(e.bin, first, e.login, getEnv(e.base, "PATH"))
}

// pathFor returns the PATH for a new terminal, and checks that its command is there.
func (e *environment) pathFor(argv []string, dir, first string, extra []string, shell string) (path string, err error) {
	for _, refresh := range []bool{false, true} {
		path = e.path(first, shell, refresh)
		if _, _, err = launch.Resolve(argv, dir, e.with(path, extra)); err == nil {
			break
		}
	}
	return path, err
}

// with returns the environment of a terminal, but for its id and token.
func (e *environment) with(path string, extra []string) []string {
	env := setEnv(e.base, "PATH="+joinPaths(e.bin, path, getEnv(e.base, "PATH")))
	env = setEnv(env, extra...)
	if own := getEnv(env, "PATH"); !slices.Contains(filepath.SplitList(own), e.bin) {
		env = setEnv(env, "PATH="+joinPaths(own, e.bin))
	}
	return env
}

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

func names(pair, key string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return name == key || runtime.GOOS == "windows" && strings.EqualFold(name, key)
}

func getEnv(env []string, key string) string {
	for _, pair := range slices.Backward(env) {
		if names(pair, key) {
			return pair[min(len(key)+1, len(pair)):]
		}
	}
	return ""
}

// setEnv returns a copy of env with each KEY=VALUE in place of any earlier value.
func setEnv(env []string, pairs ...string) []string {
	env = slices.Clone(env)
	for _, pair := range pairs {
		key, _, _ := strings.Cut(pair, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return names(old, key) }), pair)
	}
	return env
}
