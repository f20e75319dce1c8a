package screen

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	maxTitle = 1024
	maxLink  = 2083 // the longest URL that browsers agree on
)

// osc executes an operating system command; a reply ends as the query did.
func (s *Screen) osc(data []byte, terminator string) {
	number, text, _ := strings.Cut(string(data), ";")
	code, err := strconv.ParseUint(number, 10, 16)
	if err != nil {
		return
	}
	switch code := int(code); code {
	case 0, 2:
		s.setTitle(text)
	case 7:
		if path, ok := folder(text, s.machine); ok {
			s.signal(SignalFolder, code, path)
		}
	case 8:
		s.setLink(text)
	case 52:
		s.copyText(text)
	case 4:
		var answers []byte
		for slots := strings.Split(text, ";"); len(slots) > 1; slots = slots[2:] {
			if i, err := strconv.ParseUint(slots[0], 10, 8); err == nil {
				answers = s.color(answers, int(i), slots[1], terminator)
			}
		}
		s.answer(answers)
	case 10, 11, 12:
		var answers []byte
		for i, spec := range strings.Split(text, ";") {
			if i += colorForeground + code - 10; i < colorCount {
				answers = s.color(answers, i, spec, terminator)
			}
		}
		s.answer(answers)
	case 104:
		if text == "" {
			maps.DeleteFunc(s.colors, func(i int, _ uint32) bool { return i < colorForeground })
			s.send("\x1b]104\x1b\\")
		}
		for slot := range strings.SplitSeq(text, ";") {
			if i, err := strconv.ParseUint(slot, 10, 8); err == nil {
				delete(s.colors, int(i))
				s.send(fmt.Sprintf("\x1b]104;%d\x1b\\", i))
			}
		}
	case 110, 111, 112:
		delete(s.colors, colorForeground+code-110)
		s.send(fmt.Sprintf("\x1b]%d\x1b\\", code))
	case oscState:
		s.restoreState(text)
	case 133:
		s.shellMark(text)
		s.signal(SignalOSC, code, text)
	case 9, 99, 777, 7501:
		if code == 7501 && text == "?" {
			s.reply("\x1b]7501;?%s", terminator)
		} else {
			s.signal(SignalOSC, code, text)
		}
	}
}

func (s *Screen) setTitle(title string) {
	if len(title) > maxTitle {
		title = strings.Clone(strings.ToValidUTF8(title[:maxTitle], ""))
	}
	s.title = title
	s.signal(SignalTitle, 0, title)
}

// folder reads the URL of OSC 7. Shells differ in how much they escape, so
// this takes ? and # as part of the path, and a stray % as itself.
func folder(link, machine string) (string, bool) {
	scheme, rest, _ := strings.Cut(link, "://")
	slash := strings.IndexByte(rest, '/')
	if slash < 0 || !isLocal(rest[:slash], machine) || scheme != "file" && scheme != "kitty-shell-cwd" {
		return "", false
	}
	path := rest[slash:]
	if plain, err := url.PathUnescape(path); err == nil && scheme == "file" {
		path = plain
	}
	if len(path) > 2 && path[2] == ':' && (len(path) == 3 || path[3] == '/') {
		path = path[1:] // A Windows drive.
	}
	return path, true
}

// isLocal compares first labels, as shells differ in whether they give the domain.
func isLocal(host, machine string) bool {
	name, _, _ := strings.Cut(host, ".")
	own, _, _ := strings.Cut(machine, ".")
	return host == "" || strings.EqualFold(name, "localhost") || strings.EqualFold(name, own)
}

// copyText hands a write to the clipboard (OSC 52) to the viewers that are there now.
// A read is no base64, so it goes nowhere.
func (s *Screen) copyText(text string) {
	targets, data, _ := strings.Cut(text, ";")
	_, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "="))
	if err == nil && data != "" && strings.Trim(targets, "cpqs01234567") == "" {
		s.send("\x1b]52;" + text + "\x1b\\")
	}
}

func (s *Screen) setLink(link string) {
	params, target, ok := strings.Cut(link, ";")
	if !ok || target == "" && strings.TrimSpace(params) != "" {
		return
	}
	if len(target) > maxLink {
		target = ""
	}
	// The id is dropped: see renewLink.
	s.pen.setMore(extra{s.pen.more().underline, target})
	s.sendLink(target)
	s.linkRows = 0
}

const maxLinkRows = 16

// renewLink opens the current link afresh for viewers, ahead of the text at
// src[at]. For each character of a link, xterm.js looks through all the rows
// that it has covered, so one that is never closed would bring it to a halt.
func (s *Screen) renewLink(at int) {
	// Not within a cluster, which it would end.
	c, size := decode(s.src[at:])
	if size > 0 && (s.join == 0 || runeWidth(c) > 0 && !s.lines[s.y].clusterAt(s.x-s.join).takes(c)) {
		s.flush(at)
		s.sendLink(s.pen.more().link)
		s.linkRows = 0
	}
}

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
