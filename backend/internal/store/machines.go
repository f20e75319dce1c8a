package store

import (
	"database/sql"
	"encoding/json"

	"berth/backend/api"
)

// Sightings returns a machine's terminals, as they were last seen.
func (tx *Tx) Sightings(machine int) ([]api.Terminal, error) {
	return list(tx, func(rows *sql.Rows) (t api.Terminal, err error) {
		var description []byte
		if err = rows.Scan(&t.ID, &description); err == nil {
			_ = json.Unmarshal(description, &t) // its id alone keeps its tab
		}
		return t, err
	}, "SELECT terminal, description FROM sightings WHERE machine = ?", machine)
}

// SetSighting stores a terminal's description, and keeps its screen.
func (tx *Tx) SetSighting(machine int, t api.Terminal) error {
	description, _ := json.Marshal(t)
	return tx.exec(`INSERT INTO sightings (machine, terminal, description) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET description = excluded.description`, machine, t.ID, string(description))
}

// DropSightings deletes one terminal of a machine, or with "" all of them.
func (tx *Tx) DropSightings(machine int, terminal string) error {
	return tx.exec("DELETE FROM sightings WHERE machine = ? AND ?2 IN ('', terminal)", machine, terminal)
}

// SetLastScreen stores the screen of a terminal that has been seen.
func (tx *Tx) SetLastScreen(machine int, terminal string, screen []byte) error {
	return tx.exec("UPDATE sightings SET screen = ? WHERE machine = ? AND terminal = ?", string(screen), machine, terminal)
}

// LastScreen returns what SetLastScreen stored, or "".
func (tx *Tx) LastScreen(machine int, terminal string) (string, error) {
	return only(list(tx, column[string], "SELECT screen FROM sightings WHERE machine = ? AND terminal = ?", machine, terminal))
}

// DropLastScreens deletes every screen.
func (tx *Tx) DropLastScreens() error {
	return tx.exec("UPDATE sightings SET screen = '' WHERE screen != ''")
}

// Errand is a delegation to another machine, whose reply is yet to be fetched for its sender.
type Errand struct {
	Message string // NAME:ID
	Sender  int64
}

// Errands returns them all.
func (tx *Tx) Errands() ([]Errand, error) {
	return list(tx, func(rows *sql.Rows) (e Errand, err error) {
		err = rows.Scan(&e.Message, &e.Sender)
		return e, err
	}, "SELECT message, sender FROM errands")
}

// AddErrand stores e, unless its sender has gone.
func (tx *Tx) AddErrand(e Errand) error {
	return tx.exec("INSERT OR IGNORE INTO errands SELECT ?, id FROM terminals WHERE id = ?", e.Message, e.Sender)
}

// DropErrand reports whether there was one.
func (tx *Tx) DropErrand(message string) (bool, error) {
	n, err := tx.change("DELETE FROM errands WHERE message = ?", message)
	return n > 0, err
}
