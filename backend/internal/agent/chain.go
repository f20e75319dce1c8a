package agent

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
)

// What Berth starts under an agent's name may be another tool's wrapper, which runs the next program
// of that name on the PATH. That can be Berth's shim again. These variables let the shim see so, and
// go on down the PATH.
const (
	envPassed = "BERTH_PASSED" // the programs that this launch has been through
	envHanded = "BERTH_HANDED" // the number and the hash of the arguments that the first one got
)

func fingerprint(args []string) string {
	return fmt.Sprintf("%d %x", len(args), sha256.Sum256([]byte(strings.Join(args, "\x00"))))
}

// handing returns c with args added, and with a note of them for the shim.
func (c Command) handing(args []string) Command {
	c.Argv, c.Env = slices.Concat(c.Argv, args), environ.Set(c.Env, envHanded+"="+fingerprint(args))
	return c
}

// Continues reports whether c is a wrapper passing on a launch that Berth has seen to already. An
// agent that starts another gives it other arguments.
func (a *Adapter) Continues(c Command) bool {
	handed, args := environ.Get(c.Env, envHanded), c.Argv[1:]
	var count int
	if _, err := fmt.Sscan(handed, &count); err != nil || count < 0 {
		return false
	}
	if under := environ.Get(c.Env, EnvAgent); under != a.Kind && under != "off" || count == 0 && a.isBatch(args) {
		return false
	}
	for i := 0; i+count <= len(args); i++ {
		if fingerprint(args[i:i+count]) == handed {
			return true
		}
	}
	return false
}

// Locate returns c with the path of its program: past the shims, of this Berth and of any that it
// runs in, and past the wrappers that this launch has been through.
func Locate(c Command) (Command, error) {
	name := c.Argv[0]
	passed := filepath.SplitList(environ.Get(c.Env, envPassed))
	found := onPath(name, c.Env)
	if filepath.Base(name) != name {
		path, err := launch.Find(name, c.Dir, c.Env)
		if err != nil {
			return c, fmt.Errorf("cannot start %q: %w", name, err)
		}
		found = []string{path}
	}
	next := slices.IndexFunc(found, func(path string) bool { return !slices.Contains(passed, path) })
	switch {
	case len(found) == 0:
		return c, fmt.Errorf("cannot start %q: not on PATH", name)
	case next < 0:
		return c, fmt.Errorf("cannot start %q: the PATH has only %s, which passes it on", name, strings.Join(found, " and "))
	}
	c.Argv = slices.Concat(found[next:next+1], c.Argv[1:])
	c.Env = environ.Set(c.Env, envPassed+"="+strings.Join(append(passed, found[next]), string(os.PathListSeparator)))
	return c, nil
}

// onPath returns each program of a name on env's PATH, but for the shims.
func onPath(name string, env []string) (found []string) {
	for _, dir := range filepath.SplitList(withoutShims(environ.Get(env, "PATH"))) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := launch.Find(filepath.Join(dir, name), dir, env); err == nil {
			found = append(found, path)
		}
	}
	return found
}

func withoutShims(path string) string {
	dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return filepath.Base(dir) == shimDir })
	return strings.Join(dirs, string(os.PathListSeparator))
}
