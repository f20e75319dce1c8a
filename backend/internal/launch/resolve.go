package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/internal/environ"

	"github.com/agnivade/levenshtein"
)

// ErrBatch is why some arguments cannot be given to a program on Windows.
var ErrBatch = errors.New("it is a batch file")

// Resolve finds argv[0] as a shell in dir with that environment would, and
// returns the file to execute and its whole argument list. Relative entries of
// PATH are skipped, so that a repository cannot supply its own `git`.
func Resolve(argv []string, dir string, env []string) (path string, args []string, err error) {
	if len(argv) == 0 || argv[0] == "" {
		return "", nil, errors.New("cannot start a command without a name")
	}
	if slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return "", nil, fmt.Errorf("cannot start %q: an argument holds a NUL byte", argv[0])
	}
	if path, err = Find(argv[0], dir, env); err == nil {
		path, args, err = interpret(path, slices.Clone(argv), env)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot start %q: %w", argv[0], err)
	}
	return path, args, nil
}

// Find is the search of Resolve alone.
func Find(name, dir string, env []string) (string, error) {
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		name, err := filepath.Abs(name)
		if err != nil {
			return "", err
		}
		return executable(name)
	}
	folders := slices.DeleteFunc(filepath.SplitList(environ.Get(env, "PATH")), func(f string) bool { return !filepath.IsAbs(f) })
	for _, folder := range folders {
		if path, err := executable(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	if _, err := executable(filepath.Join(dir, name)); err == nil {
		return "", fmt.Errorf("not on PATH (did you mean %q?)", "./"+name)
	}
	if strings.Contains(name, " ") {
		return "", errors.New("not on PATH (give the command and each argument as separate words)")
	}
	if near := nearest(name, folders); near != "" {
		return "", fmt.Errorf("not on PATH (did you mean %q?)", near)
	}
	return "", errors.New("not on PATH")
}

var (
	errMissing = errors.New("no such file")
	errFolder  = errors.New("it is a folder")
)

func regular(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return errMissing
	case err == nil && info.IsDir():
		return errFolder
	}
	return err
}

// nearest returns the program whose name is closest to a mistyped one, or "".
func nearest(name string, folders []string) string {
	best, limit := "", min(len(name)/3, 2)
	for _, folder := range folders {
		files, _ := os.ReadDir(folder)
		for _, file := range files {
			candidate := commandName(file.Name())
			if max(len(candidate)-len(name), len(name)-len(candidate)) > limit {
				continue
			}
			if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d <= limit {
				if _, err := executable(filepath.Join(folder, candidate)); err == nil {
					best, limit = candidate, d-1
				}
			}
		}
	}
	return best
}
