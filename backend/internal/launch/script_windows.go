package launch

import (
	"path/filepath"
	"strings"
)

// Script returns the command that runs a text in the configured shell, or else the first of Shells.
// cmd.exe cannot be given a text with quotes or several lines as an argument, so PowerShell stands in for it.
func Script(configured, text string) []string {
	shell := Shell(configured)[0]
	switch strings.ToLower(commandName(filepath.Base(shell))) {
	case "bash":
		return []string{shell, "--login", "-c", text}
	case "wsl":
		return []string{shell, "--exec", "sh", "-lc", text}
	case "pwsh", "powershell":
	default:
		shell = Shells()[0]
	}
	return []string{shell, "-NoLogo", "-Command", text}
}
