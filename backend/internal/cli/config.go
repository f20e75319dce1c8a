package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/internal/config"
)

// configCommand starts no host: it reads what a host would, so it works when none can start.
func (a *app) configCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "config", Short: "Print the settings in force, and their file", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) (err error) {
			settings, problem := config.InForce(a.home.Config, a.home.Dir)
			file := api.SettingsFile{File: a.home.Config, Settings: settings}
			if problem != nil {
				file.Problem = problem.Error()
			} else {
				_ = config.Remember(a.home.Dir, settings) // the next host tries again
				for _, key := range settings.DeadKeys {
					a.warn(fmt.Sprintf("warning: %s, line %d: %s", file.File, key.Line, key.Text))
				}
				for _, bad := range settings.BadProfiles {
					a.warn("warning: " + config.Warning(file.File, bad))
				}
			}
			if a.json {
				err = a.printJSON(file)
			} else {
				err = a.printf("# %s\n\n%s", plain(file.File), config.Format(settings))
			}
			if problem != nil {
				return fmt.Errorf("%w; the last good settings stay in force", problem)
			}
			return err
		},
	})
}
