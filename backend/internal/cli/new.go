package cli

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) newCommand() *cobra.Command {
	var r api.NewRequest
	var size string
	cmd := &cobra.Command{
		Use: "new [flags] [-- CMD ARG...]", Short: "Start a command, an agent or your shell, and print its id",
		Long: "With `--worktree` it starts in that branch's worktree, which it makes and sets up if need be. The id\n" +
			"is printed at once, while setup runs.",
		Example: `  berth new --name tests -- go test ./...
  berth new --agent claude --worktree fix-login --prompt "Fix the login form"`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if r.Cols, r.Rows, err = parseSize(size); err != nil {
				return err
			}
			if r.Cwd, err = a.locate(cmp.Or(r.Cwd, a.dir)); err != nil {
				return fmt.Errorf("cannot tell which folder to start in (%w): give --cwd", err)
			}
			for _, text := range slices.Concat(args, r.Env, []string{r.Cwd, r.Name, r.Prompt}) {
				if !utf8.ValidString(text) {
					return fmt.Errorf("%.80q is not UTF-8, and would not reach the program unchanged", text)
				}
			}
			r.Command, r.Path, r.Key, r.Caller = args, os.Getenv("PATH"), rand.Text(), client.Surroundings()
			t, err := client.Repeat(cmd.Context(), a.client, api.OpNew, r)
			if err != nil {
				return err
			}
			a.offerSetup(t.Activity)
			if r.Worktree != "" && t.Duty == nil {
				a.explainNoSetup(cmd.Context(), t)
			}
			if a.json {
				return a.printJSON(t)
			}
			return a.printf("%s\n", t.ID)
		},
	}
	f := cmd.Flags()
	f.SetInterspersed(false) // the command's own flags are its own
	f.StringVar(&r.Name, "name", "", "what to call it")
	f.StringVar(&r.Cwd, "cwd", "", "the `folder` to start in (default: this one)")
	f.StringVar(&size, "size", "120x40", "columns x rows")
	f.StringArrayVar(&r.Env, "env", nil, "set a variable, as `K=V`; may be repeated")
	f.BoolVar(&r.Restart, "restart", false, "restart it after a failure, within the process budget")
	f.StringVar(&r.Agent, "agent", "", "start an agent or a profile, wired up: see berth agents")
	f.StringVar(&r.Prompt, "prompt", "", "the agent's first prompt")
	f.StringVar(&r.Worktree, "worktree", "", "start in a git worktree of this `branch`")
	f.StringVar(&r.Base, "base", "", "the `ref` that a new branch starts from, and lands on (default: this folder's branch)")
	f.StringVar(&r.Attempts, "attempts", "", "a `name` for the worktrees that are attempts at one task, to compare them")
	_ = cmd.MarkFlagDirname("cwd")
	return a.jsonFlag(cmd)
}

func parseSize(text string) (cols, rows int, err error) {
	left, right, _ := strings.Cut(strings.ToLower(text), "x")
	cols, colsErr := strconv.Atoi(left)
	rows, rowsErr := strconv.Atoi(right)
	if colsErr != nil || rowsErr != nil || cols < api.MinSize || rows < api.MinSize || cols > api.MaxCols || rows > api.MaxRows {
		return 0, 0, usagef("the size %.40q is not COLSxROWS from %dx%[2]d to %dx%d", text, api.MinSize, api.MaxCols, api.MaxRows)
	}
	return cols, rows, nil
}
