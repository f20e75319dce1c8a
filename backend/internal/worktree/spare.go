package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// What tools make, and make again.
var (
	rebuiltFolders = []string{
		"node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".turbo", ".vite", ".parcel-cache",
		".nyc_output", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox", "*.egg-info", ".gradle", ".dart_tool",
		".zig-cache", "zig-out", ".stack-work", "dist-newstyle", "DerivedData", ".direnv",
	}
	rebuiltFiles = []string{"*.pyc", "*.o", "*.class", "*.tsbuildinfo", ".eslintcache", ".coverage", "next-env.d.ts", ".DS_Store", "Thumbs.db"}
	// Folders of any name that hold one of these.
	cacheMarks = []string{"CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"}
	// Folders whose name could mean anything, unless one of these lies beside them.
	builtFrom = map[string][]string{
		"dist":     {"package.json", "pyproject.toml", "setup.py"},
		"build":    {"package.json", "pyproject.toml", "setup.py", "build.gradle", "build.gradle.kts", "pubspec.yaml", "meson.build"},
		"coverage": {"package.json", "Gemfile"},
		"target":   {"Cargo.toml", "pom.xml", "build.sbt"},
		"vendor":   {"composer.json", "go.mod"},
		"Pods":     {"Podfile"},
		".build":   {"Package.swift"},
		"_build":   {"mix.exs", "dune-project"},
		"deps":     {"mix.exs"},
		"bin":      {"*.csproj", "*.fsproj"},
		"obj":      {"*.csproj", "*.fsproj"},
	}
)

// The bounds of comparing ignored files with their originals. Beyond them, they are named.
const (
	maxComparedFiles = 20_000
	maxComparedBytes = 1 << 30
)

// A sieve tells the ignored files of a checkout that would be missed from those that would not.
type sieve struct {
	root     string
	original string            // the main folder's counterpart of root
	copies   map[string]string // as in Checkout.copies
	apart    []string          // folders that are accounted for elsewhere
	files    int
	bytes    int64
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok })
}

// precious reports whether an ignored file or folder holds anything that is neither rebuilt nor a copy.
func (s *sieve) precious(name string) bool {
	name = path.Clean(name)
	// Where only some of a folder's files are ignored, they may be a person's own.
	if below(name, func(dir string) bool { return matchesAny(rebuiltFolders, path.Base(dir)) }) {
		return false
	}
	return filepath.WalkDir(filepath.Join(s.root, name), func(full string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(s.apart, full) || rebuilt(full)):
			return fs.SkipDir
		case !entry.Type().IsRegular() || matchesAny(rebuiltFiles, entry.Name()) || s.isCopy(full, entry):
			return nil
		}
		return errors.New("it would be missed")
	}) != nil
}

func rebuilt(dir string) bool {
	name := filepath.Base(dir)
	if matchesAny(rebuiltFolders, name) || slices.ContainsFunc(cacheMarks, func(mark string) bool { return present(filepath.Join(dir, mark)) }) {
		return true
	}
	if builtFrom[name] == nil {
		return false
	}
	beside, _ := os.ReadDir(filepath.Dir(dir))
	return slices.ContainsFunc(beside, func(entry fs.DirEntry) bool { return matchesAny(builtFrom[name], entry.Name()) })
}

// isCopy reports whether the main folder still has a file, and that is either the same or was not edited here.
func (s *sieve) isCopy(full string, entry fs.DirEntry) bool {
	name := filepath.ToSlash(strings.TrimPrefix(full, s.root+string(filepath.Separator)))
	source := filepath.Join(s.original, name)
	own, err := entry.Info()
	original, gone := os.Stat(source)
	// The main folder's may be a link to this very file.
	if err != nil || gone != nil || Contains(s.root, resolve(source)) || s.copies[name] == "" && own.Size() != original.Size() {
		return false
	}
	s.files, s.bytes = s.files+1, s.bytes+own.Size()
	if s.files > maxComparedFiles || s.bytes > maxComparedBytes {
		return false
	}
	digest := digestOf(full)
	return digest != "" && (digest == s.copies[name] || digest == digestOf(source))
}
