package cli

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/bridge"
)

// onlyHere are the commands that are about this machine itself.
var onlyHere = []string{"machine", "forward", "web", "mcp"}

// aim points the command at the machine that --on names, or that its terminal's name begins with. It
// takes that beginning off, and reports whether it has run the command there already.
func (a *app) aim(cmd *cobra.Command, args []string) (ran bool, err error) {
	if takesTerminal(cmd) && len(args) > 0 {
		if args[0], err = a.splitMachine(cmd.Context(), args[0]); err != nil {
			return false, err
		}
	}
	for _, name := range []string{"from", "terminal"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed {
			ref, err := a.splitMachine(cmd.Context(), flag.Value.String())
			if err != nil {
				return false, err
			}
			_ = flag.Value.Set(ref) // any text will do
		}
	}
	words := strings.Fields(cmd.CommandPath())[1:]
	switch {
	case a.on == "":
		return false, nil
	case slices.Contains(onlyHere, words[0]):
		return false, usagef("%s is about this machine, and takes no --on", words[0])
	}
	a.client.Close()
	if err := a.connect(); err != nil || !bridge.Runs(words[0]) {
		return false, err
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if cmd.Root().PersistentFlags().Lookup(flag.Name) == nil {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return true, a.runThere(cmd.Context(), append(words, args...))
}

func takesTerminal(cmd *cobra.Command) bool {
	words := strings.Fields(cmd.Use)
	return len(words) > 1 && strings.Trim(words[1], "[]") == "T"
}

// splitMachine takes NAME:T for a terminal of that machine, unless one here has that very name. That is
// the rule of Host.IsAbroad, which comes too late for choosing the client and reading --folder.
func (a *app) splitMachine(ctx context.Context, ref string) (string, error) {
	name, terminal, found := strings.Cut(ref, ":")
	if found && name == a.on {
		return terminal, nil
	}
	if !found || a.on != "" {
		return ref, nil
	}
	// A host from before machines has none.
	machines, _ := client.Repeat(ctx, a.client, api.OpMachines, api.None{})
	if !slices.ContainsFunc(machines, func(m api.Machine) bool { return m.Name == name }) {
		return ref, nil
	}
	here, err := client.Repeat(ctx, a.client, api.OpList, api.None{})
	if err != nil || slices.ContainsFunc(here, func(t api.Terminal) bool { return t.Name == ref }) {
		return ref, err
	}
	a.on = name
	return terminal, nil
}

func (a *app) runThere(ctx context.Context, args []string) error {
	ran, err := client.Call(ctx, a.client, api.OpRunThere, api.RunThereRequest{Args: args})
	if err != nil {
		return err
	}
	a.printed = true
	if err := a.printf("%s", plainText(ran.Stdout)); err != nil {
		return err
	}
	_, _ = a.stderr.Write([]byte(plainText(ran.Stderr)))
	if ran.ExitCode != 0 {
		return exitError{ran.ExitCode, ""}
	}
	return nil
}

// folder returns the folder that a command about a repository is for: that of --folder, or else this
// one, also on another machine, where a project often has the same path.
func (a *app) folder() (string, error) {
	if a.dir == "" {
		return os.Getwd()
	}
	return a.locate(a.dir)
}

// locate gives a folder's whole path. On another machine, a relative one starts from the home there.
func (a *app) locate(dir string) (string, error) {
	switch {
	case a.on == "":
		return filepath.Abs(dir)
	case path.IsAbs(dir) || strings.HasPrefix(dir, "~"):
		return dir, nil
	}
	return path.Join("~", dir), nil
}
