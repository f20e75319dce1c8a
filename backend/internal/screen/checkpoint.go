package screen

import (
	"fmt"
	"strings"
)

// oscState is the model's own command. A checkpoint uses it for what no other sequence can say.
const oscState = 7598

// Checkpoint appends a snapshot with the state that only the host keeps, and
// the unfinished sequence if there is one. A new Screen of this size that is
// given it carries on exactly as this one would, but for one thing: where the
// margin hides coloured blanks after a line of scrollback, widening no longer shows them.
func (s *Screen) Checkpoint(dst []byte) []byte {
	dst = appendState(dst, "lines", s.history.first, s.history.lent)
	dst = s.snapshot(dst, true, true)
	if s.state != ground {
		dst = append(dst, s.token...)
	}
	return append(dst, s.partial...)
}

func appendState(dst []byte, values ...any) []byte {
	dst = fmt.Appendln(fmt.Appendf(dst, "\x1b]%d;", oscState), values...)
	dst[len(dst)-1] = '\a'
	return dst
}

// appendMarks appends what is known of the lines beside their text, once they are painted.
func (s *Screen) appendMarks(dst []byte) []byte {
	dst = appendState(dst, "shell", s.shell, s.floor, s.wiped, s.normal.lines[0].wrapped, s.lines[0].wrapped)
	for _, c := range s.commands {
		from, to := c.Output.From, c.Output.To
		dst = appendState(dst, "command", c.Prompt, from.Line, from.Cell, to.Line, to.Cell, c.Started, c.Finished, c.Status)
	}
	return dst
}

// maxLineNumber is beyond any that counting can reach, and far from overflowing.
const maxLineNumber = 1 << 52

// restoreState reads oscState. Any program can send it too, so numbers are checked, and only a
// screen that has yet to print anything takes them.
func (s *Screen) restoreState(text string) {
	name, rest, _ := strings.Cut(text, " ")
	read := func(values ...any) bool {
		_, err := fmt.Sscan(rest, values...)
		return err == nil
	}
	valid := func(line int64) bool { return line >= 0 && line < maxLineNumber }
	var line int64
	switch h := &s.history; name {
	case "lines":
		var lent int
		if h.end() == 0 && s.usedRows() == 0 && read(&line, &lent) && valid(line) {
			h.restart(line)
			h.lent, s.restoring = max(min(lent, maxLent), 0), true
		}
	case "shell":
		var shell shellState
		var wiped, normalWrapped, shownWrapped bool
		if s.restoring && read(&shell, &line, &wiped, &normalWrapped, &shownWrapped) && valid(line) && shell <= running {
			s.shell, s.floor, s.wiped = shell, line, wiped
			s.normal.lines[0].wrapped, s.lines[0].wrapped = normalWrapped, shownWrapped
		}
	case "command":
		var c Command
		from, to := &c.Output.From, &c.Output.To
		if s.restoring && read(&c.Prompt, &from.Line, &from.Cell, &to.Line, &to.Cell, &c.Started, &c.Finished, &c.Status) &&
			len(s.commands) < maxCommands && s.commandsBefore(c.Prompt) == len(s.commands) {
			s.commands = append(s.commands, c)
		}
	case "end":
		s.restoring = false
	}
}
