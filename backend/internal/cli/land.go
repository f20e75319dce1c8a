package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

func (a *app) landCommands() []*cobra.Command {
	return []*cobra.Command{a.landCommand(), a.updateCommand(), a.pushCommand()}
}

// stepCommand is a command that takes a worktree's work a step further.
func (a *app) stepCommand(use, short string, step func(*cobra.Command, api.WorktreeRef) (api.Landed, error), idle string) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: use, Short: short, Args: takes(1, 1), ValidArgsFunction: completeWorktree,
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := a.folder()
			if err != nil {
				return err
			}
			which := a.whichWorktree(folder, args[0])
			if c, ok := worktree.Find(folder); ok && args[0] == "." && a.on == "" {
				which = c.Root
			}
			landed, err := step(cmd, api.WorktreeRef{Folder: pathname.Text(folder), Branch: pathname.Text(which)})
			if err != nil {
				return err
			}
			return a.reportLanded(landed, idle)
		},
	})
}

func (a *app) landCommand() *cobra.Command {
	var r api.LandRequest
	cmd := a.stepCommand("land BRANCH", "Commit a worktree's work, run its check, and merge it into its base",
		func(cmd *cobra.Command, ref api.WorktreeRef) (api.Landed, error) {
			r.WorktreeRef, r.Caller = ref, client.Surroundings()
			return client.Call(cmd.Context(), a.client, api.OpLand, r)
		}, "%s has landed on %s already")
	cmd.Long = "A refusal exits with 3, and leaves the base as it was.\n\n" +
		"JSON, as for `update` and `push`:\n" +
		"`{branch, base, done, commit, remote, uncommitted, pull_request, removal, kept, hitch}`, without\n" +
		"what does not apply. `done` lists the steps taken, and `hitch`, which is what stopped the rest, is\n" +
		"`{kind, step, message, files, output, prompt}`."
	cmd.Example = `  berth worktree land fix-login -m "Fix the login form" --squash --remove`
	cmd.Flags().StringVarP(&r.Message, "message", "m", "", "the message of the commit, and of a squash")
	cmd.Flags().BoolVar(&r.Squash, "squash", false, "add the work to the base as one commit")
	cmd.Flags().BoolVar(&r.Remove, "remove", false, "remove the worktree afterwards, unless something would be lost")
	return cmd
}

func (a *app) updateCommand() *cobra.Command {
	var r api.LandRequest
	cmd := a.stepCommand("update BRANCH", "Commit a worktree's work, and merge its base into it",
		func(cmd *cobra.Command, ref api.WorktreeRef) (api.Landed, error) {
			r.WorktreeRef, r.Caller = ref, client.Surroundings()
			return client.Call(cmd.Context(), a.client, api.OpUpdate, r)
		}, "%s has all of %s already")
	cmd.Flags().StringVarP(&r.Message, "message", "m", "", "the message of the commit")
	return cmd
}

func (a *app) pushCommand() *cobra.Command {
	var r api.PushRequest
	cmd := a.stepCommand("push BRANCH", "Push a worktree's branch, and with --pr open a pull request",
		func(cmd *cobra.Command, ref api.WorktreeRef) (api.Landed, error) {
			r.WorktreeRef, r.Caller = ref, client.Surroundings()
			return client.Call(cmd.Context(), a.client, api.OpPush, r)
		}, "")
	cmd.Flags().BoolVar(&r.PullRequest, "pr", false, "open a pull request through gh, unless there is one")
	return cmd
}

// reportLanded prints what was done, or else idle, and returns what stopped the rest.
func (a *app) reportLanded(l api.Landed, idle string) (err error) {
	if a.json {
		err = a.printJSON(l)
	} else {
		err = a.printf("%s", describeSteps(l, idle))
	}
	if l.Uncommitted != nil {
		a.warn("warning: these are not committed, and so were not pushed:" + listNames(*l.Uncommitted, "  "))
	}
	switch {
	case l.Removal != nil && !l.Removal.Removed:
		a.warn("warning: " + strings.Replace(explainStakes(*l.Removal), "--force", "`berth worktree remove --force`", 1))
	case l.Kept != "":
		a.warn("warning: the worktree is kept: " + l.Kept)
	}
	if err != nil || l.Hitch == nil {
		return err
	}
	return explainHitch(*l.Hitch)
}

func describeSteps(l api.Landed, idle string) string {
	var b strings.Builder
	branch, base := plain(l.Branch), plain(l.Base)
	if l.Hitch == nil && !slices.ContainsFunc(l.Done, func(s api.Step) bool { return s != api.StepCleanUp }) {
		fmt.Fprintf(&b, idle+"\n", branch, base)
	}
	for _, step := range l.Done {
		switch step {
		case api.StepCommit:
			fmt.Fprintf(&b, "committed on %s\n", branch)
		case api.StepUpdate:
			fmt.Fprintf(&b, "merged %s into %s\n", base, branch)
		case api.StepCheck:
			fmt.Fprintln(&b, "the check passed")
		case api.StepMerge:
			fmt.Fprintf(&b, "landed %s on %s, which is now at %.7s\n", branch, base, l.Commit)
		case api.StepPush:
			fmt.Fprintf(&b, "pushed %s to %s\n", branch, plain(l.Remote))
		case api.StepCleanUp:
			fmt.Fprintln(&b, describeRemoval(*l.Removal))
		}
	}
	if l.PullRequest != nil {
		fmt.Fprintln(&b, plain(l.PullRequest.URL))
	}
	return b.String()
}

func explainHitch(h api.Hitch) error {
	text := h.Message + listNames(h.Files, "  ")
	if h.Output != "" {
		text += "\n  " + strings.ReplaceAll(h.Output, "\n", "\n  ")
	}
	if h.Kind == api.HitchUntrusted {
		text += "\n`berth project trust`, in that worktree, allows it."
	}
	if h.Step == api.StepPullRequest { // the push is done, so this is no refusal
		return exitError{exitFailed, text}
	}
	return exitError{exitRefused, text}
}
