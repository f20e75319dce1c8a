package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"berth/backend/api"
	"berth/backend/internal/clip"
)

func (a *app) jsonFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print one JSON document")
	return cmd
}

func (a *app) printJSON(v any) error {
	a.printed = true
	return encodeJSON(a.stdout, v)
}

func encodeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

func (a *app) printf(format string, args ...any) error {
	_, err := fmt.Fprintf(a.stdout, format, args...)
	return err
}

func (a *app) warn(text string) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = plain(strings.ReplaceAll(line, "\t", "  "))
	}
	_, _ = fmt.Fprintln(a.stderr, "berth:", strings.Join(lines, "\n"))
}

// table prints aligned rows of users' text.
func (a *app) table(rows [][]string) error {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = plain(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
	for line := range strings.Lines(text.String()) {
		if err := a.printf("%s\n", strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// plain writes out control and bidi characters, so that a title or a message can't drive the
// terminal that it is printed on.
func plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// plainText is plain for a text whose lines and tabs stay.
func plainText(text string) string {
	return notLayout.ReplaceAllStringFunc(text, plain)
}

var notLayout = regexp.MustCompile(`[^\t\n]+`)

// plainLines is plain for each line of a text, and indents all but the first.
func plainLines(text, indent string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = plain(line)
	}
	return strings.Join(lines, "\n"+indent)
}

// revealed is plain for a text that is to be judged: it also writes out what is drawn as nothing, or as a space.
func revealed(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// listNames begins a line for each name, and one for the number of those that are left out.
func listNames(list api.Names, indent string) string {
	var b strings.Builder
	for _, name := range list.Names {
		b.WriteString("\n" + indent + plain(name))
	}
	if more := list.Total - len(list.Names); more > 0 {
		fmt.Fprintf(&b, "\n%sand %d more", indent, more)
	}
	return b.String()
}

// brief is a text as a cell of a table.
func brief(text string) string {
	return cmp.Or(clip.Marked(strings.Join(strings.Fields(text), " "), 60), "-")
}

// terminalFile returns the file behind a stream that is a terminal, or else nil.
func terminalFile(stream any) *os.File {
	if f, ok := stream.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}

func isTerminal(w io.Writer) bool { return terminalFile(w) != nil }
