package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) turnCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "turn", Short: "Show or undo what a turn changed"}
	cmd.Long = "ID is a turn's id, from `berth turns`."
	cmd.AddCommand(
		a.turnDiffCommand(),
		a.reverseCommand("undo ID", "Reverse a turn's changes, and keep later ones", func(id string) (api.Op[api.UndoRequest, api.Undone], api.UndoRequest) {
			return api.OpUndoTurn, api.UndoRequest{ID: id}
		}),
		a.reverseCommand("redo ID", "Bring back the changes of a turn that was undone", func(id string) (api.Op[api.UndoRequest, api.Undone], api.UndoRequest) {
			return api.OpRestore, api.UndoRequest{Turn: id}
		}),
	)
	return cmd
}

func (a *app) turnDiffCommand() *cobra.Command {
	return &cobra.Command{
		Use: "diff ID", Short: "Print a turn's changes as a git patch", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			patch, err := client.Repeat(cmd.Context(), a.client, api.OpTurnPatch, api.TurnRef{ID: args[0]})
			if err != nil {
				return err
			}
			if patch.Checkpoint.Shared {
				a.warn("another agent worked in this folder meanwhile, so these changes are the folder's")
			}
			a.warnOfLeftOut("left out", patch.Checkpoint.LeftOut)
			if !isTerminal(a.stdout) {
				_, err = a.stdout.Write(patch.Data)
				return err
			}
			return a.printf("%s", plainText(string(patch.Data)))
		},
	}
}

var whyLeftOut = map[api.Omission]string{
	api.OmitHuge:       "too large for a checkpoint",
	api.OmitMany:       "too many new files for a checkpoint",
	api.OmitFiltered:   "its filter is not trusted; see `berth project trust`",
	api.OmitRepository: "a repository of its own",
	api.OmitUnreadable: "it cannot be read",
}

func (a *app) warnOfLeftOut(fate string, all []api.LeftOut) {
	for _, f := range all {
		a.warn(fmt.Sprintf("%s: %s (%s)", fate, plain(f.Path), whyLeftOut[f.Why]))
	}
}

func (a *app) reverseCommand(use, short string, request func(id string) (api.Op[api.UndoRequest, api.Undone], api.UndoRequest)) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use: use, Short: short, Args: takes(1, 1),
		Long: "A refusal exits with 3. From an agent, it first needs your Allow.\n\n" +
			"JSON: `{id, files, conflicts, unheld, left_alone}`.",
		RunE: func(cmd *cobra.Command, args []string) error {
			op, r := request(args[0])
			r.Force = force
			undone, err := client.Repeat(cmd.Context(), a.client, op, r)
			if err == nil && a.json {
				err = a.printJSON(undone)
			}
			switch {
			case err != nil:
				return err
			case undone.Conflicts.Total > 0:
				return exitError{exitRefused, "nothing was changed, as later changes are in the way in" + listNames(undone.Conflicts, "  ")}
			case undone.Unheld.Total > 0:
				return exitError{exitRefused, "nothing was changed, as no checkpoint can hold what would be lost of" +
					listNames(undone.Unheld, "  ") + "\n--force goes ahead all the same."}
			}
			a.warnOfLeftOut("left alone", undone.LeftAlone)
			switch {
			case a.json:
				return nil
			case undone.Files.Total == 0:
				return a.printf("nothing to change\n")
			}
			return a.printf("changed%s\n", listNames(undone.Files, "  "))
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "also overwrite files that no checkpoint can hold, such as ignored ones")
	return a.jsonFlag(cmd)
}
