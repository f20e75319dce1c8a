package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

// batchSize is how many rows with a text, of up to 64 KiB each, a listing reads at a time.
const batchSize = 64

// Tx is one transaction.
type Tx struct{ conn *sql.Conn }

func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.conn.ExecContext(context.Background(), query, args...)
	return err
}

// change runs a statement and returns how many rows it changed.
func (tx *Tx) change(query string, args ...any) (int64, error) {
	r, err := tx.conn.ExecContext(context.Background(), query, args...)
	if err != nil {
		return 0, err
	}
	return r.RowsAffected()
}

func (tx *Tx) row(query string, args ...any) *sql.Row {
	return tx.conn.QueryRowContext(context.Background(), query, args...)
}

// list scans each result. On an error it also returns those that came before.
func list[T any](tx *Tx, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	all := []T{}
	rows, err := tx.conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return all, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		v, err := scan(rows)
		if err != nil {
			return all, err
		}
		all = append(all, v)
	}
	return all, rows.Err()
}

// only returns the first result, or the zero value.
func only[T any](all []T, err error) (first T, _ error) {
	if len(all) > 0 {
		first = all[0]
	}
	return first, err
}

func column[T any](rows *sql.Rows) (v T, err error) {
	err = rows.Scan(&v)
	return v, err
}

// micros is how a time is stored. The zero time is NULL.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// stamp scans what micros stored.
type stamp struct{ t *time.Time }

func (s stamp) Scan(v any) error {
	switch v := v.(type) {
	case nil:
		*s.t = time.Time{}
	case int64:
		*s.t = time.UnixMicro(v).UTC()
	default:
		return fmt.Errorf("%v is not a time", v)
	}
	return nil
}

// optional is how a terminal's id is stored where there may be none. 0 is NULL.
func optional(id int64) any {
	if id == 0 {
		return nil
	}
	return id
}

// Count returns the number of rows in one of the schema's tables.
func (tx *Tx) Count(table string) (n int, err error) {
	err = tx.row("SELECT count(*) FROM " + quote(table)).Scan(&n)
	return n, err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
