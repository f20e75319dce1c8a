package cli

import (
	"bufio"
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) searchCommand() *cobra.Command {
	var r api.SearchRequest
	var history bool
	cmd := &cobra.Command{
		Use: "search TEXT", Short: "Find lines in every terminal's scrollback", Args: takes(1, 1),
		Long: "It prints `TERMINAL:LINE:TEXT` for each line that matches, where LINE counts as in\n" +
			"`berth read --all`. No match is exit code 0.\n\n" +
			"JSON: a list of `{terminal, line, text}`.",
		Example: `  berth search -i --regex 'panic|fatal' --history`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Text = args[0]
			found, err := client.Repeat(cmd.Context(), a.client, api.OpSearch, r)
			if api.CodeOf(err) == api.CodeInvalid {
				return usagef("%v", err)
			} else if err != nil {
				return err
			}
			if history {
				if err := a.searchHistory(cmd.Context(), r, &found); err != nil {
					return err
				}
			}
			if found.More {
				defer a.warn("warning: there are more matches than these")
			}
			return a.printMatches(found.Matches)
		},
	}
	cmd.Flags().BoolVar(&r.Regex, "regex", false, "take TEXT as a regular expression (RE2)")
	cmd.Flags().BoolVarP(&r.IgnoreCase, "ignore-case", "i", false, "match upper and lower case alike")
	cmd.Flags().BoolVar(&history, "history", false, "also look in closed terminals and in turns")
	return a.jsonFlag(cmd)
}

// searchHistory adds the history's hits to found. Plain ones are printed as they come, after found's own.
func (a *app) searchHistory(ctx context.Context, search api.SearchRequest, found *api.SearchResult) error {
	r := api.HistorySearchRequest{SearchRequest: search}
	for more := true; more && len(found.Matches) < api.MaxSearchMatches; more = r.From != "" {
		if !a.json {
			if err := a.printMatches(found.Matches); err != nil {
				return err
			}
			found.Matches = nil
		}
		part, err := client.Repeat(ctx, a.client, api.OpHistorySearch, r)
		if err != nil {
			return err
		}
		found.Matches, found.More, r.From = append(found.Matches, part.Matches...), found.More || part.More, part.Next
	}
	found.More = found.More || r.From != ""
	return nil
}

func (a *app) printMatches(matches []api.Match) error {
	if a.json {
		type line struct {
			Terminal string `json:"terminal"`
			Line     int    `json:"line"`
			Text     string `json:"text"`
			Closed   bool   `json:"closed,omitempty"`
			Turn     string `json:"turn,omitempty"`
			Message  string `json:"message,omitempty"`
		}
		lines := make([]line, len(matches))
		for i, m := range matches {
			lines[i] = line{m.Terminal, m.Line, m.Text, m.Closed, m.Turn, m.Message}
		}
		return a.printJSON(lines)
	}
	out := bufio.NewWriter(a.stdout)
	for _, m := range matches {
		place := strconv.Itoa(m.Line)
		if m.Turn != "" {
			place = "turn " + m.Turn
		} else if m.Message != "" {
			place = "message " + m.Message
		}
		_, _ = fmt.Fprintf(out, "%s:%s:%s\n", m.Terminal, place, plain(m.Text))
	}
	return out.Flush()
}
