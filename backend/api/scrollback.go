package api

// Operations on what terminals have printed.
const (
	OpRead Op[ReadRequest, Text] = "terminal.read"
	// OpSearch looks through every terminal's scrollback and screen.
	OpSearch Op[SearchRequest, SearchResult] = "terminal.search"
	// OpTiles gives terminals' screens as text. It attaches no viewer and charges no budget.
	OpTiles Op[TilesRequest, []Tile] = "terminal.tiles"
)

// Limits on what terminals have printed.
const (
	MaxSearchBytes   = 4096
	MaxSearchMatches = 100000
)

// ReadRequest asks for a terminal's screen.
type ReadRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	All      bool   `json:"all,omitempty"`  // scrollback first, soft wraps joined
	ANSI     bool   `json:"ansi,omitempty"` // the snapshot that a new viewer gets
}

// Text is a piece of text.
type Text struct {
	Text string `json:"text"`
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
	Terminal string `json:"terminal" machine:"ref"`
	Line     int    `json:"line"` // from 1, in the text that ReadRequest.All gives
	Text     string `json:"text"`
	// Number is the line's Place.Line, which stays the same when older lines go or the width changes.
	Number int64 `json:"number"`
	// Row is where the line starts in a viewer's buffer, from 0, or -1 behind the alternate screen.
	Row int `json:"row"`
	// Start and End place the first match in Text, in UTF-16 units as JavaScript counts.
	Start int `json:"start"`
	End   int `json:"end"`
	// Closed is set for a terminal in the history. Turn or Message is the id of the one that holds the
	// text, which then has no Line.
	Closed  bool   `json:"closed,omitempty"`
	Turn    string `json:"turn,omitempty" machine:"ref"`
	Message string `json:"message,omitempty" machine:"ref"`
}

// TilesRequest asks for the screens that the caller lacks.
type TilesRequest struct {
	// Terminals maps each wanted id to the Tile.Stamp that the caller holds, or to "". Ids that are
	// gone are passed over, and so are screens that still have that stamp.
	Terminals map[string]string `json:"terminals" machine:"ref"`
}

// Tile is the last rows in use on a terminal's screen.
type Tile struct {
	Terminal string   `json:"terminal" machine:"ref"`
	Stamp    string   `json:"stamp"`
	Rows     []string `json:"rows"`
}
