package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
)

func (a *app) historyCommand() *cobra.Command {
	cmd := a.jsonFlag(&cobra.Command{
		Use: "history", Short: "List closed terminals, and read, reopen or forget one", Args: takes(0, 0),
		Long: "The last to be closed comes first. For the subcommands, T is the id that a terminal had, or a name\n" +
			"that only it had.\n\n" +
			"JSON: a list of `{id, name, project, agent, closed_at}`.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpHistory, api.None{})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"ID", "NAME", "AGENT", "CLOSED", "PROJECT", "LAST MESSAGE"}}
			for _, c := range all {
				rows = append(rows, []string{
					c.ID, cmp.Or(c.Name, "-"), cmp.Or(c.Agent, "-"), c.ClosedAt.Local().Format(time.DateTime), c.Project, brief(c.LastMessage),
				})
			}
			return a.table(rows)
		},
	})
	for _, sub := range []*cobra.Command{a.historyReadCommand(), a.historyReopenCommand(), a.historyForgetCommand()} {
		sub.Args, sub.ValidArgsFunction = takes(1, 1), cobra.NoFileCompletions
		cmd.AddCommand(sub)
	}
	return cmd
}

func (a *app) historyReadCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "read T", Short: "Print a closed terminal's output, and then its turns and messages",
		RunE: func(cmd *cobra.Command, args []string) error {
			kept, err := client.Repeat(cmd.Context(), a.client, api.OpHistoryRead, api.HistoryRequest{Terminal: args[0]})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(kept)
			}
			var talk strings.Builder
			for _, turn := range kept.Turns {
				fmt.Fprintf(&talk, "\n── turn %s: %s\n> %s\n%s\n", turn.ID, turn.Outcome, turn.Prompt, turn.Final)
			}
			for _, m := range kept.Messages {
				fmt.Fprintf(&talk, "\n── message %s: from %s to %s\n%s\n", m.ID, senderOf(m), cmp.Or(m.To, "you"), m.Text)
			}
			return a.printf("%s%s", kept.Text, agent.Visible(talk.String()))
		},
	})
}

func (a *app) historyReopenCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "reopen T", Short: "Bring a closed terminal back, with its agent resumed, and print its new id",
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := client.Call(cmd.Context(), a.client, api.OpHistoryReopen, api.ReopenRequest{Terminal: args[0], Caller: client.Surroundings()})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(t)
			case t.Problem != "":
				a.warn("warning: " + t.Problem)
			}
			return a.printf("%s\n", t.ID)
		},
	})
}

func (a *app) historyForgetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "forget T", Short: "Remove all that is kept of a closed terminal",
		Long: "From an agent, it first needs your Allow.",
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := client.Call(cmd.Context(), a.client, api.OpHistoryForget, api.Ref{Terminal: args[0]})
			return err
		},
	}
}
