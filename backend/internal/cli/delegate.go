package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
)

func (a *app) delegateCommand() *cobra.Command {
	r := api.DelegateRequest{Key: rand.Text()}
	var wait bool
	var timeout time.Duration
	cmd := &cobra.Command{
		Use: "delegate T TEXT", Short: "Hand work to a terminal, and print the message's id", Args: takes(2, 2),
		Example: `  berth delegate reviewer "Review the last commit" --wait --timeout 10m`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if timeout < 0 || timeout > 0 && !wait {
				return usagef("--timeout is a positive duration for --wait")
			}
			r.To = args[0]
			if r.Text, err = a.textArg(args[1]); err != nil {
				return err
			}
			ctx := cmd.Context()
			m, err := client.Repeat(ctx, a.client, api.OpDelegate, r)
			if err != nil || !wait {
				return a.printMessage(m, m.ID, err)
			}
			if timeout > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, timeout)
				defer cancel()
			}
			reply, err := client.Repeat(ctx, a.client, api.OpAwaitReply, api.AwaitRequest{ID: m.ID})
			if errors.Is(err, context.DeadlineExceeded) {
				return api.Errorf(api.CodeTimeout, "no reply to delegation %s after %s", m.ID, api.Duration(timeout))
			}
			return a.printMessage(reply, strings.TrimSuffix(reply.Text, "\n"), err)
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the reply, and print that")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "stop waiting after this long, with exit code 4")
	return a.jsonFlag(a.fromFlag(cmd, &r.From))
}

// printMessage prints m as JSON or else line, unless getting it failed.
func (a *app) printMessage(m api.Message, line string, err error) error {
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(m)
	case isTerminal(a.stdout):
		line = agent.Visible(line) // another program wrote it
	}
	return a.printf("%s\n", line)
}

func (a *app) replyCommand() *cobra.Command {
	r := api.ReplyRequest{Key: rand.Text()}
	cmd := &cobra.Command{
		Use: "reply TEXT", Short: "Answer the oldest pending delegation, and print the message's id", Args: takes(1, 1),
		Long: "With none pending, the reply goes unthreaded to the sender, or to whoever last wrote.",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := a.speakAsTerminal(r.From); err != nil && r.To == "" {
				return err
			}
			if r.Text, err = a.textArg(args[0]); err != nil {
				return err
			}
			m, err := client.Repeat(cmd.Context(), a.client, api.OpReply, r)
			return a.printMessage(m, m.ID, err)
		},
	}
	cmd.Flags().StringVar(&r.To, "to", "", "answer the delegation of this `id`")
	return a.jsonFlag(a.fromFlag(cmd, &r.From))
}
