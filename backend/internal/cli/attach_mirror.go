package cli

import (
	"bytes"
	"regexp"

	"berth/backend/internal/screen"
)

const (
	enterAlternate = "\x1b[?1049h"
	leaveAlternate = "\x1b[?1049l"
	// plainModes undoes every mode that a view can be sent. RIS would too, but it also erases the
	// outer terminal's scrollback.
	plainModes = "\x1b[?1l\x1b[?6l\x1b[?7h\x1b[?9l\x1b[?25h\x1b[?45l\x1b[?66l\x1b[?1000l\x1b[?1002l\x1b[?1003l" +
		"\x1b[?1004l\x1b[?1006l\x1b[?1016l\x1b[?2004l\x1b[4l\x1b[20l\x1b>\x1b(B\x1b)B\x1b*B\x1b+B\x0f\x1b[m\x1b]8;;\x1b\\"
	wipe = "\x1b[r\x1b[H\x1b[2J"
	// A terminal that knows synchronized output shows nothing of what comes between these two.
	hold    = "\x1b[?2026h"
	release = "\x1b[?2026l"
)

var (
	// What would reach the outer terminal's own screen or scrollback: a change of screen, a full
	// reset, and erasing the scrollback.
	reachesOut = regexp.MustCompile(`\x1b(?:\[\?(?:47|1047|1049)[hl]|c|\[\??0*3(?:;[\d;]*)?J)`)
	// The outer terminal's palette is never changed, because it could not be put back.
	setsColor = regexp.MustCompile(`\x1b\](?:4|1[012]|104|11[012])(?:;[^\x1b\a]*)?(?:\a|\x1b\\)`)
	// Nor are its clipboard and its keyboard protocol, under which the detach key would be other bytes.
	setsInput   = regexp.MustCompile(`\x1b\]52;[^\x1b]*\x1b\\|\x1b\[=\d+u`)
	setsCursor  = regexp.MustCompile(`\x1b\[(?:\d* q|\?12[hl])`)
	setsTabStop = regexp.MustCompile(`\x1b(?:H|\[\d*g)`)
)

// mirror keeps a terminal's picture on the alternate screen of an outer one. Output passes through
// where that is safe; otherwise the picture is drawn anew from a model. Its methods return what to
// write to the outer terminal.
type mirror struct {
	model      *screen.Screen
	cols, rows int  // of the outer terminal
	stale      bool // the outer terminal doesn't show the model
	// The user's cursor shape and tab stops are reset only if the program changed them.
	cursorSet, tabsSet bool
}

func newMirror(cols, rows int) *mirror {
	return &mirror{model: screen.New(cols, rows, 0), cols: cols, rows: rows}
}

// reset prepares for a snapshot.
func (m *mirror) reset(cols, rows int) {
	m.model, m.stale = screen.New(cols, rows, 0), true
}

func (m *mirror) innerResized(cols, rows int) []byte {
	m.model.Resize(cols, rows)
	return m.redraw()
}

func (m *mirror) outerResized(cols, rows int) []byte {
	m.cols, m.rows = cols, rows
	return m.redraw()
}

func (m *mirror) write(output []byte) []byte {
	out := screen.Output{Forward: true}
	m.model.Write(output, &out)
	if m.stale || reachesOut.Match(out.View) {
		return m.redraw()
	}
	return m.pass(out.View)
}

func (m *mirror) pass(p []byte) []byte {
	m.cursorSet = m.cursorSet || setsCursor.Match(p)
	m.tabsSet = m.tabsSet || setsTabStop.Match(p)
	return setsInput.ReplaceAll(setsColor.ReplaceAll(p, nil), nil)
}

func (m *mirror) redraw() []byte {
	picture := m.model.Snapshot(nil, false)
	cols, rows := m.model.Size()
	// While another viewer sets the size, nothing can pass through.
	if m.stale = cols != m.cols || rows != m.rows; m.stale {
		fitted := screen.New(cols, rows, 0)
		fitted.Write(picture, nil)
		fitted.Resize(m.cols, m.rows)
		picture = fitted.Snapshot(nil, false)
	}
	// A snapshot paints the normal screen and then the alternate one. Here they take turns on one.
	picture = reachesOut.ReplaceAll(picture, []byte(wipe))
	return bytes.Join([][]byte{[]byte(hold + m.undo() + wipe), m.pass(picture), []byte(release)}, nil)
}

// undo takes back all that was drawn with, but not the drawing.
func (m *mirror) undo() string {
	s := plainModes
	if m.cursorSet {
		s += "\x1b[?12l\x1b[0 q"
	}
	if m.tabsSet {
		s += "\x1b[3g\r"
		for x := 8; x < m.cols; x += 8 {
			s += "\x1b[8C\x1bH"
		}
	}
	m.cursorSet, m.tabsSet = false, false
	return s
}

// leave gives the outer terminal back. The wipe is for one that has no alternate screen.
func (m *mirror) leave() []byte { return []byte(m.undo() + wipe + release + leaveAlternate) }
