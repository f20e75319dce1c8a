package agent

import (
	"embed"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// shimDir ends the name of every folder of shims, by which Locate knows to pass over it.
const shimDir = "berth-shim"

//go:embed shell
var startupFiles embed.FS

// Terminal returns c, any terminal's program, such that an agent typed into it is wired up.
//
// Each agent that is on the PATH gets a shim ahead of it. A shell's start-up files may put the agent
// first again, so bash, zsh and fish also get a function of its name, once those files have run.
func (k Kit) Terminal(c Command) Command {
	path := withoutShims(getenv(c.Env, "PATH"))
	for _, a := range adapters {
		name, text := a.Name, "#!/bin/sh\nexec '"+strings.ReplaceAll(k.Berth, "'", `'\''`)+"' launch "+a.Name+" \"$@\"\n"
		files := map[string]string{shimDir + "/" + name: text}
		if runtime.GOOS == "windows" {
			files[shimDir+"/"+name+".cmd"] = "@\"%" + envBerth + "%\" launch " + name + " %*\r\n"
		}
		if a.Path(c.Env) != "" && k.write(a.Name, files) == nil {
			path = filepath.Join(k.Dir, a.Name, shimDir) + string(os.PathListSeparator) + path
		}
	}
	c.Env = setenv(setenv(c.Env, "PATH", path), envBerth, k.Berth)

	login := slices.Equal(c.Argv[1:], []string{"-l"})
	if runtime.GOOS == "windows" || len(c.Argv) > 1 && !login {
		return c
	}
	dir := filepath.Join(k.Dir, "shell")
	switch filepath.Base(c.Argv[0]) {
	case "bash":
		// A login shell reads no --rcfile, so the file does a login's reading itself.
		if k.writeStartup("bashrc", "bashrc") {
			c.Argv = []string{c.Argv[0], "--rcfile", filepath.Join(dir, "bashrc")}
			if login {
				c.Env = setenv(c.Env, "BERTH_LOGIN", "1")
			}
		}
	case "zsh":
		if k.writeStartup("zshenv", ".zshenv") {
			c.Env = setenv(setenv(c.Env, "BERTH_ZDOTDIR", getenv(c.Env, "ZDOTDIR")), "ZDOTDIR", dir)
		}
	case "fish":
		if k.writeStartup("init.fish", "init.fish") {
			c.Argv = append(slices.Clone(c.Argv), "-C", "source $BERTH_FISH")
			c.Env = setenv(c.Env, "BERTH_FISH", filepath.Join(dir, "init.fish"))
		}
	}
	return c
}

func (k Kit) writeStartup(source, name string) bool {
	text, _ := startupFiles.ReadFile("shell/" + source)
	return k.write("shell", map[string]string{name: strings.ReplaceAll(string(text), "@AGENTS@", strings.Join(names(), " "))}) == nil
}
