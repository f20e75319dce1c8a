package cli

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
)

func (a *app) askCommand() *cobra.Command {
	r := api.AskRequest{Wait: true}
	var askedAt string
	cmd := &cobra.Command{
		Use: "ask TEXT", Short: "Post an approval and wait: exit 0 if approved, 3 if denied, 4 if expired", Args: takes(1, 1),
		Example: `  berth ask "Drop the staging database?" && dropdb staging`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := a.speakAsTerminal(r.From); err != nil {
				return err
			}
			// Both are fixed here, so that every retry is the same request.
			r.Key, r.AskedAt = cmp.Or(r.Key, rand.Text()), time.Now()
			if askedAt != "" {
				if r.AskedAt, err = time.Parse(time.RFC3339, askedAt); err != nil || r.AskedAt.IsZero() {
					return usagef("--asked-at %.40q is not an RFC 3339 time, such as 2030-01-02T15:04:05Z", askedAt)
				}
			}
			if r.Text, err = a.textArg(args[0]); err != nil {
				return err
			}
			if isTerminal(a.stderr) {
				a.warn("waiting for an answer in the approvals inbox")
			}
			answer, err := client.Repeat(cmd.Context(), a.client, api.OpAsk, r)
			if err == nil && a.json {
				err = a.printJSON(answer)
			}
			switch {
			case err != nil || answer.Status == api.ApprovalApproved:
				return err
			case answer.Status == api.ApprovalDenied:
				return exitError{exitRefused, strings.TrimSuffix("denied: "+answer.Reason, ": ")}
			}
			return exitError{exitTimeout, "expired without an answer"}
		},
	}
	cmd.Flags().StringVar(&r.Key, "key", "", "the same key in the same run is the same approval")
	cmd.Flags().StringVar(&askedAt, "asked-at", "", "the `time` of the first asking, from which the deadline runs")
	return a.jsonFlag(a.fromFlag(cmd, &r.From))
}

func (a *app) approvalsCommand() *cobra.Command {
	var r api.ApprovalsRequest
	cmd := &cobra.Command{
		Use: "approvals", Short: "List the pending approvals", Args: takes(0, 0),
		Long: "JSON: a list of `{id, terminal, key, text, status, asked_at, deadline, kind, answerable}`.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpApprovals, r)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"ID", "TERMINAL", "STATUS", "ASKED", "REQUEST"}}
			for _, c := range all {
				status, text := string(c.Status), c.Text
				if c.Status == api.ApprovalPending && !c.Answerable {
					status += " in its terminal"
				}
				if c.Unsandboxed || c.Kind != api.ApprovalCommand && c.Tool != "" {
					text = strings.TrimSpace(c.Tool+" "+c.Path) + ": " + text
				}
				rows = append(rows, []string{c.ID, c.Terminal, status, c.AskedAt.Local().Format(time.DateTime), agent.Visible(text)})
			}
			return a.table(rows)
		},
	}
	cmd.Flags().BoolVar(&r.All, "all", false, "list the settled ones that are still kept, too")
	return a.jsonFlag(cmd)
}

func (a *app) decideCommand(verb string, allow bool) *cobra.Command {
	r := api.DecideRequest{Allow: allow}
	cmd := a.jsonFlag(&cobra.Command{
		Use: verb + " ID", Short: strings.ToUpper(verb[:1]) + verb[1:] + " a pending approval", Args: takes(1, 1),
		Long: "It exits with 3 if the approval is settled otherwise, or if only its terminal can answer. It is\n" +
			"refused inside a Berth terminal.",
		RunE: func(cmd *cobra.Command, args []string) error {
			r.ID = args[0]
			decided, err := client.Repeat(cmd.Context(), a.client, api.OpDecide, r)
			if err == nil && a.json {
				return a.printJSON(decided)
			}
			return err
		},
	})
	if allow {
		cmd.Flags().BoolVar(&r.Always, "always", false, "and from now on, where the agent offers that")
	} else {
		cmd.Flags().StringVar(&r.Reason, "reason", "", "tell the asker why")
	}
	return cmd
}
