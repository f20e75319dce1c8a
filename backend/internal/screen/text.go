package screen

import (
	"bytes"
	"math"
	"strings"
)

// Rows returns the visible rows as text, right-trimmed.
func (s *Screen) Rows() []string {
	rows := make([]string, s.rows)
	var buf []byte
	for y, r := range s.lines {
		buf = r.appendText(buf[:0], 0, r.length())
		rows[y] = string(trimSpaces(buf))
	}
	return rows
}

// Faint reports whether the visible cell at column x of row y is drawn dim.
func (s *Screen) Faint(x, y int) bool {
	return x >= 0 && x < s.cols && y >= 0 && y < s.rows && s.lines[y].pen(x).attr&dim != 0
}

// Text returns the screen as text, each line right-trimmed and ended by a
// newline, without the blank lines at the end. With all, the scrollback comes
// first and soft-wrapped rows are joined.
func (s *Screen) Text(all bool) string {
	var b strings.Builder
	if all {
		for _, line := range s.each(lineQuery{to: math.MaxInt64}) {
			b.Write(trimSpaces(line.text))
			b.WriteByte('\n')
		}
	} else {
		for _, row := range s.Rows() {
			b.WriteString(row + "\n")
		}
	}
	text := b.String()
	if n := len(strings.TrimRight(text, "\n")); n > 0 {
		return text[:n+1]
	}
	return ""
}

func trimSpaces(b []byte) []byte { return bytes.TrimRight(b, " ") }
