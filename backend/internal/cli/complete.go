package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

// completeTerminal offers ids and names for a first argument. Pressing Tab never starts a host.
func (a *app) completeTerminal(cmd *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
	c, err := client.New(client.Options{NoStart: true})
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Second)
	defer cancel()
	all, _ := client.Call(ctx, c, api.OpList, api.None{})
	named := map[string]int{}
	for _, t := range all {
		named[t.Name]++
	}
	for _, t := range all {
		offers = append(offers, t.ID+"\t"+plain(t.Name+" "+commandLine(t.Command, 40)))
		if t.Name != "" && named[t.Name] == 1 {
			offers = append(offers, t.Name+"\tterminal "+t.ID)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
