// Package screen is the model of one terminal: it parses a program's output,
// keeps the grid and the scrollback, answers queries, and writes the snapshot
// that brings a new view to the same state. It has no clock and does no I/O.
//
// The model behaves as xterm.js 6.1 does. Where xterm.js would hang, throw or
// reach a state that no snapshot could recreate, the model takes a sound state
// instead and rewrites Output.View so that viewers take it too.
package screen

import "cmp"

// Screen is one terminal's state. It is not safe for concurrent use.
type Screen struct {
	*buffer    // the active one
	cols, rows int
	pen        pen
	// join is the width of the character just printed, which REP repeats; any
	// control or sequence clears it.
	join    int
	charset charset // g[level]
	g       [4]charset
	level   int
	mode    modes

	joinerSent bool // a viewer may think that its last cluster ends in the joiner
	linkRows   int  // how far the screen has scrolled since viewers opened the link

	normal, alt           buffer
	history               history
	title                 string
	titles                []string
	theme                 [colorCount]uint32
	colors                map[int]uint32 // set by the program, over the theme
	cellWidth, cellHeight int            // in pixels, or 0
	machine               string
	conPTY                bool

	commands []Command
	shell    shellState
	floor    int64 // the first line of the running program's own
	// wiped says that the scrollback was just erased, so that erasing the screen must not refill it.
	wiped     bool
	restoring bool // a checkpoint is being read

	parser
	out     *Output
	forward bool
}

// A buffer is the normal or the alternate screen.
type buffer struct {
	lines       []*row // nil while the alternate screen is not in use
	x, y        int    // x is cols while a wrap is pending
	top, bottom int    // the scroll region, inclusive
	tabs        []bool // nil stands for every eighth column
	saved       savedCursor
	kitty       []int // the stack of kitty keyboard flags
}

type savedCursor struct {
	x, y           int
	pen            pen
	g              [4]charset
	level          int
	origin, noWrap bool
}

// Output receives what Write produces. Write only appends to it.
type Output struct {
	// Forward asks for View.
	Forward bool
	// View is what viewers must get: whole characters and sequences, without
	// queries or anything that the model ignores.
	View    []byte
	Replies []Reply
	Signals []Signal
}

// Reply answers a program's query.
type Reply struct {
	End  int // the index in the written bytes just past the query
	Data []byte
}

// SignalKind says what a Signal reports.
type SignalKind int

// The kinds of Signal.
const (
	SignalTitle  SignalKind = iota + 1 // Text is the new title
	SignalBell                         // a run of bells is one signal
	SignalFolder                       // OSC 7; Text is the decoded path
	SignalOSC                          // Code is 9, 99, 133, 777 or 7501; Text follows "code;"
)

// Signal is something that a program told the terminal, beside what it drew.
type Signal struct {
	Kind SignalKind
	Code int
	Text string
}

// Modes are the modes that decide how input is sent to the program.
type Modes struct {
	BracketedPaste, AltScreen, AppCursor, FocusEvents bool
	KittyFlags                                        int
}

// New returns a blank screen that keeps up to scrollback lines above it. Like
// xterm.js, it is at least two columns by one row.
func New(cols, rows, scrollback int) *Screen {
	loadWidths()
	s := &Screen{cols: max(cols, 2), rows: max(rows, 1)}
	s.history.limit = max(scrollback, 0)
	s.SetColors(0xffffff, 0, 0xffffff, defaultANSI)
	s.reset()
	return s
}

func (s *Screen) reset() {
	lines := s.normal.lines
	if lines == nil {
		lines = newRows(s.cols, s.rows)
	}
	for _, r := range lines {
		r.reset(0)
	}
	s.normal = buffer{lines: lines, bottom: s.rows - 1}
	s.alt = buffer{bottom: s.rows - 1}
	s.buffer = &s.normal
	s.pen, s.mode = pen{}, modes{}
	s.charset, s.g, s.level = 0, [4]charset{}, 0
}

// Size returns the number of columns and rows.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Cursor returns the cursor's column and row, from zero.
func (s *Screen) Cursor() (x, y int) { return min(s.x, s.cols-1), s.y }

// CursorHidden reports whether the program has hidden the cursor.
func (s *Screen) CursorHidden() bool { return s.mode.hidden }

// SetCellSize gives the size of a view's cell in pixels, for answering queries.
func (s *Screen) SetCellSize(width, height int) {
	s.cellWidth, s.cellHeight = max(width, 0), max(height, 0)
}

// pixelSize returns the screen's size in pixels. Until a view has told, a cell is 8 by 16.
func (s *Screen) pixelSize() (width, height int) {
	return s.cols * cmp.Or(s.cellWidth, 8), s.rows * cmp.Or(s.cellHeight, 16)
}

// SetMachine gives this machine's name. A folder that OSC 7 puts on another is ignored.
func (s *Screen) SetMachine(name string) { s.machine = name }

// Title returns the title that the program last set.
func (s *Screen) Title() string { return s.title }

// Modes returns the current input modes.
func (s *Screen) Modes() Modes {
	return Modes{
		BracketedPaste: s.mode.paste, AltScreen: s.inAlt(),
		AppCursor: s.mode.appCursor, FocusEvents: s.mode.focus, KittyFlags: s.kittyFlags(),
	}
}

// SetScrollback changes how many lines are kept above the screen.
func (s *Screen) SetScrollback(lines int) { s.history.setLimit(max(lines, 0)) }

// Compact gives back the memory that a burst of output took. Call it when the
// program has gone quiet; it changes nothing that can be observed.
func (s *Screen) Compact() { s.history.compact() }

// EndRun readies the screen for a new program: it drops an unfinished sequence,
// restores the default modes, and puts the cursor on a fresh line below the old
// output. Viewers need a new snapshot afterwards.
func (s *Screen) EndRun() {
	s.parser = parser{}
	if s.inAlt() {
		s.Write([]byte("\x1b[?1049l"), nil)
	}
	s.softReset()
	s.mode, s.colors, s.title, s.titles = modes{}, nil, "", nil
	s.tabs, s.kitty, s.alt = nil, nil, buffer{bottom: s.rows - 1}
	s.x, s.join = 0, 0
	for y := s.rows - 1; y >= s.y; y-- {
		if s.lines[y].length() > 0 {
			s.y = y
			s.lineFeed()
			break
		}
	}
	s.lines[s.y].reset(0)
	s.endCommand()
}

func (s *Screen) inAlt() bool { return s.buffer == &s.alt }

func (s *Screen) signal(kind SignalKind, code int, text string) {
	if s.out == nil {
		return
	}
	if n := len(s.out.Signals); kind == SignalBell && n > 0 && s.out.Signals[n-1].Kind == kind {
		return
	}
	s.out.Signals = append(s.out.Signals, Signal{kind, code, text})
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
