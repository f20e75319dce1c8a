package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"
)

func asideName(path string, now time.Time) string {
	base := path + ".damaged-" + now.UTC().Format("20060102T150405")
	for name, n := base, 2; ; n++ {
		_, db := os.Lstat(name)
		_, log := os.Lstat(name + "-wal")
		if db != nil && log != nil {
			return name
		}
		name = fmt.Sprintf("%s.%d", base, n)
	}
}

// replace puts a new database at path, with what can be read of the old, which becomes setAside.
// It is built under another name, so an empty file at path is always damage and never a first start.
func replace(path, setAside string) error {
	fresh := path + ".new"
	for _, suffix := range sidecars {
		_ = os.Remove(fresh + suffix)
	}
	if err := os.WriteFile(fresh, nil, 0o600); err != nil {
		return err
	}
	defer func() { _ = os.Remove(fresh) }()
	s, err := connect(fresh, readWrite)
	if err != nil {
		return err
	}
	err = s.migrate()
	if _, bad := header(path); err == nil && bad == nil {
		err = s.salvage(path)
	}
	if err := errors.Join(err, s.Close()); err != nil {
		return err
	}
	if setAside != "" {
		for _, suffix := range append([]string{""}, sidecars...) {
			if err := os.Rename(path+suffix, setAside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return os.Rename(fresh, path)
}

// openDamaged reads as much as SQLite will: with a writable schema it accepts a file that was cut short.
func openDamaged(path string) (*Store, error) {
	return connect(path, withoutWriting(path)+"&_writable_schema=1")
}

func (s *Store) salvage(path string) error {
	old, err := openDamaged(path)
	if err != nil {
		return nil // nothing can be read
	}
	defer func() { _ = old.Close() }()
	from := &Tx{old.conn}
	return s.Update(func(tx *Tx) error {
		// In the order of creation, so that a row comes before what hangs off it.
		tables, err := list(tx, column[string], "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY rowid")
		if err != nil {
			return err
		}
		for _, table := range tables {
			if err := salvageTable(from, tx, table); err != nil {
				return err
			}
			var last int64
			if from.row("SELECT seq FROM sqlite_sequence WHERE name = ?", table).Scan(&last) == nil {
				if err := tx.reserve(table, last); err != nil {
					return err
				}
			}
		}
		// The journal remembers ids too, in case their counter is lost.
		var last sql.NullInt64
		if err := tx.row("SELECT max(terminal) FROM journal").Scan(&last); err != nil {
			return err
		}
		return tx.reserve("terminals", last.Int64)
	})
}

// salvageTable copies rows in order, and at a bad page looks ever further for the next good one.
func salvageTable(from, to *Tx, table string) error {
	names, _ := list(from, column[string], "SELECT name FROM pragma_table_info(?)", table)
	if len(names) == 0 {
		return nil
	}
	for i, name := range names {
		names[i] = quote(name)
	}
	columns := strings.Join(names, ", ")
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", quote(table), columns, strings.Repeat(", ?", len(names)-1))
	scan := func(rows *sql.Rows) ([]any, error) {
		values := make([]any, 1+len(names))
		into := make([]any, len(values))
		for i := range values {
			into[i] = &values[i]
		}
		return values, rows.Scan(into...)
	}
	const batch = 1000
	query := fmt.Sprintf("SELECT rowid, %s FROM %s WHERE rowid > ? ORDER BY rowid LIMIT %d", columns, quote(table), batch)
	for after, skip := int64(0), int64(1); skip < 1<<40; {
		rows, err := list(from, scan, query, after)
		before := after
		for _, row := range rows {
			// A row that breaks a constraint is itself damaged, or hung off one that was.
			if err := to.exec(insert, row[1:]...); faultOf(err) == faultFull {
				return err
			}
			id, _ := row[0].(int64)
			after = max(after, id)
		}
		switch {
		case err == nil && len(rows) < batch:
			return nil
		case after > before:
			skip = 1
		default:
			after += skip
			skip += 1 + skip/8
		}
	}
	return nil
}
