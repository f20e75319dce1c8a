package screen

import (
	"bytes"
	"unicode/utf8"
)

// Longer sequences are ignored, up to their end.
const (
	maxSequence = 512        // ESC and CSI
	maxString   = 8 << 10    // OSC and DCS
	maxCopy     = 1<<20 + 32 // OSC 52, with 1 MiB of base64
)

type state uint8

const (
	ground state = iota
	inEscape
	inIntermediate
	inCSI
	inOSC
	inDCS
	inIgnored // SOS, PM and APC
)

// A gatherer holds what has been read of an unfinished token. Feeding token and
// partial to a fresh parser brings it to the same state.
type gatherer struct {
	state   state
	token   []byte // in 7-bit form; once over its bound, it stops growing
	partial []byte // of a UTF-8 character
}

// overlong reports whether the string being gathered has passed its bound.
func (g *gatherer) overlong() bool {
	return len(g.token) > maxString && (len(g.token) > maxCopy || !bytes.HasPrefix(g.token, []byte("\x1b]52;")))
}

// opens returns the state that ESC c leads to.
func opens(c rune) state {
	switch c {
	case '[':
		return inCSI
	case ']':
		return inOSC
	case 'P':
		return inDCS
	case 'X', '^', '_':
		return inIgnored
	}
	return ground
}

// gather consumes the character at p[i], or part of it, and returns the next
// index. Like xterm.js, it skips bytes that are not UTF-8.
func (s *Screen) gather(p []byte, i int) int {
	if len(s.partial) == 0 {
		if s.state >= inOSC && p[i]-' ' < 0x7f-' ' {
			n := printable(p[i:min(len(p), i+maxString)])
			if s.state != inIgnored && !s.overlong() {
				s.token = append(s.token, p[i:i+n]...)
			}
			return i + n
		}
		if p[i] < utf8.RuneSelf {
			s.step(rune(p[i]), i+1)
			return i + 1
		}
	} else if utf8.RuneStart(p[i]) {
		s.partial = s.partial[:0]
		return i
	}
	if s.partial = append(s.partial, p[i]); utf8.FullRune(s.partial) {
		c, size := utf8.DecodeRune(s.partial)
		if s.partial = s.partial[:0]; size > 1 && c != 0xfeff {
			s.step(c, i+1)
		}
	}
	return i + 1
}

// step advances by one character, which ends at index end of the written bytes.
func (s *Screen) step(c rune, end int) {
	c1 := c >= 0x80 && c < 0xa0
	if c == esc || c == 0x9c || c == '\a' && s.state == inOSC {
		s.finishString(c, end)
	}
	switch {
	case c == esc:
		s.state, s.token = inEscape, append(s.token[:0], esc)
	case c1 && opens(c-0x40) != ground:
		s.state, s.token = opens(c-0x40), append(s.token[:0], esc, byte(c-0x40))
	case c == 0x9c:
		s.state = ground
	case c1 || c == 0x18 || c == 0x1a:
		s.state, s.join = ground, 0
		if c == 0x84 || c == 0x85 || c == 0x88 {
			s.token = append(s.token[:0], esc, byte(c-0x40))
			s.run(s.token)
		}
	case s.state >= inOSC:
		switch {
		case c == '\a' && s.state == inOSC, c > 0x7f && s.state == inIgnored,
			c > 0x7f && s.state == inDCS && openHead(s.token[2:]):
			s.state = ground
		case c >= ' ' && c != 0x7f && !s.overlong():
			s.token = utf8.AppendRune(s.token, c)
		}
	case c == 0x7f:
	case c < ' ':
		s.runRune(c) // A control acts in the midst of a sequence.
	case s.state == ground:
		s.runRune(c)
	case c > 0x7f:
		if s.state != inCSI || openHead(s.token[2:]) {
			s.state = ground
		}
	case s.state == inEscape && opens(c) != ground:
		s.state, s.token = opens(c), append(s.token, byte(c))
	default:
		if len(s.token) <= maxSequence {
			s.token = append(s.token, byte(c))
		}
		if c >= '@' || c >= '0' && s.state != inCSI {
			s.state, s.offset = ground, end-len(s.token)
			s.run(s.token) // It takes nothing of a malformed or overlong one.
		} else if s.state == inEscape {
			s.state = inIntermediate
		}
	}
}

// openHead reports whether p is a well-formed start of a CSI or DCS sequence
// that lacks its final byte. Only there does a character beyond ASCII end it.
func openHead(p []byte) bool {
	if len(p) > 0 && p[0]-'<' < 4 {
		p = p[1:]
	}
	p = bytes.TrimLeft(p[:min(len(p), maxSequence)], "0123456789:;")
	return len(bytes.TrimLeft(p, " !\"#$%&'()*+,-./")) == 0
}

func (s *Screen) runRune(c rune) {
	s.run(utf8.AppendRune(s.partial, c))
}

func (s *Screen) finishString(terminator rune, end int) {
	if s.state != inOSC && (s.state != inDCS || openHead(s.token[2:])) {
		return
	}
	s.src, s.from, s.at, s.end, s.offset, s.join = nil, 0, 0, 0, end, 0
	switch {
	case s.overlong():
	case s.state == inDCS:
		s.dcs(s.token[2:])
	case terminator == '\a':
		s.osc(s.token[2:], "\a")
	default:
		s.osc(s.token[2:], "\x1b\\")
	}
	if cap(s.token) > 4*maxString {
		s.token = nil
	}
}
