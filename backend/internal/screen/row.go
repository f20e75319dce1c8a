package screen

import "unicode/utf8"

// A cell's byte is a printable ASCII character, or one of these.
const (
	blank  = 0    // never written, or erased; not a space
	narrow = 0x80 // the character is in runes
	wide   = 0x81 // the same, and the next cell is its tail
	tail   = 0x82
	marked = 0x04 // with narrow or wide: combining marks follow, in marks
)

// A row keeps each property of its cells in an array of its own, made when
// first needed, so that plain text costs a byte a cell and moves by copy.
//
// A wide cell is always followed by its tail, and a tail never stands alone.
type row struct {
	cells   []byte
	attrs   []attr   // all zero unless styled
	extras  []*extra // all nil unless rich
	runes   []rune
	marks   []string
	used    int // cells from here on are blank, with the default pen
	styled  bool
	rich    bool
	unicode bool // some cell may be other than ASCII
	loose   bool // some cell may be a seam, or unwidened
	wrapped bool // the row continues the one above
}

func newRow(cols int) *row { return &row{cells: make([]byte, cols)} }

func newRows(cols, rows int) []*row {
	lines := make([]*row, rows)
	for i := range lines {
		lines[i] = newRow(cols)
	}
	return lines
}

func isWide(c byte) bool   { return c&^marked == wide }
func isMarked(c byte) bool { return c >= narrow|marked }

// reset blanks the row with the background bg.
func (r *row) reset(bg attr) {
	clear(r.cells[:r.used])
	if r.styled {
		clear(r.attrs[:r.used])
	}
	if r.rich {
		clear(r.extras[:r.used])
	}
	r.used, r.styled, r.rich, r.unicode, r.loose, r.wrapped = 0, false, false, false, false, false
	if bg != 0 {
		r.paint(0, len(r.cells), pen{attr: bg})
	}
}

// paint gives a range of cells a pen. Whoever writes a cell paints it.
func (r *row) paint(from, to int, p pen) {
	r.used = max(r.used, to)
	if p.attr != 0 || r.styled {
		if r.attrs == nil {
			r.attrs = make([]attr, len(r.cells))
		}
		r.styled = true
		fill(r.attrs[from:to], p.attr)
	}
	if p.extra != nil || r.rich {
		if r.extras == nil {
			r.extras = make([]*extra, len(r.cells))
		}
		r.rich = true
		fill(r.extras[from:to], p.extra)
	}
}

func fill[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}

func (r *row) pen(x int) (p pen) {
	if r.styled {
		p.attr = r.attrs[x]
	}
	if r.rich {
		p.extra = r.extras[x]
	}
	return p
}

func (r *row) needRunes() {
	if r.runes == nil {
		r.runes = make([]rune, len(r.cells))
	}
	r.unicode = true
}

// put stores a character of width w, without painting it.
func (r *row) put(x int, c rune, w int) {
	if c < utf8.RuneSelf {
		r.cells[x] = byte(c)
		return
	}
	r.needRunes()
	r.cells[x], r.runes[x], r.loose = narrow, c, r.loose || clings(c)
	if w == 2 {
		r.cells[x], r.cells[x+1] = wide, tail
	}
}

// maxMarkBytes bounds the combining marks of a cell. The longest in real use,
// a kiss with two skin tones, takes 31.
const maxMarkBytes = 32

// mark adds a combining mark to the character that ends just before x, and
// reports whether there was one with room for it.
func (r *row) mark(x int, m rune) bool {
	if x--; x < 0 || r.cells[x] == blank || isWide(r.cells[x]) {
		return false
	}
	if r.cells[x] == tail {
		x--
	}
	if r.marks == nil {
		r.marks = make([]string, len(r.cells))
	}
	c := r.cells[x]
	if c < narrow {
		r.needRunes()
		r.runes[x], c = rune(c), narrow
	}
	if !isMarked(c) {
		r.marks[x] = ""
	}
	if len(r.marks[x])+utf8.RuneLen(m) > maxMarkBytes {
		return false
	}
	r.cells[x], r.loose = c|marked, r.loose || m == joiner
	if r.marks[x] == "" && m == emojiSelector {
		r.marks[x] = "\ufe0f" // Every other emoji has one, so it is spared an allocation.
	} else {
		r.marks[x] += string(m)
	}
	return true
}

func (r *row) blank(from, to int, p pen) {
	plain := p == pen{}
	if plain {
		to = min(to, r.used)
	}
	if from >= to {
		return
	}
	clear(r.cells[from:to])
	r.paint(from, to, p)
	if plain && to == r.used {
		r.used = from
	}
}

// erase blanks a range, and the other half of a wide character at either end.
func (r *row) erase(from, to int, bg attr, selective bool) {
	if to = min(to, len(r.cells)); from >= to {
		return
	}
	if r.cells[from] == tail {
		from--
	}
	if isWide(r.cells[to-1]) {
		to++
	}
	if !selective {
		r.blank(from, to, pen{attr: bg})
		return
	}
	for x := from; x < to; x++ {
		if r.pen(x).attr&protected == 0 {
			r.blank(x, x+1, pen{attr: bg})
		}
	}
}

// copyCells copies n cells, which may overlap, and mends no wide character.
func (r *row) copyCells(to int, src *row, from, n int) {
	if r != src {
		r.paint(to, to+n, pen{})
	}
	r.used = max(r.used, to+n)
	copy(r.cells[to:to+n], src.cells[from:])
	if src.styled {
		r.styled = true
		r.attrs = copyPart(r.attrs, len(r.cells), to, src.attrs[from:from+n])
	}
	if src.rich {
		r.rich = true
		r.extras = copyPart(r.extras, len(r.cells), to, src.extras[from:from+n])
	}
	if src.unicode {
		r.unicode, r.loose = true, r.loose || src.loose
		r.runes = copyPart(r.runes, len(r.cells), to, src.runes[from:from+n])
		if src.marks != nil {
			r.marks = copyPart(r.marks, len(r.cells), to, src.marks[from:from+n])
		}
	}
}

// copyFrom makes r a copy of a row of the same width.
func (r *row) copyFrom(src *row) {
	r.reset(0)
	r.copyCells(0, src, 0, src.used)
	r.wrapped = src.wrapped
}

func copyPart[T any](dst []T, size, at int, src []T) []T {
	if dst == nil {
		dst = make([]T, size)
	}
	copy(dst[at:], src)
	return dst
}

// insert opens n blank cells at x, which must not be a tail.
func (r *row) insert(x, n int, p pen) {
	cols := len(r.cells)
	n = min(n, cols-x)
	r.copyCells(x+n, r, x, cols-x-n)
	r.blank(x, x+n, p)
	if isWide(r.cells[cols-1]) {
		r.blank(cols-1, cols, p)
	}
}

// remove closes up n cells at x.
func (r *row) remove(x, n int, p pen) {
	cols := len(r.cells)
	n = min(n, cols-x)
	r.copyCells(x, r, x+n, cols-x-n)
	r.blank(cols-n, cols, p)
	if x > 0 && isWide(r.cells[x-1]) {
		r.blank(x-1, x, p)
	}
	if r.cells[x] == tail {
		r.blank(x, x+1, p)
	}
}

// length is the number of cells up to the end of the last character.
func (r *row) length() int {
	n := r.used
	for n > 0 && r.cells[n-1] == blank {
		n--
	}
	return n
}

// usedEnd is the number of cells up to the last that has a character or a pen.
func (r *row) usedEnd() int {
	n := r.used
	for n > 0 && r.cells[n-1] == blank && r.pen(n-1) == (pen{}) {
		n--
	}
	return n
}

// appendText appends a range of cells as text, with spaces for blanks.
func (r *row) appendText(dst []byte, from, to int) []byte {
	for x := from; x < to; x++ {
		switch c := r.cells[x]; {
		case c == wide && r.runes[x] <= 0xffff:
			u := r.runes[x]
			dst = append(dst, 0xe0|byte(u>>12), 0x80|byte(u>>6)&0x3f, 0x80|byte(u)&0x3f)
			x++
		case c == blank:
			dst = append(dst, ' ')
		case c < narrow:
			dst = append(dst, c)
		case c != tail:
			if dst = utf8.AppendRune(dst, r.runes[x]); isMarked(c) {
				dst = append(dst, r.marks[x]...)
			}
		}
	}
	return dst
}
