package api

import "time"

// Operations on turns.
const (
	OpTurns Op[TurnsRequest, []Turn] = "turn.list"
	// OpTurnsSeen says that a person has looked at every turn that has ended, up to one.
	OpTurnsSeen Op[TurnRef, None] = "turn.seen"
)

// TopicTurns counts turns, and changes whenever one does.
const TopicTurns Topic[TurnCount] = "turns"

// Limits on turns. The oldest make way.
const (
	MaxTurnsEach = 1000 // of one terminal
	MaxTurns     = 20_000
)

// Outcome is how a turn or a command ended.
type Outcome string

// The outcomes. There is none while a turn runs.
const (
	OutcomeOK          Outcome = "ok"
	OutcomeFailed      Outcome = "failed"
	OutcomeInterrupted Outcome = "interrupted"
	OutcomeLimited     Outcome = "limited" // the agent has reached its usage limit
)

// Check says that o is none of the outcomes, if it is none and not empty.
func (o Outcome) Check() error {
	switch o {
	case "", OutcomeOK, OutcomeFailed, OutcomeInterrupted, OutcomeLimited:
		return nil
	}
	return Errorf(CodeInvalid, "%.40q is no outcome: use ok, failed, interrupted or limited", o)
}

// Turn is an agent's work, from a prompt to its end.
type Turn struct {
	ID       string     `json:"id" machine:"ref"`
	Terminal string     `json:"terminal" machine:"ref"`
	Prompt   string     `json:"prompt"` // "" where the agent does not tell
	Final    string     `json:"final"`
	Outcome  Outcome    `json:"outcome"`
	BeganAt  time.Time  `json:"began_at"`
	EndedAt  *time.Time `json:"ended_at"`
	Files    []string   `json:"files"` // those that it changed, where that is known
	Line     int64      `json:"line"`  // the Place.Line at which it began
	Tokens   Tokens     `json:"tokens"`
	Unseen   bool       `json:"unseen"`

	Checkpoint Checkpoint `json:"checkpoint"`
}

// Tokens are what a turn used, or zero where the agent does not tell. Input counts cached ones too.
type Tokens struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// TurnsRequest selects turns, which come oldest first.
type TurnsRequest struct {
	Terminal string `json:"terminal,omitempty" machine:"ref"`
	Limit    int    `json:"limit,omitempty"` // only the newest so many
}

// TurnRef names a turn.
type TurnRef struct {
	ID string `json:"id" machine:"ref"`
}

// TurnCount is the value of TopicTurns.
type TurnCount struct {
	Revision int64 `json:"revision"`
	Unseen   int   `json:"unseen"`
}
