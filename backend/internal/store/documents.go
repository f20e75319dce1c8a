package store

import (
	"database/sql"
	"errors"
)

// Document returns a stored document, or nil.
func (tx *Tx) Document(key string) (value []byte, err error) {
	err = tx.row("SELECT value FROM documents WHERE key = ?", key).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return value, err
}

// SetDocument stores a document under one of a fixed set of keys.
func (tx *Tx) SetDocument(key string, value []byte) error {
	return tx.exec("INSERT INTO documents VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", key, value)
}
