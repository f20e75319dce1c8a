//go:build unix

package cli

import (
	"fmt"
	"os"
	"syscall"

	"berth/backend/internal/agent"
	"berth/backend/internal/environ"
)

// become replaces this process, so that the shell's job control reaches the agent itself.
func become(path string, args []string, c agent.Command) error {
	if dir, _ := os.Getwd(); c.Dir != dir {
		if err := os.Chdir(c.Dir); err != nil {
			return err
		}
		c.Env = environ.Set(c.Env, "PWD="+c.Dir)
	}
	return fmt.Errorf("cannot start %s: %w", path, syscall.Exec(path, args, c.Env))
}
