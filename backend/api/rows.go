package api

// Place is one cell of a terminal's text. It stays the same when older lines go, and when the
// terminal's width changes.
type Place struct {
	Line int64 `json:"line"`
	// Cell counts from the line's start, through all its wrapped rows.
	Cell int `json:"cell"`
}

// Before reports whether p comes earlier in the text than q.
func (p Place) Before(q Place) bool { return p.Line < q.Line || p.Line == q.Line && p.Cell < q.Cell }

// Span is the text from one Place up to another.
type Span struct {
	From Place `json:"from"`
	To   Place `json:"to"`
}

// Extent is what lies above a terminal's screen: from the oldest Place kept, to that of the
// screen's first row.
type Extent struct {
	First Place `json:"first"`
	Top   Place `json:"top"`
}

// ScreenRow is one row at the terminal's present width. Its Place is that of its first cell, so it
// continues the row above if Cell is not 0. Blank cells at its end may be left out.
type ScreenRow struct {
	Place
	Runs []TextRun `json:"runs,omitempty"`
}

// TextRun is neighbouring cells that look alike.
type TextRun struct {
	// Text has one UTF-16 unit for each cell, unless the run is a Cluster.
	Text  string `json:"text"`
	Cells int    `json:"cells"`
	// Cluster says that the run is one character, which is wide or of several units.
	Cluster bool `json:"cluster,omitempty"`
	// A colour is 0 for the default, or else a value shifted left by two bits above a Color constant.
	Fg             int `json:"fg,omitempty"`
	Bg             int `json:"bg,omitempty"`
	UnderlineColor int `json:"underline_color,omitempty"`
	// Style is a sum of Style constants.
	Style int `json:"style,omitempty"`
	// Underline is as in SGR 4: 1 single, 2 double, 3 curly, 4 dotted, 5 dashed.
	Underline int    `json:"underline,omitempty"`
	Link      string `json:"link,omitempty"`
}

// How to read the value of a TextRun's colour.
const (
	Color16  = 1
	Color256 = 2
	ColorRGB = 3
)

// The bits of TextRun.Style.
const (
	StyleBold = 1 << iota
	StyleDim
	StyleItalic
	StyleInverse
	StyleInvisible
	StyleStrike
	StyleOverline
)

// Screen is all that the safe view needs to draw a terminal and to type in it.
type Screen struct {
	Rows []ScreenRow `json:"rows"`
	// CursorRow is -1 while the cursor is hidden.
	CursorRow         int  `json:"cursor_row"`
	CursorColumn      int  `json:"cursor_column"`
	ApplicationCursor bool `json:"application_cursor,omitempty"`
	BracketedPaste    bool `json:"bracketed_paste,omitempty"`
}
