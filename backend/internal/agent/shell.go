package agent

import (
	"embed"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"berth/backend/internal/environ"
)

// shimDir ends the name of every folder of shims, by which Locate knows to pass over it.
const shimDir = "berth-shim"

//go:embed shell
var startupFiles embed.FS

// Terminal returns c, any terminal's program, such that an agent typed into it is wired up.
//
// Each agent that is on the PATH gets a shim ahead of it. A shell's start-up files may put the agent
// first again, so bash, zsh and fish also get a function of its name, once those files have run.
func (k Kit) Terminal(c Command, agents *Catalog) Command {
	path := withoutShims(environ.Get(c.Env, "PATH"))
	var names []string
	for _, a := range agents.all {
		if !a.shimmed() {
			continue
		}
		names = append(names, a.Name)
		if len(onPath(a.Name, c.Env)) > 0 && k.writeShim(a) == nil {
			path = filepath.Join(k.Dir, a.Name, shimDir) + string(os.PathListSeparator) + path
		}
	}
	c.Env = environ.Set(c.Env, "PATH="+path, envBerth+"="+k.Berth)

	login := slices.Equal(c.Argv[1:], []string{"-l"})
	if runtime.GOOS == "windows" || len(c.Argv) > 1 && !login {
		return c
	}
	dir := filepath.Join(k.Dir, "shell")
	switch filepath.Base(c.Argv[0]) {
	case "bash":
		// A login shell reads no --rcfile, so the file does a login's reading itself.
		if k.writeStartup("bashrc", "bashrc", names) {
			c.Argv = []string{c.Argv[0], "--rcfile", filepath.Join(dir, "bashrc")}
			if login {
				c.Env = environ.Set(c.Env, "BERTH_LOGIN=1")
			}
		}
	case "zsh":
		if k.writeStartup("zshenv", ".zshenv", names) {
			c.Env = environ.Set(c.Env, "BERTH_ZDOTDIR="+environ.Get(c.Env, "ZDOTDIR"), "ZDOTDIR="+dir)
		}
	case "fish":
		if k.writeStartup("init.fish", "init.fish", names) {
			c.Argv = append(slices.Clone(c.Argv), "-C", "source $BERTH_FISH")
			c.Env = environ.Set(c.Env, "BERTH_FISH="+filepath.Join(dir, "init.fish"))
		}
	}
	return c
}

func (k Kit) writeStartup(source, name string, agents []string) bool {
	text, _ := startupFiles.ReadFile("shell/" + source)
	return k.write("shell", map[string]string{name: strings.ReplaceAll(string(text), "@AGENTS@", strings.Join(agents, " "))}) == nil
}

// writeShim makes the command that stands in for a. On Windows it is berth itself under the agent's
// name, because a batch file would let cmd.exe act on the arguments.
func (k Kit) writeShim(a *Adapter) error {
	path := filepath.Join(k.Dir, a.Name, shimDir, a.Name)
	if runtime.GOOS != "windows" {
		return refresh(path, "#!/bin/sh\nexec '"+strings.ReplaceAll(k.Berth, "'", `'\''`)+"' launch "+a.Name+" \"$@\"\n")
	}
	path += ".exe"
	berth, err := os.Stat(k.Berth)
	if err != nil {
		return err
	}
	// A shim that is running can't be replaced, and serves until it can.
	if shim, err := os.Stat(path); err == nil && (os.SameFile(berth, shim) || os.Remove(path) != nil) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.Link(k.Berth, path)
}

// shimmed reports whether a shim has anything to add when the agent's name is typed.
func (a *Adapter) shimmed() bool {
	return slices.Equal(a.typed(), []string{a.Name}) && (a.code.hook != nil || len(a.Session) > 0)
}

// Shimmed returns the name of the agent that the binary at path stands in for, or "".
func Shimmed(path string) string {
	if filepath.Base(filepath.Dir(path)) != shimDir {
		return ""
	}
	return commandName(strings.ToLower(path))
}
