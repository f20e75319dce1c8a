package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"berth/backend/api"
	"berth/backend/client"
)

func (a *app) machineCommand() *cobra.Command {
	named := func(verb, short string, do func(ctx context.Context, name string) error) *cobra.Command {
		return &cobra.Command{
			Use: verb + " NAME", Short: short, Args: takes(1, 1),
			RunE: func(cmd *cobra.Command, args []string) error { return do(cmd.Context(), args[0]) },
		}
	}
	allow := func(agents bool) func(context.Context, string) error {
		return func(ctx context.Context, name string) error {
			_, err := client.Repeat(ctx, a.client, api.OpAllowMachine, api.AllowMachineRequest{Name: name, Agents: agents})
			return err
		}
	}
	cmd := &cobra.Command{Use: "machine", Short: "Add, list, connect and remove other machines"}
	cmd.AddCommand(
		a.machineAddCommand(), a.machineLsCommand(),
		a.jsonFlag(named("connect", "Try to reach a machine now", func(ctx context.Context, name string) error {
			m, err := client.Repeat(ctx, a.client, api.OpConnectMachine, api.MachineRef{Name: name, Env: client.Surroundings().Env})
			return a.logIn(ctx, m, err)
		})),
		named("remove", "Forget a machine, and leave its programs running", func(ctx context.Context, name string) error {
			_, err := client.Call(ctx, a.client, api.OpRemoveMachine, api.MachineRef{Name: name})
			return err
		}),
		named("allow", "Let the agents here reach a machine", allow(true)),
		named("forbid", "Keep the agents here from reaching a machine, as at first", allow(false)),
	)
	return cmd
}

func (a *app) machineAddCommand() *cobra.Command {
	var r api.AddMachineRequest
	cmd := &cobra.Command{
		Use: "add NAME [--home DIR] [-- SSH-ARG...]", Short: "Connect to a machine by ssh, and put berth there", Args: takes(1, 1000),
		Long: "It connects with those arguments of ssh, or to NAME if there are none, puts berth there if need be,\n" +
			"and starts its host. A machine that can't be reached is not added.",
		Example: `  berth machine add build -- me@build.example.com`,
		RunE: func(cmd *cobra.Command, args []string) error {
			r.Name, r.Args, r.Env = args[0], args[1:], client.Surroundings().Env
			if len(r.Args) == 0 {
				r.Args = args
			}
			r.Dir, _ = os.Getwd() // only relative paths need it
			m, err := client.Repeat(cmd.Context(), a.client, api.OpAddMachine, r)
			return a.logIn(cmd.Context(), m, err)
		},
	}
	cmd.Flags().StringVar(&r.Home, "home", "", "its BERTH_HOME, a `folder` there, which holds the binary too")
	return a.jsonFlag(cmd)
}

// logIn puts ssh's questions to the person, until the machine is connected or that has failed.
func (a *app) logIn(ctx context.Context, m api.Machine, err error) error {
	for err == nil && m.Prompt != nil {
		r := api.AnswerRequest{Name: m.Name, ID: m.Prompt.ID}
		var answered bool
		r.Text, answered = a.question(ctx, *m.Prompt)
		r.Cancel = !answered
		m, err = client.Call(ctx, a.client, api.OpAnswer, r)
	}
	if err != nil {
		return err
	}
	if m.Warning != "" {
		a.warn("warning: " + m.Name + ": " + m.Warning)
	}
	if a.json {
		return a.printJSON(m)
	}
	return a.printf("%s is connected, and has Berth %s\n", m.Name, plain(m.Version))
}

// question asks only on a terminal, so that no stray input accepts a host key.
func (a *app) question(ctx context.Context, p api.LoginPrompt) (answer string, answered bool) {
	in := terminalFile(a.stdin)
	if in == nil {
		return "", false
	}
	modes, err := term.GetState(int(in.Fd()))
	if err != nil {
		return "", false
	}
	defer func() { _ = term.Restore(int(in.Fd()), modes) }()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	fmt.Fprint(a.stderr, plainText(p.Text))
	typed := make(chan string)
	go func() { // a read of the terminal can't be interrupted everywhere, so this one may end with the process
		defer close(typed)
		if p.Secret {
			secret, err := term.ReadPassword(int(in.Fd()))
			fmt.Fprintln(a.stderr)
			if err == nil {
				typed <- string(secret)
			}
		} else if line, err := bufio.NewReader(in).ReadString('\n'); err == nil {
			typed <- strings.TrimSpace(line)
		}
	}()
	select {
	case answer, answered = <-typed:
	case <-ctx.Done():
	}
	return answer, answered
}

func (a *app) machineLsCommand() *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use: "ls", Short: "List the machines", Args: takes(0, 0),
		Long: "JSON: a list of `{name, status, version, problem}`. `status` is `connected`, `connecting` or\n" +
			"`unreachable`.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := client.Repeat(cmd.Context(), a.client, api.OpMachines, api.None{})
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(all)
			}
			rows := [][]string{{"NAME", "STATUS", "VERSION", "FORWARDS", "PROBLEM"}}
			for _, m := range all {
				var forwards []string
				for _, f := range m.Forwards {
					forwards = append(forwards, fmt.Sprintf("%d at %s", f.Port, f.Address))
				}
				problem := strings.Join(strings.Fields(cmp.Or(m.Problem, m.Warning)), " ")
				rows = append(rows, []string{m.Name, string(m.Status), cmp.Or(m.Version, "-"), cmp.Or(strings.Join(forwards, ", "), "-"), problem})
			}
			return a.table(rows)
		},
	})
}

func (a *app) forwardCommand() *cobra.Command {
	var stop bool
	cmd := &cobra.Command{
		Use: "forward NAME PORT", Short: "Print a loopback address here that reaches a port of a machine", Args: takes(2, 2),
		Long:    "The address lasts across reconnects and restarts of the host, and any program here can use it.",
		Example: `  berth forward build 3000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			port, err := strconv.ParseUint(args[1], 10, 16)
			if err != nil || port == 0 {
				return usagef("%.40q is no port: use a number from 1 to 65535", args[1])
			}
			r := api.ForwardRequest{Name: args[0], Port: int(port)}
			if stop {
				_, err := client.Repeat(cmd.Context(), a.client, api.OpStopForward, r)
				return err
			}
			f, err := client.Repeat(cmd.Context(), a.client, api.OpForward, r)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(f)
			}
			return a.printf("%s\n", f.Address)
		},
	}
	cmd.Flags().BoolVar(&stop, "stop", false, "close the forward")
	return a.jsonFlag(cmd)
}
