package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"berth/backend/internal/agent"
)

// A shim is this binary under an agent's name.
func init() {
	self, _ := os.Executable()
	if name := agent.Shimmed(self); name != "" {
		os.Args = append([]string{self, "launch", name}, os.Args[1:]...)
	}
}

// become runs the agent in this console, and ends as it does.
func become(path string, args []string, c agent.Command) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl+C is the agent's
	cmd := &exec.Cmd{Path: path, Args: args, Env: c.Env, Dir: c.Dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitError{code: exit.ExitCode()}
	}
	return err
}
