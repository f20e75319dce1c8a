// Package crash keeps what a dying process leaves behind, and what the keeper decides about the
// host, until a host can put it in the journal.
//
// While a part runs, the folder holds PART.out, where the Go runtime writes its last words, and the
// part holds a lock on PART.lock. A clean exit removes PART.out, so one that is there while nobody
// holds the lock is a crash.
package crash

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"berth/backend/api"

	"github.com/gofrs/flock"
)

const (
	outputSuffix = ".out"
	maxFileBytes = 1 << 20
	// lockPatience outlasts a predecessor that is just leaving, and a look by Leftovers.
	lockPatience = 300 * time.Millisecond
)

// Watch sends this process's panics and fatal errors to dir, after collecting what an earlier
// process of the same part left there. Any end that skips cleanExit counts as a crash. While
// another process of that part lives, Watch does nothing. cleanExit is never nil.
func Watch(dir, part string) (cleanExit func(), err error) {
	nothing := func() {}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nothing, fmt.Errorf("cannot keep crash reports: %w", err)
	}
	lock := lockOf(dir, part)
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	if locked, err := lock.TryLockContext(ctx, 10*time.Millisecond); !locked {
		if ctx.Err() != nil {
			return nothing, nil
		}
		return nothing, fmt.Errorf("cannot keep crash reports: %w", err)
	}
	path := outputOf(dir, part)
	if _, err := os.Stat(path); err == nil {
		Collect(dir, part, "")
	}
	if err := redirect(path); err != nil {
		_ = lock.Unlock()
		return nothing, fmt.Errorf("cannot keep crash reports: %w", err)
	}
	held.Store(lock, nil)
	return sync.OnceFunc(func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_ = os.Remove(path)
		_ = lock.Unlock()
		held.Delete(lock)
	}), nil
}

// held keeps each lock reachable: the garbage collector would otherwise close its file.
var held sync.Map

func redirect(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // the runtime keeps a duplicate
	return debug.SetCrashOutput(f, debug.CrashOptions{})
}

// Collect records that a part has died. cause is how it ended as its parent saw it, such as
// "signal: killed"; the process's own last words come first where there are any.
func Collect(dir, part, cause string) {
	if Leave(dir, remains(dir, part, cause)) == nil {
		_ = os.Remove(outputOf(dir, part))
	}
}

// Leftovers returns the crashes that nobody has collected, and leaves them in place.
func Leftovers(dir string) []Record {
	var records []Record
	for _, name := range withSuffix(dir, outputSuffix) {
		part := strings.TrimSuffix(name, outputSuffix)
		lock := lockOf(dir, part)
		free, _ := lock.TryLock()
		if _, err := os.Stat(outputOf(dir, part)); err == nil {
			if r := remains(dir, part, ""); free || r.Stack != "" {
				records = append(records, r)
			}
		}
		_ = lock.Close()
	}
	return records
}

// remains reads what a dead part wrote.
func remains(dir, part, cause string) Record {
	r := Record{Kind: api.KindCrash, At: time.Now().UTC(), Detail: api.Detail{Part: part, Cause: Cause(cause)}}
	path := outputOf(dir, part)
	if words := string(head(path)); words != "" {
		r.Stack = Scrub(words)
		if own := Cause(words); own != Unknown {
			r.Cause = own
		} else if r.Stack != "" {
			r.Cause = fatal // the runtime sends a fatal error's first line to stderr alone
		}
		if info, err := os.Stat(path); err == nil {
			r.At = info.ModTime().UTC()
		}
	}
	return r
}

func outputOf(dir, part string) string { return filepath.Join(dir, part+outputSuffix) }

func lockOf(dir, part string) *flock.Flock { return flock.New(filepath.Join(dir, part+".lock")) }

// withSuffix lists file names in order.
func withSuffix(dir, suffix string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), suffix) {
			names = append(names, e.Name())
		}
	}
	return names
}

// head returns the start of a file, or as much as could be read.
func head(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, maxFileBytes))
	return data
}
