// Package cli is the command line. It turns arguments into operations, and their results into text.
package cli

//go:generate go test -run TestTheReferenceIsCurrent -write

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/home"
	"berth/backend/internal/link"
)

// Exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitRefused = 3
	exitTimeout = 4
)

// app is what every command has at hand.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	binary         string // this one
	home           home.Home
	client         *client.Client

	noStart bool // the client is to start no keeper

	on  string // the machine that the command is for, or "" for this one
	dir string // of --folder

	json    bool // --json was given
	printed bool // the JSON document is out
	ran     bool // the arguments were accepted
}

// exitError ends a command with a code of its own. Its message may be empty.
type exitError struct {
	code    int
	message string
}

func (e exitError) Error() string { return e.message }

func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Sprintf(format, args...)}
}

// Main runs one command and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	if link.IsAskpass(args) {
		if link.Askpass(args[0], stdout) != nil {
			return exitFailed
		}
		return 0
	}
	var err error
	a.binary, _ = os.Executable()
	if a.home, err = home.Find(); err == nil {
		err = a.connect()
	}
	if err != nil {
		a.warn(err.Error())
		return exitFailed
	}
	defer func() { a.client.Close() }()
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	code := a.exitCode(err)
	if text := strings.TrimSpace(err.Error()); text != "" {
		a.warn(text)
	}
	if code == exitUsage {
		_, _ = fmt.Fprintf(stderr, "Run `%s --help` for usage.\n", cmd.CommandPath())
	} else if a.json && !a.printed {
		_ = a.printJSON(map[string]api.Error{"error": {Code: api.CodeOf(err), Message: err.Error()}})
	}
	return code
}

// connect makes the client, with the rights that the environment gives.
func (a *app) connect() (err error) {
	a.client, err = client.New(client.Options{
		Binary: a.binary, Machine: a.on, NoStart: a.noStart, OnNotice: func(text string) { a.warn("warning: " + text) },
	})
	return err
}

func (a *app) exitCode(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	switch code := api.CodeOf(err); {
	case !a.ran:
		return exitUsage
	case code == api.CodeRefused, code == api.CodeForbidden, code == api.CodeUnauthorized:
		return exitRefused
	case code == api.CodeTimeout:
		return exitTimeout
	}
	return exitFailed
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "berth", Short: "A home for terminals that run coding agents", Version: api.Version,
		Long: "Berth keeps terminals running behind its window, and these commands drive them.\n" +
			"T is a terminal's id, or its name where that is unique. NAME:T is one of another machine.\n" +
			"A TEXT that is typed, queued or sent may be - for standard input.\n\n" +
			"Exit codes: 0 done, 1 failed, 2 wrong usage, 3 refused, 4 timed out.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVar(&a.on, "on", "", "run the command against the `machine` of this name")
	root.PersistentFlags().StringVarP(&a.dir, "folder", "C", "", "the repository's `folder`, for a command about one (default: this one)")
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Terminals", a.newCommand(), a.lsCommand(), a.showCommand(), a.sendCommand(), a.readCommand(), a.waitCommand(),
		a.resizeCommand(), a.renameCommand(), a.restartCommand(), a.closeCommand(), a.attachCommand(), a.searchCommand(), a.historyCommand())
	group("Recovery", a.remountCommand(), a.layoutCommand(), a.journalCommand(), a.hostCommand(), a.webCommand(),
		a.doctorCommand(), a.diagnosticsCommand(), a.configCommand())
	group("Agents", a.agentsCommand(), a.stateCommand(), a.seenCommand(), a.resumeCommand(), a.turnsCommand(), a.queueCommand(),
		a.askCommand(), a.approvalsCommand(), a.decideCommand("approve", true), a.decideCommand("deny", false),
		a.delegateCommand(), a.replyCommand(), a.messagesCommand(),
		a.mcpCommand(), a.hookCommand(), a.launchCommand())
	group("Tasks", append(a.projectCommands(), a.worktreeCommand(), a.turnCommand())...)
	group("Machines", a.machineCommand(), a.forwardCommand())
	root.AddCommand(a.keeperCommand(), a.linkCommand())
	a.prepare(root)
	leadWithShort(root)
	return root
}

// leadWithShort lets a Long go on from its Short, which cobra's help would show only in its place.
func leadWithShort(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.Long != "" {
			cmd.Long = cmd.Short + ".\n\n" + cmd.Long
		}
		leadWithShort(cmd)
	}
}

// prepare tells wrong usage from failure: whatever goes wrong before a command runs is the former.
func (a *app) prepare(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			a.ran = true
			if !cmd.Hidden {
				if err := a.speakAsAgent(cmd.Context()); err != nil {
					return err
				}
				if ran, err := a.aim(cmd, args); ran || err != nil {
					return err
				}
			}
			return run(cmd, args)
		}
	} else if cmd.HasParent() && cmd.HasSubCommands() {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			var names []string
			for _, sub := range cmd.Commands() {
				if !sub.Hidden {
					names = append(names, sub.Name())
				}
			}
			if len(args) > 0 {
				return usagef("%q is not one of: %s", args[0], strings.Join(names, ", "))
			}
			return usagef("%s needs one of: %s", cmd.Name(), strings.Join(names, ", "))
		}
	}
	if takesTerminal(cmd) && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = a.completeTerminal
	}
	for _, sub := range cmd.Commands() {
		a.prepare(sub)
	}
}
