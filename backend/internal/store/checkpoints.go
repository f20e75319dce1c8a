package store

import (
	"database/sql"
	"encoding/json"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// Checkpoint has the states of a checkout at the two ends of a turn.
type Checkpoint struct {
	Turn, Terminal   int64
	Root, Repository string
	Before, After    string
	Missing          api.Missing
	Shared           bool
	Total            int
	// LeftOut is that of Before, until there is an After.
	LeftOut  []LeftOut
	Files    []string // as text
	UndoneBy int64
}

// LeftOut is a file that a checkpoint does not hold, with what tells whether it has changed.
type LeftOut struct {
	api.LeftOut
	New      bool      `json:"new"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// Open reports whether its turn's end is yet to be taken.
func (c Checkpoint) Open() bool { return c.Before != "" && c.After == "" && c.Missing == "" }

// Describe returns the checkpoint as clients see it.
func (c Checkpoint) Describe() api.Checkpoint {
	d := api.Checkpoint{Missing: c.Missing, Root: pathname.Text(c.Root), Total: c.Total, Shared: c.Shared, UndoneBy: FormatID(c.UndoneBy)}
	if c.After != "" {
		for _, f := range c.LeftOut {
			d.LeftOut = append(d.LeftOut, f.LeftOut)
		}
	}
	return d
}

// BeginCheckpoint stores the beginning of a turn. It and any turn that runs in the same checkout are shared.
func (tx *Tx) BeginCheckpoint(c Checkpoint) error {
	others, err := tx.change(`UPDATE checkpoints SET shared = 1 WHERE root = ? AND after = '' AND terminal != ?
		AND EXISTS (SELECT 1 FROM turns WHERE id = turn AND ended_at IS NULL)`, []byte(c.Root), c.Terminal)
	if err != nil {
		return err
	}
	leftOut, _ := json.Marshal(c.LeftOut)
	return tx.exec("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, '', ?, ?, 0, ?, '[]')",
		c.Turn, c.Terminal, []byte(c.Root), []byte(c.Repository), c.Before, c.Missing, others > 0, string(leftOut))
}

// EndCheckpoint stores the end of a turn.
func (tx *Tx) EndCheckpoint(c Checkpoint) error {
	leftOut, _ := json.Marshal(c.LeftOut)
	files, _ := json.Marshal(c.Files)
	return tx.exec("UPDATE checkpoints SET before = ?, after = ?, missing = ?, total = ?, left_out = ?, files = ? WHERE turn = ?",
		c.Before, c.After, c.Missing, c.Total, string(leftOut), string(files), c.Turn)
}

// Checkpoint returns a turn's, or the zero Checkpoint.
func (tx *Tx) Checkpoint(turn int64) (Checkpoint, error) {
	return only(list(tx, func(rows *sql.Rows) (c Checkpoint, err error) {
		var leftOut, files []byte
		err = rows.Scan(&c.Turn, &c.Terminal, &c.Root, &c.Repository, &c.Before, &c.After, &c.Missing, &c.Shared, &c.Total, &leftOut, &files, &c.UndoneBy)
		_ = json.Unmarshal(leftOut, &c.LeftOut) // the states still tell
		_ = json.Unmarshal(files, &c.Files)
		return c, err
	}, `SELECT turn, terminal, root, repository, before, after, missing, shared, total, left_out, files,
		(SELECT coalesce(max(id), 0) FROM undos WHERE undos.turn = checkpoints.turn AND `+restorable+`)
		FROM checkpoints WHERE turn = ?`, turn))
}

// UnendedCheckpoints returns the checkpoints that are Open though their turn is over, without their states.
func (tx *Tx) UnendedCheckpoints() ([]Checkpoint, error) {
	return list(tx, func(rows *sql.Rows) (c Checkpoint, err error) {
		err = rows.Scan(&c.Turn, &c.Terminal)
		return c, err
	}, `SELECT turn, terminal FROM checkpoints INDEXED BY checkpoints_open WHERE after = '' AND missing = ''
		AND NOT EXISTS (SELECT 1 FROM turns WHERE id = turn AND ended_at IS NULL)`)
}

// MoveCheckpoint gives a closed terminal's checkpoint to the turn that it has become on reopening.
func (tx *Tx) MoveCheckpoint(old int64, turn Turn) error {
	if err := tx.exec("UPDATE undos SET turn = ? WHERE turn = ?", turn.ID, old); err != nil {
		return err
	}
	return tx.exec("UPDATE OR IGNORE checkpoints SET turn = ?, terminal = ? WHERE turn = ?", turn.ID, turn.Terminal, old)
}

// DropCheckpoints deletes those whose turn is gone, unless it is a closed terminal's that is kept.
func (tx *Tx) DropCheckpoints(kept func(terminal int64) bool) error {
	closed, err := list(tx, column[int64], "SELECT DISTINCT terminal FROM checkpoints WHERE terminal NOT IN (SELECT id FROM terminals)")
	for _, terminal := range closed {
		if err == nil && !kept(terminal) {
			err = tx.exec("DELETE FROM checkpoints WHERE terminal = ?", terminal)
		}
	}
	if err != nil {
		return err
	}
	return tx.exec(`DELETE FROM checkpoints WHERE turn IN (
			SELECT turn FROM checkpoints INDEXED BY checkpoints_by_terminal
			WHERE terminal IN (SELECT id FROM terminals) AND turn NOT IN (SELECT id FROM turns))
		OR turn <= (SELECT turn FROM checkpoints ORDER BY turn DESC LIMIT 1 OFFSET ?)`, api.MaxCheckpoints)
}
