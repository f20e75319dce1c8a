package cli

import (
	"bytes"
	"encoding/json"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) layoutCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "layout", Short: "Get or set the page's layout document"}
	cmd.AddCommand(a.jsonFlag(&cobra.Command{
		Use: "get", Short: "Print the layout, or null", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			layout, err := client.Repeat(cmd.Context(), a.client, api.OpGetLayout, api.None{})
			if err != nil {
				return err
			}
			return a.printf("%s\n", layout)
		},
	}), &cobra.Command{
		Use: "set -", Short: "Store any JSON, from standard input", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := a.argOrStdin(args[0], "the layout", api.MaxLayoutBytes)
			if err == nil {
				_, err = client.Repeat(cmd.Context(), a.client, api.OpSetLayout, json.RawMessage(bytes.TrimPrefix(data, []byte("\ufeff"))))
			}
			return err
		},
	})
	return cmd
}
