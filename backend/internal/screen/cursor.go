package screen

import "slices"

func (s *Screen) control(c byte) {
	s.join = 0
	switch c {
	case '\r':
		s.x = 0
	case '\n', '\v', '\f':
		s.lineFeed()
	case '\b':
		s.backspace()
	case '\t':
		s.tab(1, 1)
	case '\a':
		s.signal(SignalBell, 0, "")
	case 0x0e, 0x0f:
		s.shift(int(0x0f - c))
	default:
		s.drop()
	}
}

func (s *Screen) shift(level int) { s.level, s.charset = level, s.g[level] }

func (s *Screen) lineFeed() {
	if s.wiped = false; s.mode.newline {
		s.x = 0
	}
	if s.y == s.bottom {
		s.scroll(false)
	} else if s.y < s.rows-1 {
		s.y++
		s.lines[s.y].wrapped = false
	}
	s.x = min(s.x, s.cols-1)
}

func (s *Screen) index() {
	if s.restrict(); s.y == s.bottom {
		s.scroll(false)
	} else if s.y < s.rows-1 {
		s.y++
	}
}

func (s *Screen) reverseIndex() {
	if s.restrict(); s.y == s.top {
		s.shiftDown(s.top, 1, s.erased())
	} else if s.y > 0 {
		s.y--
	}
}

func (s *Screen) backspace() {
	if !s.mode.reverseWrap {
		s.restrict()
	}
	if s.x > 0 {
		s.x--
	} else if r := s.lines[s.y]; s.mode.reverseWrap && r.wrapped && s.y > s.top && s.y <= s.bottom {
		r.wrapped = false
		s.x, s.y = s.cols-1, s.y-1
		if s.lines[s.y].cells[s.x] == blank {
			s.x--
		}
	}
}

// restrict brings the cursor onto the screen, or in origin mode into the region.
func (s *Screen) restrict() {
	s.x = max(min(s.x, s.cols-1), 0)
	if s.mode.origin {
		s.y = max(min(s.y, s.bottom), s.top)
	} else {
		s.y = max(min(s.y, s.rows-1), 0)
	}
}

// moveTo counts y from the origin. As in xterm.js, relative moves come through
// here too, and so in origin mode drop by the region's top.
func (s *Screen) moveTo(x, y int) {
	if s.x, s.y = x, y; s.mode.origin {
		s.y += s.top
	}
	s.restrict()
}

func (s *Screen) moveBy(dx, dy int) {
	s.restrict()
	s.moveTo(s.x+dx, s.y+dy)
}

func (s *Screen) moveUp(n int) {
	if s.y >= s.top {
		n = min(n, s.y-s.top)
	}
	s.moveBy(0, -n)
}

func (s *Screen) moveDown(n int) {
	if s.y <= s.bottom {
		n = min(n, s.bottom-s.y)
	}
	s.moveBy(0, n)
}

func (b *buffer) isTab(x int) bool {
	if b.tabs == nil {
		return x%8 == 0
	}
	return x < len(b.tabs) && b.tabs[x]
}

// tab moves n stops in direction dir.
func (s *Screen) tab(n, dir int) {
	if s.x == s.cols {
		return
	}
	for n > 0 && s.x+dir >= 0 && s.x+dir < s.cols {
		if s.x += dir; s.isTab(s.x) {
			n--
		}
	}
}

func (s *Screen) setTab(on bool) {
	if s.x == s.cols {
		s.drop()
		return
	}
	if s.tabs == nil {
		s.tabs = make([]bool, s.cols)
		for x := 0; x < s.cols; x += 8 {
			s.tabs[x] = true
		}
	}
	s.tabs[s.x] = on
}

func (s *Screen) saveCursor() {
	s.saved = savedCursor{min(s.x, s.cols-1), s.y, s.pen, s.g, s.level, s.mode.origin, s.mode.noWrap}
	s.saved.pen.setMore(extra{underline: s.pen.more().underline})
}

func (s *Screen) restoreCursor() {
	old, oldSets := s.pen, s.g
	s.x, s.y, s.pen, s.g = s.saved.x, s.saved.y, s.saved.pen, s.saved.g
	s.mode.origin, s.mode.noWrap = s.saved.origin, s.saved.noWrap
	s.shift(s.saved.level)
	s.pen.setMore(extra{s.pen.more().underline, old.more().link})
	// xterm.js counts the saved row from the start of its own scrollback, and saves
	// only half of an underline and some of the character sets, so the view is told outright.
	s.after()
	s.settle()
	if old.extended() || s.pen.extended() {
		s.sendPen(s.pen)
	}
	for g, c := range s.g {
		if c != oldSets[g] && s.forward {
			s.out.View = appendDesignate(s.out.View, g, c)
		}
	}
}

func (s *Screen) setRegion() {
	top, bottom := s.param(0, 1), min(s.param(1, s.rows), s.rows)
	if bottom > top {
		s.top, s.bottom = top-1, bottom-1
		s.moveTo(0, 0)
	}
}

// erased returns the attr that erased cells take: the pen's background.
func (s *Screen) erased() attr { return s.pen.attr & bgMask }

// scroll moves the region up a row, into the scrollback if it starts at the top.
// wrapping says that the new row will continue the one above.
func (s *Screen) scroll(wrapping bool) {
	lines := s.lines[s.top : s.bottom+1]
	r := lines[0]
	if s.top == 0 && !s.inAlt() {
		s.history.push(r, pick(len(lines) > 1, s.continued(0), wrapping))
	}
	if s.pen.extra != nil && s.pen.extra.link != "" {
		s.linkRows++
	}
	copy(lines, lines[1:])
	lines[len(lines)-1] = r
	r.reset(s.erased())
}

// scrollUp is SU, which keeps the rows as scroll does.
func (s *Screen) scrollUp(n int) {
	if s.top == 0 && !s.inAlt() {
		for y, r := range s.lines[:min(n, s.bottom+1)] {
			s.history.push(r, y < s.bottom && s.continued(y))
		}
	}
	s.shiftUp(s.top, n, s.erased())
}

// partAt notes that row y is being replaced, so that the scrollback's last line can't go on in it.
func (s *Screen) partAt(y int) {
	if y == 0 && !s.inAlt() {
		s.history.open.continued = false
	}
}

// shiftUp deletes n rows at y, and opens as many at the region's bottom.
func (s *Screen) shiftUp(y, n int, bg attr) {
	lines := s.lines[y : s.bottom+1]
	n = min(n, len(lines))
	for _, r := range lines[:n] {
		r.reset(bg)
	}
	rotate(lines, n)
}

// shiftDown opens n rows at y, and deletes as many at the region's bottom.
func (s *Screen) shiftDown(y, n int, bg attr) {
	s.partAt(y)
	lines := s.lines[y : s.bottom+1]
	n = max(len(lines)-n, 0)
	for _, r := range lines[n:] {
		r.reset(bg)
	}
	rotate(lines, n)
}

// rotate moves the first n rows to the end.
func rotate(lines []*row, n int) {
	slices.Reverse(lines[:n])
	slices.Reverse(lines[n:])
	slices.Reverse(lines)
}
