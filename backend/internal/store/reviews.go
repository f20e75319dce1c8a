package store

import (
	"database/sql"
	"time"
)

// Review is the state of a checkout that was last reviewed.
type Review struct {
	State string
	Base  string // the state that it was then measured against
	At    time.Time
}

// Review returns a checkout's, or the zero Review.
func (tx *Tx) Review(checkout int64) (Review, error) {
	return only(list(tx, func(rows *sql.Rows) (r Review, err error) {
		err = rows.Scan(&r.State, &r.Base, stamp{&r.At})
		return r, err
	}, "SELECT state, base, at FROM reviews WHERE checkout = ?", checkout))
}

// SetReview replaces a checkout's.
func (tx *Tx) SetReview(checkout int64, r Review) error {
	return tx.exec(`INSERT INTO reviews VALUES (?, ?, ?, ?)
		ON CONFLICT (checkout) DO UPDATE SET state = excluded.state, base = excluded.base, at = excluded.at`,
		checkout, r.State, r.Base, micros(r.At))
}

// Viewed returns, by path, the content that each viewed file of a checkout then had.
func (tx *Tx) Viewed(checkout int64) (map[string]string, error) {
	viewed := map[string]string{}
	_, err := list(tx, func(rows *sql.Rows) (none struct{}, err error) {
		var path, content string
		err = rows.Scan(&path, &content)
		viewed[path] = content
		return none, err
	}, "SELECT path, content FROM viewed WHERE checkout = ?", checkout)
	return viewed, err
}

// SetViewed marks a file, or with no content takes the mark off. Only the newest so many marks are kept.
func (tx *Tx) SetViewed(checkout int64, path, content string, keep int) error {
	if content == "" {
		return tx.exec("DELETE FROM viewed WHERE checkout = ? AND path = ?", checkout, []byte(path))
	}
	if err := tx.exec("INSERT OR REPLACE INTO viewed VALUES (NULL, ?, ?, ?)", checkout, []byte(path), content); err != nil {
		return err
	}
	return tx.exec("DELETE FROM viewed WHERE id <= (SELECT max(id) FROM viewed) - ?", keep)
}
