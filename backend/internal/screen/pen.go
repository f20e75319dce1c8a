package screen

import "strconv"

// An attr is a cell's colours and styles. The commonest bits come first, so
// that it is short as a varint.
type attr uint64

const (
	bold attr = 1 << (10 + iota)
	dim
	italic
	inverse
)

const (
	blink attr = 1 << (27 + iota)
	invisible
	strike
	overline
	protected
)

const (
	fgMask         attr = 0x3ff | 0xffff<<32
	bgMask         attr = 0x3ff<<14 | 0xffff<<48
	underlineShift      = 24
	underlineMask  attr = 7 << underlineShift
	styleMask           = ^(fgMask | bgMask)
)

// A color is a value above two bits that say how to read it; 0 is the default.
type color uint32

const (
	color16 color = iota + 1
	color256
	colorRGB
)

func trueColor(r, g, b int32) color { return color(r&255<<16|g&255<<8|b&255)<<2 | colorRGB }

func (a attr) fg() color { return color(a&0x3ff | a>>32&0xffff<<10) }
func (a attr) bg() color { return color(a>>14&0x3ff | a>>48<<10) }

func (a attr) withFg(c color) attr { return a&^fgMask | attr(c&0x3ff) | attr(c>>10)<<32 }
func (a attr) withBg(c color) attr { return a&^bgMask | attr(c&0x3ff)<<14 | attr(c>>10)<<48 }

// extra holds the attributes that few cells have. Cells share it, so it is
// never changed.
type extra struct {
	underline color
	link      string // the URI of OSC 8
}

// A pen is all that a printed cell takes on.
type pen struct {
	attr  attr
	extra *extra
}

func (p pen) more() extra {
	if p.extra == nil {
		return extra{}
	}
	return *p.extra
}

func (p *pen) setMore(e extra) {
	switch e {
	case p.more():
	case extra{}:
		p.extra = nil
	default:
		p.extra = &extra{e.underline, e.link}
	}
}

func (p pen) same(q pen) bool { return p.attr == q.attr && p.more() == q.more() }

// erasable reports whether erasing can leave a cell with this pen.
func (p pen) erasable() bool { return p.attr&^bgMask == 0 && p.extra == nil }

// extended reports whether xterm.js keeps part of this pen outside the two
// words that it saves with the cursor.
func (p pen) extended() bool { return p.attr&underlineMask != 0 || p.extra != nil }

// styles is in the order of its bits.
var styles = [...]struct {
	bit attr
	on  int
}{{bold, 1}, {dim, 2}, {italic, 3}, {inverse, 7}, {blink, 5}, {invisible, 8}, {strike, 9}, {overline, 53}}

// sgrSet and sgrClear give the effect of each parameter that stands alone.
var sgrSet, sgrClear = func() (set, unset [108]attr) {
	for _, st := range styles {
		set[st.on] = st.bit
	}
	for i := range color(8) {
		set[30+i], set[90+i] = attr(0).withFg(i<<2|color16), attr(0).withFg((i+8)<<2|color16)
		set[40+i], set[100+i] = attr(0).withBg(i<<2|color16), attr(0).withBg((i+8)<<2|color16)
		unset[30+i], unset[90+i], unset[40+i], unset[100+i] = fgMask, fgMask, bgMask, bgMask
	}
	set[21], unset[21] = 2<<underlineShift, underlineMask
	unset[22], unset[23], unset[24], unset[25] = bold|dim, italic, underlineMask, blink
	unset[27], unset[28], unset[29], unset[55] = inverse, invisible, strike, overline
	unset[39], unset[49] = fgMask, bgMask
	return set, unset
}()

func (s *Screen) sgr() {
	restate := false
	for i := 0; i < s.n; i++ {
		switch p := s.params[i]; p {
		case 0:
			s.pen.attr = 0
			if s.pen.extra != nil {
				s.pen.setMore(extra{link: s.pen.extra.link})
			}
		case 4:
			style := 1
			if sub := s.subParams(i); len(sub) > 0 && sub[0] >= 0 && sub[0] <= 5 {
				style = int(sub[0])
			}
			s.pen.attr = s.pen.attr&^underlineMask | attr(style)<<underlineShift
		case 38, 48, 58:
			c, used := s.sgrColor(i)
			i += used
			switch {
			case c == 0:
			case p == 38:
				s.pen.attr = s.pen.attr.withFg(c)
			case p == 48:
				s.pen.attr = s.pen.attr.withBg(c)
			default:
				s.pen.setMore(extra{c, s.pen.more().link})
			}
		case 221:
			s.pen.attr &^= bold
		case 222:
			s.pen.attr &^= dim
		case 59:
			s.pen.setMore(extra{link: s.pen.more().link})
			restate = true // xterm.js would underline in white from here on.
		default:
			if int(p) < len(sgrSet) {
				s.pen.attr = s.pen.attr&^sgrClear[p] | sgrSet[p]
			}
		}
	}
	if restate {
		s.drop()
		s.sendPen(s.pen)
	}
}

// sgrColor reads the colour that parameter i introduces, and says how many more
// parameters it took. Semicolons may give way to colons at any point.
func (s *Screen) sgrColor(i int) (c color, used int) {
	if rest := s.params[i+1 : s.n]; !s.hasSubs && len(rest) >= 2 && rest[0] == 5 {
		return color(rest[1]&255)<<2 | color256, 2
	} else if !s.hasSubs && len(rest) >= 4 && rest[0] == 2 {
		return trueColor(rest[1], rest[2], rest[3]), 4
	}
	var v [6]int32 // target, kind, colour space, then the index or red, green, blue
	slot := 0
	for ; i+used < s.n && slot < len(v); used++ {
		v[slot] = s.params[i+used]
		if sub := s.subParams(i + used); len(sub) > 0 {
			for _, n := range sub {
				if slot++; slot == 2 && v[1] == 5 {
					slot++
				}
				if slot < len(v) {
					v[slot] = max(n, 0)
				}
			}
			break
		}
		if v[1] == 5 && slot >= 2 || v[1] == 2 && slot >= 5 {
			break
		}
		if slot++; slot == 2 && v[1] != 0 {
			slot++
		}
	}
	switch v[1] {
	case 2:
		c = trueColor(v[3], v[4], v[5])
	case 5:
		c = color(v[3]&255)<<2 | color256
	}
	return c, used
}

func appendInt(dst []byte, n int) []byte {
	switch {
	case uint(n) < 10:
		return append(dst, byte('0'+n))
	case uint(n) < 100:
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	case uint(n) < 1000:
		return append(dst, byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10))
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func appendCSI(dst []byte, n int, final byte) []byte {
	return append(appendInt(append(dst, esc, '['), n), final)
}

// appendColor appends parameters and a semicolon; base is 30, 40 or 50.
func appendColor(dst []byte, base int, c color) []byte {
	v := int(c >> 2)
	switch c & 3 {
	case color16:
		dst = appendInt(dst, base+v&7+v>>3*60)
	case color256:
		dst = appendInt(append(dst, byte('0'+base/10), '8', ';', '5', ';'), v)
	case colorRGB:
		dst = appendInt(append(dst, byte('0'+base/10), '8', ';', '2', ';'), v>>16)
		dst = appendInt(append(dst, ';'), v>>8&255)
		dst = appendInt(append(dst, ';'), v&255)
	default:
		dst = appendInt(dst, base+9)
	}
	return append(dst, ';')
}

// appendSGR appends what turns one pen into another, links aside. With whole,
// it assumes nothing of the first.
func appendSGR(dst []byte, from, to pen, whole bool) []byte {
	a, b, underline := from.attr, to.attr, to.more().underline
	whole = whole || from.more().underline != underline
	if a == b && !whole {
		return dst
	}
	dst = append(dst, esc, '[')
	if !whole && (a^b)&^fgMask == 0 {
		dst = appendColor(dst, 30, b.fg())
		dst[len(dst)-1] = 'm'
		return dst
	}
	if whole || b == 0 || a&styleMask&^b != 0 {
		dst, a, whole = append(dst, '0', ';'), 0, true
	}
	if added := (a ^ b) & styleMask; added != 0 {
		for i := 0; i < len(styles) && styles[i].bit <= added; i++ {
			if added&styles[i].bit != 0 {
				dst = append(appendInt(dst, styles[i].on), ';')
			}
		}
		if style := byte(b & underlineMask >> underlineShift); added&underlineMask != 0 {
			if dst = append(dst, '4'); style > 1 {
				dst = append(dst, ':', '0'+style)
			}
			dst = append(dst, ';')
		}
	}
	if (a^b)&fgMask != 0 {
		dst = appendColor(dst, 30, b.fg())
	}
	if (a^b)&bgMask != 0 {
		dst = appendColor(dst, 40, b.bg())
	}
	if whole && underline != 0 {
		dst = appendColor(dst, 50, underline)
	}
	if dst[len(dst)-1] == ';' {
		dst[len(dst)-1] = 'm'
	} else {
		dst = dst[:len(dst)-2]
	}
	if b&^a&protected != 0 {
		dst = append(dst, "\x1b[1\"q"...)
	}
	return dst
}

func appendLink(dst []byte, link string) []byte {
	return append(append(append(dst, "\x1b]8;;"...), link...), esc, '\\')
}
