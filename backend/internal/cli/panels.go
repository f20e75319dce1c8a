package cli

import "github.com/spf13/cobra"

func (a *app) panelCommands() []*cobra.Command { return nil }
