package screen

import (
	"fmt"
	"slices"
)

// Snapshot appends what makes a freshly reset terminal of this size identical
// to the model, with or without the scrollback.
func (s *Screen) Snapshot(dst []byte, scrollback bool) []byte {
	return s.snapshot(dst, scrollback, false)
}

// Checkpoint appends a snapshot with the state that only the host keeps, and
// the unfinished sequence if there is one. A new Screen of this size that is
// given it carries on exactly as this one would.
func (s *Screen) Checkpoint(dst []byte) []byte {
	dst = s.snapshot(dst, true, true)
	if s.state != ground {
		dst = append(dst, s.token...)
	}
	return append(dst, s.partial...)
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
		s.paintBufferState(&p, &s.alt, 0, host)
		p.put("\x1b[?47l\x1b[H")
	}
	if scrollback && s.history.rows > 0 {
		p.cache, p.dst = new(sgrCache), slices.Grow(p.dst, s.history.paintedSize()+4*s.cols*s.rows)
		for row := range s.history.all(true) {
			p.row(row)
		}
	}
	p.screen(s.normal.lines)
	s.paintBufferState(&p, &s.normal, s.history.rows, host)
	if s.inAlt() {
		p.dst = appendCUP(p.dst, 0, s.normal.y) // A resize goes by it.
		p.put("\x1b[?47h\x1b[H")
		p.screen(s.alt.lines)
		s.paintBufferState(&p, &s.alt, 0, host)
	}
	p.dst = s.mode.append(p.dst)
	s.paintCursor(&p)
	return p.dst
}

// paintBufferState sets what each screen has of its own, and leaves the cursor anywhere.
func (s *Screen) paintBufferState(p *painter, b *buffer, base int, host bool) {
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
		p.dst = appendCUP(p.dst, saved.x, max(saved.y-base, 0))
		p.setPen(saved.pen)
		p.dst = append(appendDesignate(p.dst, 0, saved.charset), "\x1b7\x1b(B"...)
		p.setPen(pen{})
		if host {
			p.dst = fmt.Appendf(p.dst, "\x1b]%d;%d\a", oscSavedRow, saved.y)
		}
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
func (s *Screen) paintCursor(p *painter) {
	r := s.lines[s.y]
	x := s.x
	if s.join > 0 || x == s.cols {
		if x--; r.cells[x] == tail {
			x--
		}
	}
	parted := s.charset != s.g[s.level]
	if parted || s.join > 0 {
		s.paintCharsets(p)
	}
	if parted {
		p.put("\x1b8") // It is the saved one, and only this brings it back.
		p.pen = s.saved.pen
		p.dst = appendSGR(p.dst, pen{}, p.pen, true)
	}
	p.dst = s.appendMove(p.dst, x, s.y)
	if s.join > 0 {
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
		}
	}
	if !parted {
		s.paintCharsets(p)
	}
	if p.setPen(s.pen); s.mode.insert {
		p.put("\x1b[4h")
	}
	if x < s.x {
		p.put("\x1b[?25" + pick(s.mode.hidden, "l", "h")) // Any sequence, so that REP has nothing.
	}
}

func (s *Screen) paintCharsets(p *painter) {
	for g, c := range s.g {
		if c != 0 {
			p.dst = appendDesignate(p.dst, g, c)
		}
	}
	if s.level != 0 {
		p.put(shifts[s.level])
	}
}
