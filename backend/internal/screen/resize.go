package screen

import (
	"math"
	"slices"
)

// maxLent bounds the lines by which a smaller window can stretch the scrollback's limit.
const maxLent = 1000

// Resize changes the size and rewraps the normal screen. The scrollback is
// wrapped as it is read, so its length costs nothing here. Resize reports
// whether the size changed: viewers then need a new snapshot.
func (s *Screen) Resize(cols, rows int) (redraw bool) {
	cols, rows = max(cols, 2), max(rows, 1)
	if cols == s.cols && rows == s.rows {
		return false
	}
	s.resizeNormal(cols, rows)
	if s.inAlt() {
		all := make([]packed, s.rows)
		for y, r := range s.alt.lines {
			all[y] = r.cut(cols)
		}
		over := max(s.alt.y+1-rows, 0)
		s.alt.replace(all[over:], min(s.alt.x, cols-1), s.alt.y-over, cols, rows)
	}
	s.normal.fitState(cols, rows)
	s.alt.fitState(cols, rows)
	s.cols, s.rows, s.join = cols, rows, 0
	return true
}

// SetConPTY says that the program is behind a pseudo console of Windows. That knows no scrollback, and would
// draw over any line that a larger screen took back from it.
func (s *Screen) SetConPTY(behind bool) { s.conPTY = behind }

func (s *Screen) resizeNormal(cols, rows int) {
	b, h := &s.normal, &s.history
	if s.inAlt() {
		b.x = min(b.x, s.cols-1)
	}
	used := max(b.usedRows(), b.y+1)
	before := h.count()
	all, x, y := s.rewrapped(used, cols)
	// A screen that was full stays so.
	for !s.conPTY && used == s.rows && len(all) < rows && h.count() > 0 {
		if len(all) > 0 && !h.open.continued {
			all[0].wrapped = false
		}
		line := h.pop()
		above := line.rows(cols)
		all, y = append(above, all...), y+len(above)
	}
	// The cursor stays on the screen, even if rows below it must go.
	over := max(min(len(all)-rows, y), 0)
	lent := h.lent
	h.lent = maxLent
	r := newRow(cols)
	for i := range over {
		r.unpack(&all[i])
		h.push(r, all[i+1].wrapped)
	}
	h.lent = max(min(lent+h.count()-before, maxLent), h.count()-h.limit, 0)
	b.replace(all[over:], x, y-over, cols, rows)
}

// rewrapped returns the normal screen's first rows at a new width, and the cursor's
// place in them. A line that began in the scrollback is taken out of it.
func (s *Screen) rewrapped(used, cols int) (all []packed, x, y int) {
	b := &s.normal
	if cols == s.cols {
		for _, r := range b.lines[:used] {
			all = append(all, r.cut(cols))
		}
		return all, b.x, b.y
	}
	top, cursor := s.topOf(b), s.placeOf(b, b.x, b.y)
	lines := s.screenLines(b)
	end := s.placeOf(b, 0, used-1).Line + 1
	// A line editor draws its line again, over as many rows as it last took.
	editing := !s.inAlt() && (s.mode.paste || s.shell == atPrompt) && (cursor.Line > top.Line || top.Cell == 0)
	for n, line := range lines.each(lineQuery{to: end, withRuns: true}) {
		if n != cursor.Line {
			all = append(all, line.rows(cols)...)
			continue
		}
		if editing {
			x, y = min(b.x, cols-1), len(all)
			for i, at := range s.places(b) {
				if at.Line == n {
					all = append(all, b.lines[i].cut(cols))
					y += pick(i < b.y, 1, 0)
				}
			}
			continue
		}
		for start, part := range line.wrap(cols) {
			if start <= cursor.Cell {
				// Only just after the text can a wrap be pending.
				pending := cursor.Cell-start == cols && part.offsetOf(cols-1) < len(part.text)
				x, y = min(cursor.Cell-start, pick(pending, cols, cols-1)), len(all)
			}
			all = append(all, part.cloned())
		}
	}
	s.history.truncate(top.Line)
	return all, x, y
}

// rows returns a line's rows at a width.
func (p *packed) rows(cols int) (all []packed) {
	for _, part := range p.wrap(cols) {
		all = append(all, part.cloned())
	}
	return all
}

// cut packs the cells of a row that lie within a margin, and erases the rest.
func (r *row) cut(cols int) packed {
	r.erase(cols, len(r.cells), 0, false)
	return r.pack(nil, nil, math.MaxInt)
}

// usedRows is the number of rows down to the last that has text.
func (b *buffer) usedRows() int {
	n := len(b.lines)
	for n > 0 && b.lines[n-1].length() == 0 {
		n--
	}
	return n
}

// replace gives the buffer new rows, and moves the saved cursor as the cursor moved.
func (b *buffer) replace(all []packed, x, y, cols, rows int) {
	b.lines = newRows(cols, rows)
	for i := range min(len(all), rows) {
		b.lines[i].unpack(&all[i])
	}
	if b.saved != (savedCursor{}) {
		if b.saved.x == b.x && b.saved.y == b.y {
			b.saved.x = x
		}
		b.saved.y += y - b.y
	}
	b.x, b.y = x, y
}

// fitState fits what is not text to a new size. Tab stops go on every eight columns after the last.
func (b *buffer) fitState(cols, rows int) {
	b.top, b.bottom = 0, rows-1
	b.saved.x, b.saved.y = min(b.saved.x, cols-1), max(min(b.saved.y, rows-1), 0)
	if b.tabs == nil {
		return
	}
	b.tabs = slices.Concat(b.tabs, make([]bool, cols))[:cols:cols]
	x := cols - 1
	for x > 0 && !b.tabs[x] {
		x--
	}
	for ; x < cols; x += 8 {
		b.tabs[x] = true
	}
}
