package cli

import (
	"context"

	"github.com/spf13/cobra"

	"berth/backend/client"
	"berth/backend/internal/mcp"
)

func (a *app) mcpCommand() *cobra.Command {
	var insideOnly bool
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve Berth's tools to an agent, over MCP on stdio", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			connect := func(ctx context.Context) (*client.Client, string, error) { return a.programClient(ctx, true) }
			if insideOnly {
				ctx, cancel := context.WithTimeout(cmd.Context(), reportTime)
				defer cancel()
				if _, terminal, _ := a.programClient(ctx, false); terminal == "" {
					connect = nil
				}
			}
			return mcp.Serve(cmd.Context(), a.stdin, a.stdout, connect)
		},
	}
	cmd.Flags().BoolVar(&insideOnly, "inside-only", false, "outside a Berth terminal, offer no tools and start nothing")
	return cmd
}
