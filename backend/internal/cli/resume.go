package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
)

func (a *app) resumeCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "resume [T]", Short: "Bring an agent back in its conversation: in T, in all terminals, or in this one", Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case all && len(args) == 0:
				return a.resumeAll(cmd)
			case all || len(args) == 0 && a.client.Terminal() == "":
				return usagef("name one terminal, or give --all")
			case len(args) == 0 || args[0] == a.client.Terminal():
				return a.resumeHere(cmd)
			}
			t, err := client.Call(cmd.Context(), a.client, api.OpResume, api.Ref{Terminal: args[0]})
			if err == nil && a.json {
				return a.printJSON(t)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "resume every agent that a reboot ended, and print their terminals")
	return a.jsonFlag(cmd)
}

func (a *app) resumeAll(cmd *cobra.Command) error {
	all, err := client.Call(cmd.Context(), a.client, api.OpResumeAll, api.None{})
	if err == nil && a.json {
		err = a.printJSON(all)
	}
	for _, r := range all {
		if r.Error != "" {
			err = errors.Join(err, fmt.Errorf("cannot resume terminal %s: %s", r.Terminal, r.Error))
		} else if !a.json {
			err = errors.Join(err, a.printf("%s\n", r.Terminal))
		}
	}
	return err
}

func (a *app) resumeHere(cmd *cobra.Command) error {
	conv, err := client.Repeat(cmd.Context(), a.client, agent.OpConversation, api.None{})
	if err != nil {
		return err
	}
	adapter, err := agent.Named(conv.Agent)
	if err != nil {
		return err
	}
	dir, _ := os.Getwd()
	c, start := agent.KitHere(a.home.Dir, a.binary).Resume(adapter, agent.Command{Argv: []string{adapter.Name}, Env: os.Environ(), Dir: dir}, conv)
	return a.launch(cmd.Context(), c, start)
}
