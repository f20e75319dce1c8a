package cli

import (
	"crypto/rand"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) queueCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "queue", Short: "Queue your own next prompts for an agent"}
	cmd.Long = "A prompt can be changed until it is typed. An agent that changes a queue first needs your Allow."
	cmd.AddCommand(a.queueAddCommand(), a.queueListCommand(),
		&cobra.Command{
			Use: "edit ID TEXT", Short: "Give a queued prompt another text", Args: takes(2, 2),
			RunE: func(cmd *cobra.Command, args []string) error {
				text, err := a.textArg(args[1])
				if err == nil {
					_, err = client.Repeat(cmd.Context(), a.client, api.OpQueueChange, api.ChangePromptRequest{ID: args[0], Text: text})
				}
				return err
			},
		},
		&cobra.Command{
			Use: "move ID PLACE", Short: "Move a queued prompt: place 1 is typed next", Args: takes(2, 2),
			RunE: func(cmd *cobra.Command, args []string) error {
				place, err := strconv.Atoi(args[1])
				if err != nil || place < 1 {
					return usagef("the place %.40q is not a number from 1", args[1])
				}
				_, err = client.Repeat(cmd.Context(), a.client, api.OpQueueChange, api.ChangePromptRequest{ID: args[0], Place: place})
				return err
			},
		},
		&cobra.Command{
			Use: "cancel ID", Short: "Take a prompt off its queue", Args: takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				_, err := client.Call(cmd.Context(), a.client, api.OpQueueCancel, api.PromptRef{ID: args[0]})
				return err
			},
		},
		&cobra.Command{
			Use: "continue T", Short: "Go on with a queue that has paused", Args: takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error {
				_, err := client.Call(cmd.Context(), a.client, api.OpQueueContinue, api.Ref{Terminal: args[0]})
				return err
			},
		})
	return cmd
}

var obstacles = map[api.Obstacle]string{
	api.ObstacleNoAgent: "it waits until an agent runs in that terminal",
	api.ObstacleNoRule:  "it waits until that agent's profile has a `ready` rule",
	api.ObstacleDraft:   "it waits until that agent's prompt is empty",
}

func (a *app) queueAddCommand() *cobra.Command {
	r := api.QueueRequest{Key: rand.Text()}
	cmd := a.jsonFlag(&cobra.Command{
		Use: "add T TEXT", Short: "Queue a prompt, to be typed as you wrote it, and print its id", Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			r.Terminal = args[0]
			if r.Text, err = a.textArg(args[1]); err != nil {
				return err
			}
			prompt, err := client.Repeat(cmd.Context(), a.client, api.OpQueueAdd, r)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(prompt)
			case prompt.Obstacle != "":
				a.warn(obstacles[prompt.Obstacle])
			}
			if prompt.Paused {
				a.warn(fmt.Sprintf("the queue is paused until `berth queue continue %s`", prompt.Terminal))
			}
			return a.printf("%s\n", prompt.ID)
		},
	})
	cmd.Flags().BoolVar(&r.First, "first", false, "put it ahead of the others")
	return cmd
}

func (a *app) queueListCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "ls T", Short: "List a terminal's queued prompts, the next first", Args: takes(1, 1),
		Long: "JSON: a list of `{id, text, paused}`.",
		RunE: func(cmd *cobra.Command, args []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpQueue, api.Ref{Terminal: args[0]})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"ID", "STATUS", "TEXT"}}
			for _, prompt := range all {
				status := "queued"
				if prompt.Paused {
					status = "paused"
				}
				rows = append(rows, []string{prompt.ID, status, prompt.Text})
			}
			return a.table(rows)
		},
	})
}
