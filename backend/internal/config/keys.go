package config

import (
	"fmt"
	"regexp"
)

const keysTable = "keys"

var commandID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

// bindKey checks only the form of a binding: the page owns the table of commands.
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
