package screen

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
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
