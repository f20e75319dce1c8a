package api

// The limits of one Question.
const (
	MaxRowsAsked    = 4000 // on each side of a place
	MaxMatchesAsked = 1000
	MaxPatternBytes = 4096
)

// Question asks about a terminal's text, in one of its fields. Each takes a short time however long
// the text is: where an Answer has Next, the viewer asks again from there.
type Question struct {
	// Rows is answered with Rows.
	Rows *RowsQuestion `json:"rows,omitempty"`
	// Text is answered with Text.
	Text *Span `json:"text,omitempty"`
	// Find is answered with the Spans of the matches, in the order in which they were met.
	Find *FindQuestion `json:"find,omitempty"`
	// Prompt is answered with the Span of the nearest prompt and its command, if there is one.
	Prompt *PromptQuestion `json:"prompt,omitempty"`
	// Output is answered with the Span of the output of the last command at or before that place.
	Output *Place `json:"output,omitempty"`
}

// RowsQuestion asks for the row that holds a place, or else the nearest, and for its neighbours.
type RowsQuestion struct {
	At     Place `json:"at"`
	Before int   `json:"before"`
	After  int   `json:"after"`
}

// Pattern is what to find.
type Pattern struct {
	Text      string `json:"text"`
	Regex     bool   `json:"regex"`
	MatchCase bool   `json:"match_case"`
}

// FindQuestion asks for the matches that start at or after From, or with Backward before it.
type FindQuestion struct {
	Pattern
	From     Place `json:"from"`
	Backward bool  `json:"backward"`
	Limit    int   `json:"limit"`
}

// PromptQuestion asks for the first prompt after a line, or with Backward before it.
type PromptQuestion struct {
	Line     int64 `json:"line"`
	Backward bool  `json:"backward"`
}

// Answer answers a Question.
type Answer struct {
	Rows  []ScreenRow `json:"rows,omitempty"`
	Text  string      `json:"text,omitempty"`
	Spans []Span      `json:"spans,omitempty"`
	Next  *Place      `json:"next,omitempty"`
}
