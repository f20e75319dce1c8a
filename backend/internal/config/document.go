package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A document is a valid TOML text, with the place of everything in it.
type document struct {
	path    string
	text    []byte
	enc     encoding
	values  map[string]any
	entries []entry // in the order of the text
	// unquoted is the cure for a value that is bare words.
	unquoted string
}

type entryKind int

const (
	pair        entryKind = iota // key = value
	inlineTable                  // key = { ... }; its pairs follow it
	header
	arrayHeader
)

type entry struct {
	kind   entryKind
	path   []string
	scope  int  // how much of path the enclosing header or inline table gives
	inline bool // it stands inside an inline table
	// Offsets of the key, of the value, and of the end of both. A header has only start.
	start, value, end int
}

func (e entry) key() string { return strings.Join(e.path, ".") }

func parse(path string, text []byte, enc encoding) (*document, error) {
	d := &document{path: path, text: text, enc: enc, unquoted: `a value is a whole number, true, false, or text in quotes such as "15s"`}
	return d.parse()
}

func (d *document) parse() (*document, error) {
	if err := toml.Unmarshal(d.text, &d.values); err != nil {
		return nil, d.syntaxError(err)
	}
	var p unstable.Parser
	p.Reset(d.text)
	var table []string
	for p.NextExpression() {
		node := p.Expression()
		if node.Kind == unstable.KeyValue {
			d.addPair(node, table, false)
			continue
		}
		e := entry{kind: header}
		if node.Kind == unstable.ArrayTable {
			e.kind = arrayHeader
		}
		e.path, e.start, _ = keyOf(node)
		table = e.path
		d.entries = append(d.entries, e)
	}
	return d, p.Error()
}

func keyOf(node *unstable.Node) (path []string, start, end int) {
	for it := node.Key(); it.Next(); {
		part := it.Node()
		if path == nil {
			start = int(part.Raw.Offset)
		}
		path = append(path, string(part.Data))
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return path, start, end
}

func (d *document) addPair(node *unstable.Node, table []string, inline bool) {
	path, start, keyEnd := keyOf(node)
	e := entry{
		path: slices.Concat(table, path), scope: len(table), inline: inline, start: start,
		value: len(d.text) - len(bytes.TrimLeft(d.text[keyEnd:], " \t=")),
		end:   int(node.Raw.Offset + node.Raw.Length),
	}
	// No option lies deeper, and following a hostile nesting would cost its depth squared.
	const maxDepth = 8
	if node.Value().Kind != unstable.InlineTable || len(e.path) > maxDepth {
		d.entries = append(d.entries, e)
		return
	}
	e.kind = inlineTable
	d.entries = append(d.entries, e)
	for it := node.Value().Children(); it.Next(); {
		d.addPair(it.Node(), e.path, true)
	}
}

func (d *document) value(e entry) any {
	var v any = d.values
	for _, name := range e.path {
		table, _ := v.(map[string]any)
		v = table[name]
	}
	return v
}

func (d *document) line(offset int) int { return 1 + bytes.Count(d.text[:offset], []byte("\n")) }

func (d *document) errorAt(offset int, message string) error {
	return &Error{File: d.path, Line: d.line(offset), Message: message}
}

// syntaxError quotes the line, and adds the cure where the mistake is a common one.
func (d *document) syntaxError(err error) error {
	at, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", d.path, err)
	}
	number, _ := at.Position()
	lines := strings.Split(string(d.text), "\n")
	line := strings.Trim(lines[min(number, len(lines))-1], " \t\r")
	why := strings.TrimPrefix(at.Error(), "toml: ")
	_, value, isPair := strings.Cut(line, "=")
	value, comment, _ := strings.Cut(value, "#")
	value = strings.TrimSpace(value)
	switch {
	case strings.Contains(why, "already"):
	case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
		return &Error{File: d.path, Line: number, Message: "this is not UTF-8 or UTF-16 text: save the file as UTF-8"}
	case strings.Contains(line, "\r"):
		why = "lines must end in LF or CRLF, not in CR alone"
	case strings.ContainsAny(value, "“”‘’"):
		why = `use straight quotes (")`
	case strings.Contains(line, "\u00a0"):
		why = "it has a no-break space: type an ordinary one"
	case strings.HasPrefix(value, `"`) && strings.Contains(value, `\`):
		why = "write a path with backslashes in 'single quotes'"
	case isPair && value == "" && hexColor.MatchString("#"+strings.ToLower(comment)):
		why = "write a colour in quotes, or its # begins a comment"
	case isPair && value == "":
		why = "the value is missing"
	case isPair && !strings.ContainsAny(value, `"'[{`):
		why = d.unquoted
	}
	return &Error{File: d.path, Line: number, Message: fmt.Sprintf("cannot read `%s`: %s", printable(line), why)}
}
