package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) turnsCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "turns [T]", Short: "List agents' turns, oldest first", Args: takes(0, 1),
		Long: "JSON: a list of\n" +
			"`{id, terminal, prompt, final, outcome, began_at, ended_at, files, checkpoint, tokens, unseen}`.\n" +
			"`files` are those that the turn changed, and `checkpoint.missing` says why they are not known:\n" +
			"`none`, `slow` or `failed`.",
		RunE: func(cmd *cobra.Command, args []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpTurns, api.TurnsRequest{Terminal: strings.Join(args, "")})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"ID", "TERMINAL", "BEGAN", "TOOK", "OUTCOME", "FILES", "PROMPT", "FINAL"}}
			for _, turn := range all {
				took := "-"
				if turn.EndedAt != nil {
					took = turn.EndedAt.Sub(turn.BeganAt).Round(time.Second).String()
				}
				rows = append(rows, []string{
					turn.ID, turn.Terminal, turn.BeganAt.Local().Format(time.DateTime), took, cmp.Or(string(turn.Outcome), "working"),
					changed(turn), brief(turn.Prompt), brief(turn.Final),
				})
			}
			return a.table(rows)
		},
	})
}

// changed says, in a cell, what a turn's checkpoint holds.
func changed(turn api.Turn) string {
	switch c := turn.Checkpoint; {
	case c.Missing == api.MissingNone || turn.EndedAt == nil && c.Missing == "":
		return "-"
	case c.Missing != "":
		return "no checkpoint"
	case c.UndoneBy != "":
		return fmt.Sprint(c.Total, ", undone")
	}
	return fmt.Sprint(turn.Checkpoint.Total)
}
