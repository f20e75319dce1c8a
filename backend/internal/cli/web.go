package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/launch"
	"berth/backend/internal/server"
	"berth/frontend"
)

func (a *app) webCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use: "web", Short: "Open Berth's page in a browser", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, built := frontend.Page(); !built {
				return errors.New(server.NoPage)
			}
			// A call restarts the host's idle minute, so that it is still there for the browser.
			if _, err := client.Repeat(cmd.Context(), a.client, api.OpGetLayout, api.None{}); err != nil {
				return err
			}
			a.introduce(cmd.Context(), api.IntroduceRequest{})
			e, err := a.client.Connect(cmd.Context())
			if err != nil {
				return err
			}
			url := e.URL + "/#token=" + e.Token
			if err := a.printf("%s\n", url); err != nil || printOnly {
				return err
			}
			if err := launch.OpenSecret(url, a.home.Run()); err != nil {
				a.warn("cannot open a browser (" + err.Error() + "): open the address above yourself")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the private address")
	return cmd
}
