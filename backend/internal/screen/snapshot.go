package screen

import (
	"fmt"
	"math"
	"slices"
)

// Snapshot appends what makes a freshly reset terminal of this size identical
// to the model, with or without the scrollback.
func (s *Screen) Snapshot(dst []byte, scrollback bool) []byte {
	return s.snapshot(dst, scrollback, false)
}

func (s *Screen) snapshot(dst []byte, scrollback, host bool) []byte {
	p := painter{dst: s.appendColors(dst), cols: s.cols, rows: s.rows}
	if host {
		for _, title := range s.titles {
			p.put("\x1b]2;" + title + "\a\x1b[22t")
		}
		if s.title != "" || len(s.titles) > 0 {
			p.put("\x1b]2;" + s.title + "\a")
		}
	}
	if !s.inAlt() && s.alt.saved != (savedCursor{}) {
		p.put("\x1b[?47h")
		s.paintBufferState(&p, &s.alt, host)
		p.put("\x1b[?47l\x1b[H")
	}
	// A first row can be wrapped with nothing above it, and keeps that when it moves down.
	top := s.normal.lines[0]
	topWrapped := top.wrapped && s.rows > 1
	if scrollback && s.history.count() > 0 {
		topWrapped = s.history.joins(top)
		p.cache, p.dst = new(sgrCache), slices.Grow(p.dst, s.history.paintedSize()+4*s.cols*s.rows)
		for _, line := range s.history.each(lineQuery{to: math.MaxInt64, withRuns: true}) {
			for _, row := range line.wrap(s.cols) {
				p.row(row)
			}
		}
	}
	p.screen(s.normal.lines, topWrapped)
	s.paintBufferState(&p, &s.normal, host)
	if s.inAlt() {
		p.dst = appendCUP(p.dst, min(s.normal.x, s.cols-1), s.normal.y) // A resize goes by it.
		p.put("\x1b[?47h\x1b[H")
		p.screen(s.alt.lines, s.alt.lines[0].wrapped && s.rows > 1)
		s.paintBufferState(&p, &s.alt, host)
	}
	if host {
		p.dst = appendState(s.appendMarks(p.dst), "end")
	}
	p.dst = s.mode.append(p.dst)
	if flags := s.kittyFlags(); flags != 0 && !host {
		p.dst = appendKitty(p.dst, flags)
	}
	s.paintCursor(&p, host && s.mode.noClusters)
	return p.dst
}

// paintBufferState sets what each screen has of its own, and leaves the cursor anywhere.
func (s *Screen) paintBufferState(p *painter, b *buffer, host bool) {
	if b.tabs != nil {
		p.put("\x1b[3g")
		for x, on := range b.tabs {
			if on {
				p.column(x)
				p.put("\x1bH")
			}
		}
	}
	if saved := b.saved; saved != (savedCursor{}) {
		p.savedCursor(saved)
	}
	if b.top != 0 || b.bottom != s.rows-1 {
		p.dst = fmt.Appendf(p.dst, "\x1b[%d;%dr", b.top+1, b.bottom+1)
	}
	if host {
		for _, flags := range b.kitty {
			p.dst = fmt.Appendf(p.dst, "\x1b[>%du", flags)
		}
	}
}

// append appends the modes that differ from a reset terminal's.
func (m *modes) append(dst []byte) []byte {
	// A reset leaves these two as they were in xterm.js.
	dst = appendMode(appendMode(dst, "?", 25, !m.hidden), "", 20, m.newline)
	for _, n := range [...]int{1, 6, 7, 45, 66, 1004, 2004, 2026} {
		if flag, inverted := m.flag(n); *flag {
			dst = appendMode(dst, "?", n, !inverted)
		}
	}
	for _, n := range [...]int{m.mouse, m.mouseEncoding} {
		if n != 0 {
			dst = appendMode(dst, "?", n, true)
		}
	}
	if m.blink != 0 {
		dst = appendMode(dst, "?", 12, m.blink == 'h')
	}
	if m.cursorStyle != 0 {
		dst = append(appendCSI(dst, m.cursorStyle, ' '), 'q')
	}
	return dst
}

// paintCursor sets the cursor and all that decides how the next character is
// printed. Only printing can leave a wrap pending or something for REP to
// repeat, so then the character before the cursor is printed again.
func (s *Screen) paintCursor(p *painter, noClusters bool) {
	r := s.lines[s.y]
	x := s.x
	if s.join > 0 || x == s.cols {
		if x--; r.cells[x] == tail {
			x--
		}
	}
	if s.join > 0 {
		p.charsets(s.g, s.level)
	}
	p.dst = s.appendMove(p.dst, x, s.y)
	if s.join > 0 {
		if noClusters {
			p.put("\x1b[?2027l")
		}
		if p.setPen(s.pen); s.mode.insert {
			p.csi(s.join, 'P')
			p.put("\x1b[4h")
		}
		p.dst = r.appendText(p.dst, x, s.x)
		return
	}
	if x < s.x {
		p.setPen(r.pen(x))
		if p.dst = r.appendText(p.dst, x, s.x); r.cells[x] == blank {
			p.put("\x1b[1K")
		} else if r.unwidened(x) {
			p.dst = slices.Insert(p.dst, len(p.dst)-len(r.marks[x]), []byte(separator)...)
		}
	}
	if noClusters {
		p.put("\x1b[?2027l")
	}
	p.charsets(s.g, s.level)
	if p.setPen(s.pen); s.mode.insert {
		p.put("\x1b[4h")
	}
	if x < s.x {
		p.put("\x1b[?25" + pick(s.mode.hidden, "l", "h")) // Any sequence, so that REP has nothing.
	}
}

// charsets designates and shifts, from the default state.
func (p *painter) charsets(sets [4]charset, level int) {
	for g, c := range sets {
		if c != 0 {
			p.dst = appendDesignate(p.dst, g, c)
		}
	}
	if level != 0 {
		p.put(shifts[level])
	}
}

// savedCursor takes on a state, saves it, and goes back to the default one.
func (p *painter) savedCursor(saved savedCursor) {
	p.put(pick(saved.origin, "\x1b[?6h", "") + pick(saved.noWrap, "\x1b[?7l", ""))
	p.dst = appendCUP(p.dst, saved.x, saved.y)
	p.setPen(saved.pen)
	p.charsets(saved.g, saved.level)
	p.put("\x1b7")
	for g, c := range saved.g {
		if c != 0 {
			p.dst = appendDesignate(p.dst, g, 0)
		}
	}
	p.put(pick(saved.level != 0, shifts[0], "") + pick(saved.origin, "\x1b[?6l", "") + pick(saved.noWrap, "\x1b[?7h", ""))
	p.setPen(pen{})
}
