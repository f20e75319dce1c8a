package store

import (
	"bytes"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"berth/backend/api"
)

// Migration N takes the format from N-1 to N. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

func migrationNames() []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql")
	return names
}

// Format is the version of the data folder that this build writes.
func Format() int { return len(migrationNames()) }

const (
	readWrite = "mode=rw&_journal_mode=WAL&_synchronous=NORMAL&_foreign_keys=on&_secure_delete=on&_busy_timeout=250"
	readOnly  = "mode=ro&_busy_timeout=1000"
	// lockPatience is how long another program may hold the database while the host starts.
	lockPatience = 5 * time.Second
)

// ErrLocked is why Open fails while another program holds the database.
var ErrLocked = errors.New("another program has kept it locked")

var sidecars = []string{"-wal", "-shm", "-journal"}

// header reads the format without SQLite, which would create files beside the database. It must not
// run in a process that has the database open, since closing any descriptor drops SQLite's locks.
func header(path string) (format int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = f.Close() }()
	h := make([]byte, 100)
	_, err = io.ReadFull(f, h)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return 0, errDamaged
	case err != nil:
		return 0, err
	case !bytes.HasPrefix(h, []byte("SQLite format 3\x00")):
		return 0, errDamaged
	}
	return int(binary.BigEndian.Uint32(h[60:])), nil
}

func checkFormat(path string, format int) error {
	if format > Format() {
		return fmt.Errorf("cannot open %s: a newer Berth wrote it (format %d), and Berth %s reads up to format %d; "+
			"nothing was changed: install the newer Berth, or set BERTH_HOME to another folder",
			path, format, api.Version, Format())
	}
	return nil
}

// CheckFormat refuses a database from a newer Berth, and touches nothing.
func CheckFormat(path string) error {
	format, _ := header(path)
	return checkFormat(path, format)
}

// Open opens, creates or migrates the database. If it is damaged, what can be read goes into a new
// one, and the result names the file that it was set aside as.
func Open(path string, now time.Time) (s *Store, setAside string, err error) {
	format, err := header(path)
	if err := checkFormat(path, format); err != nil {
		return nil, "", err
	}
	if err == nil {
		s, err = openPatiently(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, stale := os.Stat(path + "-wal"); stale == nil {
			setAside = asideName(path, now) // a new database would take the log for its own
		}
	case Damaged(err):
		setAside = asideName(path, now)
	default:
		return s, "", explain(path, err)
	}
	if err = replace(path, setAside); err == nil {
		s, err = openPatiently(path)
	}
	return s, setAside, explain(path, err)
}

func explain(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case faultOf(err) == faultLocked:
		return fmt.Errorf("cannot open %s: %w for %s; close that program and try again", path, ErrLocked, lockPatience)
	}
	return fmt.Errorf("cannot open %s: %w", path, err)
}

func openPatiently(path string) (*Store, error) {
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(50 * time.Millisecond) {
		s, err := open(path, readWrite)
		switch faultOf(err) {
		case faultLocked:
			if time.Now().Before(deadline) {
				continue
			}
		case faultFull, faultReadOnly:
			// Terminals must go on, so read without writing. Probe reopens it when it can.
			if s, err := open(path, withoutWriting(path)); err == nil {
				return s, nil
			}
		}
		return s, err
	}
}

// withoutWriting gives the options that read a database and create no file. SQLite needs its
// side files unless told that the database is immutable, which is true enough when it has no log.
func withoutWriting(path string) string {
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		return readOnly
	}
	return readOnly + "&immutable=1"
}

func open(path, options string) (*Store, error) {
	s, err := connect(path, options)
	if err != nil {
		return nil, err
	}
	err = s.View(func(tx *Tx) error {
		var verdict string
		if err := tx.row("PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return errDamaged
		}
		return tx.exec("PRAGMA journal_size_limit = 4194304")
	})
	if err == nil {
		err = s.migrate()
	}
	if err == nil && options == readWrite {
		err = s.Update(func(*Tx) error { return nil }) // finds another program's lock now
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) migrate() error {
	var format int
	if err := s.View(func(tx *Tx) error { return tx.row("PRAGMA user_version").Scan(&format) }); err != nil {
		return err
	}
	if format < 0 {
		return errDamaged
	}
	if err := checkFormat(s.path, format); err != nil || format == Format() {
		return err
	}
	err := s.Update(func(tx *Tx) error {
		for _, name := range migrationNames()[format:] {
			script, _ := migrations.ReadFile(name)
			if err := tx.exec(string(script)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		return tx.exec(fmt.Sprintf("PRAGMA user_version = %d", Format()))
	})
	if err != nil {
		return err
	}
	// The header must show the new format at once, for an older Berth to refuse it.
	return s.View(func(tx *Tx) error { return tx.exec("PRAGMA wal_checkpoint(TRUNCATE)") })
}
