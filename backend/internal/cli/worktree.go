package cli

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

// whichWorktree writes out an argument that is a path from folder. No branch's name begins with a dot.
func (a *app) whichWorktree(folder, arg string) string {
	switch {
	case !strings.HasPrefix(arg, "."):
		return arg
	case a.on != "":
		return path.Join(folder, arg)
	}
	return filepath.Join(folder, arg)
}

func (a *app) worktreeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "worktree", Short: "List, land and remove the worktrees of this folder's repository"}
	cmd.Long = "BRANCH may also be a worktree's path. For `land`, `update` and `push`, `.` is the worktree that you\n" +
		"are in, and an agent first needs your Allow."
	cmd.AddCommand(a.worktreeLsCommand(), a.worktreeRemoveCommand(), a.worktreePruneCommand())
	cmd.AddCommand(a.landCommands()...)
	return cmd
}

func (a *app) worktreeLsCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "ls", Short: "List the worktrees, the main folder first", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := a.folder()
			if err != nil {
				return err
			}
			list, err := client.Repeat(cmd.Context(), a.client, api.OpWorktrees, api.FolderRef{Folder: pathname.Text(folder)})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(list)
			}
			rows := [][]string{{"BRANCH", "BASE", "STANDING", "TERMINALS", "PATH"}}
			for _, w := range list {
				switch {
				case w.Missing:
					w.Path += " (gone)"
				case w.Locked:
					w.Path += " (locked)"
				}
				rows = append(rows, []string{
					cmp.Or(w.Branch, "-"), cmp.Or(w.Base, "-"), standing(w), cmp.Or(strings.Join(w.Terminals, ","), "-"), w.Path,
				})
			}
			return a.table(rows)
		},
	})
}

func standing(w api.Worktree) string {
	var words []string
	say := func(holds bool, parts ...any) {
		if holds {
			words = append(words, fmt.Sprint(parts...))
		}
	}
	say(w.Merged, "merged")
	say(!w.Merged && w.Ahead > 0, w.Ahead, " ahead")
	say(!w.Merged && w.Behind > 0, w.Behind, " behind")
	say(w.Dirty, "uncommitted")
	say(len(w.Conflicts) > 0, "conflicts")
	if n := len(w.Clashes); n > 0 {
		say(n == 1, "clashes with ", cmp.Or(w.Clashes[0].Branch, filepath.Base(w.Clashes[0].Path)))
		say(n > 1, "clashes with ", n, " others")
	}
	return cmp.Or(strings.Join(words, ", "), "-")
}

func (a *app) worktreeRemoveCommand() *cobra.Command {
	var r api.RemoveWorktreeRequest
	cmd := &cobra.Command{
		Use: "remove BRANCH", Short: "Remove a branch's worktree, unless work would be lost", Args: takes(1, 1),
		Long:              "It names what would be lost, and exits with 3.",
		ValidArgsFunction: completeWorktree,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if r.Folder, err = a.folder(); err != nil {
				return err
			}
			r.Branch = pathname.Text(a.whichWorktree(r.Folder, args[0]))
			r.Folder = pathname.Text(r.Folder)
			r.Close = !r.Force // which closes only what is idle, in a worktree that is merged
			removal, err := client.Call(cmd.Context(), a.client, api.OpRemoveWorktree, r)
			switch {
			case err != nil:
			case a.json:
				err = a.printJSON(removal)
			case removal.Removed:
				err = a.printf("%s\n", describeRemoval(removal))
			}
			if err != nil || removal.Removed {
				return err
			}
			return exitError{exitRefused, explainStakes(removal)}
		},
	}
	cmd.Flags().BoolVar(&r.Force, "force", false, "remove it whatever is in it")
	return a.jsonFlag(cmd)
}

func (a *app) worktreePruneCommand() *cobra.Command {
	var r api.RemoveMergedRequest
	cmd := &cobra.Command{
		Use: "prune", Short: "Remove every merged worktree that has nothing to lose", Args: takes(0, 0),
		Long: "JSON: a list of `{branch, path, merged, removed, branch_deleted, skipped}`. With `--dry-run`, one\n" +
			"without `skipped` would go.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := a.folder()
			if err != nil {
				return err
			}
			r.Folder = pathname.Text(folder)
			all, err := client.Call(cmd.Context(), a.client, api.OpRemoveMerged, r)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			case len(all) == 0:
				return a.printf("there is no worktree but the main folder\n")
			}
			rows := [][]string{{"BRANCH", "RESULT"}}
			for _, t := range all {
				rows = append(rows, []string{cmp.Or(t.Branch, t.Path), describeTidied(t)})
			}
			return a.table(rows)
		},
	}
	cmd.Flags().BoolVar(&r.Check, "dry-run", false, "only say which would go")
	return a.jsonFlag(cmd)
}

func describeTidied(t api.Tidied) string {
	switch {
	case t.Skipped != "":
		return "kept: " + t.Skipped
	case t.BranchDeleted:
		return "removed, with its branch"
	case t.Removed:
		return "removed"
	default:
		return "would be removed"
	}
}

func describeRemoval(r api.Removal) string {
	text := "removed " + plain(r.Path)
	switch {
	case r.BranchDeleted && r.Merged:
		text += " and its branch, which was merged"
	case r.BranchDeleted:
		text += " and its branch, which had nothing unmerged"
	case r.KeptOn != "":
		text += "; the branch " + plain(r.KeptOn) + " is kept, and holds its unmerged commits"
	case r.Branch != "":
		text += "; the branch " + plain(r.Branch) + " is kept"
	}
	lost := r.Stranded.Names
	if r.Branch == "" {
		lost = append(r.Unmerged.Names, lost...)
	}
	for _, commit := range lost {
		text += "\nno branch has " + plain(commit)
	}
	if r.Teardown != "" {
		text += "\n" + plainLines(r.Teardown, "  ")
	}
	if r.LeftBehind != "" {
		text += "\nsome of its files could not be deleted, and are in " + plain(r.LeftBehind)
	}
	return text
}

func explainStakes(r api.Removal) string {
	fate := "they would stay on the branch " + plain(r.Branch)
	if r.Branch == "" {
		fate = "they would be lost"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "not removing %s, which has\n", plain(r.Path))
	for _, part := range []struct {
		title string
		list  api.Names
	}{
		{"uncommitted files", r.Uncommitted},
		{"ignored files", r.Ignored},
		{fmt.Sprintf("unmerged commits, not in %s (%s)", cmp.Or(plain(r.Base), "another branch"), fate), r.Unmerged},
		{"commits that no branch has (they would be lost)", r.Stranded},
		{"edits that a rebase or a merge has set aside", r.Stashed},
		{"worktrees inside it", r.Nested},
		{"review comments that were not sent", r.Comments},
		{"running programs", r.Running},
		{"agents that have exited (they could no longer be resumed)", r.Ended},
	} {
		if part.list.Total > 0 {
			fmt.Fprintf(&b, "  %s:%s\n", part.title, listNames(part.list, "    "))
		}
	}
	if r.Teardown != "" {
		fmt.Fprintf(&b, "  a teardown that is not done:\n    %s\n", plainLines(r.Teardown, "      "))
	}
	return b.String() + "--force removes it all the same."
}

// completeWorktree asks git itself, because pressing Tab should start no host.
func completeWorktree(cmd *cobra.Command, args []string, _ string) (branches []string, _ cobra.ShellCompDirective) {
	folder, _ := os.Getwd()
	if c, ok := worktree.Find(folder); ok && len(args) == 0 {
		list, _ := worktree.Git{Env: os.Environ()}.List(cmd.Context(), c)
		for _, w := range list {
			if !w.Main && w.Branch != "" {
				branches = append(branches, w.Branch)
			}
		}
	}
	return branches, cobra.ShellCompDirectiveNoFileComp
}
