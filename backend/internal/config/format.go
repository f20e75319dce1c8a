package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"berth/backend/internal/clip"
)

// Format writes every setting of c as a config.toml.
func Format(c Config) string {
	var b strings.Builder
	current := ""
	write := func(key string, value any) {
		table, name := splitKey(key)
		if table != current {
			fmt.Fprintf(&b, "\n[%s]\n", table)
			current = table
		}
		fmt.Fprintf(&b, "%s = %s\n", keyLiteral(name), literal(value))
	}
	for _, o := range options(&c) {
		write(o.key, o.get())
	}
	for _, id := range slices.Sorted(maps.Keys(c.Keys)) {
		write(keysTable+"."+id, c.Keys[id])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		current = agentsTable + "." + name
		fmt.Fprintf(&b, "\n[%s]\n", current)
		eachInProfile(c.Agents[name], func(key string, value any) { write(current+"."+key, value) })
	}
	return b.String()[1:]
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func keyLiteral(name string) string {
	if bareKey.MatchString(name) {
		return name
	}
	return quote(name)
}

// literal writes an option's value as TOML.
func literal(value any) string {
	switch v := value.(type) {
	case bool, int, int64:
		return fmt.Sprint(v)
	case []string:
		return listLiteral(v)
	case []any:
		return listLiteral(v)
	}
	return quote(fmt.Sprint(value))
}

func listLiteral[T any](values []T) string {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = literal(v)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// describe shows a wrong value in an error.
func describe(value any) string {
	switch v := value.(type) {
	case string:
		return quote(clip.Marked(v, mostQuoted))
	case float64:
		return fmt.Sprintf("the decimal %v", v)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return fmt.Sprint(value)
}

// mostQuoted is how many bytes of the file an error quotes.
const mostQuoted = 80

// printable makes a line of the file fit to be printed.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, clip.Marked(line, mostQuoted))
}
