package screen

import (
	"bytes"
	"regexp"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// Matcher says which lines a search wants. It is safe for concurrent use.
type Matcher struct {
	needle []byte // what every matching line holds
	fold   bool   // needle is lower-case ASCII, and matches in either case
	re     *regexp.Regexp
}

// Match is a line that a search found.
type Match struct {
	Line int // from 1, in Text(true)
	// Row is where the line starts in xterm.js's buffer, from 0. It is -1 for
	// scrollback that the alternate screen hides.
	Row  int
	Text string
}

// Literal matches lines that hold text exactly.
func Literal(text string) Matcher { return Matcher{needle: []byte(text)} }

// Regexp matches lines in which re finds a match.
func Regexp(re *regexp.Regexp) Matcher {
	m := Matcher{re: re}
	if tree, err := syntax.Parse(re.String(), syntax.Perl); err == nil {
		m.require(tree)
	}
	return m
}

// require takes as the needle the longest literal that every match of re
// holds. Looking for it is many times quicker than running the expression.
func (m *Matcher) require(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			m.require(sub)
		}
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		var needle []byte
		for _, r := range re.Rune {
			if fold && r >= utf8.RuneSelf {
				break
			}
			needle = utf8.AppendRune(needle, pick(fold, unicode.ToLower(r), r))
		}
		if len(needle) > len(m.needle) {
			m.needle, m.fold = needle, fold
		}
	}
}

func (m *Matcher) match(line []byte, lower *[]byte) bool {
	haystack := line
	if m.fold {
		*lower = appendLower((*lower)[:0], line)
		haystack = *lower
	}
	return bytes.Contains(haystack, m.needle) && (m.re == nil || m.re.Match(line))
}

// appendLower appends text with every letter that folds to ASCII in lower case.
func appendLower(dst, text []byte) []byte {
	dst = append(dst, text...)
	all := byte(0)
	for i, c := range dst {
		all |= c
		dst[i] = lowerCase[c]
	}
	if all >= utf8.RuneSelf {
		for _, pair := range [...][2]string{{"\u212a", "k"}, {"\u017f", "s"}} {
			if bytes.Contains(dst, []byte(pair[0])) {
				dst = bytes.ReplaceAll(dst, []byte(pair[0]), []byte(pair[1]))
			}
		}
	}
	return dst
}

var lowerCase = func() (table [256]byte) {
	for c := range table {
		table[c] = byte(pick(c >= 'A' && c <= 'Z', c+'a'-'A', c))
	}
	return table
}()

// Search returns the first limit lines that match, oldest first; a limit of 0
// or less means all. Soft-wrapped rows are one line, and blank lines never match.
func (s *Screen) Search(m Matcher, limit int) []Match {
	var found []Match
	var lower []byte
	n, hidden := 0, s.history.rows-s.base()
	for row, line := range s.textLines() {
		if n++; len(line) > 0 && m.match(line, &lower) {
			if found = append(found, Match{n, max(row-hidden, -1), string(line)}); len(found) == limit {
				break
			}
		}
	}
	return found
}
