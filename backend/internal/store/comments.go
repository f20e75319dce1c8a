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

// CountComments returns how many a checkout has, and how many there are in all.
func (tx *Tx) CountComments(checkout int64) (here, all int, err error) {
	err = tx.row("SELECT count(*) FILTER (WHERE checkout = ?), count(*) FROM comments", checkout).Scan(&here, &all)
	return here, all, err
}

// CommentByKey returns the id of the comment that a request has made already, or 0.
func (tx *Tx) CommentByKey(checkout int64, key string) (int64, error) {
	return only(list(tx, column[int64], "SELECT id FROM comments WHERE checkout = ? AND request_key = ?2 AND ?2 != ''", checkout, key))
}

// AddComment stores a comment, and returns its id.
func (tx *Tx) AddComment(c Comment) (id int64, err error) {
	err = tx.row("INSERT INTO comments VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, ?, ?) RETURNING id",
		c.Checkout, c.Key, c.State, []byte(c.Path), c.Line, c.Removed, c.Code, c.Text).Scan(&id)
	return id, err
}

// ChangeComment gives a comment a text, which is unsent if it is new. It reports whether there is such a comment.
func (tx *Tx) ChangeComment(id int64, text string) (bool, error) {
	n, err := tx.change("UPDATE comments SET sent = sent AND text = ?2, text = ?2 WHERE id = ?1", id, text)
	return n > 0, err
}

// MarkSent says that a comment was sent, unless its text has changed since.
func (tx *Tx) MarkSent(c Comment) error {
	return tx.exec("UPDATE comments SET sent = 1 WHERE id = ? AND text = ?", c.ID, c.Text)
}

// DeleteComment deletes one, if it is there.
func (tx *Tx) DeleteComment(id int64) error { return tx.exec("DELETE FROM comments WHERE id = ?", id) }
