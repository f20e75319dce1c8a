// Package environ reads and edits a list of KEY=VALUE pairs, as the system would. It never changes
// the list that it is given.
package environ

import (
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
