package api

// Operations behind the page's panels.
const (
	// OpPageError puts an uncaught error of the page in the journal, as a crash of the part "page".
	OpPageError Op[PageError, None] = "page.error"
	// OpSavePaste saves a pasted image, so that its path can be typed to a program.
	OpSavePaste Op[Paste, SavedPaste] = "paste.save"
	// OpSearch looks through every terminal's scrollback and screen.
	OpSearch Op[SearchRequest, SearchResult] = "terminal.search"
	// OpTiles gives terminals' screens as text. It attaches no viewer and charges no budget.
	OpTiles Op[TilesRequest, []Tile] = "terminal.tiles"
	// OpBundle builds the diagnostics bundle, for a browser to download.
	OpBundle Op[None, Bundle] = "diagnostics.bundle"
)

// Limits of the panels' operations.
const (
	MaxPasteBytes    = 10 << 20
	MaxSearchBytes   = 4096
	MaxSearchMatches = 100000
)

// PageError is a JavaScript error that nothing caught.
type PageError struct {
	Name    string `json:"name,omitempty"` // such as TypeError
	Message string `json:"message,omitempty"`
	Stack   string `json:"stack,omitempty"`
	Repeats int    `json:"repeats,omitempty"` // how many more like it there were
}

// Paste is a PNG, JPEG, GIF, WebP or BMP image.
type Paste struct {
	Data []byte `json:"data"`
}

// SavedPaste is where a Paste was saved.
type SavedPaste struct {
	Path string `json:"path"`
}

// SearchRequest looks for Text, which is literal unless Regex is set.
type SearchRequest struct {
	Text       string `json:"text"`
	Regex      bool   `json:"regex,omitempty"` // RE2 syntax
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	// Newest keeps only each terminal's last so many matches.
	Newest int `json:"newest,omitempty"`
}

// SearchResult lists matches by terminal, oldest terminal first, and then by line.
type SearchResult struct {
	Matches []Match `json:"matches"`
	More    bool    `json:"more"` // Newest or a limit left some out
}

// Match is a line that holds what was searched for.
type Match struct {
	Terminal string `json:"terminal"`
	Line     int    `json:"line"` // from 1, in the text that ReadRequest.All gives
	Text     string `json:"text"`
	// Number is the line's Place.Line, which stays the same when older lines go or the width changes.
	Number int64 `json:"number"`
	// Row is where the line starts in a viewer's buffer, from 0, or -1 behind the alternate screen.
	Row int `json:"row"`
	// Start and End place the first match in Text, in UTF-16 units as JavaScript counts.
	Start int `json:"start"`
	End   int `json:"end"`
}

// TilesRequest asks for the screens that the caller lacks.
type TilesRequest struct {
	// Terminals maps each wanted id to the Tile.Stamp that the caller holds, or to "". Ids that are
	// gone are passed over, and so are screens that still have that stamp.
	Terminals map[string]string `json:"terminals"`
}

// Tile is the last rows in use on a terminal's screen.
type Tile struct {
	Terminal string   `json:"terminal"`
	Stamp    string   `json:"stamp"`
	Rows     []string `json:"rows"`
}

// Bundle is a zip file, and a name to save it under.
type Bundle struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}
