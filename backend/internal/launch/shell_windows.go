package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"berth/backend/internal/environ"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

// Shell returns the command for an interactive shell: the configured one, or
// else the first of Shells.
func Shell(configured string) []string {
	shell := configured
	if shell == "" {
		shell = Shells()[0]
	}
	switch strings.ToLower(commandName(filepath.Base(shell))) {
	case "pwsh", "powershell":
		return []string{shell, "-NoLogo"}
	case "bash":
		// The bash on PATH, if any, is WSL's; whoever writes the bare name means Git's.
		if git := gitBash(); git != "" && filepath.Base(shell) == shell {
			shell = git
		}
		return []string{shell, "--login", "-i"}
	}
	return []string{shell}
}

// Shells lists this machine's shells: PowerShell, cmd, Git Bash and WSL.
func Shells() []string {
	var shells []string
	pwsh, _ := exec.LookPath("pwsh.exe")
	for _, path := range []string{
		firstFile(pwsh, under("ProgramFiles", `PowerShell\7\pwsh.exe`)),
		firstFile(system(`WindowsPowerShell\v1.0\powershell.exe`)),
		commandPrompt(),
		gitBash(),
		wsl(),
	} {
		if path != "" {
			shells = append(shells, path)
		}
	}
	return shells
}

func commandPrompt() string { return system("cmd.exe") }

func gitBash() string {
	var besideGit string
	if git, err := exec.LookPath("git.exe"); err == nil {
		besideGit = filepath.Join(git, `..\..\bin\bash.exe`)
	}
	return firstFile(besideGit, under("ProgramFiles", `Git\bin\bash.exe`), under("LocalAppData", `Programs\Git\bin\bash.exe`))
}

// wsl asks for a distribution too, as every Windows has a wsl.exe.
func wsl() string {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\Lxss`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = key.Close() }()
	if name, _, _ := key.GetStringValue("DefaultDistribution"); name == "" {
		return ""
	}
	return firstFile(system("wsl.exe"))
}

func system(name string) string {
	dir, _ := windows.GetSystemDirectory()
	return filepath.Join(dir, name)
}

func under(variable, name string) string { return filepath.Join(os.Getenv(variable), name) }

func firstFile(paths ...string) string {
	for _, path := range paths {
		if filepath.IsAbs(path) && regular(path) == nil {
			return path
		}
	}
	return ""
}

// LoginPath returns the PATH that a new sign-in would get, or "". It has what
// was installed since this process started.
func LoginPath(context.Context, string) string {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE|windows.TOKEN_IMPERSONATE, &token) != nil {
		return ""
	}
	defer func() { _ = token.Close() }()
	env, _ := token.Environ(false)
	return environ.Get(env, "PATH")
}

// ShellEnviron returns env: on Windows the system sets a user's variables, and no start-up file.
func ShellEnviron(_ []string, _ string, env []string) []string { return env }
