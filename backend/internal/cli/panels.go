package cli

import "github.com/spf13/cobra"

func (a *app) panelCommands() []*cobra.Command {
	attach, search := a.attachCommand(), a.searchCommand()
	attach.GroupID, search.GroupID = "Terminals", "Terminals"
	return []*cobra.Command{attach, search, a.diagnosticsCommand()}
}
