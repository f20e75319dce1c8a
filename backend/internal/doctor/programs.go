package doctor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
)

func find(name string, env []string) (string, error) {
	path, _, err := launch.Resolve([]string{name}, "", env)
	return path, err
}

// command reports another berth that a shell would run instead of this one.
func command(binary string) Check {
	detail := api.Version + ", " + binary
	if launch.Fleeting(binary) {
		return Check{"berth", Warning, detail + ", which is a place that goes away", "Move Berth to Applications, run `berth host stop`, and open it from there."}
	}
	if other, err := find("berth", os.Environ()); err == nil && !sameFile(other, binary) {
		return Check{"berth", Warning, detail + "; the one on your PATH is " + other, "Remove the installation that you don't use, or put this one first on your PATH."}
	}
	return ok("berth", detail)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func shell(configured, configFile string, env []string) Check {
	path, _, err := launch.Resolve(launch.Shell(configured), "", env)
	if err != nil {
		return Check{"shell", Failed, err.Error(),
			fmt.Sprintf("Set `shell` under [terminal] in %s to one of: %s", configFile, strings.Join(launch.Shells(), ", "))}
	}
	return ok("shell", path)
}

func git(ctx context.Context, env []string) Check {
	install := bySystem("Install your distribution's git package.", "Run `xcode-select --install`.", "Run `winget install Git.Git`.")
	path, err := find("git", env)
	if err != nil {
		return Check{"git", Warning, "not found, so there are no branches, worktrees or diffs", install}
	}
	version, err := output(ctx, path, "--version")
	if err != nil {
		return Check{"git", Warning, fmt.Sprintf("%s does not run: %v", path, err), install}
	}
	return ok("git", strings.TrimPrefix(version, "git version ")+", "+path)
}

// agent only looks at the file: some agents update themselves whenever they run.
func agent(a Agent, env []string) Check {
	if a.Path != "" {
		env = environ.Set(env, "PATH="+a.Path)
	}
	path, args, err := launch.Resolve([]string{a.Command}, "", env)
	if err != nil && (a.Path != "" || filepath.IsAbs(a.Command)) {
		return Check{a.Name, Warning, err.Error(), "Mend the program, or that agent's table in config.toml."}
	}
	if err != nil {
		return Check{a.Name, Warning, "not found on your PATH or your login shell's", "To use " + a.Title + ", install it so that `" + a.Command + "` runs in a new terminal."}
	}
	if needs := interpreter(path); needs != "" {
		if _, err := find(needs, env); err != nil {
			return Check{a.Name, Warning, fmt.Sprintf("%s needs %s, which is not found", path, needs), "Install " + filepath.Base(needs) + ", or put it on your login shell's PATH."}
		}
	}
	return ok(a.Name, strings.Join(append([]string{path}, args[1:]...), " "))
}

// interpreter returns the program that a script's #! line names, or "".
func interpreter(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	if rest, isScript := strings.CutPrefix(line, "#!"); isScript {
		for word := range strings.FieldsSeq(rest) {
			if filepath.Base(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
				return word
			}
		}
	}
	return ""
}
