package agent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Screen is what an Adapter needs of a terminal's screen to see its agent's prompt. Keys alone
// would not tell: an agent puts an interrupted prompt back by itself, and opens menus.
type Screen interface {
	Rows() []string
	Cursor() (x, y int)
	Faint(x, y int) bool
}

// cells returns up to n characters of a row from column x, right-trimmed. It counts characters as
// columns, which holds to the left of the cursor in an empty prompt.
func cells(rows []string, y, x, n int) string {
	if y < 0 || y >= len(rows) || x < 0 {
		return ""
	}
	row := []rune(rows[y])
	return strings.TrimRight(string(row[min(x, len(row)):min(x+n, len(row))]), " \u00a0")
}

// emptyAfter recognises a prompt of one row above a rule or a gap: its mark, the cursor, and at
// most a faint hint.
func emptyAfter(s Screen, mark rune) bool {
	x, y := s.Cursor()
	rows := s.Rows()
	below := cells(rows, y+1, 0, 1000)
	return x == 2 && cells(rows, y, 0, 2) == string(mark) && (below == "" || first(below) == '─') &&
		(cells(rows, y, 2, 1000) == "" || s.Faint(3, y))
}

// Holds reports whether the cursor follows the end of text, or the mark that an agent shows for a
// long paste.
func Holds(s Screen, text string) bool {
	_, y := s.Cursor()
	rows := s.Rows()
	squeeze := func(s string) []rune {
		return slices.DeleteFunc([]rune(s), func(r rune) bool { return unicode.IsSpace(r) || r == '┃' })
	}
	shown, end := string(squeeze(cells(rows, y-1, 0, 1000)+cells(rows, y, 0, 1000))), squeeze(text)
	return strings.Contains(shown, "[Pasted") || strings.Contains(shown, string(end[max(len(end)-6, 0):]))
}

func first(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}
