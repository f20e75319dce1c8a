package screen

import (
	"math"
	"slices"
)

// Resize changes the size, and rewraps the normal screen and its scrollback as
// xterm.js does: all but the cursor's line, which its program will draw again.
//
// It reports whether viewers need a new snapshot, because xterm.js is known to
// damage this content or to keep cells out of sight when it resizes.
func (s *Screen) Resize(cols, rows int) (redraw bool) {
	cols, rows = max(cols, 2), max(rows, 1)
	if cols == s.cols && rows == s.rows {
		return false
	}
	z := resizer{oldCols: s.cols, oldRows: s.rows, cols: cols, rows: rows, scratch: newRow(s.cols)}
	z.resize(&s.normal, &s.history, true)
	if s.inAlt() {
		z.resize(&s.alt, &history{}, false)
		z.redraw = z.redraw || cols < s.cols
	} else {
		s.alt.bottom, s.shrunk = rows-1, s.shrunk || rows < s.rows
		s.alt.saved.x = min(s.alt.saved.x, cols-1)
		s.alt.saved.y = min(s.alt.saved.y, rows-1)
	}
	s.cols, s.rows, s.join = cols, rows, 0
	return z.redraw
}

// A resizer works on one buffer at a time, as a list of packed rows of which
// the first base are scrollback.
type resizer struct {
	oldCols, oldRows, cols, rows int
	scratch                      *row // oldCols wide
	redraw                       bool

	*buffer
	all      []packed
	base     int
	capacity int
	arena    packed // holds the text and runs of all
}

func (z *resizer) keep(p packed) packed {
	if cap(z.arena.text)-len(z.arena.text) < len(p.text)+len(p.runs) {
		z.arena.text = make([]byte, 0, max(blockSize, len(p.text)+len(p.runs)))
	}
	i := len(z.arena.text)
	z.arena.text = append(append(z.arena.text, p.text...), p.runs...)
	p.text, p.runs = z.arena.text[i:i+len(p.text)], z.arena.text[i+len(p.text):]
	return p
}

func (z *resizer) pack(r *row) packed {
	p := r.pack(z.arena.runs[:0], nil, math.MaxInt)
	z.arena.runs = p.text
	return z.keep(p)
}

func (z *resizer) resize(b *buffer, h *history, reflow bool) {
	z.buffer, z.base, z.capacity = b, h.rows, h.limit+z.rows
	z.all = make([]packed, 0, h.rows+max(z.oldRows, z.rows))
	for p := range h.all(true) {
		z.all = append(z.all, z.keep(*p))
	}
	for _, r := range b.lines {
		z.all = append(z.all, z.pack(r))
	}
	y := z.y
	z.changeRows()
	z.x, z.saved.x = min(z.x, z.cols-1), min(z.saved.x, z.cols-1)
	z.top, z.bottom = 0, z.rows-1
	z.changeTabs()
	if reflow && z.cols > z.oldCols {
		z.widen()
	} else if reflow && z.cols < z.oldCols {
		z.narrow()
	}

	if len(z.all) != z.base+z.rows {
		z.redraw = true
		for len(z.all) < z.rows {
			z.all = append(z.all, packed{})
		}
		z.base = len(z.all) - z.rows
	}
	z.saved.y = max(min(z.saved.y+z.y-y, z.rows-1), 0)
	h.clear()
	h.burst = 0
	b.lines = newRows(z.cols, z.rows)
	for i, p := range z.all {
		if p.cells > z.cols {
			p = z.cut(&p)
		}
		if i < z.base {
			h.pushPacked(p)
		} else {
			b.lines[i-z.base].unpack(&p)
		}
	}
}

func (z *resizer) changeRows() {
	for n := z.oldRows; n < z.rows; n++ {
		if z.base > 0 && len(z.all) <= z.base+z.y+1 {
			z.base--
			z.y++
		} else {
			z.all = append(z.all, packed{})
		}
	}
	for n := z.oldRows; n > z.rows; n-- {
		if len(z.all) > z.base+z.y+1 {
			z.all = z.all[:len(z.all)-1]
		} else {
			z.base++
			z.y--
		}
	}
	if over := len(z.all) - z.capacity; over > 0 {
		z.all, z.base = z.all[over:], z.base-over
	}
}

// changeTabs adds a stop every eight columns after the last one.
func (z *resizer) changeTabs() {
	if z.tabs == nil {
		return
	}
	z.redraw = true // xterm.js remembers stops beyond the margin.
	tabs := make([]bool, z.cols)
	copy(tabs, z.tabs)
	x := z.cols - 1
	for x > 0 && !tabs[x] {
		x--
	}
	for ; x < z.cols; x += 8 {
		tabs[x] = true
	}
	z.tabs = tabs
}

// cut drops the cells of a row that lie beyond the new margin.
func (z *resizer) cut(p *packed) packed {
	r := z.scratch
	r.unpack(p)
	z.redraw = z.redraw || r.cells[z.cols] == tail
	r.erase(z.cols, z.oldCols, 0, false)
	return z.pack(r)
}

// lineEnd returns the end of the rows that continue row i.
func (z *resizer) lineEnd(i int) int {
	for i++; i < len(z.all) && z.all[i].wrapped; {
		i++
	}
	return i
}

func (z *resizer) widen() {
	out := make([]packed, 0, len(z.all))
	for i, end, cursor := 0, 0, z.base+z.y; i < len(z.all); i = end {
		if end = z.lineEnd(i); end == i+1 || cursor >= i && cursor < end {
			out = append(out, z.all[i:end]...)
			continue
		}
		start := len(out)
		out = z.rewrap(out, z.all[i:end])
		for len(out) > start+1 && len(out[len(out)-1].text) == 0 {
			out = out[:len(out)-1]
		}
	}
	removed := len(z.all) - len(out)
	for range removed {
		if z.base > 0 {
			z.base--
			continue
		}
		if z.y = max(z.y-1, 0); len(out) < z.rows {
			out = append(out, packed{})
		}
	}
	z.all = out
}

// narrow goes from the bottom up, as xterm.js does: the screen first gives up
// its rows below the cursor, and then scrolls.
func (z *resizer) narrow() {
	var reversed, line []packed
	length, added := len(z.all), 0 // as xterm.js counts them on its way
	for end, i := length, 0; end > 0; end = i {
		if end > length {
			i = length
			continue
		}
		for i = end - 1; i > 0 && z.all[i].wrapped; {
			i--
		}
		old, cursor := z.all[i:end], z.base+z.y
		line = append(line[:0], old...)
		moves := len(old) > 1 || old[0].wrapped || z.overflows(&old[0])
		if moves && (cursor < i || cursor >= end) {
			line = z.rewrap(line[:0], old)
			for len(line) < len(old) {
				line, z.redraw = append(line, packed{wrapped: true}), true
			}
			more := len(line) - len(old)
			// With the scrollback full, xterm.js writes rows before its start.
			z.redraw = z.redraw || more > 0 && len(reversed) < z.capacity && len(reversed)+more > z.capacity
			added += more
			length = z.makeRoom(more, length, added)
		} else if moves && cursor >= i && cursor < end && added > 0 {
			z.redraw = true // The cursor has moved, so this may not be its line.
		}
		for _, p := range slices.Backward(line) {
			reversed = append(reversed, p)
		}
	}
	z.all = z.place(reversed, length+added)
}

func (z *resizer) overflows(p *packed) bool {
	if p.cells <= z.cols || len(p.runs) == 0 {
		return p.cells > z.cols
	}
	z.scratch.unpack(p)
	return z.scratch.length() > z.cols
}

// makeRoom moves the cursor or the screen for a line that has grown by more
// rows, and returns how many of the old rows are left.
func (z *resizer) makeRoom(more, length, added int) int {
	trimmed := max(0, pick(z.base == 0 && z.y != length-1, z.y, length)-z.capacity+more)
	for range more - trimmed {
		switch {
		case z.base == 0 && z.y < z.rows-1:
			z.y++
			length--
		case z.base == 0 || z.base < min(z.capacity, length+added)-z.rows:
			z.base++
		}
	}
	return length
}

// place puts the rows back in order, and keeps the last that fit of the first total.
func (z *resizer) place(reversed []packed, total int) []packed {
	slices.Reverse(reversed)
	total = min(total, len(reversed))
	for _, p := range reversed[total:] {
		z.redraw = z.redraw || p.wrapped
	}
	return reversed[max(total-z.capacity, 0):total]
}

// rewrap appends the rows of one line at the new width.
func (z *resizer) rewrap(out, line []packed) []packed {
	src, dst, x := z.scratch, newRow(z.cols), 0
	dst.wrapped = line[0].wrapped
	for i := range line {
		src.unpack(&line[i])
		n := z.oldCols
		if i == len(line)-1 {
			// xterm.js leaves what follows the text where it was.
			n = src.length()
			z.redraw = z.redraw || line[i].cells > n
		} else if src.cells[n-1] == blank && startsWide(&line[i+1]) {
			n--
		}
		// xterm.js mixes up the marks of the cells that it moves.
		z.redraw = z.redraw || src.unicode && slices.ContainsFunc(src.cells, isMarked)
		for from := 0; from < n; {
			take := min(n-from, z.cols-x)
			if take > 0 && isWide(src.cells[from+take-1]) {
				take--
			}
			if take == 0 {
				out, x = append(out, z.pack(dst)), 0
				dst.reset(0)
				dst.wrapped = true
				continue
			}
			dst.copyCells(x, src, from, take)
			x, from = x+take, from+take
		}
	}
	return append(out, z.pack(dst))
}

func startsWide(p *packed) bool {
	c, size := decode(p.text)
	return size > 0 && runeWidth(c) == 2
}
