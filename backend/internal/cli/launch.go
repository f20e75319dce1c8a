package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
)

// exitNotFound is a shell's code for a command that is not there.
const exitNotFound = 127

// launchCommand is what a shim runs in an agent's place.
func (a *app) launchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "launch AGENT [ARG...]", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, _ := os.Getwd()
			c, start, err := a.wire(cmd.Context(), agent.Command{Argv: args, Env: os.Environ(), Dir: dir})
			if err != nil {
				return exitError{exitNotFound, err.Error()}
			}
			return a.launch(cmd.Context(), c, start)
		},
	}
}

// wire returns what a shim becomes.
func (a *app) wire(ctx context.Context, c agent.Command) (_ agent.Command, start agent.Start, err error) {
	agents, kit, given := a.agents(), agent.KitHere(a.home.Dir, a.binary), c.Argv[1:]
	if agent.Shimmed(a.binary) != "" {
		a.binary = kit.Berth // or a keeper could start its next host from a shim
	}
	adapter := agents.Find(c.Argv[0])
	if adapter == nil || adapter.Continues(c) { // a shell may have outlived its agent's profile
		c, err = agent.Locate(c)
		return c, start, err
	}
	if a.client.Terminal() == "" || !isTerminal(a.stdout) {
		c.Env = agent.Unwired(c.Env)
	}
	if environ.Get(c.Env, agent.EnvResume) != "" && adapter.Converses(c) {
		ctx, cancel := context.WithTimeout(ctx, reportTime)
		defer cancel()
		if conv := asProgram(ctx, a, agent.OpConversation, api.None{}); conv.Agent == adapter.Kind {
			return kit.Resume(adapter, c, conv)
		}
	}
	if c, start, err = kit.Wire(adapter, c, ""); start.Program != "" {
		start.Given = given
	}
	return c, start, err
}

// launch becomes the agent. It starts whether or not the host can be told.
func (a *app) launch(ctx context.Context, c agent.Command, start agent.Start) error {
	path, args, err := launch.Resolve(c.Argv, c.Dir, c.Env)
	if err != nil {
		return exitError{exitNotFound, err.Error()}
	}
	if start.Agent != "" {
		start.PID = os.Getpid()
		a.report(ctx, agent.Event{Agent: start.Agent, Kind: agent.EventLaunch, Start: start})
	}
	return become(path, args, c)
}
