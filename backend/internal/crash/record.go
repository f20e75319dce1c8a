package crash

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/atomicfile"
)

// MaxPending is how many records wait on disk, or in a Spool. Beyond it the oldest are dropped.
const MaxPending = 200

const (
	recordSuffix = ".json"
	// spoolRetry paces the tries while the disk takes no writes, which no event ends.
	spoolRetry = time.Second
)

// Record is a journal entry that was made while no host could store it: a crash, a failed start,
// or a decision about the host. Only its Message may hold the user's text.
type Record struct {
	Kind api.Kind  `json:"kind"`
	At   time.Time `json:"at"`
	api.Detail
	path string
}

// Key is the same at each reading of a Record, so that it can be journaled exactly once.
func (r Record) Key() string { return fmt.Sprintf("%d %s %s", r.At.UnixMicro(), r.Kind, r.Part) }

// Done forgets a Record that is in the journal.
func (r Record) Done() {
	if r.path != "" {
		_ = os.Remove(r.path)
	}
}

// Leave stores a Record for the next host.
func Leave(dir string, r Record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	// Not its parent: a data folder that was moved away must be able to move back.
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return err
	}
	name := fmt.Sprintf("%020d-%s%s", time.Now().UnixNano(), cmp.Or(r.Part, string(r.Kind)), recordSuffix)
	if err := atomicfile.Write(filepath.Join(dir, name), data, 0o600); err != nil {
		return err
	}
	names := withSuffix(dir, recordSuffix)
	for _, name := range names[:max(len(names)-MaxPending, 0)] {
		_ = os.Remove(filepath.Join(dir, name))
	}
	return nil
}

// Waiting returns the records that are not yet Done, oldest first.
func Waiting(dir string) []Record {
	var records []Record
	for _, name := range withSuffix(dir, recordSuffix) {
		r := Record{Kind: api.KindCrash, path: filepath.Join(dir, name)} // an older keeper leaves only crashes
		if json.Unmarshal(head(r.path), &r) == nil && !r.At.IsZero() {
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, func(a, b Record) int { return a.At.Compare(b.At) })
	return records
}

// Spool leaves records in a folder, and holds them in memory while the disk takes no writes.
type Spool struct {
	dir string

	mu        sync.Mutex
	unwritten []Record
	retry     *time.Timer
	closed    bool
}

// NewSpool returns a Spool for dir.
func NewSpool(dir string) *Spool { return &Spool{dir: dir} }

// Add leaves a record of what happened just now.
func (s *Spool) Add(kind api.Kind, d api.Detail) {
	s.add(Record{Kind: kind, At: time.Now().UTC(), Detail: d})
}

// Collect is the function [Collect], for a parent that outlives a full disk.
func (s *Spool) Collect(part, cause string) {
	s.add(remains(s.dir, part, cause))
	_ = os.Remove(outputOf(s.dir, part))
}

func (s *Spool) add(r Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unwritten = append(s.unwritten[max(len(s.unwritten)+1-MaxPending, 0):], r)
	s.flushLocked()
}

// Close tries once more to write what waits.
func (s *Spool) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.flushLocked()
}

func (s *Spool) flushLocked() {
	if s.retry != nil {
		s.retry.Stop()
	}
	for len(s.unwritten) > 0 && Leave(s.dir, s.unwritten[0]) == nil {
		s.unwritten = s.unwritten[1:]
	}
	if len(s.unwritten) > 0 && !s.closed {
		s.retry = time.AfterFunc(spoolRetry, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.flushLocked()
		})
	}
}
