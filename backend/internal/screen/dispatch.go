package screen

// Prefixes and intermediates, as they stand above a final byte.
const (
	private = '?' << 8
	greater = '>' << 8
	space   = ' ' << 8
)

// csi executes a control sequence other than SGR.
func (s *Screen) csi(id int) {
	first, n := int(s.params[0]), s.param(0, 1)
	switch id {
	case 'A':
		s.moveUp(n)
	case 'B':
		s.moveDown(n)
	case 'C', 'a':
		s.moveBy(n, 0)
	case 'D':
		s.moveBy(-n, 0)
	case 'E':
		s.moveDown(n)
		s.x = 0
	case 'F':
		s.moveUp(n)
		s.x = 0
	case 'G', '`':
		s.moveTo(n-1, s.y)
	case 'H', 'f':
		s.moveTo(s.param(1, 1)-1, n-1)
	case 'd':
		s.moveTo(s.x, n-1)
	case 'e':
		s.moveBy(0, n)
	case 'I':
		s.tab(s.count(s.cols, 'I'), 1)
	case 'Z':
		s.tab(s.count(s.cols, 'Z'), -1)
	case 'g':
		switch first {
		case 0:
			s.setTab(false)
		case 3:
			s.tabs = make([]bool, s.cols)
		}
	case 'J', private | 'J':
		s.eraseDisplay(first, id != 'J')
	case 'K', private | 'K':
		s.eraseLine(first, id != 'K')
	case 'X':
		s.restrict()
		s.lines[s.y].erase(s.x, s.x+n, s.erased(), false)
	case '@':
		s.restrict()
		s.insertBlanks(s.x, s.y, n)
	case 'P':
		s.restrict()
		s.lines[s.y].remove(s.x, n, pen{attr: s.erased()})
	case 'L':
		if s.restrict(); s.inRegion() {
			s.shiftDown(s.y, s.count(s.rows, 'L'), s.erased())
			s.x = 0
		}
	case 'M':
		if s.restrict(); s.inRegion() {
			s.partAt(s.y)
			s.shiftUp(s.y, s.count(s.rows, 'M'), s.erased())
			s.x = 0
		}
	case 'S':
		s.scrollUp(s.count(s.rows, 'S'))
	case 'T':
		s.shiftDown(s.top, s.count(s.rows, 'T'), 0)
	case space | '@', space | 'A':
		s.shiftColumns(0, id == space|'A')
	case '\''<<8 | '}', '\''<<8 | '~':
		s.shiftColumns(s.x, id&0xff == '}')
	case 'b':
		s.repeat()
	case 'r':
		s.setRegion()
	case 's':
		s.saveCursor()
	case 'u':
		s.restoreCursor()
	case 'h', 'l', private | 'h', private | 'l':
		s.setModes(id&private != 0, id&0xff == 'h')
	case '!'<<8 | 'p':
		old := s.saved
		s.softReset()
		if old.origin || old.noWrap || old.level != 0 || old.g != s.g {
			// xterm.js would keep these with the saved cursor.
			s.after()
			s.send("\x1b[H\x1b7")
			s.settle()
		}
	case space | 'q':
		if first <= 6 {
			s.mode.cursorStyle = first
		} else {
			s.drop()
		}
	case '"'<<8 | 'q':
		switch first {
		case 1:
			s.pen.attr |= protected
		case 0, 2:
			s.pen.attr &^= protected
		}
	case greater | 'u', '<'<<8 | 'u', '='<<8 | 'u':
		s.drop()
		s.setKitty(byte(id >> 8))
	default:
		s.drop()
		s.query(id)
	}
	s.checkPendingWrap()
}

// esc executes an escape sequence that opens no string.
func (s *Screen) esc(intermediate int, final byte) {
	switch intermediate<<8 | int(final) {
	case '7':
		s.saveCursor()
	case '8':
		s.restoreCursor()
	case 'D':
		s.index()
	case 'E':
		s.x = 0
		s.index()
	case 'H':
		s.setTab(true)
	case 'M':
		s.reverseIndex()
	case '=', '>':
		s.mode.appKeypad = final == '='
	case 'c':
		old := s.mode
		s.useAlt(false)
		s.keepScreen()
		s.eraseRows(s.lines, false)
		s.eraseHistory()
		s.reset()
		// The blink is a setting of the view's, which no reset puts back.
		s.mode.blink = old.blink
		if s.after(); old.hidden || old.newline {
			s.send("\x1b[?25h\x1b[20l") // xterm.js would keep these too.
		}
	case '~':
		s.shift(1)
	case 'n', '}':
		s.shift(2)
	case 'o', '|':
		s.shift(3)
	case '%'<<8 | '@', '%'<<8 | 'G':
		s.g[0] = 0
		s.shift(0)
	case '#'<<8 | '8':
		s.alignmentPattern()
	default:
		s.designate(intermediate, charset(final))
	}
}

func (s *Screen) designate(intermediate int, c charset) {
	var g int
	switch intermediate {
	case '(', ')', '*', '+':
		g = intermediate - '('
	case '-', '.':
		g = intermediate - ','
	default:
		s.drop()
		return
	}
	if c == 'B' {
		c = 0
	} else if charsets[c] == nil {
		s.drop()
		return
	}
	if s.g[g] = c; g == s.level {
		s.charset = c
	}
}
