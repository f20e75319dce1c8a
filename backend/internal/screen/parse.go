package screen

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"
)

const (
	esc        = 0x1b
	softHyphen = 0xad // xterm.js skips it
	maxParams  = 32   // as in xterm.js, for parameters and for subparameters
)

// The parser has two halves. run executes tokens that are whole and well
// formed, straight from the input. The rest goes a character at a time through
// step, which gathers a clean token and hands it to run.
type parser struct {
	gatherer

	src     []byte // what run is reading
	from    int    // src[from:at] has yet to be copied to the view
	at, end int    // the current token
	offset  int    // from an index in src to one in what Write was given

	n       int
	params  [maxParams]int32
	subs    [maxParams]int32
	subEnd  [maxParams]uint8 // where each parameter's subparameters end
	hasSubs bool
}

// Write consumes a program's output, which may be cut anywhere. out may be nil.
func (s *Screen) Write(p []byte, out *Output) {
	s.out, s.forward = out, out != nil && out.Forward
	for i := 0; i < len(p); {
		if s.state == ground && len(s.partial) == 0 {
			s.offset = i
			if i += s.run(p[i:]); i == len(p) {
				break
			}
		}
		i = s.gather(p, i)
	}
	s.out, s.forward, s.src = nil, false, nil
}

// run executes tokens for as long as it can, and returns how many bytes they took.
func (s *Screen) run(p []byte) int {
	s.src, s.from = p, 0
	i := 0
	for i < len(p) {
		c, next := p[i], i
		if s.linkRows > maxLinkRows {
			s.renewLink(i)
		}
		switch {
		case c == esc:
			next = s.escape(p, i)
		case c < ' ':
			next++
			s.at, s.end = i, next
			s.control(c)
		case c < 0x7f && s.charset == 0 && !s.mode.insert && !s.mode.noWrap:
			next += printable(p[i:])
			s.printASCII(p[i:next])
		default:
			next = s.printText(p, i)
		}
		if next == i {
			break
		}
		i = next
	}
	s.at, s.end = i, i
	s.drop()
	return i
}

// printable returns the length of the printable ASCII that p starts with.
func printable(p []byte) int {
	const ones = 0x0101010101010101
	i := 0
	for ; i+8 <= len(p); i += 8 {
		// Borrows and carries only spoil bytes after the first one that fails.
		v := binary.LittleEndian.Uint64(p[i:])
		if bad := ((v - ' '*ones) | (v + ones) | v) & (0x80 * ones); bad != 0 {
			return i + bits.TrailingZeros64(bad)/8
		}
	}
	for i < len(p) && p[i]-' ' < 0x7f-' ' {
		i++
	}
	return i
}

// decode returns the printable character that p starts with, or size 0.
func decode(p []byte) (c rune, size int) {
	if c, size = utf8.DecodeRune(p); c < ' ' || c >= 0x7f && c < 0xa0 || c == 0xfeff || c == softHyphen || c == utf8.RuneError && size == 1 {
		return 0, 0
	}
	return c, size
}

// escape executes the ESC or CSI sequence at p[at] and returns its end, or at.
func (s *Screen) escape(p []byte, at int) int {
	p = p[:min(len(p), at+maxSequence)]
	i := at + 1
	if i+1 >= len(p) || p[i] != '[' {
		return s.shortEscape(p, at)
	}
	i++
	id := 0 // the prefix and the intermediates, a byte each
	if p[i]-'<' < 4 {
		id = int(p[i])
		i++
	}
	start, n, v := i, 0, 0
	s.hasSubs = false
	for ; i < len(p); i++ {
		if d := p[i] - '0'; d < 10 {
			if v = v*10 + int(d); v > math.MaxInt32 {
				v = math.MaxInt32
			}
		} else if p[i] == ';' {
			if n < maxParams {
				s.params[n] = int32(v)
			}
			n, v = n+1, 0
		} else if p[i] == ':' {
			s.hasSubs = true
		} else {
			break
		}
	}
	if n < maxParams {
		s.params[n] = int32(v)
	}
	if s.n = min(n+1, maxParams); s.hasSubs {
		s.splitSubParams(p[start:i])
	}
	for ; i < len(p) && p[i]-' ' < 16; i++ {
		id = min(id<<8|int(p[i]), 1<<20)
	}
	if i == len(p) || p[i]-'@' > '~'-'@' {
		return at
	}
	s.at, s.end = at, i+1
	if id == 0 && p[i] == 'm' {
		s.sgr()
	} else {
		s.csi(id<<8 | int(p[i]))
	}
	s.join = 0
	return i + 1
}

func (s *Screen) shortEscape(p []byte, at int) int {
	i, id := at+1, 0
	for ; i < len(p) && p[i]-' ' < 16; i++ {
		id = min(id<<8|int(p[i]), 1<<20)
	}
	if i == len(p) || p[i]-'0' > '~'-'0' || id == 0 && opens(rune(p[i])) != ground {
		return at
	}
	s.at, s.end = at, i+1
	s.esc(id, p[i])
	s.join = 0
	return i + 1
}

// splitSubParams reads parameters again, now that they are known to hold colons.
func (s *Screen) splitSubParams(p []byte) {
	var spill int32
	n, subs, v := 0, uint8(0), &s.params[0]
	*v, s.subEnd[0] = 0, 0
	for _, c := range p {
		switch c {
		case ';':
			if n++; n == maxParams {
				return
			}
			v = &s.params[n]
			*v, s.subEnd[n] = 0, subs
		case ':':
			if v = &spill; subs < maxParams {
				v = &s.subs[subs]
				subs++
			}
			*v, s.subEnd[n] = -1, subs
		default:
			*v = int32(min(int64(max(*v, 0))*10+int64(c-'0'), math.MaxInt32))
		}
	}
}

// subParams returns what follows parameter i after colons; an empty one is -1.
func (s *Screen) subParams(i int) []int32 {
	switch {
	case !s.hasSubs:
		return nil
	case i == 0:
		return s.subs[:s.subEnd[0]]
	}
	return s.subs[s.subEnd[i-1]:s.subEnd[i]]
}

// param returns parameter i, or fallback if it is missing or zero.
func (s *Screen) param(i, fallback int) int {
	if i < s.n && s.params[i] != 0 {
		return int(s.params[i])
	}
	return fallback
}
