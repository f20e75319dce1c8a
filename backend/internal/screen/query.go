package screen

import (
	"bytes"
	"slices"
)

const maxTitleStack = 10

// query answers a control sequence that asks something, and ignores any other.
func (s *Screen) query(id int) {
	first := int(s.params[0])
	switch id {
	case 'c':
		if first == 0 {
			s.reply("\x1b[?1;2c")
		}
	case greater | 'c':
		if first == 0 {
			s.reply("\x1b[>0;276;0c")
		}
	case greater | 'q':
		if first == 0 {
			s.reply("\x1bP>|Berth\x1b\\")
		}
	case 'n', private | 'n':
		x, y := s.Cursor()
		if s.mode.origin {
			y -= s.top
		}
		if first == 6 {
			s.reply("\x1b[%s%d;%dR", pick(id == 'n', "", "?"), y+1, x+1)
		} else if first == 5 && id == 'n' {
			s.reply("\x1b[0n")
		}
	case '$'<<8 | 'p':
		s.reply("\x1b[%d;%d$y", first, s.ansiModeStatus(first))
	case '?'<<16 | '$'<<8 | 'p':
		s.reply("\x1b[?%d;%d$y", first, s.privateModeStatus(first))
	case private | 'u':
		s.reply("\x1b[?%du", s.kittyFlags())
	case 't':
		s.windowOp(first)
	}
}

// The answers to DECRQM.
const (
	modeUnknown = iota
	modeSet
	modeReset
	modeAlwaysSet
	modeAlwaysReset
)

func status(on bool) int { return pick(on, modeSet, modeReset) }

func (s *Screen) ansiModeStatus(n int) int {
	switch n {
	case 2:
		return modeAlwaysReset
	case 4:
		return status(s.mode.insert)
	case 12:
		return modeAlwaysSet
	case 20:
		return status(s.mode.newline)
	}
	return modeUnknown
}

func (s *Screen) privateModeStatus(n int) int {
	if flag, inverted := s.mode.flag(n); flag != nil {
		return status(*flag != inverted)
	}
	switch n {
	case 8:
		return modeAlwaysSet
	case 12:
		return status(s.mode.blink == 'h')
	case 9, 1000, 1002, 1003:
		return status(s.mode.mouse == n)
	case 1006, 1016:
		return status(s.mode.mouseEncoding == n)
	case 47, 1047, 1049:
		return status(s.inAlt())
	case 2027:
		return status(!s.mode.noClusters)
	case 1048:
		return modeSet
	case 67, 1005, 1015:
		return modeAlwaysReset
	}
	return modeUnknown
}

// windowOp reports the size and keeps the stack of titles. The title itself is
// never reported: that would let output type into the program.
func (s *Screen) windowOp(op int) {
	ofTitle := s.param(1, 2) == 2
	width, height := s.pixelSize()
	switch {
	case op == 14:
		s.reply("\x1b[4;%d;%dt", height, width)
	case op == 16:
		s.reply("\x1b[6;%d;%dt", height/s.rows, width/s.cols)
	case op == 18:
		s.reply("\x1b[8;%d;%dt", s.rows, s.cols)
	case op == 22 && ofTitle:
		if len(s.titles) == maxTitleStack {
			s.titles = slices.Delete(s.titles, 0, 1)
		}
		s.titles = append(s.titles, s.title)
	case op == 23 && ofTitle && len(s.titles) > 0:
		last := len(s.titles) - 1
		s.setTitle(s.titles[last])
		s.titles = s.titles[:last]
	}
}

// dcs answers DECRQSS, the only device control string that the model knows.
func (s *Screen) dcs(data []byte) {
	setting, ok := bytes.CutPrefix(data, []byte("$q"))
	if !ok {
		return
	}
	switch string(setting) {
	case "m":
		sgr := appendSGR(nil, pen{}, pen{s.pen.attr &^ protected, s.pen.extra}, true)
		s.reply("\x1bP1$r%s\x1b\\", sgr[2:])
	case "r":
		s.reply("\x1bP1$r%d;%dr\x1b\\", s.top+1, s.bottom+1)
	case " q":
		s.reply("\x1bP1$r%d q\x1b\\", pick(s.mode.cursorStyle == 0, 2, s.mode.cursorStyle))
	case `"q`:
		s.reply("\x1bP1$r%d\"q\x1b\\", pick(s.pen.attr&protected != 0, 1, 0))
	case `"p`:
		s.reply("\x1bP1$r61;1\"p\x1b\\")
	default:
		s.reply("\x1bP0$r\x1b\\")
	}
}
