package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referencePath = "../../../docs/commands.md"

var write = flag.Bool("write", false, "write docs/commands.md from the commands' help")

func TestTheReferenceIsCurrent(t *testing.T) {
	want := reference()
	if *write {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePath); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is out of date (%v): run `go generate ./backend/internal/cli`", err)
	}
}

const preface = `<!-- Generated from the commands' help by "go generate ./backend/internal/cli". Do not edit. -->

# Commands

%s

[Scripting](cli.md) has the rules for JSON, a terminal's fields, and the environment.

Every command takes these, and ` + "`--help`" + `:

%s
`

// reference is every command's help as one page, in the order in which they are declared.
func reference() string {
	cobra.EnableCommandSorting = false
	root := (&app{}).root()
	var contents, body strings.Builder
	contents.WriteString("| Group | Commands |\n|---|---|\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&body, "\n## %s\n", group.ID)
		var links []string
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && !cmd.Hidden {
				links = append(links, fmt.Sprintf("[%s](#berth-%[1]s)", cmd.Name()))
				describe(&body, cmd, "###")
			}
		}
		fmt.Fprintf(&contents, "| %s | %s |\n", group.ID, strings.Join(links, ", "))
	}
	return fmt.Sprintf(preface, root.Long, fenced("text", flagLines(root.PersistentFlags()))) + contents.String() + body.String()
}

func describe(page *strings.Builder, cmd *cobra.Command, level string) {
	fmt.Fprintf(page, "\n%s %s\n\n", level, cmd.CommandPath())
	if cmd.Args != nil || !cmd.HasSubCommands() { // a command that only holds others has no form of its own
		form := cmd.Parent().CommandPath() + " " + cmd.Use
		if cmd.Flags().Lookup("json") != nil && !strings.Contains(form, "[-- ") {
			form += " [--json]"
			cmd.Flags().Lookup("json").Hidden = true
		}
		page.WriteString(fenced("text", form+"\n"+flagLines(cmd.Flags())) + "\n")
	}
	page.WriteString(cmp.Or(cmd.Long, cmd.Short+".") + "\n")
	if cmd.Example != "" {
		page.WriteString("\n" + fenced("sh", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:]+"\n"))
	}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			describe(page, sub, level+"#")
		}
	}
}

func flagLines(flags *pflag.FlagSet) string {
	flags.SortFlags = false
	return flags.FlagUsagesWrapped(110)
}

func fenced(language, lines string) string { return "```" + language + "\n" + lines + "```\n" }
