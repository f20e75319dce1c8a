package agent

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"berth/backend/api"
)

//go:embed builtin
var builtinFiles embed.FS

// Catalog is the agents that Berth knows: the built-in ones, and then the user's. It never changes.
type Catalog struct{ all []*Adapter }

// Builtin returns the Catalog without any profile of the user's.
var Builtin = sync.OnceValue(func() *Catalog {
	var tested, untested []*Adapter
	files, _ := builtinFiles.ReadDir("builtin")
	for _, f := range files {
		a, err := readBuiltin(f.Name())
		switch {
		case err != nil:
			panic(fmt.Sprintf("builtin/%s: %v", f.Name(), err))
		case a.Untested:
			untested = append(untested, a)
		default:
			tested = append(tested, a)
		}
	}
	return &Catalog{append(tested, untested...)}
})

func readBuiltin(file string) (*Adapter, error) {
	text, _ := builtinFiles.ReadFile("builtin/" + file)
	var p api.Profile
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&p); err != nil {
		return nil, err
	}
	return adapt(strings.TrimSuffix(file, ".toml"), p, nil)
}

// WithProfiles returns the built-in agents and the user's, less those that are named in bad.
// A profile with a built-in agent's name extends that one, and takes its place.
func WithProfiles(profiles map[string]api.Profile) (c *Catalog, bad map[string]error) {
	c, bad = &Catalog{Builtin().All()}, map[string]error{}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		a, err := resolve(name, profiles, nil)
		if err != nil {
			bad[name] = err
		} else if i := slices.IndexFunc(c.all, func(a *Adapter) bool { return a.Name == name }); i >= 0 {
			c.all[i] = a
		} else {
			c.all = append(c.all, a)
		}
	}
	return c, bad
}

// resolve adapts a profile. heirs are those that led to it.
func resolve(name string, profiles map[string]api.Profile, heirs []string) (a *Adapter, err error) {
	p := profiles[name]
	base := Builtin().Find(name)
	switch _, own := profiles[p.Extends]; {
	case p.Extends == "" || p.Extends == name && base != nil:
	case slices.Contains(heirs, p.Extends) || p.Extends == name:
		return nil, &Mistake{"extends", "goes round in a circle"}
	case own:
		if base, err = resolve(p.Extends, profiles, append(heirs, name)); err != nil {
			return nil, &Mistake{"extends", fmt.Sprintf("names %q, whose %v", p.Extends, err)}
		}
	default:
		if base = Builtin().Find(p.Extends); base == nil {
			return nil, &Mistake{"extends", fmt.Sprintf("names %.40q, and Berth knows only %s", p.Extends, Builtin().names())}
		}
	}
	if a, err = adapt(name, p, base); err == nil {
		a.Own = true
	}
	return a, err
}

// All returns every Adapter.
func (c *Catalog) All() []*Adapter { return slices.Clone(c.all) }

// Find returns the Adapter of that name, or nil.
func (c *Catalog) Find(name string) *Adapter {
	for _, a := range c.all {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Of returns the Adapter of a conversation, or nil. One whose profile is gone gets its agent's.
func (c *Catalog) Of(conv Conversation) *Adapter {
	return cmp.Or(c.Find(conv.Profile), c.Find(conv.Agent))
}

// Named is Find for a name that a user gave.
func (c *Catalog) Named(name string) (*Adapter, error) {
	if a := c.Find(name); a != nil {
		return a, nil
	}
	return nil, api.Errorf(api.CodeInvalid, "unknown agent %q: Berth knows %s", name, c.names())
}

func (c *Catalog) names() string {
	var all []string
	for _, a := range c.all {
		all = append(all, a.Name)
	}
	return strings.Join(all, ", ")
}

// typed returns the words by which a person starts a in a shell, or nil if it is only a way to
// start another agent.
func (a *Adapter) typed() []string {
	switch builtin := Builtin().Find(a.Name); {
	case a.Kind != a.Name:
		return nil
	case builtin != nil:
		return builtin.Command
	case len(a.Command) > 1 && strings.HasPrefix(a.Command[1], "-") && !isInterpreter(a.Command[0]):
		return a.Command[:1]
	}
	return a.Command
}

// ForCommand returns the agent that argv starts, or nil; and how many of its words name that agent.
func (c *Catalog) ForCommand(argv []string) (a *Adapter, words int) {
	for _, a := range c.all {
		typed := a.typed()
		if n := len(typed); n > 0 && len(argv) >= n && commandName(argv[0]) == commandName(typed[0]) && slices.Equal(argv[1:n], typed[1:]) {
			return a, n
		}
	}
	return nil, 0
}

// Identify returns the Adapter of a process that holds a conversation, or nil. It may run under an
// interpreter.
func (c *Catalog) Identify(args []string) *Adapter {
	a, words := c.ForCommand(args)
	if a == nil && len(args) > 0 && isInterpreter(args[0]) {
		args = args[1:]
		for len(args) > 0 && strings.HasPrefix(args[0], "-") {
			args = args[1:]
		}
		a, words = c.ForCommand(args)
	}
	if a == nil || a.isBatch(args[words:]) {
		return nil
	}
	return a
}

func isInterpreter(path string) bool {
	return has("node bun sh bash python ruby perl", strings.TrimRight(commandName(path), "0123456789."))
}

func commandName(path string) string {
	name := filepath.Base(path)
	for _, ending := range []string{".exe", ".cmd", ".js"} {
		name = strings.TrimSuffix(name, ending)
	}
	// Nix runs a program that it has wrapped as .NAME-wrapped.
	if inner, wrapped := strings.CutSuffix(name, "-wrapped"); wrapped {
		return strings.TrimPrefix(inner, ".")
	}
	return name
}
