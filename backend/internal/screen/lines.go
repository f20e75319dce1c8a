package screen

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"unicode/utf8"
)

// Place is one cell of the text. It stays the same when older lines go, when
// the width changes, and across a Checkpoint.
type Place struct {
	Line int64
	Cell int // from the line's start, through all its rows
}

// Compare orders places as the text does.
func (p Place) Compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Cell, q.Cell))
}

// Range is the text from one Place up to another.
type Range struct{ From, To Place }

// Extent returns the oldest place kept, and that of the screen's first row. The
// alternate screen is numbered in place of the normal one.
func (s *Screen) Extent() (first, top Place) {
	return Place{Line: s.history.first}, s.topOf(s.buffer)
}

func (s *Screen) topOf(b *buffer) Place {
	h := &s.history
	if b != &s.normal || !h.joins(b.lines[0]) {
		return Place{Line: h.end()}
	}
	return Place{h.end() - 1, h.open.cells + pick(h.open.gap && !isWide(b.lines[0].cells[0]), 1, 0)}
}

// places yields each row of a screen with the place of its first cell.
func (s *Screen) places(b *buffer) iter.Seq2[int, Place] {
	return func(yield func(int, Place) bool) {
		at := s.topOf(b)
		for y, r := range b.lines {
			if y > 0 && r.wrapped {
				at.Cell += span(b.lines[y-1], r)
			} else if y > 0 {
				at = Place{Line: at.Line + 1}
			}
			if !yield(y, at) {
				return
			}
		}
	}
}

// RowsBefore returns how many of the normal screen's rows show lines before that one. It is 0 while
// the alternate screen shows.
func (s *Screen) RowsBefore(line int64) int {
	if s.buffer != &s.normal {
		return 0
	}
	for y, at := range s.places(s.buffer) {
		if at.Line >= line {
			return y
		}
	}
	return s.rows
}

// span is how many cells r adds to the line that next continues.
func span(r, next *row) int {
	cols := len(r.cells)
	return cols - pick(r.cells[cols-1] == blank && isWide(next.cells[0]), 1, 0)
}

func (s *Screen) placeOf(b *buffer, x, y int) Place {
	for i, at := range s.places(b) {
		if i == y {
			return Place{at.Line, at.Cell + x}
		}
	}
	return Place{}
}

// CursorLine is the number of the line that the cursor is in.
func (s *Screen) CursorLine() int64 { return s.placeOf(s.buffer, 0, s.y).Line }

// End is one past the number of the screen's last line.
func (s *Screen) End() int64 { return s.placeOf(s.buffer, 0, s.rows-1).Line + 1 }

// screenLines packs the lines that are on a screen, the first from its start in the scrollback.
func (s *Screen) screenLines(b *buffer) *block {
	var lines openBlock
	joined := b == &s.normal && s.history.joins(b.lines[0])
	if lines.first = s.history.end(); joined {
		lines = s.history.open.lastAlone()
	}
	spoilt := newRow(s.cols)
	for y, r := range b.lines {
		if !r.wrapped || y == 0 && !joined {
			lines.begin()
		}
		spoilt.copyFrom(r)
		lines.add(spoilt, b.continued(y))
	}
	return &lines.block
}

// continued reports whether the row after y is wrapped.
func (b *buffer) continued(y int) bool { return y+1 < len(b.lines) && b.lines[y+1].wrapped }

// each yields lines of the scrollback and the screen, each valid until the next.
func (s *Screen) each(q lineQuery) iter.Seq2[int64, *packed] {
	return func(yield func(int64, *packed) bool) {
		top := s.topOf(s.buffer).Line
		above := q
		above.to = min(q.to, top)
		parts := []iter.Seq2[int64, *packed]{s.history.each(above)}
		if q.to > top {
			parts = slices.Insert(parts, pick(q.backwards, 0, 1), s.screenLines(s.buffer).each(q))
		}
		for _, part := range parts {
			for n, line := range part {
				if !yield(n, line) {
					return
				}
			}
		}
	}
}

// TextBetween returns the text from one place up to another, with wrapped rows
// joined and lines right-trimmed. It stops short of maxBytes, and then whole is false.
func (s *Screen) TextBetween(from, to Place, maxBytes int) (text string, whole bool) {
	if from.Compare(to) >= 0 {
		return "", true
	}
	var all []byte
	for n, line := range s.each(lineQuery{from: from.Line, to: min(to.Line, s.End()) + 1, withRuns: true}) {
		start, end := 0, len(trimSpaces(line.text))
		if n == to.Line {
			end = min(end, line.offsetOf(to.Cell))
		}
		if n == from.Line {
			start = min(line.offsetOf(from.Cell), end)
		}
		if all = append(all, line.text[start:end]...); n < to.Line {
			all = append(all, '\n')
		}
		if cut := max(maxBytes, 0); len(all) > cut {
			for cut > 0 && !utf8.RuneStart(all[cut]) {
				cut--
			}
			return string(all[:cut]), false
		}
	}
	return string(all), true
}

// Freeze returns a copy to read while the screen goes on, at a cost that hardly
// grows with the scrollback.
func (s *Screen) Freeze() *Screen {
	c := *s
	c.history, c.colors, c.titles = s.history.frozen(), maps.Clone(s.colors), slices.Clone(s.titles)
	c.commands, c.token, c.partial = slices.Clone(s.commands), slices.Clone(s.token), slices.Clone(s.partial)
	for _, b := range []*buffer{&c.normal, &c.alt} {
		b.lines, b.tabs, b.kitty = slices.Clone(b.lines), slices.Clone(b.tabs), slices.Clone(b.kitty)
		for y, r := range b.lines {
			b.lines[y] = newRow(s.cols)
			b.lines[y].copyFrom(r)
		}
	}
	c.buffer = pick(s.inAlt(), &c.alt, &c.normal)
	return &c
}
