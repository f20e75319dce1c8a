package cli

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) journalCommand() *cobra.Command {
	var r api.JournalRequest
	cmd := &cobra.Command{
		Use: "journal", Short: "List recoveries, exits and crashes, oldest first", Args: takes(0, 0),
		Long: "JSON: a list of `{seq, at, last_at, kind, terminal, count, detail}`. `kind` is `crash`,\n" +
			"`remount.admitted`, `remount.refused` or another of those in `backend/api/journal.go`. `count` is\n" +
			"how many events the entry stands for, and `detail.by` says whether a `person` or an `agent` asked.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := client.Repeat(cmd.Context(), a.client, api.OpJournal, r)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(entries)
			}
			rows := [][]string{{"SEQ", "AT", "KIND", "TERMINAL", "COUNT", "DETAIL"}}
			for _, e := range entries {
				e.Detail.Stack = "" // too long for a table; --json has it
				detail, _ := json.Marshal(e.Detail)
				rows = append(rows, []string{
					strconv.FormatInt(e.Seq, 10), e.At.Local().Format(time.RFC3339), string(e.Kind),
					cmp.Or(e.Terminal, "-"), strconv.Itoa(e.Count), strings.TrimSuffix(string(detail), "{}"),
				})
			}
			return a.table(rows)
		},
	}
	cmd.Flags().StringVar(&r.Terminal, "terminal", "", "only those of this terminal, even a closed one")
	cmd.Flags().IntVar(&r.Limit, "limit", 0, "only the newest so many")
	_ = cmd.RegisterFlagCompletionFunc("terminal", a.completeTerminal)
	return a.jsonFlag(cmd)
}
