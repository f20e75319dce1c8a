// Package store owns berth.db: all SQL, and the migrations between its formats.
package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// syncDelay bounds what a power cut can lose. A commit itself only reaches the system's cache, which
// is enough to survive any crash of the host.
const syncDelay = 500 * time.Millisecond

// checkpointAt is the length of the log, in pages, from which it is emptied in the background. At 1,000
// SQLite would do so within a commit, and the commit would wait for the disk.
const checkpointAt = 500

// Store is an open database. Its methods may be called from any goroutine.
type Store struct {
	path string

	reading sync.Mutex // taken before mu
	db      *sql.DB

	mu      sync.Mutex
	conn    *sql.Conn
	syncing *time.Timer
}

func connect(path, options string) (*Store, error) {
	slashed := filepath.ToSlash(path)
	if !strings.HasPrefix(slashed, "/") {
		slashed = "/" + slashed
	}
	uri := url.URL{Scheme: "file", Path: slashed, RawQuery: "_stmt_cache_size=64&" + options}
	db, err := sql.Open("sqlite3", uri.String())
	if err != nil {
		return nil, err
	}
	conn, err := db.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{path: path, db: db, conn: conn}, nil
}

// Close writes everything to disk.
func (s *Store) Close() error {
	s.reading.Lock()
	defer s.reading.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.syncing != nil {
		s.syncing.Stop()
	}
	return errors.Join(s.conn.Close(), s.db.Close())
}

// Read runs f, which only reads, on a connection of its own, so that it holds up no other call.
func (s *Store) Read(f func(*Tx) error) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return f(&Tx{conn})
}

// View runs f, which only reads, and is short.
func (s *Store) View(f func(*Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f(&Tx{s.conn})
}

// Update runs f as one transaction, which an error undoes.
func (s *Store) Update(f func(*Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tx := &Tx{s.conn}
	if err := tx.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			_ = tx.exec("ROLLBACK") // SQLite may have done so already
		}
	}()
	if err := f(tx); err != nil {
		return err
	}
	if err := tx.exec("COMMIT"); err != nil {
		return err
	}
	committed = true
	if s.syncing == nil {
		s.syncing = time.AfterFunc(syncDelay, s.sync)
	}
	return nil
}

// sync flushes the write-ahead log, and moves a long one into the database. SQLite holds no lock on
// the log, so closing it here drops none.
func (s *Store) sync() {
	s.mu.Lock()
	s.syncing = nil
	s.mu.Unlock()
	var frames int
	_ = s.Read(func(tx *Tx) error {
		err := tx.row("PRAGMA wal_checkpoint(NOOP)").Scan(new(int), &frames, new(int))
		if err == nil && frames >= checkpointAt {
			err = tx.exec("PRAGMA wal_checkpoint(PASSIVE)")
		}
		return err
	})
	if f, err := os.OpenFile(s.path+"-wal", os.O_WRONLY, 0); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// Scrub empties the write-ahead log, which is the one place where deleted rows linger.
func (s *Store) Scrub() error {
	s.reading.Lock()
	defer s.reading.Unlock()
	return s.View(func(tx *Tx) error { return tx.exec("PRAGMA wal_checkpoint(TRUNCATE)") })
}

// Probe reports whether the database takes writes again, and reopens it if it was read-only.
func (s *Store) Probe(now time.Time) error {
	write := func(tx *Tx) error { return tx.SetDocument("probe", []byte(now.String())) }
	err := s.Update(write)
	if faultOf(err) != faultReadOnly && !errors.Is(err, sql.ErrConnDone) {
		return err
	}
	s.reopen()
	return s.Update(write)
}

// reopen closes first: within a process, SQLite shares one mapping of a database's index, read-only
// if its first user's was.
func (s *Store) reopen() {
	s.reading.Lock()
	defer s.reading.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = s.conn.Close(), s.db.Close()
	fresh, err := connect(s.path, readWrite)
	if err != nil {
		fresh, err = connect(s.path, withoutWriting(s.path))
	}
	if err == nil {
		s.db, s.conn = fresh.db, fresh.conn
	}
}
