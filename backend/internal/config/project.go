package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"berth/backend/api"
)

// ProjectFile is the name of the file, at a checkout's root, that has its commands.
const ProjectFile = "berth.toml"

const maxRunName = 64

var projectKeys = []string{string(api.RoleSetup), string(api.RoleCheck), string(api.RoleTeardown), string(api.RoleRun)}

// LoadProject returns the commands of a checkout's berth.toml, in the file's order. A missing file has none.
func LoadProject(root string) ([]api.Command, error) {
	data, err := readProject(filepath.Join(root, ProjectFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read %s: %w", ProjectFile, failed.Err)
	}
	if err != nil {
		return nil, err
	}
	return ParseProject(data)
}

// readProject follows no link: a repository could aim one at a secret, and an error quotes its line.
func readProject(path string) ([]byte, error) {
	notPlain := fmt.Errorf("%s is a link, a folder or a pipe: it must be a plain file", ProjectFile)
	seen, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !seen.Mode().IsRegular() {
		return nil, notPlain
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if opened, err := f.Stat(); err != nil || !os.SameFile(seen, opened) {
		return nil, fmt.Errorf("%s was replaced while it was being read: try again", ProjectFile)
	}
	return io.ReadAll(io.LimitReader(f, api.MaxProjectBytes+1))
}

// ParseProject returns the commands in the contents of a berth.toml, or its first mistake.
func ParseProject(data []byte) ([]api.Command, error) {
	if len(data) > api.MaxProjectBytes {
		return nil, fmt.Errorf("%s is larger than %d KiB", ProjectFile, api.MaxProjectBytes>>10)
	}
	text, _ := decode(data)
	// A command of several lines is the same text, and so as trusted, however git checked it out.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	d, err := (&document{path: ProjectFile, text: text, unquoted: "write the command in quotes"}).parse()
	if err != nil {
		return nil, err
	}
	var commands []api.Command
	runs := 0
	for _, e := range d.entries {
		command, err := projectCommand(e, d.value(e))
		if command.Role == api.RoleRun {
			runs++
		}
		if runs > api.MaxRunCommands {
			err = fmt.Errorf("there are more than %d run commands", api.MaxRunCommands)
		}
		if err != nil {
			return nil, d.errorAt(e.start, err.Error())
		}
		if command.Text != "" {
			commands = append(commands, command)
		}
	}
	return commands, nil
}

// projectCommand returns the command of one entry. The table of run commands is none, nor is an empty text.
func projectCommand(e entry, value any) (none api.Command, _ error) {
	c, depth := api.Command{Role: api.Role(e.path[0])}, 1
	if c.Role == api.RoleRun {
		depth = 2
	}
	switch {
	case !slices.Contains(projectKeys, e.path[0]):
		return none, fmt.Errorf("unknown key %.80q%s", e.path[0], hintAtProjectKey(e.path[0]))
	case len(e.path) < depth && (e.kind == header || e.kind == inlineTable):
		return none, nil
	case len(e.path) < depth:
		return none, errors.New(`run is a table of named commands: write [run], and below it a line such as web = "npm run dev"`)
	case depth == 2:
		c.Name = e.path[1]
	}
	key := strings.Join(e.path[:depth], ".")
	text, isText := value.(string)
	c.Text = strings.TrimSpace(text)
	switch {
	case depth == 2 && (c.Name == "" || len(c.Name) > maxRunName || strings.ContainsFunc(c.Name, isUnseen)):
		return none, fmt.Errorf("the name %.80q must be one line of visible text, of at most %d bytes", c.Name, maxRunName)
	case !isText || len(e.path) > depth:
		return none, fmt.Errorf(`%s must be one command in quotes, such as "make && make test"`, key)
	case strings.ContainsRune(text, 0):
		return none, fmt.Errorf("%s holds a NUL, which no shell can be given", key)
	case len(text) > api.MaxScriptBytes:
		return none, fmt.Errorf("%s is longer than %d KiB: put it in a script", key, api.MaxScriptBytes>>10)
	}
	return c, nil
}

func isUnseen(r rune) bool { return !unicode.IsGraphic(r) }

func hintAtProjectKey(wrong string) string {
	if hint := suggest(wrong, projectKeys); hint != "" && wrong != "" {
		return hint
	}
	return ": the keys are setup, check, teardown and the table [run]"
}
