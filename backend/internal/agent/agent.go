// Package agent knows the coding agents: how each is launched and resumed, what its hooks say, and
// what the program in a terminal is doing. It opens no database and calls no host.
//
// Each agent is one file that registers an [Adapter].
package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/api"
)

// Adapter is all that Berth knows of one agent. Lists of words are separated by spaces.
type Adapter struct {
	Name  string // its command
	Title string
	// HidesPrompt is set if its own permission prompt stays hidden while a hook waits.
	HidesPrompt bool

	// batch lists the subcommands and flags with which it holds no conversation in the terminal.
	batch string
	// kept lists the flags that a resumed conversation needs again. "=" ends one that takes a
	// value, and "..." one that takes several.
	kept string
	// picks lists the flags that choose a conversation. Without them, an agent that has such a
	// list is given a new conversation's id as --session-id.
	picks string
	// greets is set if it shows its prompt before it can take one, which its first hook then tells.
	greets bool

	wire   func(w *wiring)
	resume func(session string) []string
	prompt func(text string) []string
	// kit returns files for Berth's folder, by their paths in this agent's part of it.
	kit func(berth string) map[string]string
	// own returns files for the agent's folder, which need consent. The first holds the hooks.
	own func(berth string, env []string) []ownFile

	hook  func(payload []byte) Event
	title func(title string) api.State // "" if the title does not say
	empty func(s Screen) bool          // its prompt has the keyboard, and holds nothing
}

var adapters []*Adapter

func register(a *Adapter) { adapters = append(adapters, a) }

// All returns every Adapter.
func All() []*Adapter { return slices.Clone(adapters) }

// Find returns the Adapter of that name, or nil.
func Find(name string) *Adapter {
	for _, a := range adapters {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Named is Find for a name that a user gave.
func Named(name string) (*Adapter, error) {
	if a := Find(name); a != nil {
		return a, nil
	}
	return nil, api.Errorf(api.CodeInvalid, "unknown agent %q: Berth knows %s", name, strings.Join(names(), ", "))
}

func names() []string {
	var all []string
	for _, a := range adapters {
		all = append(all, a.Name)
	}
	return all
}

// ForCommand returns the Adapter whose command is at path, or nil.
func ForCommand(path string) *Adapter { return Find(commandName(path)) }

func commandName(path string) string {
	name := filepath.Base(path)
	for _, ending := range []string{".exe", ".cmd", ".js"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

// Identify returns the Adapter of a process that holds a conversation, or nil. It may run under an
// interpreter.
func Identify(args []string) *Adapter {
	if len(args) > 0 && has("node bun sh bash", commandName(args[0])) {
		args = args[1:]
		for len(args) > 0 && strings.HasPrefix(args[0], "-") {
			args = args[1:]
		}
	}
	if len(args) == 0 {
		return nil
	}
	if a := ForCommand(args[0]); a != nil && !mentions(args[1:], a.batch) {
		return a
	}
	return nil
}

func has(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// mentions reports whether args hold a word of list, ahead of any "--".
func mentions(args []string, list string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if strings.HasPrefix(arg, "-") {
			arg, _, _ = strings.Cut(arg, "=")
		}
		if has(list, arg) {
			return true
		}
	}
	return false
}

// keep returns the flags of args that a resumed conversation needs. A first prompt is never among them.
func (a *Adapter) keep(args []string) []string {
	var kept []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, _, joined := strings.Cut(args[i], "=")
		one, many := has(a.kept, flag+"="), has(a.kept, flag+"...")
		if !one && !many && !has(a.kept, flag) {
			continue
		}
		kept = append(kept, args[i])
		if !joined && (one || many) && i+1 < len(args) {
			i++
			kept = append(kept, args[i])
			for many && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
				i++
				kept = append(kept, args[i])
			}
		}
	}
	return kept
}
