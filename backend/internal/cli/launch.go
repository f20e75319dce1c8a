package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"berth/backend/internal/agent"
)

// launchCommand is what a shim runs in an agent's place.
func (a *app) launchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "launch AGENT [ARG...]", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			adapter, err := agent.Named(args[0])
			if err != nil {
				return err
			}
			dir, _ := os.Getwd()
			c := agent.Command{Argv: args, Env: os.Environ(), Dir: dir}
			if a.client.Terminal() == "" || !isTerminal(a.stdout) {
				c.Env = agent.Unwired(c.Env)
			}
			kit := agent.KitHere(a.home.Dir, a.binary)
			if agent.Shimmed(a.binary) != nil {
				a.binary = kit.Berth // or a keeper could start its next host from a shim
			}
			c, start := kit.Wire(adapter, c, "")
			return a.launch(cmd.Context(), c, start)
		},
	}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// launch becomes the agent. It starts whether or not the host can be told.
func (a *app) launch(ctx context.Context, c agent.Command, start agent.Start) error {
	path, args, err := agent.Locate(c)
	if err != nil {
		return exitError{127, err.Error()}
	}
	if start.Agent != "" {
		start.PID = os.Getpid()
		a.report(ctx, agent.Event{Agent: start.Agent, Kind: agent.EventLaunch, Start: start})
	}
	return become(path, args, c)
}
