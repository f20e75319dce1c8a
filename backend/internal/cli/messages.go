package cli

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/store"
)

// messagesAtOnce keeps a list of the longest messages within some tens of megabytes.
const messagesAtOnce = 250

func (a *app) messagesCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "messages [T]", Short: "List delegations and replies", Args: takes(0, 1),
		Long: "JSON: a list of `{id, from, to, text, thread, at, reply, queued, pending}`. An empty `from` or `to`\n" +
			"is you, unless `from_program` is set.",
		RunE: func(cmd *cobra.Command, args []string) error {
			r := api.MessagesRequest{Terminal: strings.Join(args, ""), First: messagesAtOnce}
			if a.json {
				return a.printMessagesJSON(cmd.Context(), r)
			}
			rows := [][]string{{"ID", "AT", "FROM", "TO", "NOTE", "TEXT"}}
			return a.eachPart(cmd.Context(), r, func(part []api.Message) error {
				for _, m := range part {
					rows = append(rows, []string{m.ID, m.At.Local().Format(time.DateTime), senderOf(m), cmp.Or(m.To, "you"), noteOf(m), m.Text})
				}
				err := a.table(rows)
				rows = nil
				return err
			})
		},
	})
}

// eachPart takes a list of messages a part at a time. The last part is empty.
func (a *app) eachPart(ctx context.Context, r api.MessagesRequest, take func([]api.Message) error) error {
	for {
		part, err := client.Repeat(ctx, a.client, api.OpMessages, r)
		if err != nil {
			return err
		}
		// A host of an earlier release gives all of them each time.
		part = slices.DeleteFunc(part, func(m api.Message) bool { return store.ParseID(m.ID) <= store.ParseID(r.After) })
		if err := take(part); err != nil || len(part) == 0 {
			return err
		}
		r.After = part[len(part)-1].ID
	}
}

// printMessagesJSON prints one array, as printJSON would.
func (a *app) printMessagesJSON(ctx context.Context, r api.MessagesRequest) error {
	return a.eachPart(ctx, r, func(part []api.Message) error {
		switch {
		case len(part) == 0 && !a.printed:
			return a.printJSON(part)
		case len(part) == 0:
			return a.printf("\n]\n")
		}
		var text bytes.Buffer
		if err := encodeJSON(&text, part); err != nil {
			return err
		}
		before := "["
		if a.printed {
			before = ","
		}
		a.printed = true
		return a.printf("%s%s", before, bytes.TrimSuffix(text.Bytes()[len("["):], []byte("\n]\n")))
	})
}

func senderOf(m api.Message) string {
	if m.FromProgram {
		return cmp.Or(m.Abroad, "program")
	}
	return cmp.Or(m.From, "you")
}

func noteOf(m api.Message) string {
	switch {
	case m.Queued:
		return "queued"
	case m.Outcome != "":
		return string(m.Outcome)
	case m.Pending:
		return "pending"
	case m.Thread != nil:
		return "reply to " + *m.Thread
	case m.Reply:
		return "reply"
	}
	return "-"
}
