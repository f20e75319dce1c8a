package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) stateCommand() *cobra.Command {
	var r api.StateRequest
	states := []string{string(api.StateWorking), string(api.StateWaiting), string(api.StateDone), string(api.StateIdle)}
	return a.fromFlag(&cobra.Command{
		Use: "state working|waiting|done|idle", Short: "Report a program's own state", Args: takes(1, 1), ValidArgs: states,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(states, args[0]) {
				return usagef("%.40q is no state: use working, waiting, done or idle", args[0])
			}
			if err := a.needsTerminal(r.From); err != nil {
				return err
			}
			r.State = api.State(args[0])
			_, err := client.Repeat(cmd.Context(), a.client, api.OpSetState, r)
			return err
		},
	}, &r.From)
}

func (a *app) seenCommand() *cobra.Command {
	return &cobra.Command{
		Use: "seen T", Short: "Mark a terminal as looked at, so that done becomes idle", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := client.Repeat(cmd.Context(), a.client, api.OpSeen, api.Ref{Terminal: args[0]})
			return err
		},
	}
}
