// Package pathname writes any path as text. A file's name is bytes, and JSON carries only UTF-8.
package pathname

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text returns path as it is, or quoted if it is not UTF-8: "caf\xe9.txt".
func Text(path string) string {
	if needsQuotes(path) {
		return strconv.Quote(path)
	}
	return path
}

// Texts is Text for a list. It never returns nil.
func Texts(paths []string) []string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = Text(path)
	}
	return texts
}

// Raw is the reverse of Text.
func Raw(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	if path, err := strconv.Unquote(text); err == nil && needsQuotes(path) {
		return path
	}
	return text
}

// needsQuotes also holds for a name that would be mistaken for a quoted one.
func needsQuotes(path string) bool { return !utf8.ValidString(path) || Raw(path) != path }
