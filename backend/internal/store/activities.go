package store

import "database/sql"

// Activities returns each terminal's record of what its program is doing.
func (tx *Tx) Activities() (map[int64][]byte, error) {
	records := map[int64][]byte{}
	_, err := list(tx, func(rows *sql.Rows) (id int64, err error) {
		var record []byte
		err = rows.Scan(&id, &record)
		records[id] = record
		return id, err
	}, "SELECT terminal, record FROM activities")
	return records, err
}

// SetActivity stores a terminal's record, if its row is stored.
func (tx *Tx) SetActivity(terminal int64, record []byte) error {
	return tx.exec(`INSERT INTO activities SELECT id, ? FROM terminals WHERE id = ?
		ON CONFLICT (terminal) DO UPDATE SET record = excluded.record`, string(record), terminal)
}

// Activity returns one terminal's record, or nil.
func (tx *Tx) Activity(terminal int64) ([]byte, error) {
	return only(list(tx, column[[]byte], "SELECT record FROM activities WHERE terminal = ?", terminal))
}
