//go:build unix

package launch

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"berth/backend/internal/environ"
)

// loginTimeout bounds a shell's start-up files, which may wait for anything.
const loginTimeout = 5 * time.Second

// Shell returns the command for an interactive shell: the configured one, or
// else the user's. On macOS it is a login shell, as in every terminal there.
func Shell(configured string) []string {
	shell := configured
	if shell == "" {
		shell = userShell()
	}
	if runtime.GOOS == "darwin" && isShell(shell) {
		return []string{shell, "-l"}
	}
	return []string{shell}
}

func isShell(path string) bool {
	return slices.Contains(strings.Fields("sh bash zsh fish dash ksh mksh csh tcsh nu elvish xonsh pwsh"), filepath.Base(path))
}

func userShell() string {
	candidates := []string{os.Getenv("SHELL"), passwdShell(), "/bin/bash"}
	if runtime.GOOS == "darwin" {
		candidates[2] = "/bin/zsh"
	}
	for _, shell := range candidates {
		name := filepath.Base(shell)
		if _, err := executable(shell); err == nil && name != "nologin" && name != "false" {
			return shell
		}
	}
	return "/bin/sh"
}

func passwdShell() string {
	passwd, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(passwd)) {
		if f := strings.Split(strings.TrimSpace(line), ":"); len(f) == 7 && f[2] == strconv.Itoa(os.Getuid()) {
			return f[6]
		}
	}
	return ""
}

// Shells lists this machine's shells, one of each name, the user's first.
func Shells() []string {
	shells := []string{userShell()}
	listed, _ := os.ReadFile("/etc/shells")
	for line := range strings.Lines(string(listed)) {
		path := strings.TrimSpace(line)
		if _, err := executable(path); err != nil || !filepath.IsAbs(path) || !isShell(path) {
			continue
		}
		if !slices.ContainsFunc(shells, func(s string) bool { return filepath.Base(s) == filepath.Base(path) }) {
			shells = append(shells, path)
		}
	}
	return shells
}

// LoginPath returns the PATH that the shell ("" for the user's) has once its
// start-up files have run, or "" if it does not tell in time. A double-clicked
// application gets a bare one, on which no agent is found.
func LoginPath(ctx context.Context, shell string) string {
	if shell == "" {
		shell = userShell()
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	// Installers add to files that only interactive shells read. csh takes -l
	// only alone, and a start-up file may replace an interactive shell.
	for _, options := range [][]string{{"-l", "-i"}, {"-l"}, {}} {
		if path := environ.Get(exported(ctx, append([]string{shell}, options...), "", Environ(os.Environ())), "PATH"); path != "" {
			return path
		}
	}
	return ""
}

// ShellEnviron returns what a command gets that is typed into that shell, started in dir with env. If
// the shell does not tell in time, that is env.
func ShellEnviron(shell []string, dir string, env []string) []string {
	ctx, cancel := context.WithTimeout(context.Background(), loginTimeout)
	defer cancel()
	if !isShell(shell[0]) {
		return env
	}
	if told := exported(ctx, append(slices.Clone(shell), "-i"), dir, env); told != nil {
		return environ.Unset(told, "_", "SHLVL", "PWD", "OLDPWD", "GPG_TTY") // of that shell, which had no terminal
	}
	return env
}

// exported returns the variables that a shell has once its start-up files have run, or nil.
func exported(ctx context.Context, shell []string, dir string, env []string) (told []string) {
	// The command reads the same in every shell's language, and the marks set
	// its answer apart from what the start-up files print.
	const begin, end = "berth-env-begin", "berth-env-end"
	const script = `/bin/sh -c 'printf "\0` + begin + `\0"; /usr/bin/env -0 || printf "PATH=%s\0" "$PATH"; printf "` + end + `\0"'`
	// The shell enters dir itself, because a fork that waits for a mount stops this whole process.
	cmd := exec.CommandContext(ctx, "/bin/sh", slices.Concat([]string{"-c", `cd "$0"; exec "$@"`, cmp.Or(dir, ".")}, shell, []string{"-c", script})...)
	cmd.Env = env
	// Without a session of its own, an interactive shell takes the caller's terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	defer func() { _ = cmd.Wait() }()
	// A daemon started by the shell may hold the pipe open.
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	for text, begun := bufio.NewReader(io.LimitReader(out, 8<<20)), false; ; {
		pair, err := text.ReadString(0)
		switch pair = strings.TrimSuffix(pair, "\x00"); {
		case err != nil:
			return nil
		case pair == end:
			return told
		case begun:
			told = append(told, pair)
		default:
			begun = pair == begin
		}
	}
}
