package cli

import (
	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) readCommand() *cobra.Command {
	var r api.ReadRequest
	cmd := &cobra.Command{
		Use: "read T", Short: "Print a terminal's screen", Args: takes(1, 1),
		Long: "It prints a line for each line of the screen. `--all` also drops blank lines at the end.",
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Terminal = args[0]
			screen, err := client.Repeat(cmd.Context(), a.client, api.OpRead, r)
			if err != nil {
				return err
			}
			return a.printf("%s", screen.Text)
		},
	}
	cmd.Flags().BoolVar(&r.All, "all", false, "put the scrollback first, and join soft-wrapped rows")
	cmd.Flags().BoolVar(&r.ANSI, "ansi", false, "print exactly the snapshot that a new viewer gets")
	return cmd
}
