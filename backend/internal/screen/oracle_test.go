package screen

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A step is a resize, some output, or both in that order.
type step struct {
	Cols, Rows int
	Data       []byte
}

// A script is the life of one terminal.
type script struct {
	Cols, Rows, Scrollback int
	Steps                  []step
}

func (c script) String() string {
	text := fmt.Sprintf("%dx%d+%d", c.Cols, c.Rows, c.Scrollback)
	for _, st := range c.Steps {
		if st.Cols > 0 {
			text += fmt.Sprintf(" resize(%d,%d)", st.Cols, st.Rows)
		} else {
			text += fmt.Sprintf(" %q", st.Data)
		}
	}
	return text
}

// An oracle runs a script in an xterm.js with no scrollback, as a view is, and describes the result.
type oracle func(script) (state, replies string)

func startOracle(t *testing.T) oracle {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed, so there is no xterm.js to compare with")
	}
	if _, err := os.Stat("../../../frontend/node_modules/@xterm/headless"); err != nil && os.Getenv("NODE_PATH") == "" {
		t.Skip("@xterm/headless is not installed: run npm ci in frontend")
	}
	cmd := exec.Command("node", "testdata/oracle.mjs")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		must(t, in.Close())
		must(t, cmd.Wait())
	})
	encoder, decoder := json.NewEncoder(in), json.NewDecoder(out)
	return func(c script) (string, string) {
		var result struct{ State, Replies string }
		must(t, encoder.Encode(c))
		must(t, decoder.Decode(&result))
		return result.State, result.Replies
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describePen(p pen) string {
	text := fmt.Sprintf("%d,%d,", p.attr.fg(), p.attr.bg())
	for _, bit := range []attr{bold, dim, italic, blink, inverse, invisible, strike, overline, protected} {
		text += pick(p.attr&bit != 0, "1", "0")
	}
	if p.more().link != "" {
		return text + ",link"
	}
	underline := p.attr & underlineMask >> underlineShift
	return text + fmt.Sprintf(",%d,%d", underline, pick(underline != 0, p.more().underline, 0))
}

func describeRow(b *strings.Builder, r *row, canWrap bool) {
	b.WriteString(pick(r.wrapped && canWrap, "~", "|"))
	last := ""
	for x, c := range r.cells {
		if x == 0 || r.pen(x) != r.pen(x-1) {
			if now := describePen(r.pen(x)); now != last {
				b.WriteString("{" + now + "}")
				last = now
			}
		}
		switch c {
		case blank:
			b.WriteString("∅")
		case tail:
			b.WriteString("<")
		default:
			b.Write(r.appendText(nil, x, x+1))
		}
	}
	b.WriteByte('\n')
}

// describe gives all that a viewer shares with the model, as oracle.mjs does.
func describe(s *Screen) string {
	var b strings.Builder
	for _, buf := range []*buffer{&s.normal, &s.alt} {
		if buf.lines == nil {
			continue
		}
		for _, r := range buf.lines {
			describeRow(&b, r, s.rows > 1)
		}
		var tabs []int
		for x := range s.cols {
			if buf.isTab(x) {
				tabs = append(tabs, x)
			}
		}
		fmt.Fprintln(&b, "region", buf.top, buf.bottom, "tabs", tabs)
	}
	m := s.mode
	fmt.Fprintln(&b, "cursor", s.x, s.y, "pen", describePen(s.pen))
	fmt.Fprintln(&b, "modes", m.insert, m.newline, m.origin, !m.noWrap, m.reverseWrap, m.appCursor, m.appKeypad,
		m.paste, m.focus, m.hidden, m.synchronized, m.mouse, m.mouseEncoding, m.cursorStyle, m.blink == 'h', s.kittyFlags())
	return strings.TrimSuffix(b.String(), "\n")
}

// difference shows the first line in which two descriptions differ, or nothing.
func difference(got, want string) string {
	g, w := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(g), len(w)) {
		if g[i] != w[i] {
			return fmt.Sprintf("line %d of %d (want %d):\n got %s\nwant %s", i, len(g), len(w), g[i], w[i])
		}
	}
	return ""
}
