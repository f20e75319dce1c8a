package screen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// The colours that follow the 256 of the palette.
const (
	colorForeground = 256 + iota
	colorBackground
	colorCursor
	colorCount
)

var defaultANSI = [16]uint32{
	0x2e3436, 0xcc0000, 0x4e9a06, 0xc4a000, 0x3465a4, 0x75507b, 0x06989a, 0xd3d7cf,
	0x555753, 0xef2929, 0x8ae234, 0xfce94f, 0x729fcf, 0xad7fa8, 0x34e2e2, 0xeeeeec,
}

// SetColors gives the view's theme, as 0xRRGGBB, for answering colour queries.
func (s *Screen) SetColors(fg, bg, cursor uint32, ansi [16]uint32) {
	copy(s.theme[:], ansi[:])
	steps := [6]uint32{0, 0x5f, 0x87, 0xaf, 0xd7, 0xff}
	for i := range 216 {
		s.theme[16+i] = steps[i/36]<<16 | steps[i/6%6]<<8 | steps[i%6]
	}
	for i := range uint32(24) {
		s.theme[232+i] = (8 + 10*i) * 0x010101
	}
	s.theme[colorForeground], s.theme[colorBackground], s.theme[colorCursor] = fg, bg, cursor
}

// answer replies once for all that a command asked: a place in the output has one reply.
func (s *Screen) answer(answers []byte) {
	if len(answers) > 0 {
		s.reply("%s", answers)
	}
}

// color sets colour i, or appends it to answers.
func (s *Screen) color(answers []byte, i int, spec, terminator string) []byte {
	if spec == "?" {
		rgb, ok := s.colors[i]
		answers = append(answers, colorCommand(i, pick(ok, rgb, s.theme[i]))+terminator...)
	} else if rgb, ok := parseColor(spec); ok {
		if s.colors == nil {
			s.colors = map[int]uint32{}
		}
		s.colors[i] = rgb
		s.send(colorCommand(i, rgb) + "\x1b\\")
	}
	return answers
}

func colorCommand(i int, rgb uint32) string {
	name := "4;" + strconv.Itoa(i)
	if i >= colorForeground {
		name = strconv.Itoa(10 + i - colorForeground)
	}
	return fmt.Sprintf("\x1b]%s;rgb:%04x/%04x/%04x", name, rgb>>16&255*0x101, rgb>>8&255*0x101, rgb&255*0x101)
}

func (s *Screen) appendColors(dst []byte) []byte {
	for _, i := range slices.Sorted(maps.Keys(s.colors)) {
		dst = append(append(dst, colorCommand(i, s.colors[i])...), esc, '\\')
	}
	return dst
}

// parseColor reads rgb:R/G/B, which scales, and #RGB, which shifts. Each part
// has one to four hexadecimal digits.
func parseColor(spec string) (rgb uint32, ok bool) {
	var parts []string
	rest, scaled := strings.CutPrefix(strings.ToLower(spec), "rgb:")
	if scaled {
		parts = strings.Split(rest, "/")
	} else if rest, ok := strings.CutPrefix(spec, "#"); ok {
		n := len(rest) / 3
		parts = []string{rest[:n], rest[n : 2*n], rest[2*n:]}
	}
	for _, part := range parts {
		v, err := strconv.ParseUint(part, 16, 16)
		if err != nil || len(part) > 4 || len(part) != len(parts[0]) {
			return 0, false
		}
		if bits := 4 * len(part); scaled {
			full := uint64(1)<<bits - 1
			v = (v*255 + full/2) / full
		} else {
			v = v << 8 >> bits
		}
		rgb = rgb<<8 | uint32(v)
	}
	return rgb, len(parts) == 3
}
