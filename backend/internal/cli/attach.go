package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/pty"
)

func (a *app) attachCommand() *cobra.Command {
	var keyName string
	cmd := &cobra.Command{
		Use: "attach T", Short: "Use a terminal from this one", Args: takes(1, 1),
		Long: "It shows the terminal here and types into it, until you press the detach key or its program exits.\n" +
			"Detaching leaves the program running, and gives this terminal back as it was. It works over\n" +
			"`ssh -t`, follows resizes and restarts of the host, starts a stopped shell again, and at its end\n" +
			"says if any keys were not typed. `berth read --all` prints the scrollback.",
		RunE: func(cmd *cobra.Command, args []string) error { return a.attach(cmd.Context(), args[0], keyName) },
	}
	cmd.Flags().StringVar(&keyName, "detach-key", `ctrl-\`, "the `key` that detaches: ctrl- and a letter or one of \\ ] ^ _")
	return cmd
}

// ended is how an attachment comes to its end without a failure.
type ended string

func (e ended) Error() string { return string(e) }

func (a *app) attach(ctx context.Context, ref, keyName string) error {
	key, err := controlKey(keyName)
	if err != nil {
		return err
	}
	t, err := client.Repeat(ctx, a.client, api.OpShow, api.Ref{Terminal: ref})
	if err != nil {
		return err
	}
	in, out := terminalFile(a.stdin), terminalFile(a.stdout)
	switch {
	case a.on == "" && (t.ID == a.client.Terminal() || t.PID != 0 && slices.Contains(append(pty.Ancestors(os.Getpid()), os.Getpid()), t.PID)):
		return api.Errorf(api.CodeRefused, "cannot attach terminal %s to itself: this command runs inside it", t.ID)
	case in == nil || out == nil:
		return errors.New("attach needs a terminal for its input and output; over ssh, use `ssh -t`, and in a script `berth send` and `berth read`")
	case t.Status == api.StatusStopped && t.Shell:
		// As when its tab is shown.
		if t, err = client.Call(ctx, a.client, api.OpRestart, api.Ref{Terminal: t.ID}); err != nil {
			return err
		}
	case t.Status != api.StatusRunning:
		return fmt.Errorf("the program of terminal %s has %s; `berth read %[1]s` shows its output, and `berth restart %[1]s` starts it again", t.ID, t.Status)
	}

	// Following a host restart must not undo a `host stop`.
	follower, err := client.New(client.Options{Binary: a.binary, NoStart: true})
	if err != nil {
		return err
	}
	defer follower.Close()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	_ = a.printf("[attaching to terminal %s; %s detaches]\n", t.ID, keyName)
	s := &attachment{client: follower, id: t.ID, in: in, out: out, keys: keyWatcher{detach: key}, outbox: newOutbox(t.Run)}
	err = withRawTerminal(in, out, func() error { return s.run(ctx) })
	if why := s.outbox.loss(); why != "" {
		_ = a.printf("[some keys were not typed: %s]\n", plain(why))
	}
	if ctx.Err() != nil {
		err = ended("detached from terminal " + t.ID)
	}
	if end, ok := errors.AsType[ended](err); ok {
		_ = a.printf("[%s]\n", end) // the outer terminal may be gone
		return nil
	}
	return err
}

func withRawTerminal(in, out *os.File, f func() error) error {
	saved, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return fmt.Errorf("cannot take this terminal's keys: %w", err)
	}
	defer func() { _ = term.Restore(int(in.Fd()), saved) }()
	defer allowEscapes(out)()
	return f()
}
