// Package config owns config.toml: which options exist, reading the file, changing a value in it
// without disturbing the rest, and noticing when somebody else does. It also reads a project's berth.toml.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"berth/backend/api"
)

const maxFileBytes = 1 << 20

// Config is the settings in force.
type Config = api.Settings

// Error is a mistake at one line of a file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s, line %d: %s", e.File, e.Line, e.Message) }

// Default returns the settings of an empty file.
func Default() Config {
	c := Config{Keys: map[string]string{}, Agents: map[string]api.Profile{}}
	for _, o := range options(&c) {
		o.reset()
	}
	return c
}

// Load reads the file at path. A missing file gives the defaults, and so does an error.
func Load(path string) (Config, error) {
	doc, err := open(path)
	if err != nil {
		return Default(), err
	}
	return doc.settings()
}

func open(path string) (*document, error) {
	data, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	text, enc := decode(data)
	return parse(path, text, enc)
}

func read(path string) ([]byte, error) {
	// Opening a pipe would block, so look first.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir() || info.Mode()&fs.ModeNamedPipe != 0:
		return nil, fmt.Errorf("%s is not a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return data, err
}

// settings applies the document's entries to the defaults, and stops at the first mistake.
func (d *document) settings() (Config, error) {
	c := Default()
	for _, e := range d.entries {
		var err error
		switch {
		case e.path[0] == agentsTable && len(e.path) > 1: // a mistake there costs only its profile
		case e.kind == pair:
			err = apply(&c, e.key(), d.value(e))
		default:
			err = checkTable(e)
		}
		if err != nil {
			return Default(), d.errorAt(e.start, err.Error())
		}
	}
	c.DeadKeys = d.deadKeys(c.Keys)
	c.Agents, c.BadProfiles = d.profiles()
	return c, nil
}

func apply(c *Config, key string, value any) error {
	if id, ok := strings.CutPrefix(key, keysTable+"."); ok {
		return bindKey(c, id, value)
	}
	for _, o := range options(c) {
		if o.key == key {
			if err := o.set(value); err != nil {
				return fmt.Errorf("%s %w", key, err)
			}
			return nil
		}
	}
	if isTable(key) {
		return fmt.Errorf("%s is a table: write [%s] on a line of its own, and its keys below", key, key)
	}
	return fmt.Errorf("unknown key %s%s", describe(key), suggest(key, optionKeys()))
}

func checkTable(e entry) error {
	key := e.key()
	switch {
	case e.kind == arrayHeader:
		return fmt.Errorf("write [%s], with single brackets", key)
	case isTable(key) || e.path[0] == keysTable:
		return nil
	case slices.Contains(optionKeys(), key):
		return fmt.Errorf("%s is a value, not a table", key)
	}
	return fmt.Errorf("unknown table %s%s", describe(key), suggest(key, tableNames()))
}

func isTable(key string) bool {
	for _, name := range tableNames() {
		if name == key || strings.HasPrefix(name, key+".") {
			return true
		}
	}
	return false
}

func optionKeys() (keys []string) {
	for _, o := range options(new(Config)) {
		keys = append(keys, o.key)
	}
	return keys
}

func tableNames() []string {
	names := []string{keysTable, agentsTable, "recovery"}
	for _, key := range optionKeys() {
		if table, _ := splitKey(key); table != names[len(names)-1] {
			names = append(names, table)
		}
	}
	return names
}

// splitKey parts a full key into its table and its name there. A command's id keeps its dots.
func splitKey(key string) (table, name string) {
	if id, ok := strings.CutPrefix(key, keysTable+"."); ok {
		return keysTable, id
	}
	i := strings.LastIndexByte(key, '.')
	return key[:max(i, 0)], key[i+1:]
}
