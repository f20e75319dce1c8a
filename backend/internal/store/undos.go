package store

import (
	"database/sql"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pathname"
)

// Undo is a change that Berth made to a checkout's files: an undo, a discard, or the restore of one.
type Undo struct {
	ID, Checkout     int64
	Root, Repository string // of the checkout
	At               time.Time
	Turn, Restores   int64
	Path             string
	Hunk             bool
	Files            int
	Before, After    string
}

// Describe returns the undo as clients see it.
func (u Undo) Describe() api.Undo {
	return api.Undo{ID: FormatID(u.ID), At: u.At, Turn: FormatID(u.Turn), Path: pathname.Text(u.Path), Hunk: u.Hunk, Files: u.Files}
}

// restorable holds for a row of undos that is no restore, and has had none.
const restorable = "undos.restores = 0 AND NOT EXISTS (SELECT 1 FROM undos AS later WHERE later.restores = undos.id)"

// AddUndo stores an undo that is about to be made, and returns its id. The oldest beyond a limit go.
func (tx *Tx) AddUndo(u Undo) (id int64, err error) {
	err = tx.row("INSERT INTO undos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) RETURNING id",
		u.Checkout, micros(u.At), u.Turn, u.Restores, []byte(u.Path), u.Hunk, u.Files, u.Before, u.After).Scan(&id)
	if err != nil {
		return 0, err
	}
	return id, tx.exec(`DELETE FROM undos WHERE id <= (SELECT id FROM undos ORDER BY id DESC LIMIT 1 OFFSET ?3)
		OR checkout = ?1 AND id <= (SELECT id FROM undos WHERE checkout = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`,
		u.Checkout, api.MaxUndosEach, api.MaxUndos)
}

// FinishUndo says that its files have been changed.
func (tx *Tx) FinishUndo(id int64) error {
	return tx.exec("UPDATE undos SET finished = 1 WHERE id = ?", id)
}

// DeleteUndo deletes one that was taken back.
func (tx *Tx) DeleteUndo(id int64) error { return tx.exec("DELETE FROM undos WHERE id = ?", id) }

// Undo returns one, or the zero Undo.
func (tx *Tx) Undo(id int64) (Undo, error) { return only(tx.undos("undos.id = ?", id)) }

// Undos returns those of a checkout that can be restored, the last first.
func (tx *Tx) Undos(checkout int64) ([]Undo, error) {
	return tx.undos("checkout = ? AND "+restorable+" ORDER BY undos.id DESC", checkout)
}

// UnfinishedUndos returns those that a crash cut short.
func (tx *Tx) UnfinishedUndos() ([]Undo, error) { return tx.undos("NOT finished ORDER BY undos.id") }

func (tx *Tx) undos(where string, args ...any) ([]Undo, error) {
	return list(tx, func(rows *sql.Rows) (u Undo, err error) {
		err = rows.Scan(&u.ID, &u.Checkout, &u.Root, &u.Repository, stamp{&u.At}, &u.Turn, &u.Restores, &u.Path, &u.Hunk, &u.Files, &u.Before, &u.After)
		return u, err
	}, `SELECT undos.id, checkout, root, repository, at, turn, restores, path, hunk, files, before, after
		FROM undos JOIN checkouts ON checkouts.id = checkout WHERE `+where, args...)
}

// OldestUndo returns when that was made, or the zero time.
func (tx *Tx) OldestUndo() (at time.Time, err error) {
	err = tx.row("SELECT min(at) FROM undos").Scan(stamp{&at})
	return at, err
}

// DropUndos deletes those up to a time.
func (tx *Tx) DropUndos(upTo time.Time) error {
	return tx.exec("DELETE FROM undos WHERE at <= ?", micros(upTo))
}
