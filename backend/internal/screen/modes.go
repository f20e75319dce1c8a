package screen

// modes is zero for a fresh terminal.
type modes struct {
	insert, newline, origin, noWrap, reverseWrap bool
	appCursor, appKeypad, paste, focus           bool
	hidden, synchronized, noClusters             bool

	mouse, mouseEncoding int  // the number of the mode that is on, or 0
	cursorStyle          int  // as DECSCUSR gave it
	blink                byte // the final byte that last set mode 12, or 0
}

// flag returns the DEC private mode n if it is a plain switch.
func (m *modes) flag(n int) (flag *bool, inverted bool) {
	switch n {
	case 1:
		return &m.appCursor, false
	case 6:
		return &m.origin, false
	case 7:
		return &m.noWrap, true
	case 25:
		return &m.hidden, true
	case 45:
		return &m.reverseWrap, false
	case 66:
		return &m.appKeypad, false
	case 1004:
		return &m.focus, false
	case 2004:
		return &m.paste, false
	case 2026:
		return &m.synchronized, false
	}
	return nil, false
}

// setModes gives the view each known mode in a sequence of its own.
func (s *Screen) setModes(dec, on bool) {
	s.drop()
	for _, p := range s.params[:s.n] {
		switch n := int(p); {
		case dec:
			s.setPrivateMode(n, on)
		case n == 4:
			s.mode.insert = on
			s.sendMode("", n, on)
		case n == 20:
			s.mode.newline = on
			s.sendMode("", n, on)
		}
	}
}

func (s *Screen) sendMode(prefix string, n int, on bool) {
	if s.forward {
		s.out.View = appendMode(s.out.View, prefix, n, on)
	}
}

func appendMode(dst []byte, prefix string, n int, on bool) []byte {
	return append(appendInt(append(append(dst, esc, '['), prefix...), n), pick[byte](on, 'h', 'l'))
}

func (s *Screen) setPrivateMode(n int, on bool) {
	switch n {
	case 2:
		if !on {
			return
		}
		s.g, s.charset = [4]charset{}, 0
	case 2027:
		s.mode.noClusters = !on // Viewers always join, and are told where not to.
		return
	case 12:
		s.mode.blink = pick[byte](on, 'h', 'l')
	case 9, 1000, 1002, 1003:
		s.mode.mouse = pick(on, n, 0)
	case 1006, 1016:
		s.mode.mouseEncoding = pick(on, n, 0)
	case 47, 1047, 1048, 1049:
		// xterm.js swaps its keyboard flags even where the screen stays, so it gets none to swap.
		if s.kittyFlags() != 0 {
			s.sendKitty(0)
		}
		s.sendMode("?", n, on)
		if on && n >= 1048 {
			s.saveCursor()
		}
		switched := n != 1048 && s.useAlt(on)
		if !on && n >= 1048 {
			s.restoreCursor()
		} else if switched && s.mode.origin && !s.inRegion() {
			s.settle()
		}
		if flags := s.kittyFlags(); flags != 0 {
			s.sendKitty(flags)
		}
		return
	default:
		flag, inverted := s.mode.flag(n)
		if flag == nil {
			return
		}
		if *flag = on != inverted; n == 6 {
			s.moveTo(0, 0)
		}
	}
	s.sendMode("?", n, on)
}

// useAlt changes screen, if need be. The cursor keeps its place.
func (s *Screen) useAlt(on bool) bool {
	if on == s.inAlt() {
		return false
	}
	x, y := s.x, s.y
	if on {
		s.buffer = &s.alt
		s.lines = newRows(s.cols, s.rows)
		s.eraseRows(s.lines, false)
	} else {
		s.alt = buffer{bottom: s.rows - 1, saved: s.alt.saved}
		s.buffer = &s.normal
	}
	s.x, s.y = x, y
	return true
}

func (s *Screen) softReset() {
	m := s.mode
	s.mode = modes{newline: m.newline, mouse: m.mouse, mouseEncoding: m.mouseEncoding, blink: m.blink}
	s.top, s.bottom = 0, s.rows-1
	s.pen, s.charset, s.g, s.level = pen{}, 0, [4]charset{}, 0
	s.saved, s.normal.kitty, s.alt.kitty = savedCursor{}, nil, nil
}
