package screen

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Matcher says which lines a search wants. It is safe for concurrent use.
type Matcher struct {
	needles []needle // if any, every matching line holds one of them
	re      *regexp.Regexp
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
func Literal(text string) Matcher {
	if text == "" {
		return Matcher{}
	}
	return Matcher{needles: []needle{{text: []byte(text)}}}
}

// Regexp matches lines in which re finds a match, except that the Kelvin sign
// and the long s are not taken for other cases of k and s.
func Regexp(re *regexp.Regexp) Matcher {
	m := Matcher{re: re}
	if tree, err := syntax.Parse(re.String(), syntax.Perl); err == nil {
		m.needles = required(tree)
	}
	return m
}

// required returns literals of which every match of re holds one, or nil.
// Looking for them is many times quicker than running the expression.
func required(re *syntax.Regexp) (best []needle) {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			if set := required(sub); shortest(set) > shortest(best) {
				best = set
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			set := required(sub)
			if set == nil {
				return nil
			}
			best = append(best, set...)
		}
	case syntax.OpLiteral:
		runes, fold := re.Rune, re.Flags&syntax.FoldCase != 0
		if i := slices.IndexFunc(runes, func(r rune) bool { return r >= utf8.RuneSelf }); fold && i >= 0 {
			runes = runes[:i]
		}
		if len(runes) > 0 {
			best = []needle{{[]byte(string(runes)), fold}}
		}
	}
	return best
}

func shortest(set []needle) (size int) {
	for i, n := range set {
		if i == 0 || len(n.text) < size {
			size = len(n.text)
		}
	}
	return size
}

// A needle is text to look for. With fold it is ASCII, in either case.
type needle struct {
	text []byte
	fold bool
}

// in tests eight places at a time for the needle's first and last bytes,
// without their case bit. On short lines that beats bytes.Contains severalfold.
func (n *needle) in(line []byte) bool {
	const ones = 0x0101010101010101
	last := len(n.text) - 1
	at := func(i int) bool {
		part := line[i : i+last+1]
		return bytes.Equal(part, n.text) || n.fold && bytes.EqualFold(part, n.text)
	}
	places := len(line) - last
	if places < 8 {
		for i := range places {
			if at(i) {
				return true
			}
		}
		return false
	}
	head, end := uint64(n.text[0])*ones, uint64(n.text[last])*ones
	for next := 0; next < places; next += 8 {
		i := min(next, places-8)
		v := (binary.LittleEndian.Uint64(line[i:]) ^ head | (binary.LittleEndian.Uint64(line[i+last:]) ^ end)) &^ (0x20 * ones)
		for hits := (v - ones) &^ v & (0x80 * ones); hits != 0; hits &= hits - 1 {
			if at(i + bits.TrailingZeros64(hits)/8) {
				return true
			}
		}
	}
	return false
}

func (m *Matcher) match(line []byte) bool {
	possible := len(m.needles) == 0
	for i := 0; i < len(m.needles) && !possible; i++ {
		possible = m.needles[i].in(line)
	}
	return possible && (m.re == nil || m.re.Match(line))
}

// Search returns the first limit lines that match, oldest first; a limit of 0
// or less means all. Soft-wrapped rows are one line, and blank lines never match.
func (s *Screen) Search(m Matcher, limit int) []Match {
	var found []Match
	n, hidden := 0, s.history.rows-s.base()
	for row, line := range s.textLines() {
		if n++; len(line) > 0 && m.match(line) {
			if found = append(found, Match{n, max(row-hidden, -1), string(line)}); len(found) == limit {
				break
			}
		}
	}
	return found
}
