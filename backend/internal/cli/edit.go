package cli

import (
	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) resizeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "resize T COLSxROWS", Short: "Set a terminal's size", Args: takes(2, 2),
		Long:    "The size holds until the terminal is used in a window, or with `berth attach`.",
		Example: `  berth resize tests 100x30`,
		RunE: func(cmd *cobra.Command, args []string) error {
			cols, rows, err := parseSize(args[1])
			if err == nil {
				_, err = client.Repeat(cmd.Context(), a.client, api.OpResize, api.ResizeRequest{Terminal: args[0], Cols: cols, Rows: rows})
			}
			return err
		},
	}
}

func (a *app) renameCommand() *cobra.Command {
	return &cobra.Command{
		Use: "rename T NAME", Short: "Name a terminal", Args: takes(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := client.Call(cmd.Context(), a.client, api.OpRename, api.RenameRequest{Terminal: args[0], Name: args[1]})
			return err
		},
	}
}

func (a *app) restartCommand() *cobra.Command {
	return &cobra.Command{
		Use: "restart T", Short: "Start a terminal's program again, ending it first if it runs", Args: takes(1, 1),
		Long: "The new output goes below the old. An agent begins a new conversation: `berth resume` keeps the\n" +
			"last.",
		RunE: func(cmd *cobra.Command, args []string) error {
			a.introduce(cmd.Context(), api.IntroduceRequest{Terminal: args[0]})
			_, err := client.Call(cmd.Context(), a.client, api.OpRestart, api.Ref{Terminal: args[0]})
			return err
		},
	}
}

func (a *app) closeCommand() *cobra.Command {
	var forget bool
	cmd := &cobra.Command{
		Use: "close T", Short: "End a terminal's whole process tree, and move it to the history", Args: takes(1, 1),
		Long: "What still runs after 2 s is killed. From an agent, `--forget` first needs your Allow.",
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := client.Call(cmd.Context(), a.client, api.OpClose, api.CloseRequest{Terminal: args[0], Forget: forget})
			return err
		},
	}
	cmd.Flags().BoolVar(&forget, "forget", false, "keep nothing of it")
	return cmd
}
