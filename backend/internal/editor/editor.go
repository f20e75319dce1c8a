// Package editor turns a path that a program printed into the command that shows it in the user's
// editor. The path is untrusted: it only ever becomes an editor's argument, and never goes to a
// shell or to the system's opener, which would run a script.
package editor

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
)

type kind struct {
	names      string
	args       string
	inTerminal bool
}

// known lists editors in the order in which they are looked for.
var known = []kind{
	{"code cursor windsurf codium code-insiders", "--goto {file}:{line}:{column}", false},
	{"zed zeditor subl", "{file}:{line}:{column}", false},
	{"idea goland pycharm webstorm kate", "--line {line} {file}", false},
	{"gnome-text-editor gedit gvim", "+{line} {file}", false},
	{"hx helix", "{file}:{line}:{column}", true},
	{"nvim micro nano vim vi emacs emacsclient kak", "+{line} {file}", true},
}

func kindOf(program string) (kind, bool) {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(program), filepath.Ext(program)))
	for _, k := range known {
		if slices.Contains(strings.Fields(k.names), name) {
			return k, true
		}
	}
	return kind{args: "{file}"}, false
}

// Command returns the command that shows a place in file, which is absolute and so cannot be taken
// for an option.
func Command(s api.EditorSettings, env []string, file string, line, column int) (argv []string, inTerminal bool, err error) {
	words, _ := config.Words(s.Command)
	if len(words) == 0 {
		if words = usual(env); len(words) == 0 {
			return nil, false, api.Errorf(api.CodeNotFound, "no editor was found: name yours in Settings, as editor.command")
		}
	}
	k, _ := kindOf(words[0])
	if !strings.Contains(s.Command, "{file}") {
		words = append(words, strings.Fields(k.args)...)
	}
	fill := strings.NewReplacer("{file}", file, "{line}", strconv.Itoa(max(line, 1)), "{column}", strconv.Itoa(max(column, 1)))
	for i := 1; i < len(words); i++ {
		words[i] = fill.Replace(words[i])
	}
	return words, k.inTerminal || s.Command != "" && s.InTerminal, nil
}

// usual takes only a known editor from the environment: scripts and agents set EDITOR to such
// things as "true".
func usual(env []string) []string {
	display := runtime.GOOS != "linux" || environ.Get(env, "DISPLAY")+environ.Get(env, "WAYLAND_DISPLAY") != ""
	usable := func(program string) bool {
		if k, ok := kindOf(program); !ok || !k.inTerminal && !display {
			return false
		}
		_, _, err := launch.Resolve([]string{program}, "", env)
		return err == nil
	}
	for _, name := range []string{"VISUAL", "EDITOR"} {
		if words, _ := config.Words(environ.Get(env, name)); len(words) > 0 && usable(words[0]) {
			return slices.DeleteFunc(words, func(word string) bool { return word == "--wait" || word == "-w" })
		}
	}
	for _, k := range known {
		for name := range strings.FieldsSeq(k.names) {
			if usable(name) {
				return []string{name}
			}
		}
	}
	if runtime.GOOS == "windows" {
		return []string{"notepad"}
	}
	return nil
}

// Locate finds the regular file that path names from the first of folders that has it. It allows
// for the "a/" and "b/" of a diff.
func Locate(path string, folders ...string) (string, error) {
	var tries []string
	if filepath.IsAbs(path) {
		tries = append(tries, filepath.Clean(path))
	} else {
		names := []string{path}
		if strings.HasPrefix(path, "a/") || strings.HasPrefix(path, "b/") {
			names = append(names, path[2:])
		}
		for _, name := range names {
			for _, folder := range folders {
				tries = append(tries, filepath.Join(folder, name))
			}
		}
	}
	for _, try := range tries {
		// Merely looking at \\server\share would send that server the user's credentials.
		volume := filepath.VolumeName(try)
		if len(volume) > len("C:") && !slices.ContainsFunc(folders, func(f string) bool { return filepath.VolumeName(f) == volume }) {
			return "", api.Errorf(api.CodeRefused, "cannot open %q: it is on another machine", path)
		}
		if info, err := os.Stat(try); err == nil && info.Mode().IsRegular() {
			return try, nil
		}
	}
	return "", api.Errorf(api.CodeNotFound, "cannot open %.300q: no such file", path)
}
