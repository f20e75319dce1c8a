package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// startable lists what CreateProcess or cmd.exe can run, in the shell's order.
var startable = []string{".com", ".exe", ".bat", ".cmd"}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func commandName(file string) string {
	if slices.Contains(startable, extension(file)) {
		return strings.TrimSuffix(file, filepath.Ext(file))
	}
	return file
}

// executable passes over a file without an extension: npm puts a script for
// Git Bash there, beside the .cmd.
func executable(path string) (string, error) {
	if commandName(path) != path {
		return path, regular(path)
	}
	for _, ext := range startable {
		if regular(path+ext) == nil {
			return path + ext, nil
		}
	}
	if err := regular(path); err != nil {
		return "", err
	}
	return "", errors.New("it is not a program (.exe, .com, .bat or .cmd)")
}

// interpret keeps arguments away from cmd.exe, which would cut them at a new
// line and run what follows a &. A package manager's shim is replaced by the
// program that it starts. Any other batch file gets only harmless arguments.
func interpret(path string, argv, env []string) (string, []string, error) {
	if ext := extension(path); ext != ".cmd" && ext != ".bat" {
		return path, argv, nil
	}
	if target := shimTarget(path, env); target != nil {
		return target[0], append(target, argv[1:]...), nil
	}
	if i := strings.IndexAny(path, "%!^&"); i >= 0 {
		return "", nil, fmt.Errorf("cmd.exe would misread the %q in its path", path[i])
	}
	for _, arg := range argv[1:] {
		if i := strings.IndexAny(arg, "\"%!^&|<>\r\n"); i >= 0 {
			return "", nil, fmt.Errorf("%w, and cmd.exe would take the %q in an argument for a command: start the program behind it", ErrBatch, arg[i])
		}
	}
	// With `call` first, cmd.exe leaves the quotes around the path alone.
	return commandPrompt(), append([]string{commandPrompt(), "/d", "/c", "call", path}, argv[1:]...), nil
}

var (
	// The line of an npm or pnpm shim that passes the arguments on:
	// [node [options]] "<the shim's folder>\<target>" %*
	shimCall = regexp.MustCompile(`(?im)(?:^|& )[ \t@]*(?:("%_prog%"|node) +((?:--?[\w=.-]+ +)*))?"%(?:dp0%|~dp0)\\([^"%]+)" +%\*\s*$`)
	// An npm shim names its interpreter in a variable.
	shimNode = regexp.MustCompile(`(?i)SET "_prog=node"`)
)

// shimTarget returns the command behind a shim, or nil for any other file.
func shimTarget(path string, env []string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	call := shimCall.FindStringSubmatch(string(text))
	if call == nil {
		return nil
	}
	dir := filepath.Dir(path)
	target := filepath.Join(dir, call[3])
	switch {
	case regular(target) != nil:
		return nil
	case call[1] == "" && extension(target) == ".exe":
		return []string{target}
	case call[1] == "" || call[1] != "node" && !shimNode.Match(text):
		return nil
	}
	node := filepath.Join(dir, "node.exe")
	if regular(node) != nil {
		if node, err = Find("node.exe", dir, env); err != nil {
			return nil
		}
	}
	return slices.Concat([]string{node}, strings.Fields(call[2]), []string{target})
}
