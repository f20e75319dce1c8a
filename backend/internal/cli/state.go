package cli

import (
	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

// states are offered at a Tab.
var states = []string{string(api.StateWorking), string(api.StateWaiting), string(api.StateDone), string(api.StateIdle)}

func (a *app) stateCommand() *cobra.Command {
	var r api.StateRequest
	cmd := a.fromFlag(&cobra.Command{
		Use: "state working|waiting|done|idle", Short: "Report a program's own state", Args: takes(1, 1), ValidArgs: states,
		Long: "`working` begins a turn, and `done` ends it.",
		Example: `  berth state working --text "Run the tests"
  berth state done --text "3 of 40 fail" --outcome failed`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.State = api.State(args[0])
			if err := r.State.Check(); err != nil {
				return usagef("%v", err)
			}
			if err := a.speakAsTerminal(r.From); err != nil {
				return err
			}
			if err := r.Outcome.Check(); err != nil {
				return usagef("%v", err)
			}
			if r.Text == "-" {
				if r.Text, err = a.textArg(r.Text); err != nil {
					return err
				}
			}
			_, err = client.Repeat(cmd.Context(), a.client, api.OpSetState, r)
			return err
		},
	}, &r.From)
	cmd.Flags().StringVar(&r.Text, "text", "", "the prompt of the turn that working begins, or the final message of the one that done ends")
	cmd.Flags().StringVar((*string)(&r.Outcome), "outcome", "", "with done: ok (the default), failed, interrupted or limited")
	return cmd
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
