package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
	"berth/backend/internal/config"
)

func (a *app) agentsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "agents", Short: "List the agents that Berth knows, and set them up", Args: takes(0, 0),
		Long: "JSON: a list of `{name, title, path, setup, files, profile, untested}`.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpAgents, api.None{})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"NAME", "AGENT", "SETUP", "PATH"}}
			for _, d := range all {
				rows = append(rows, []string{d.Name, titleOf(d), string(d.Setup), cmp.Or(d.Path, "not found")})
			}
			return a.table(rows)
		},
	}
	cmd.AddCommand(
		a.setupCommand("setup", "Write the files that an agent needs in its own folder", true),
		a.setupCommand("remove", "Remove Berth's files from an agent's folder, and ask no more", false))
	return a.jsonFlag(cmd)
}

func titleOf(d api.Agent) string {
	if d.Untested {
		return d.Title + " (untested)"
	}
	return d.Title
}

// agents reads the user's profiles from the file itself, for a command that must do without a host.
func (a *app) agents() *agent.Catalog {
	settings, _ := config.InForce(a.home.Config, a.home.Dir)
	agents, _ := agent.WithProfiles(settings.Agents)
	return agents
}

func (a *app) setupCommand(verb, short string, install bool) *cobra.Command {
	var names []string
	for _, adapter := range agent.Builtin().All() {
		names = append(names, adapter.Name)
	}
	return a.jsonFlag(&cobra.Command{
		Use: verb + " AGENT", Short: short, Args: takes(1, 1), ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := client.Repeat(cmd.Context(), a.client, api.OpSetUpAgent, api.SetupRequest{Agent: args[0], Install: install})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(d)
			case d.Setup == api.SetupUnneeded:
				return a.printf("%s needs no files: Berth wires it up at each launch.\n", d.Title)
			case install:
				return a.printf("%s is wired up from its next launch, by:\n  %s\n", d.Title, strings.Join(d.Files, "\n  "))
			}
			return a.printf("Berth has no files in the folder of %s.\n", d.Title)
		},
	})
}

// offerSetup tells whoever starts an agent that it runs without hooks.
func (a *app) offerSetup(d api.Activity) {
	if d.NeedsSetup {
		a.warn(fmt.Sprintf("%s has no cards or replies until you run `berth agents setup %[1]s`; `berth agents remove %[1]s` declines", cmp.Or(d.Profile, d.Agent)))
	}
	if d.Unwired != "" {
		a.warn(fmt.Sprintf("%s has no cards or replies here. %s", d.Agent, d.Unwired))
	}
}
