package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) lsCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "ls", Short: "List the terminals", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpList, api.None{})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"ID", "NAME", "STATUS", "AGENT", "STATE", "FOLDER", "COMMAND"}}
			for _, t := range all {
				rows = append(rows, []string{
					t.ID, cmp.Or(t.Name, "-"), statusOf(t), cmp.Or(t.Agent, "-"), string(t.State), t.Cwd, commandLine(t.Command, 50),
				})
			}
			return a.table(rows)
		},
	})
}

func (a *app) showCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "show T", Short: "Describe a terminal", Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := client.Repeat(cmd.Context(), a.client, api.OpShow, api.Ref{Terminal: args[0]})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(t)
			}
			var rows [][]string
			for _, row := range [][]string{
				{"id", t.ID}, {"name", t.Name}, {"project", t.Project}, {"cwd", t.Cwd}, {"command", commandLine(t.Command, 500)},
				{"status", statusOf(t)}, {"problem", t.Problem}, {"pid", strconv.Itoa(t.PID)}, {"run", strconv.Itoa(t.Run)},
				{"generation", strconv.Itoa(t.Generation)}, {"size", fmt.Sprintf("%dx%d", t.Cols, t.Rows)},
				{"title", t.Title}, {"agent", t.Agent}, {"state", string(t.State)},
				{"outcome", string(t.Outcome)}, {"last message", t.LastMessage}, {"profile", t.Profile}, {"unwired", t.Unwired},
				{"view budget", spent(t.Budgets.View)}, {"process budget", spent(t.Budgets.Process)},
			} {
				if row[1] != "" {
					rows = append(rows, row)
				}
			}
			return a.table(rows)
		},
	})
}

func spent(b api.Budget) string { return fmt.Sprintf("%d of %d used", b.Used, b.Max) }

func statusOf(t api.Terminal) string {
	switch {
	case t.ClosingAt != nil:
		return "closing"
	case t.Duty != nil && t.Duty.First && t.Status == api.StatusRunning:
		return "setting up"
	case t.Duty != nil && t.Duty.First && t.ExitCode != nil && *t.ExitCode != 0:
		return fmt.Sprintf("setup failed (%d)", *t.ExitCode)
	case t.ExitCode != nil:
		return fmt.Sprintf("exited (%d)", *t.ExitCode)
	}
	return string(t.Status)
}

// commandLine is for reading, not for running.
func commandLine(argv []string, most int) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = word
		if word == "" || strings.ContainsAny(word, " \t\n\"'") {
			words[i] = strconv.Quote(word)
		}
	}
	line := []rune(strings.Join(words, " "))
	if len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return string(line)
}
