package screen

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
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
	// Row is where the line starts, from 0, at the present width. It is -1 for
	// scrollback that the alternate screen hides.
	Row    int
	Text   string
	Number int64 // the line of a Place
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

// Literals returns texts of which every matching line holds one, perhaps in another case of ASCII's
// letters. It returns none if it knows of none.
func (m *Matcher) Literals() (all [][]byte) {
	for _, n := range m.needles {
		all = append(all, n.text)
	}
	return all
}

// Matches reports whether the search wants a line.
func (m *Matcher) Matches(line []byte) bool {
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
	row, top := 0, s.topOf(s.buffer)
	var screenRows []int // where each of the screen's lines starts
	for y, at := range s.places(s.buffer) {
		if y == 0 || at.Cell == 0 {
			screenRows = append(screenRows, y)
		}
	}
	above := 0 // the scrollback's rows so far
	for n, line := range s.each(lineQuery{to: math.MaxInt64}) {
		switch {
		case n < top.Line:
			row = pick(s.inAlt(), -1, above)
			above += pick(s.inAlt(), 0, line.rowCount(s.cols))
		case n == top.Line && top.Cell > 0:
			last := s.history.open.last()
			row = above
			above += last.rowCount(s.cols)
		default:
			row = above + screenRows[n-top.Line]
		}
		if text := trimSpaces(line.text); len(text) > 0 && m.Matches(text) {
			if found = append(found, Match{int(n-s.history.first) + 1, row, string(text), n}); len(found) == limit {
				break
			}
		}
	}
	return found
}

// Find yields each match in the lines from up to to, in order or backwards. An empty match is none.
func (s *Screen) Find(m Matcher, from, to int64, backwards bool) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		var found []Range
		for n, line := range s.each(lineQuery{from, to, backwards, true}) {
			text := trimSpaces(line.text)
			if !m.Matches(text) {
				continue
			}
			found = found[:0]
			cells := cellCounter{runs: line.reader()}
			for _, at := range m.locate(text) {
				if at[0] < at[1] {
					start, _ := cells.cellAt(at[0])
					last, width := cells.cellAt(at[1] - 1)
					found = append(found, Range{Place{n, start}, Place{n, last + width}})
				}
			}
			for i := range found {
				if !yield(found[pick(backwards, len(found)-1-i, i)]) {
					return
				}
			}
		}
	}
}

// locate returns where each match in a line starts and ends.
func (m *Matcher) locate(line []byte) (all [][]int) {
	if m.re != nil {
		return m.re.FindAllIndex(line, -1)
	}
	for end := 0; len(m.needles) > 0; {
		i := bytes.Index(line[end:], m.needles[0].text)
		if i < 0 {
			break
		}
		start := end + i
		end = start + len(m.needles[0].text)
		all = append(all, []int{start, end})
	}
	return all
}
