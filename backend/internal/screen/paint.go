package screen

import (
	"bytes"
	"math"
	"unicode/utf8"
)

// filler is any wide character. Printing over half of one is the only way to
// leave a blank cell with a whole pen.
const filler = "一"

// A painter writes rows, top to bottom, into a blank screen in its default modes.
type painter struct {
	dst        []byte
	cols, rows int
	pen        pen       // the viewer's
	cache      *sgrCache // worth its making only for a scrollback

	started bool
	full    bool // the last row ends in a character at the margin
	margin  pen  // if not, the pen of its last cell
}

// An sgrCache remembers the sequences that set recent pens from any other.
type sgrCache [1 << 10]struct {
	attr attr
	text []byte
}

func (p *painter) put(text string) { p.dst = append(p.dst, text...) }

func (p *painter) csi(n int, final byte) { p.dst = appendCSI(p.dst, n, final) }

func (p *painter) column(x int) { p.csi(x+1, 'G') }

func (p *painter) setPen(to pen) {
	if to == p.pen {
		return
	}
	if p.cache != nil && to.extra == nil && p.pen.extra == nil {
		c := &p.cache[uint64(to.attr)*0x9e3779b97f4a7c15>>54]
		if c.attr != to.attr || c.text == nil {
			c.attr, c.text = to.attr, appendSGR(c.text[:0], pen{}, to, true)
		}
		p.dst, p.pen = append(p.dst, c.text...), to
		return
	}
	p.dst = appendSGR(p.dst, p.pen, to, false)
	if to.extra != p.pen.extra && to.more().link != p.pen.more().link {
		p.dst = appendLink(p.dst, to.more().link)
	}
	p.pen = to
}

// screen paints rows, and ends the painting. The first is painted as wrapped only if topWrapped.
func (p *painter) screen(lines []*row, topWrapped bool) {
	var row packed
	for y, r := range lines {
		row = r.pack(row.text[:0], row.runs[:0], math.MaxInt)
		row.wrapped = pick(y == 0, topWrapped, r.wrapped)
		p.row(&row)
	}
	p.setPen(pen{})
	p.started, p.full, p.margin = false, false, pen{}
}

func (p *painter) row(row *packed) {
	run := row.reader()
	more := run.next()
	switch {
	case row.wrapped && p.full && more && !row.odd && run.blanks == 0 && run.pen.attr&bgMask == 0:
		// The text wraps by itself.
	case row.wrapped:
		p.forceWrap()
	case p.started:
		if p.pen.attr&bgMask != 0 {
			p.setPen(pen{}) // A row that scrolls in takes the background.
		}
		p.put("\r\n")
	}
	if row.odd {
		p.oddBlanks(row)
	}
	for ; more; more = run.next() {
		if run.blanks == 0 {
			p.setPen(run.pen)
			p.text(run.text)
			continue
		}
		if run.pen.attr != 0 && run.pen.erasable() {
			p.setPen(run.pen)
			p.csi(run.blanks, 'X')
		}
		p.csi(run.blanks, 'C')
	}
	if p.pen.more().link != "" {
		p.setPen(pen{}) // No link spans rows: see renewLink.
	}
	p.started, p.full, p.margin = true, false, pen{}
	if row.cells == p.cols {
		p.full, p.margin = run.blanks == 0, run.pen
	}
}

// text paints a run, which must not join the cluster before it.
func (p *painter) text(text []byte) {
	if text[0] >= utf8.RuneSelf {
		c, _ := utf8.DecodeRune(text)
		if runeWidth(c) == 0 || clings(c) || isPictograph(c) && bytes.HasSuffix(p.dst, []byte(string(rune(joiner)))) {
			p.put(separator)
		}
	}
	p.dst = append(p.dst, text...)
}

// forceWrap goes to a blank next row that continues this one, which keeps its cells.
func (p *painter) forceWrap() {
	if p.full {
		p.put(" ")
	} else {
		p.column(p.cols - 1)
		p.setPen(p.margin)
		p.put(filler)
	}
	p.setPen(pen{})
	p.put("\r")
	p.csi(p.cols, 'X')
	if !p.started { // The row that it continues is gone.
		p.put("\x1b[H\x1b[M")
	}
}

// oddBlanks paints the blanks that erasing cannot, into a blank row. Each spoils
// a neighbour, so they go in an order that leaves the finished ones alone.
func (p *painter) oddBlanks(row *packed) {
	r := newRow(p.cols)
	r.unpack(row)
	odd := func(x int) bool { return r.cells[x] == blank && !r.pen(x).erasable() }
	paint := func(x, spoilt int) {
		p.setPen(r.pen(x))
		p.column(min(x, spoilt))
		p.put(filler)
		p.column(spoilt)
		p.put(" ")
		p.column(spoilt)
		p.setPen(pen{})
		p.put("\x1b[X")
	}
	left := 0
	for ; left < p.cols-1 && odd(left); left++ {
		paint(left, left+1)
	}
	for x := p.cols - 1; x > left; x-- {
		if odd(x) {
			paint(x, x-1)
		}
	}
	p.put("\r")
}
