package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/internal/atomicfile"
)

// ErrInvalid marks an error of Set that lies in the new values, not in the file.
var ErrInvalid = errors.New("cannot change the settings")

// Set changes values, by their full keys, in the file at path; nil takes a key out. Every other
// byte of the file stays, as do its encoding, its permissions and any link to it. A value has the
// type that TOML gives it: string, bool, int64 or []any. nil for agents.NAME removes that profile.
func Set(path string, values map[string]any) error {
	keys := slices.Sorted(maps.Keys(values))
	literals := map[string]string{}
	for _, key := range keys {
		var err error
		if literals[key], err = checkedLiteral(key, values[key]); err != nil {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	before, err := open(path)
	if err != nil {
		return err
	}
	doc := before
	for _, key := range keys {
		if name, rest := profileKey(key); name != "" && rest == nil {
			doc, err = doc.withoutProfile(name)
		} else {
			doc, err = parse(path, doc.edited(key, literals[key]), doc.enc)
		}
		if err != nil {
			return fmt.Errorf("cannot place %s in %s: set it there by hand", key, path)
		}
	}
	after, err := doc.settings()
	if err != nil {
		// The lines of the file on disk are the ones that the user can find.
		if _, old := before.settings(); old != nil {
			return old
		}
		return err
	}
	for _, bad := range after.BadProfiles {
		if slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, agentsTable+"."+bad.Name+".") }) {
			return fmt.Errorf("%w: %s", ErrInvalid, bad.Text)
		}
	}
	if bytes.Equal(doc.text, before.text) {
		return nil
	}
	if err := replace(path, doc.enc.encode(doc.text)); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	return nil
}

// Create writes a file that lists the defaults as comments, unless there is a file.
func Create(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := "# Berth's settings. These are the defaults: take the # off a line to change it.\n\n"
	for line := range strings.Lines(Format(Default())) {
		if strings.Contains(line, " = ") {
			text += "# "
		}
		text += line
	}
	return replace(path, []byte(text))
}

// checkedLiteral returns value as TOML, or "" for nil.
func checkedLiteral(key string, value any) (string, error) {
	if name, rest := profileKey(key); name != "" {
		return profileLiteral(name, rest, value)
	}
	if value == nil && (strings.HasPrefix(key, keysTable+".") || slices.Contains(optionKeys(), key)) {
		return "", nil
	}
	c := Default()
	if err := apply(&c, key, value); err != nil {
		return "", err
	}
	return literal(value), nil
}

// edited returns the text with key set to the literal value, or without key if value is "".
func (d *document) edited(key, value string) []byte {
	for _, e := range d.entries {
		switch {
		case e.kind != pair || e.key() != key:
		case value == "":
			return d.without(e)
		default:
			return d.splice(e.value, e.end, value)
		}
	}
	if value == "" {
		return d.text
	}
	return d.with(key, value)
}

func (d *document) with(key, value string) []byte {
	table, name := splitKey(key)
	path := strings.Split(table, ".")
	assign := func(scope int) string {
		return strings.Join(append(slices.Clone(path[scope:]), keyLiteral(name)), ".") + " = " + value
	}
	encloses := func(outer []string) bool {
		return len(outer) <= len(path) && slices.Equal(outer, path[:len(outer)])
	}
	// TOML lets a table be defined in one place only, so the key joins the last thing in that place.
	for _, e := range slices.Backward(d.entries) {
		sibling := len(e.path) > len(path) && slices.Equal(e.path[:len(path)], path) && e.scope <= len(path)
		switch {
		case e.kind == header && slices.Equal(e.path, path):
			return d.lineAfter(e.start, e.start, assign(len(path)))
		case e.kind == header:
		case sibling && e.inline:
			return d.splice(e.end, e.end, ", "+assign(e.scope))
		case sibling:
			return d.lineAfter(e.start, e.end, assign(e.scope))
		case e.kind == inlineTable && encloses(e.path):
			rest := ","
			if table, _ := d.value(e).(map[string]any); len(table) == 0 {
				rest = " "
			}
			return d.splice(e.value+1, e.value+1, " "+assign(len(e.path))+rest)
		}
	}
	eol, gap := d.eol(), ""
	if len(d.text) > 0 && !bytes.HasSuffix(d.text, []byte(eol+eol)) {
		gap = eol
		if !bytes.HasSuffix(d.text, []byte("\n")) {
			gap += eol
		}
	}
	return d.splice(len(d.text), len(d.text), gap+"["+table+"]"+eol+assign(len(path))+eol)
}

// lineAfter adds a line below the one that holds end, indented as the one that holds start.
func (d *document) lineAfter(start, end int, line string) []byte {
	head := d.text[d.lineStart(start):]
	indent := head[:len(head)-len(bytes.TrimLeft(head, " \t"))]
	at := len(d.text)
	if i := bytes.IndexAny(d.text[end:], "\r\n"); i >= 0 {
		at = end + i
	}
	return d.splice(at, at, d.eol()+string(indent)+line)
}

// without takes a pair out, and leaves any comment beside it.
func (d *document) without(e entry) []byte {
	skip := func(from int, set string) int { return len(d.text) - len(bytes.TrimLeft(d.text[from:], set)) }
	end := skip(e.end, " \t")
	rest := d.text[end:]
	switch {
	case e.inline && bytes.HasPrefix(rest, []byte(",")):
		return d.splice(e.start, skip(end+1, " \t"), "")
	case e.inline:
		if before, ok := bytes.CutSuffix(bytes.TrimRight(d.text[:e.start], " \t"), []byte(",")); ok {
			return d.splice(len(before), e.end, "")
		}
		return d.splice(e.start, end, "")
	case bytes.HasPrefix(rest, []byte("#")):
		return d.splice(e.start, end, "")
	}
	return d.splice(d.lineStart(e.start), min(skip(end, "\r")+1, len(d.text)), "")
}

func (d *document) lineStart(offset int) int { return bytes.LastIndexByte(d.text[:offset], '\n') + 1 }

func (d *document) splice(from, to int, text string) []byte {
	return slices.Concat(d.text[:from], []byte(text), d.text[to:])
}

func (d *document) eol() string {
	if bytes.Contains(d.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// links returns path, and then whatever it leads to link by link. The last need not exist.
func links(path string) []string {
	var chain []string
	for range 40 {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		chain = append(chain, path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return chain
}

// replace swaps the contents in one step, so that a full disk or a crash leaves the old ones.
func replace(path string, data []byte) error {
	chain := links(path)
	path = chain[len(chain)-1]
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() || info.Mode()&0o200 == 0 {
			return fmt.Errorf("%s is read-only", path)
		}
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, data, mode)
}
