package cli

import (
	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) sendCommand() *cobra.Command {
	var r api.SendRequest
	cmd := &cobra.Command{
		Use: "send T TEXT", Short: "Type TEXT into a terminal, or standard input for -", Args: takes(1, 2),
		Long:    "Put `--` before a TEXT that starts with a dash.",
		Example: `  berth send tests --enter "make test"`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.Terminal = args[0]
			switch {
			case len(args) == 2:
				r.Data, err = a.argOrStdin(args[1], "the input", api.MaxInputBytes)
			case !r.Enter:
				err = usagef("nothing to send: give TEXT, - or --enter")
			}
			if err == nil {
				_, err = client.Call(cmd.Context(), a.client, api.OpSend, r)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&r.Enter, "enter", false, "press Enter after it")
	cmd.Flags().BoolVar(&r.Paste, "paste", false, "bracket it as a paste, if the program asked for that")
	return cmd
}
