package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
)

func (a *app) waitCommand() *cobra.Command {
	var r api.WaitRequest
	cmd := &cobra.Command{
		Use: "wait T (--exit | --text S | --state S)", Short: "Wait for an exit, a text or a state", Args: takes(1, 1),
		Long: "It goes on waiting across a restart of the host. Without `--timeout`, waiting for a text or a state\n" +
			"of a program that has ended fails.",
		Example: `  berth wait tests --text PASS --timeout 10m`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch given := cmd.Flags().Changed; {
			case given("state") && r.State.Check() != nil:
				return usagef("%v", r.State.Check())
			case given("text") && r.Text == "":
				return usagef("--text is empty")
			case r.Timeout < 0:
				return usagef("--timeout is negative")
			case given("timeout"):
				r.Timeout = max(r.Timeout, 1) // 0s looks once
			}
			r.Terminal = args[0]
			t, err := a.client.Wait(cmd.Context(), r)
			if err == nil && t.Duty != nil && t.Duty.First && t.Status != api.StatusRunning && r.Text == "" {
				a.warn(fmt.Sprintf("setup did not pass, so the program has not started: `berth restart %s` tries again, "+
					"and `berth project skip-setup %[1]s` starts it anyway", t.ID))
			}
			if err == nil && a.json {
				return a.printJSON(t)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.BoolVar(&r.Exit, "exit", false, "until the program has ended, with no restart due, and all its output is readable")
	f.StringVar(&r.Text, "text", "", "until the screen or the scrollback holds this")
	f.StringVar((*string)(&r.State), "state", "", "until it is working, waiting, done or idle")
	f.DurationVar((*time.Duration)(&r.Timeout), "timeout", 0, "give up after this long, with exit code 4")
	cmd.MarkFlagsOneRequired("exit", "text", "state")
	cmd.MarkFlagsMutuallyExclusive("exit", "text", "state")
	_ = cmd.RegisterFlagCompletionFunc("state", cobra.FixedCompletions(states, cobra.ShellCompDirectiveNoFileComp))
	return a.jsonFlag(cmd)
}
