package screen

func (s *Screen) inRegion() bool { return s.y >= s.top && s.y <= s.bottom }

func (s *Screen) eraseLine(how int, selective bool) {
	r, from, to := s.lines[s.y], 0, s.cols
	switch how {
	case 0:
		from = s.x
	case 1:
		to = s.x + 1
	case 2:
	default:
		return
	}
	r.erase(from, to, s.erased(), selective)
	if how != 1 && from == 0 {
		r.wrapped = false
	}
}

func (s *Screen) eraseRows(lines []*row, selective bool) {
	for _, r := range lines {
		if selective {
			r.erase(0, s.cols, s.erased(), true)
			r.wrapped = false
		} else {
			r.reset(s.erased())
		}
	}
}

func (s *Screen) eraseDisplay(how int, selective bool) {
	switch how {
	case 0:
		s.eraseLine(0, selective)
		s.eraseRows(s.lines[s.y+1:], selective)
	case 1:
		s.eraseLine(1, selective)
		s.lines[s.y].wrapped = false
		s.eraseRows(s.lines[:s.y], selective)
		if s.x < s.cols-1 {
			break
		}
		if s.y < s.rows-1 {
			s.lines[s.y+1].wrapped = false
			break
		}
		// From the last column xterm.js unwraps the row below, and on the last row its first.
		s.drop()
		if s.send("\r"); selective {
			s.send("\x1b[?1J\x1b[?2K")
		} else {
			s.send("\x1b[1J\x1b[2K")
		}
		s.settle()
	case 2:
		if !selective {
			s.keepScreen()
		}
		s.wiped = false
		s.eraseRows(s.lines, selective)
	case 3:
		if !s.inAlt() {
			s.eraseHistory()
		}
	}
}

// insertBlanks opens n cells at column x of row y.
func (s *Screen) insertBlanks(x, y, n int) {
	r := s.lines[y]
	if r.cells[x] == tail {
		// xterm.js would push the tail along, alone.
		r.erase(x, x+1, s.erased(), false)
		s.before()
		s.sendMove(x, y)
		s.send("\x1b[X")
		s.sendMove(s.x, s.y)
	}
	r.insert(x, n, pen{attr: s.erased()})
}

// shiftColumns inserts or deletes columns at x throughout the region.
func (s *Screen) shiftColumns(x int, insert bool) {
	if !s.inRegion() {
		return
	}
	x %= s.cols // A pending wrap counts as column 0 in xterm.js.
	for y := s.top; y <= s.bottom; y++ {
		if insert {
			s.insertBlanks(x, y, s.param(0, 1))
		} else {
			s.lines[y].remove(x, s.param(0, 1), pen{attr: s.erased()})
		}
		s.lines[y].wrapped = false
	}
}

// alignmentPattern is DECALN, which fills the screen with the letter E.
func (s *Screen) alignmentPattern() {
	p := pen{attr: s.pen.attr &^ underlineMask}
	s.moveTo(0, 0)
	for _, r := range s.lines {
		r.reset(0)
		fill(r.cells, 'E')
		r.paint(0, s.cols, p)
	}
	// xterm.js would fill with half an underline, and from the origin to beyond the screen.
	if s.pen.extended() || s.mode.origin {
		s.drop()
		s.sendLink("")
		s.sendPen(p)
		s.send(pick(s.mode.origin, "\x1b[?6l\x1b#8\x1b[?6h", "\x1b#8"))
		s.sendPen(s.pen)
		s.sendLink(s.pen.more().link)
	}
}

// checkPendingWrap ends a pending wrap that a snapshot could not recreate: it
// takes a character in the last column, or a row that was erased whole.
func (s *Screen) checkPendingWrap() {
	r := s.lines[s.y]
	if s.x < s.cols || r.cells[s.cols-1] != blank {
		return
	}
	if r.length() > 0 || r.penEnd(0, s.cols) < s.cols || !r.pen(0).erasable() {
		s.after()
		s.settle()
	}
}
