package store

import "database/sql"

// Comment is a remark on a line of a file, as that was in one state of a checkout.
type Comment struct {
	ID       int64
	Checkout int64
	Key      string // of the request that made it
	State    string
	Path     string
	Line     int
	Removed  bool
	Sent     bool
	Code     string
	Text     string
}

// Comments returns a checkout's, oldest first.
func (tx *Tx) Comments(checkout int64) ([]Comment, error) {
	return list(tx, func(rows *sql.Rows) (c Comment, err error) {
		err = rows.Scan(&c.ID, &c.Checkout, &c.Key, &c.State, &c.Path, &c.Line, &c.Removed, &c.Sent, &c.Code, &c.Text)
		return c, err
	}, "SELECT id, checkout, request_key, state, path, line, removed, sent, code, text FROM comments WHERE checkout = ? ORDER BY id", checkout)
}
