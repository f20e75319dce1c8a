package store

import (
	"cmp"
	"database/sql"
	"time"

	"berth/backend/api"
)

// Turn is an agent's work, from a prompt to its end. A closed terminal's are kept as JSON.
type Turn struct {
	ID       int64       `json:"id"`
	Terminal int64       `json:"terminal"`
	BeganAt  time.Time   `json:"began_at"`
	EndedAt  time.Time   `json:"ended_at"` // zero while it runs
	Outcome  api.Outcome `json:"outcome"`
	Line     int64       `json:"line"`
	Tokens   api.Tokens  `json:"tokens"`
	Unseen   bool        `json:"-"`
	Prompt   string      `json:"prompt"`
	Final    string      `json:"final"`
	// These two are its checkpoint's.
	Files      []string       `json:"files,omitempty"`
	Checkpoint api.Checkpoint `json:"checkpoint,omitzero"`
}

// Describe returns the turn as clients see it.
func (t Turn) Describe() api.Turn {
	d := api.Turn{
		ID: FormatID(t.ID), Terminal: FormatID(t.Terminal), Prompt: t.Prompt, Final: t.Final, Outcome: t.Outcome,
		BeganAt: t.BeganAt, Files: append([]string{}, t.Files...), Line: t.Line, Tokens: t.Tokens, Unseen: t.Unseen, Checkpoint: t.Checkpoint,
	}
	if d.Checkpoint.Root == "" {
		d.Checkpoint.Missing = cmp.Or(d.Checkpoint.Missing, api.MissingNone)
	}
	if !t.EndedAt.IsZero() {
		d.EndedAt = &t.EndedAt
	}
	return d
}

// LastTurnID returns the highest id that a turn has ever had.
func (tx *Tx) LastTurnID() (int64, error) { return tx.lastID("turns") }

// AddTurn stores a turn under its id, if its terminal's row is stored. The oldest beyond a limit go.
func (tx *Tx) AddTurn(t Turn) error {
	err := tx.exec("INSERT OR IGNORE INTO turns SELECT ?, id, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM terminals WHERE id = ?",
		t.ID, micros(t.BeganAt), micros(t.EndedAt), t.Outcome, t.Line, t.Tokens.Input, t.Tokens.Output, t.Unseen, t.Prompt, t.Final, t.Terminal)
	if err == nil {
		err = tx.exec(`DELETE FROM turns WHERE terminal = ?1
			AND id <= (SELECT id FROM turns WHERE terminal = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`, t.Terminal, api.MaxTurnsEach)
	}
	if err == nil && t.ID > api.MaxTurns {
		err = tx.exec("DELETE FROM turns WHERE id IN (SELECT id FROM turns ORDER BY id LIMIT max((SELECT count(*) FROM turns) - ?, 0))", api.MaxTurns)
	}
	return err
}

// EndTurn stores the end of a turn.
func (tx *Tx) EndTurn(t Turn) error {
	return tx.exec("UPDATE turns SET ended_at = ?, outcome = ?, final = ?, unseen = ?, tokens_in = ?, tokens_out = ? WHERE id = ?",
		micros(t.EndedAt), t.Outcome, t.Final, t.Unseen, t.Tokens.Input, t.Tokens.Output, t.ID)
}

// SetTokens stores what a turn used.
func (tx *Tx) SetTokens(turn int64, used api.Tokens) error {
	return tx.exec("UPDATE turns SET tokens_in = ?, tokens_out = ? WHERE id = ?", used.Input, used.Output, turn)
}

// SeeTurns marks the turns up to an id as seen. Here and below, a terminal other than 0 selects its own.
func (tx *Tx) SeeTurns(terminal, upTo int64) error {
	return tx.exec("UPDATE turns INDEXED BY turns_unseen SET unseen = 0 WHERE unseen AND ?1 IN (0, terminal) AND id <= ?2", terminal, upTo)
}

// UnseenTurns counts the turns that nobody has looked at.
func (tx *Tx) UnseenTurns() (n int, err error) {
	err = tx.row("SELECT count(*) FROM turns WHERE unseen").Scan(&n)
	return n, err
}

// TurnsAfter returns the next few turns after an id.
func (tx *Tx) TurnsAfter(terminal, id int64) ([]Turn, error) {
	which := "terminal = ?1"
	if terminal == 0 {
		which = "?1 = 0"
	}
	return tx.turns(which+" AND id > ?2 ORDER BY id LIMIT ?3", terminal, id, batchSize)
}

// Turn returns a turn, or the zero Turn.
func (tx *Tx) Turn(id int64) (Turn, error) { return only(tx.turns("id = ?", id)) }

// NewestTurn returns a terminal's, or the zero Turn.
func (tx *Tx) NewestTurn(terminal int64) (Turn, error) {
	return only(tx.turns("terminal = ? ORDER BY id DESC LIMIT 1", terminal))
}

func (tx *Tx) turns(where string, args ...any) ([]Turn, error) {
	all, err := list(tx, func(rows *sql.Rows) (t Turn, err error) {
		err = rows.Scan(&t.ID, &t.Terminal, stamp{&t.BeganAt}, stamp{&t.EndedAt}, &t.Outcome, &t.Line,
			&t.Tokens.Input, &t.Tokens.Output, &t.Unseen, &t.Prompt, &t.Final)
		return t, err
	}, `SELECT id, terminal, began_at, ended_at, outcome, line, tokens_in, tokens_out, unseen, prompt, final
		FROM turns WHERE `+where, args...)
	for i := 0; i < len(all) && err == nil; i++ {
		var c Checkpoint
		c, err = tx.Checkpoint(all[i].ID)
		all[i].Files, all[i].Checkpoint = c.Files, c.Describe()
	}
	return all, err
}

// BeforeNewestTurns returns the id after which only so many turns are left.
func (tx *Tx) BeforeNewestTurns(terminal int64, count int) (int64, error) {
	return only(list(tx, column[int64], "SELECT id FROM turns WHERE ?1 IN (0, terminal) ORDER BY id DESC LIMIT 1 OFFSET ?2", terminal, count))
}
