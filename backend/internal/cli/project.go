package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/config"
	"berth/backend/internal/pathname"
	"berth/backend/internal/worktree"
)

func (a *app) projectCommands() []*cobra.Command {
	project := &cobra.Command{Use: "project", Short: "See, trust and run the commands of this checkout's berth.toml"}
	project.Long = "A command that is not trusted is refused, with exit code 3."
	project.AddCommand(a.projectShowCommand(), a.projectTrustCommand(), a.projectUntrustCommand(),
		a.projectSetupCommand(), a.skipSetupCommand(), a.awaitSetupCommand(), a.projectCheckCommand())
	return []*cobra.Command{project, a.runCommand()}
}

// inCheckout makes a command that is about the checkout of the working folder.
func (a *app) inCheckout(run func(ctx context.Context, folder string, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := a.folder()
		if err != nil {
			return fmt.Errorf("cannot tell which folder this is: %w", err)
		}
		return run(cmd.Context(), pathname.Text(dir), args)
	}
}

func (a *app) readCommands(ctx context.Context, folder string) (api.Commands, error) {
	all, err := client.Repeat(ctx, a.client, api.OpCommands, api.FolderRef{Folder: folder})
	if err == nil && all.Problem != "" {
		err = api.Errorf(api.CodeInvalid, "%s", all.Problem)
	}
	if err == nil && len(all.Commands) == 0 {
		a.warn(fmt.Sprintf("%s has no %s with commands, and no filters", all.Root, config.ProjectFile))
	}
	for _, c := range all.Commands {
		role := api.Role(c.Name)
		own := func(other api.Command) bool { return other.Role == role }
		if (role == api.RoleSetup || role == api.RoleCheck || role == api.RoleTeardown) && !slices.ContainsFunc(all.Commands, own) {
			a.warn(fmt.Sprintf("warning: %[1]s is below [run], so only `berth run %[1]s` runs it: move it above to make it the project's %[1]s", role))
		}
	}
	return all, err
}

// listCommands gives each command a heading, and indents its lines so that none can pass for one.
func listCommands(commands []api.Command, withTrust bool) string {
	var b strings.Builder
	for _, c := range commands {
		b.WriteString(strings.TrimSpace(string(c.Role) + " " + revealed(c.Name)))
		if withTrust && !c.Trusted {
			b.WriteString(" (not trusted)")
		}
		b.WriteString(":\n")
		for line := range strings.SplitSeq(c.Text, "\n") {
			b.WriteString("    " + revealed(line) + "\n")
		}
	}
	return b.String()
}

func (a *app) projectShowCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "show", Short: "Print the commands, and say which are not trusted", Args: takes(0, 0),
		RunE: a.inCheckout(func(ctx context.Context, folder string, _ []string) error {
			all, err := a.readCommands(ctx, folder)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			return a.printf("%s", listCommands(all.Commands, true))
		}),
	})
}

func (a *app) projectTrustCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "trust", Short: "Print the commands, and allow each by its text in every worktree of this repository", Args: takes(0, 0),
		Long: "It asks nothing. From an agent, it first needs your Allow.",
		RunE: a.inCheckout(func(ctx context.Context, folder string, _ []string) error {
			all, err := a.readCommands(ctx, folder)
			if err == nil && !a.json {
				err = a.printf("%s", listCommands(all.Commands, false))
			}
			if err != nil {
				return err
			}
			r := api.TrustRequest{Folder: folder}
			for _, c := range all.Commands {
				r.Texts = append(r.Texts, c.Text)
			}
			all, err = client.Repeat(ctx, a.client, api.OpTrust, r)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			case len(r.Texts) == 0:
				return nil
			}
			return a.printf("Trusted in every worktree of %s.\n", plain(all.Project))
		}),
	})
}

func (a *app) projectUntrustCommand() *cobra.Command {
	return &cobra.Command{
		Use: "untrust", Short: "Take back all that is trusted in this repository", Args: takes(0, 0),
		Long: "What is running goes on.",
		RunE: a.inCheckout(func(ctx context.Context, folder string, _ []string) error {
			_, err := client.Repeat(ctx, a.client, api.OpUntrust, api.FolderRef{Folder: folder})
			return err
		}),
	}
}

// withTrustHint adds the cure to the refusal of a command that is not trusted.
func withTrustHint(err error) error {
	if api.CodeOf(err) == api.CodeRefused && strings.Contains(err.Error(), "is not trusted") {
		return api.Errorf(api.CodeRefused, "%v; `berth project show` prints it, and `berth project trust` allows it", err)
	}
	return err
}

func (a *app) startDuty(ctx context.Context, op api.Op[api.RunRequest, api.Terminal], folder, name string) error {
	t, err := client.Repeat(ctx, a.client, op, api.RunRequest{Folder: folder, Name: name, Path: os.Getenv("PATH"), Caller: client.Surroundings()})
	switch {
	case err != nil:
		return withTrustHint(err)
	case a.json:
		return a.printJSON(t)
	}
	return a.printf("%s\n", t.ID)
}

func (a *app) projectSetupCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "setup", Short: "Run setup in this checkout now, and print its terminal's id", Args: takes(0, 0),
		RunE: a.inCheckout(func(ctx context.Context, folder string, _ []string) error {
			return a.startDuty(ctx, api.OpSetup, folder, "")
		}),
	})
}

func (a *app) skipSetupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "skip-setup [T]", Short: "Start T's program without its setup, or all that a setup holds up in this checkout", Args: takes(0, 1),
		Long: "Without T, the setup is also no longer offered here.",
		RunE: a.inCheckout(func(ctx context.Context, folder string, args []string) error {
			r := api.SkipRequest{Folder: folder}
			if len(args) > 0 {
				if r.Terminal = args[0]; r.Terminal == "" {
					return usagef("the terminal's name is empty")
				}
				a.introduce(ctx, api.IntroduceRequest{Terminal: r.Terminal})
			}
			_, err := client.Repeat(ctx, a.client, api.OpSkipSetup, r)
			return err
		}),
	}
}

// awaitSetupCommand is the first run of a terminal that waits for another's setup.
func (a *app) awaitSetupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "await-setup", Hidden: true, Args: takes(0, 0),
		RunE: a.inCheckout(func(ctx context.Context, folder string, _ []string) error {
			if err := a.printf("Waiting for this worktree's setup, which runs in another terminal.\n"); err != nil {
				return err
			}
			code, err := client.Repeat(ctx, a.client, api.OpAwaitSetup, api.FolderRef{Folder: folder})
			if err == nil && code != 0 {
				return exitError{code, "the setup did not pass"}
			}
			return err
		}),
	}
}

func (a *app) projectCheckCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "check", Short: "Run check in this checkout, and wait for its result", Args: takes(0, 0),
		Long: "A failure exits with 1, and prints the check's last lines.",
		RunE: a.inCheckout(func(ctx context.Context, folder string, _ []string) error {
			check, err := client.Repeat(ctx, a.client, api.OpCheck, api.CheckRequest{Folder: folder, Caller: client.Surroundings()})
			switch {
			case err != nil:
				return withTrustHint(err)
			case a.json:
				err = a.printJSON(check)
			case check.Result == api.CheckPassed:
				err = a.printf("the check passed\n")
			}
			if err == nil && check.Result != api.CheckPassed {
				return errors.New("the check failed\n" + check.Output)
			}
			return err
		}),
	})
}

func (a *app) runCommand() *cobra.Command {
	var stop bool
	cmd := &cobra.Command{
		Use: "run NAME", Short: "Start a run command of berth.toml in this checkout, and print its terminal's id", Args: takes(1, 1),
		Long:              "If it is running already, it is left to run. One that is not trusted is refused, with exit code 3.",
		ValidArgsFunction: completeRun,
		RunE: a.inCheckout(func(ctx context.Context, folder string, args []string) error {
			if !stop {
				return a.startDuty(ctx, api.OpRun, folder, args[0])
			}
			none, err := client.Repeat(ctx, a.client, api.OpStopRun, api.RunRequest{Folder: folder, Name: args[0]})
			if err == nil && a.json {
				return a.printJSON(none)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&stop, "stop", false, "end it instead, and keep its terminal")
	return a.jsonFlag(cmd)
}

// completeRun reads the file itself, because pressing Tab should start no host.
func completeRun(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	dir, _ := os.Getwd()
	if c, ok := worktree.Find(dir); ok && len(args) == 0 {
		commands, _ := config.LoadProject(c.Root)
		for _, command := range commands {
			if command.Role == api.RoleRun {
				names = append(names, command.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// explainNoSetup says why a terminal has started in a worktree whose setup has not run.
func (a *app) explainNoSetup(ctx context.Context, t api.Terminal) {
	file, err := client.Repeat(ctx, a.client, api.OpProjectFile, api.FolderRef{Folder: t.Worktree})
	if err == nil && len(file.Commands) == 0 && file.Problem == "" && file.Root != file.Project {
		if main, _ := config.LoadProject(pathname.Raw(file.Project)); len(main) > 0 {
			a.warn(fmt.Sprintf("this worktree has none of the commands of the main folder's %s: it has only what is committed on its branch", config.ProjectFile))
		}
	}
	if err != nil || !file.Unprepared {
		return
	}
	if file.Problem != "" {
		a.warn("started without setup: " + file.Problem)
	}
	for _, c := range file.Commands {
		if c.Role == api.RoleSetup && !c.Trusted {
			a.warn(fmt.Sprintf("started without setup, which is not trusted: in %s, `berth project trust` prints and allows it, "+
				"and `berth project setup` runs it", file.Root))
		}
	}
}
