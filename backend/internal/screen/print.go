package screen

import "unicode/utf8"

// printASCII prints a run of plain characters with wrapping on and insertion off.
func (s *Screen) printASCII(p []byte) {
	s.join = 1
	// A word in a line of coloured words: too short for copy and fill to pay.
	if r, x, end := s.lines[s.y], s.x, s.x+len(p); r.styled && !r.rich && s.pen.extra == nil &&
		end < s.cols && r.cells[x] != tail && r.cells[end] != tail {
		cells, attrs, a := r.cells[x:end], r.attrs[x:end], s.pen.attr
		for i, c := range p[:len(cells)] {
			cells[i], attrs[i] = c, a
		}
		s.x, r.used = end, max(r.used, end)
		return
	}
	for len(p) > 0 {
		if s.x == s.cols {
			s.wrap()
		}
		r, x := s.lines[s.y], s.x
		if r.cells[x] == tail {
			r.blank(x-1, x, s.pen)
		}
		n := copy(r.cells[x:], p)
		p = p[n:]
		s.printed(r, x, x+n)
	}
}

// printed paints cells that were just written, and moves the cursor past them.
func (s *Screen) printed(r *row, from, to int) {
	s.x = to
	if to < len(r.cells) && r.cells[to] == tail {
		r.cells[to] = blank
		to++
	}
	r.paint(from, to, s.pen)
}

// printText prints at least the character at p[i], if it is whole and
// printable, and returns where it stopped.
func (s *Screen) printText(p []byte, i int) int {
	if s.charset == 0 && !s.mode.insert {
		if next := s.printWithinRow(p, i); next > i {
			return next
		}
	}
	c, size := decode(p[i:])
	if size > 0 {
		s.at, s.end = i, i+size
		s.print(c)
	}
	return i + size
}

// printWithinRow prints characters for as long as they fit on the row as they are.
func (s *Screen) printWithinRow(p []byte, i int) int {
	r, x := s.lines[s.y], s.x
	if x == s.cols || r.cells[x] == tail {
		return i
	}
	r.needRunes()
	cells, runes, w := r.cells, r.runes, 0
	for i < len(p) && x < len(cells) {
		b := p[i]
		if b-' ' < 0x7f-' ' {
			cells[x] = b
			i, x, w = i+1, x+1, 1
			continue
		}
		var c rune
		size := 3
		// Most of the world's text is three bytes that need no further check.
		if b-0xe1 < 0xed-0xe1 && i+2 < len(p) && p[i+1]&0xc0 == 0x80 && p[i+2]&0xc0 == 0x80 {
			c = rune(b&0xf)<<12 | rune(p[i+1]&0x3f)<<6 | rune(p[i+2]&0x3f)
		} else if c, size = decode(p[i:]); size == 0 {
			break
		}
		width := runeWidth(c)
		if width == 0 || x+width > len(cells) || s.joinerSent || c >= 0x1f1e6 && clings(c) {
			break
		}
		if cells[x], runes[x] = narrow, c; width == 2 {
			cells[x], cells[x+1] = wide, tail
		}
		i, x, w = i+size, x+width, width
	}
	if w > 0 {
		s.printed(r, s.x, x)
		s.join = w
	}
	return i
}

// print prints one character, the current token, in any mode.
func (s *Screen) print(c rune) {
	repeatable := true
	if s.charset != 0 && c < utf8.RuneSelf {
		if to := charsets[s.charset][c]; to != 0 && to != c {
			// A snapshot could not print it again if it is itself translated.
			c, repeatable = to, to >= utf8.RuneSelf
		}
	}
	r, w := s.lines[s.y], runeWidth(c)
	if c >= utf8.RuneSelf && s.extend(c) {
		return
	}
	if w == 0 {
		if !r.mark(s.x, c) {
			s.drop()
			s.join = 0
		} else if c == joiner {
			s.joinerSent = true
		} else if c == emojiSelector {
			r.loose = true
		}
		return
	}
	s.join = 0
	if s.x+w > s.cols && s.mode.noWrap {
		// Left alone, xterm.js would keep half of a wide character.
		if w == 2 {
			s.drop()
			s.settle()
			return
		}
		if s.x = s.cols - 1; r.cells[s.x] == tail {
			s.before()
			s.settle()
		}
	}
	s.makeRoom(w)
	r, s.joinerSent = s.lines[s.y], false
	if s.mode.insert {
		r.insert(s.x, w, s.pen)
	}
	r.put(s.x, c, w)
	s.printed(r, s.x, s.x+w)
	if repeatable {
		s.join = w
	}
}

// makeRoom readies the cursor for a character of width w, on the next row if need be.
func (s *Screen) makeRoom(w int) {
	r, x := s.lines[s.y], s.x
	if x < s.cols && r.cells[x] == tail {
		r.blank(x-1, x+1, s.pen)
	}
	if x+w > s.cols {
		r.blank(x, s.cols, s.pen)
		if s.wrap(); s.rows == 1 {
			r.blank(x, s.cols, s.pen) // xterm.js does it last, to the row that it has just reused.
		}
	}
}

func (s *Screen) wrap() {
	s.x = 0
	if s.y == s.bottom {
		s.scroll(true)
	} else if s.y < s.rows-1 {
		s.y++
	}
	s.lines[s.y].wrapped = true
}

// repeat is REP. It prints at most a screenful, without wrapping at most the
// rest of the row, and no part of a cluster.
func (s *Screen) repeat() {
	limit := 0
	r, x := s.lines[s.y], s.x-s.join
	if s.join > 0 && !isMarked(r.cells[x]) && (r.cells[x] < narrow || !clings(r.runes[x])) {
		if limit = s.cols * s.rows / s.join; s.mode.noWrap {
			limit = (s.cols - s.x) / s.join
		} else if s.mode.insert {
			limit = s.cols // Each insertion moves the whole row.
		}
	}
	if limit == 0 {
		s.drop()
		return
	}
	c := rune(r.cells[x])
	if c >= narrow {
		c = r.runes[x]
	}
	for range s.count(limit, 'b') {
		s.print(c)
	}
}
