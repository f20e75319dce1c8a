package screen

import (
	"slices"
	"sort"
	"strconv"
	"strings"
)

// maxCommands bounds the prompts that are remembered. They also go with their lines.
const maxCommands = 10000

// Command is a shell's prompt and what was run at it, as OSC 133 marked them.
type Command struct {
	Prompt            int64 // the line
	Output            Range // up to the cursor, while it runs
	Started, Finished bool
	Status            int
}

// A shellState is what the marks last said.
type shellState uint8

const (
	unmarked shellState = iota
	atPrompt
	running
)

// shellMark follows OSC 133. Marks that come while a command runs are that program's own.
func (s *Screen) shellMark(text string) {
	kind, rest, _ := strings.Cut(text, ";")
	number, _, _ := strings.Cut(rest, ";")
	status, _ := strconv.ParseInt(number, 10, 32)
	if kind == "D" {
		s.afterCommand(status > 128)
	}
	if s.inAlt() {
		return
	}
	at := s.placeOf(&s.normal, s.x, s.y)
	var last *Command
	if n := len(s.commands); n > 0 {
		last = &s.commands[n-1]
	}
	switch {
	case kind == "A" && s.shell != running:
		s.shell, s.wiped = atPrompt, false
		s.addCommand(Command{Prompt: at.Line})
	case kind == "C" && s.shell != running:
		s.shell, s.floor = running, at.Line+int64(min(at.Cell, 1))
		if last != nil && !last.Started {
			last.Started, last.Output.From = true, at
		}
	case kind == "D":
		if s.shell == running && last != nil && last.Started && !last.Finished {
			last.Finished, last.Output.To, last.Status = true, at, int(status)
		}
		s.shell = atPrompt
	}
}

// addCommand forgets the commands whose lines are gone, or are being written again.
func (s *Screen) addCommand(c Command) {
	keep := s.commands[:s.commandsBefore(c.Prompt)]
	gone := max(len(keep)+1-maxCommands, 0)
	for gone < len(keep) && max(keep[gone].Prompt, keep[gone].Output.To.Line) < s.history.first {
		gone++
	}
	s.commands = append(keep[gone:], c)
}

// commandsBefore counts the commands whose prompts are above a line.
func (s *Screen) commandsBefore(line int64) int {
	return sort.Search(len(s.commands), func(i int) bool { return s.commands[i].Prompt >= line })
}

// PromptBefore returns the nearest line above the given one that has a prompt. The one that is being
// typed at, which may have several lines, does not count.
func (s *Screen) PromptBefore(line int64) (int64, bool) {
	i := s.commandsBefore(line)
	if i == len(s.commands) && s.shell == atPrompt {
		i--
	}
	if i > 0 && s.commands[i-1].Prompt >= s.history.first {
		return s.commands[i-1].Prompt, true
	}
	return 0, false
}

// PromptAfter returns the nearest line below the given one that has a prompt.
func (s *Screen) PromptAfter(line int64) (int64, bool) {
	if i := s.commandsBefore(max(min(line, s.End())+1, s.history.first)); i < len(s.commands) {
		return s.commands[i].Prompt, true
	}
	return 0, false
}

// CommandAt returns the last command that was started at or above a line.
func (s *Screen) CommandAt(line int64) (Command, bool) {
	for _, c := range slices.Backward(s.commands[:s.commandsBefore(min(line, s.End())+1)]) {
		if !c.Started {
			continue
		}
		if !c.Finished {
			c.Output.To = s.placeOf(&s.normal, s.normal.x, s.normal.y)
		}
		return c, c.Output.To.Line >= s.history.first
	}
	return Command{}, false
}

// endCommand closes the command that was running when its shell ended.
func (s *Screen) endCommand() {
	if n := len(s.commands); n > 0 && s.commands[n-1].Started && !s.commands[n-1].Finished {
		last := &s.commands[n-1]
		last.Finished, last.Output.To, last.Status = true, s.placeOf(&s.normal, s.x, s.y), -1
	}
	s.shell, s.floor, s.wiped = unmarked, s.placeOf(&s.normal, 0, s.y).Line, false
}

// afterCommand turns off what would send a shell reports that it never asked for.
// What only changes the picture may be meant to stay, unless the program was killed.
func (s *Screen) afterCommand(killed bool) {
	off := func(n int, isOn bool) {
		if isOn {
			s.setPrivateMode(n, false)
		}
	}
	if killed && s.inAlt() {
		s.setPrivateMode(1047, false)
		s.x, s.y = 0, min(max(s.usedRows(), s.saved.y), s.rows-1)
		if s.settle(); s.lines[s.y].length() > 0 {
			s.lineFeed()
			s.send("\n")
		}
	}
	off(s.mode.mouse, s.mode.mouse != 0)
	off(s.mode.mouseEncoding, s.mode.mouseEncoding != 0)
	off(1004, s.mode.focus)
	off(2026, s.mode.synchronized)
	if s.kittyFlags() != 0 {
		s.sendKitty(0)
	}
	if s.kitty = nil; !killed {
		return
	}
	x, y := s.x, s.y
	s.softReset()
	s.sendLink("")
	s.send("\x1b[!p\x1b[H\x1b7")
	s.x, s.y = x, y
	s.settle()
}

// redrawing reports whether erasing the scrollback comes from a program that is about to print
// its own text again. `clear` runs with every mode off, and goes home before it erases.
func (s *Screen) redrawing() bool {
	m := &s.mode
	if m.paste || m.synchronized || m.focus || m.hidden || m.mouse != 0 || s.kittyFlags() != 0 {
		return s.shell != atPrompt
	}
	return s.shell == running && s.y > 0 && s.usedRows() == 0 && s.history.end() > s.floor
}

// keepScreen moves the screen's text into the scrollback, ahead of erasing it all.
func (s *Screen) keepScreen() {
	if s.inAlt() || s.wiped {
		return
	}
	used := s.usedRows()
	for y, r := range s.lines[:used] {
		s.history.push(r, y+1 < used && s.continued(y))
	}
}

// eraseHistory is ED 3. A program that redraws loses only its own lines, and gets their numbers again.
func (s *Screen) eraseHistory() {
	h := &s.history
	s.wiped = s.usedRows() > 0
	if s.redrawing() {
		s.wiped = s.wiped && s.floor <= h.end()
		h.truncate(s.floor)
		return
	}
	h.restart(s.topOf(&s.normal).Line)
}
