package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
	"berth/backend/internal/environ"
	"berth/backend/internal/launch"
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
			a.introduce(cmd.Context(), api.IntroduceRequest{Terminal: args[0]})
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
	a.introduce(cmd.Context(), api.IntroduceRequest{All: true})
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
	dir, _ := os.Getwd()
	if len(conv.Via) > 0 { // the script's shim takes the conversation up
		c := agent.Command{Argv: conv.Via, Env: environ.Set(os.Environ(), agent.EnvResume+"=1"), Dir: cmp.Or(conv.ViaDir, dir)}
		_, _, err := launch.Resolve(c.Argv, c.Dir, c.Env)
		if err == nil {
			return a.launch(cmd.Context(), c, agent.Start{})
		}
		a.warn(fmt.Sprintf("warning: resuming without the command that started it: %v", err))
	}
	adapter := a.agents().Of(conv)
	if adapter == nil {
		return fmt.Errorf("cannot resume: config.toml no longer has the agent %q", conv.Name())
	}
	c := agent.Command{Argv: adapter.Argv(os.Environ()), Env: adapter.Environ(os.Environ()), Dir: dir, Words: len(adapter.Command)}
	c, start, err := agent.KitHere(a.home.Dir, a.binary).Resume(adapter, c, conv)
	if err != nil {
		return err
	}
	return a.launch(cmd.Context(), c, start)
}
