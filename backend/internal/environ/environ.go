// Package environ reads and edits a list of KEY=VALUE pairs, as the system would. It never changes
// the list that it is given.
package environ

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// SameName reports whether two names are one variable's. On Windows, case does not count.
func SameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

// Get returns a variable's last value, which is the one that a program gets.
func Get(env []string, name string) string {
	for _, pair := range slices.Backward(env) {
		if key, value, _ := strings.Cut(pair, "="); SameName(key, name) {
			return value
		}
	}
	return ""
}

// Set returns env with each KEY=VALUE in place of any earlier value.
func Set(env []string, pairs ...string) []string {
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		env = append(Unset(env, name), pair)
	}
	return env
}

// Unset returns env without the named variables.
func Unset(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(names, func(name string) bool { return SameName(key, name) })
	})
}

// Home returns the user's folder.
func Home(env []string) string {
	if runtime.GOOS == "windows" {
		return Get(env, "USERPROFILE")
	}
	return Get(env, "HOME")
}

// UnderHome returns words with the user's folder in place of each leading "~/".
func UnderHome(env []string, words ...string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			words[i] = filepath.Join(Home(env), rest)
		}
	}
	return words
}
