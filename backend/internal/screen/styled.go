package screen

import (
	"math"
	"slices"
	"unicode/utf8"
)

// Row is one row at the present width, to be drawn. Its runs start at column 0,
// have spaces for blanks, and stop after the last cell in use.
type Row struct {
	Place // of its first cell
	Runs  []Run
}

// Run is neighbouring cells that look alike.
type Run struct {
	Text  string
	Cells int
	// Cluster says that it is one character, which is wide or of several UTF-16
	// units. Otherwise each cell is one unit.
	Cluster bool
	Style
}

// Style is how a Run is drawn.
type Style struct {
	Fg, Bg, UnderlineColor Color
	Flags                  Flags
	Underline              int // as in SGR 4:n
	Link                   string
}

// Color is 0 for the default, or a value with one of the two marks below.
type Color uint32

// The kinds of Color.
const (
	ColorPalette Color = 1 << 24 // with an index
	ColorRGB     Color = 2 << 24 // with 0xRRGGBB
)

// Flags is a set of text styles.
type Flags uint8

// The Flags, in the order of the styles table.
const (
	Bold Flags = 1 << iota
	Dim
	Italic
	Inverse
	Blink
	Invisible
	Strike
	Overline
)

func (c color) public() Color {
	if c == 0 {
		return 0
	}
	return Color(c>>2) | pick(c&3 == colorRGB, ColorRGB, ColorPalette)
}

func (p pen) style() Style {
	st := Style{
		Fg: p.attr.fg().public(), Bg: p.attr.bg().public(), UnderlineColor: p.more().underline.public(),
		Underline: int(p.attr & underlineMask >> underlineShift), Link: p.more().link,
	}
	for i, each := range styles {
		if p.attr&each.bit != 0 {
			st.Flags |= 1 << i
		}
	}
	return st
}

func (r *row) styledRow(at Place) Row {
	out := Row{Place: at}
	simple := func(x int) bool { return r.cells[x] < narrow || r.cells[x] == narrow && utf8.RuneLen(r.runes[x]) < 4 }
	end := r.usedEnd()
	var text []byte
	for x := 0; x < end; {
		from, cluster := x, !simple(x)
		if cluster {
			x += pick(isWide(r.cells[x]), 2, 1)
		} else {
			for x++; x < end && simple(x) && r.pen(x).same(r.pen(from)); {
				x++
			}
		}
		text = r.appendText(text[:0], from, x)
		out.Runs = append(out.Runs, Run{string(text), x - from, cluster, r.pen(from).style()})
	}
	return out
}

// ScreenRows returns the rows of the active screen.
func (s *Screen) ScreenRows() []Row {
	rows := make([]Row, s.rows)
	for y, at := range s.places(s.buffer) {
		rows[y] = s.lines[y].styledRow(at)
	}
	return rows
}

// RowsAround returns the row that holds a place, or else the nearest, and up to so
// many rows before and after it, through the scrollback and the screen.
func (s *Screen) RowsAround(at Place, before, after int) []Row {
	first, top := s.Extent()
	if at.Compare(first) < 0 {
		at = first
	}
	before, after = max(min(before, math.MaxInt32), 0), max(min(after, math.MaxInt32), 0)
	var onScreen []Place
	for _, p := range s.places(s.buffer) {
		onScreen = append(onScreen, p)
	}
	// Rows up to the one that holds the place are gathered from there upwards.
	var rows []Row
	below := 0 // the first of the screen's rows after the place
	for below < s.rows && onScreen[below].Compare(at) <= 0 {
		below++
	}
	for y := below - 1; y >= 0 && len(rows) <= before; y-- {
		rows = append(rows, s.lines[y].styledRow(onScreen[y]))
	}
	r := newRow(s.cols)
	styled := func(p *packed, at Place) Row {
		r.unpack(p)
		return r.styledRow(at)
	}
	for n, line := range s.history.each(lineQuery{to: min(at.Line, top.Line) + 1, backwards: true, withRuns: true}) {
		if len(rows) > before {
			break
		}
		var starts []int
		var parts []packed
		for start, part := range line.wrap(s.cols) {
			if n == at.Line && start > max(at.Cell, 0) {
				break
			}
			if starts, parts = append(starts, start), append(parts, part.cloned()); len(parts) > before+1 {
				starts, parts = starts[1:], parts[1:]
			}
		}
		for i := len(parts) - 1; i >= 0 && len(rows) <= before; i-- {
			rows = append(rows, styled(&parts[i], Place{n, starts[i]}))
		}
	}
	slices.Reverse(rows)

	want := len(rows) + after
	for n, line := range s.history.each(lineQuery{from: at.Line, to: math.MaxInt64, withRuns: true}) {
		for start, part := range line.wrap(s.cols) {
			if len(rows) == want {
				return rows
			}
			if n > at.Line || start > max(at.Cell, 0) {
				rows = append(rows, styled(part, Place{n, start}))
			}
		}
	}
	for y := below; y < s.rows && len(rows) < want; y++ {
		rows = append(rows, s.lines[y].styledRow(onScreen[y]))
	}
	return rows
}
