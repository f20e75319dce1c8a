package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"berth/backend/api"
)

// Event is one thing to put in the journal.
type Event struct {
	At       time.Time
	Kind     api.Kind
	Terminal int64 // 0 for none
	Detail   api.Detail
	Repeats  int // how many more like it there were
	// Fold, if set, lets events of this kind and terminal with the same Fold share an entry, which
	// keeps the Detail of the first.
	Fold string
	// Once makes an event a no-op if one with its Fold is there, for a source that may repeat itself.
	Once bool
}

// An entry takes repeats for as long as they had been going on before it, within these limits. A
// storm's start is thus recorded finely, and a month of it is a few hundred entries.
const (
	minFoldSpan = 10 * time.Second
	maxFoldSpan = time.Hour
)

// Record adds an event to the journal, and drops the oldest entries beyond maxEntries.
func (tx *Tx) Record(e Event, maxEntries int) error {
	var fold any
	var since time.Time
	if e.Fold != "" {
		fold, since = fmt.Sprint(e.Kind, " ", e.Terminal, " ", e.Fold), e.At
		var seq int64
		var first, last, began time.Time
		err := tx.row("SELECT seq, at, last_at, since FROM journal WHERE fold = ? ORDER BY seq DESC LIMIT 1", fold).
			Scan(&seq, stamp{&first}, stamp{&last}, stamp{&began})
		span := min(max(first.Sub(began), minFoldSpan), maxFoldSpan)
		switch {
		case errors.Is(err, sql.ErrNoRows):
		case err != nil:
			return err
		case e.Once:
			return nil
		case e.At.Before(first): // the clock was set back
		case e.At.Sub(first) < span:
			return tx.exec("UPDATE journal SET count = count + ?, last_at = max(last_at, ?) WHERE seq = ?", 1+e.Repeats, micros(e.At), seq)
		case e.At.Sub(last) < max(span, 10*time.Minute):
			since = began
		}
	}
	detail, _ := json.Marshal(e.Detail)
	err := tx.exec("INSERT INTO journal (at, last_at, kind, terminal, count, detail, fold, since) VALUES (?1, ?1, ?2, ?3, ?7, ?4, ?5, ?6)",
		micros(e.At), e.Kind, optional(e.Terminal), string(detail), fold, micros(since), 1+e.Repeats)
	if err != nil {
		return err
	}
	return tx.trimJournal(maxEntries)
}

func (tx *Tx) trimJournal(maxEntries int) error {
	return tx.exec("DELETE FROM journal WHERE seq <= (SELECT max(seq) FROM journal) - ?", maxEntries)
}

// ExpireJournal applies the journal's bounds. It returns when the oldest entry left expires.
func (tx *Tx) ExpireJournal(bounds api.JournalSettings, now time.Time) (next time.Time, err error) {
	age := time.Duration(bounds.MaxAge)
	err = errors.Join(
		tx.trimJournal(bounds.MaxEvents),
		tx.exec("DELETE FROM journal WHERE at <= ?", micros(now.Add(-age))),
		tx.row("SELECT min(at) FROM journal").Scan(stamp{&next}),
	)
	if !next.IsZero() {
		next = next.Add(age)
	}
	return next, err
}

// Journal returns the newest limit entries of a terminal, oldest first. 0 means any, for both.
func (tx *Tx) Journal(terminal int64, limit int) ([]api.Entry, error) {
	if limit <= 0 {
		limit = -1
	}
	entries, err := list(tx, func(rows *sql.Rows) (e api.Entry, err error) {
		var detail []byte
		err = rows.Scan(&e.Seq, stamp{&e.At}, stamp{&e.LastAt}, &e.Kind, &e.Terminal, &e.Count, &detail)
		_ = json.Unmarshal(detail, &e.Detail) // a garbled detail leaves the entry worth having
		return e, err
	}, `SELECT seq, at, last_at, kind, coalesce(terminal, ''), count, detail FROM journal
		WHERE ?1 = 0 OR terminal = ?1 ORDER BY seq DESC LIMIT ?2`, terminal, limit)
	slices.Reverse(entries)
	return entries, err
}

// ReadJournal reads the journal of a database that a host may or may not have open, and changes
// nothing. With an error it also returns what it could read.
func ReadJournal(path string) ([]api.Entry, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	s, err := openDamaged(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	return (&Tx{s.conn}).Journal(0, 0)
}
