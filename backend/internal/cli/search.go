package cli

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) searchCommand() *cobra.Command {
	var r api.SearchRequest
	cmd := &cobra.Command{
		Use: "search TEXT", Short: "Find lines in every terminal's scrollback", Args: takes(1, 1),
		Long: "Prints TERMINAL:LINE:TEXT for each line that matches. LINE counts as `berth read --all` does.",
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Text = args[0]
			found, err := client.Repeat(cmd.Context(), a.client, api.OpSearch, r)
			if api.CodeOf(err) == api.CodeInvalid {
				return usagef("%v", err)
			} else if err != nil {
				return err
			}
			if found.More {
				defer a.warn(fmt.Sprintf("warning: these are only the first %d matches", len(found.Matches)))
			}
			return a.printMatches(found.Matches)
		},
	}
	cmd.Flags().BoolVar(&r.Regex, "regex", false, "take TEXT as a regular expression (RE2)")
	cmd.Flags().BoolVarP(&r.IgnoreCase, "ignore-case", "i", false, "match upper and lower case alike")
	return a.jsonFlag(cmd)
}

func (a *app) printMatches(matches []api.Match) error {
	if a.json {
		type line struct {
			Terminal string `json:"terminal"`
			Line     int    `json:"line"`
			Text     string `json:"text"`
		}
		lines := make([]line, len(matches))
		for i, m := range matches {
			lines[i] = line{m.Terminal, m.Line, m.Text}
		}
		return a.printJSON(lines)
	}
	out := bufio.NewWriter(a.stdout)
	for _, m := range matches {
		_, _ = fmt.Fprintf(out, "%s:%d:%s\n", m.Terminal, m.Line, plain(m.Text))
	}
	return out.Flush()
}
