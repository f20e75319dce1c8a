package cli

import "github.com/spf13/cobra"

func (a *app) landCommands() []*cobra.Command { return nil }
