package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"berth/backend/api"
)

const keysTable = "keys"

var commandID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

// bindKey checks only the form of a binding. One that has no effect costs the rest of the file nothing: see deadKeys.
func bindKey(c *Config, id string, value any) error {
	if !commandID.MatchString(id) {
		return fmt.Errorf(`%s is not a command's id: write the command first, as in "tab.new" = "Ctrl+Shift+T"`, describe(id))
	}
	binding, err := oneLine(value)
	if err != nil {
		return fmt.Errorf("keys.%s %w", id, err)
	}
	if _, twice := c.Keys[id]; twice {
		return fmt.Errorf("keys.%s is set twice", id)
	}
	if len(c.Keys) == maxListed {
		return fmt.Errorf("[keys] has more than %d bindings", maxListed)
	}
	c.Keys[id] = binding
	return nil
}

// deadKeys names each line of [keys] that has no effect. Of two commands with one key, the first has it.
func (d *document) deadKeys(bound map[string]string) (dead []api.DeadKey) {
	owners := map[string]string{}
	for _, e := range d.entries {
		id, isBinding := strings.CutPrefix(e.key(), keysTable+".")
		if !isBinding || e.kind != pair {
			continue
		}
		if err := takeKey(owners, id, bound[id]); err != nil {
			dead = append(dead, api.DeadKey{
				Command: id, Line: d.line(e.start),
				Text: fmt.Sprintf("%s = %s has no effect: %v", quote(id), describe(bound[id]), err),
			})
		}
	}
	return dead
}

func takeKey(owners map[string]string, id, written string) error {
	if !slices.Contains(commandIDs, id) {
		return fmt.Errorf("no command has this id%s", suggest(id, commandIDs))
	}
	if written == "" {
		return nil
	}
	shortcut, err := readShortcut(written)
	if err != nil {
		return err
	}
	if owner, taken := owners[shortcut]; taken {
		return fmt.Errorf("%s has this key", quote(owner))
	}
	owners[shortcut] = id
	return nil
}
