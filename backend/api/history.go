package api

import "time"

// Operations on closed terminals. Each is named by the id that it had, or by a name that is unique.
const (
	// OpHistory lists them, the last to be closed first.
	OpHistory     Op[None, []Closed]             = "history.list"
	OpHistoryRead Op[HistoryRequest, ClosedText] = "history.read"
	// OpHistoryReopen makes a new terminal with the old one's output and turns, and resumes its agent.
	OpHistoryReopen Op[ReopenRequest, Terminal] = "history.reopen"
	// OpHistoryForget removes all that is kept of one. From an agent, it first asks the person.
	OpHistoryForget Op[Ref, None] = "history.forget"
	// OpHistorySearch is OpSearch for closed terminals, and for all turns. It gives a part at a time.
	OpHistorySearch Op[HistorySearchRequest, HistoryHits] = "history.search"
)

// TopicHistory is a number that changes whenever the list of closed terminals does.
const TopicHistory Topic[int64] = "history"

// MaxClosed bounds the closed terminals that are kept, beside their age and size.
const MaxClosed = 5000

// Closed is a terminal in the history.
type Closed struct {
	ID       string    `json:"id" machine:"ref"`
	Name     string    `json:"name"`
	Project  string    `json:"project" machine:"ref"`
	Agent    string    `json:"agent"`
	ClosedAt time.Time `json:"closed_at"`
	Cwd      string    `json:"cwd" machine:"ref"`
	Program  string    `json:"program"` // its command's name
	// LastMessage is the start of its last turn's final message.
	LastMessage string  `json:"last_message"`
	Outcome     Outcome `json:"outcome,omitempty"` // of that turn
	Profile     string  `json:"profile,omitempty"` // that it was started as, where that is not Agent
	Resumable   bool    `json:"resumable"`
}

// ReopenRequest names a closed terminal. Caller is as in NewRequest.
type ReopenRequest struct {
	Terminal string        `json:"terminal" machine:"ref"`
	Caller   *Surroundings `json:"caller,omitempty"`
}

// HistoryRequest asks for what is kept of a closed terminal.
type HistoryRequest struct {
	Terminal string `json:"terminal" machine:"ref"`
	// Lines, if set, keeps only so many lines of the output: the last, or those around the line Around.
	Lines  int `json:"lines,omitempty"`
	Around int `json:"around,omitempty"`
}

// ClosedText is what is kept of a closed terminal.
type ClosedText struct {
	Closed
	Text      string    `json:"text"`
	FirstLine int       `json:"first_line"` // of Text, from 1
	Lines     int       `json:"lines"`      // in the whole output
	Turns     []Turn    `json:"turns"`
	Messages  []Message `json:"messages"`
}

// HistorySearchRequest looks in open terminals' turns, and then in closed terminals from the last.
type HistorySearchRequest struct {
	SearchRequest
	From string `json:"from,omitempty"` // the Next of the last part
}

// HistoryHits is one part of a search of the history.
type HistoryHits struct {
	Matches []Match `json:"matches"`
	Next    string  `json:"next,omitempty"` // "" after the last part
	More    bool    `json:"more"`           // Newest or a limit left some out
}
