package store

import "strconv"

// FormatID is an id as the API gives it. 0, which stands for none, is "".
func FormatID(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// ParseID gives -1, which nothing has, for what is no id.
func ParseID(text string) int64 {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil && id > 0 {
		return id
	}
	return -1
}

// lastID returns the highest id that a table has ever given out.
func (tx *Tx) lastID(table string) (id int64, err error) {
	err = tx.row("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?", table).Scan(&id)
	return id, err
}

// reserve makes sure that no id up to last is given out.
func (tx *Tx) reserve(table string, last int64) error {
	n, err := tx.change("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", last, table)
	if err == nil && n == 0 {
		err = tx.exec("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", table, last)
	}
	return err
}
