package cli

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"berth/backend/api"
)

// takes checks the number of arguments, and names those that the command wants.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("too few arguments: the form is `%s`", cmd.UseLine())
		case len(args) > most:
			return usagef("unexpected argument %q: the form is `%s`", args[most], cmd.UseLine())
		}
		return nil
	}
}

// argOrStdin returns arg, or for "-" up to limit bytes of standard input.
func (a *app) argOrStdin(arg, what string, limit int) ([]byte, error) {
	if arg != "-" {
		return []byte(arg), nil
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, int64(limit)+1))
	if len(data) > limit {
		size := fmt.Sprintf("%d KiB", limit>>10)
		if limit >= 1<<20 {
			size = fmt.Sprintf("%d MiB", limit>>20)
		}
		return nil, fmt.Errorf("%s is over the limit of %s", what, size)
	}
	return data, err
}

// textArg reads the text of an approval or a message, which must arrive as it was written.
func (a *app) textArg(arg string) (string, error) {
	data, err := a.argOrStdin(arg, "the text", api.MaxTextBytes)
	if err == nil && !utf8.Valid(data) {
		err = errors.New("the text is not UTF-8")
	}
	return string(data), err
}

func (a *app) fromFlag(cmd *cobra.Command, from *string) *cobra.Command {
	cmd.Flags().StringVar(from, "from", "", "speak as terminal `T` (default: the one that this runs in)")
	_ = cmd.RegisterFlagCompletionFunc("from", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.completeTerminal(cmd, nil, typed)
	})
	return cmd
}

// speakAsTerminal prepares a command that only a terminal can give. With no keeper that terminal has
// ended, and a process that outlived it must not undo `berth host stop`.
func (a *app) speakAsTerminal(from string) error {
	switch {
	case from != "":
		return nil
	case a.client.Terminal() == "":
		return usagef("outside a Berth terminal, name one with --from")
	}
	a.noStart = true
	return a.connect()
}
