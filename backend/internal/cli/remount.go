package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) remountCommand() *cobra.Command {
	var r api.RemountRequest
	cmd := &cobra.Command{
		Use: "remount T --generation N", Short: "Ask the view budget for a remount, as a broken view does", Args: takes(1, 1),
		Long: "A refusal exits with 3.\n\n" +
			"JSON: `{admitted, refusal, generation, retry_in_ms}`.",
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Terminal = args[0]
			d, err := client.Call(cmd.Context(), a.client, api.OpRemount, r)
			switch {
			case err != nil:
			case a.json:
				err = a.printJSON(d)
			case d.Admitted:
				err = a.printf("admitted: generation %d\n", d.Generation)
			}
			if err != nil || d.Admitted {
				return err
			}
			return exitError{exitRefused, fmt.Sprintf("refused (%s): %s", d.Refusal, explainRefusal(r, d))}
		},
	}
	f := cmd.Flags()
	f.IntVar(&r.Generation, "generation", 0, "the generation of the view that is broken")
	f.StringVar((*string)(&r.Reason), "reason", "", "why, such as write-stalled")
	f.BoolVar(&r.Manual, "manual", false, "a person's Retry: it skips the cooldown, but is capped and charged")
	_ = cmd.MarkFlagRequired("generation")
	return a.jsonFlag(cmd)
}

func explainRefusal(r api.RemountRequest, d api.Decision) string {
	retry := api.Duration(time.Duration(d.RetryInMS) * time.Millisecond)
	switch d.Refusal {
	case api.RefusalGone:
		return fmt.Sprintf("no terminal has the id or name %.80q", r.Terminal)
	case api.RefusalStale:
		return fmt.Sprintf("the generation is %d, not %d", d.Generation, r.Generation)
	case api.RefusalCap:
		return fmt.Sprintf("the view budget is spent; try again in %s", retry)
	case api.RefusalCooldown:
		return fmt.Sprintf("the last remount was too recent; try again in %s", retry)
	}
	return "it could not be recorded"
}
