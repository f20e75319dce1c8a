package cli

import (
	"github.com/spf13/cobra"

	"berth/backend/internal/bridge"
)

// linkCommand is what another machine's Berth runs here, through ssh.
func (a *app) linkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "link", Hidden: true}
	cmd.AddCommand(
		&cobra.Command{Use: "ready", Hidden: true, Args: takes(0, 0), Run: func(*cobra.Command, []string) {}},
		&cobra.Command{
			Use: "install SHA256 PATH", Hidden: true, Args: takes(2, 2),
			RunE: func(_ *cobra.Command, args []string) error { return bridge.Install(a.home, a.binary, args[0], args[1]) },
		},
		&cobra.Command{
			Use: "serve MARKER", Hidden: true, Args: takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return bridge.Serve(cmd.Context(), a.home, a.binary, args[0], a.stdin, a.stdout)
			},
		},
	)
	return cmd
}
