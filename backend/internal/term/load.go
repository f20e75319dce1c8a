package term

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/minio/minlz"

	"berth/backend/internal/keeper"
)

// A new host has every terminal to load. They take turns, so that it serves meanwhile: those with
// output waiting on every core, and the others on one. Whoever needs a screen loads it at once.
var (
	busyLoads = make(chan struct{}, runtime.GOMAXPROCS(0))
	idleLoads = make(chan struct{}, 1)
)

// awaitTurn waits until the Term may load, and returns what ends its turn.
func (t *Term) awaitTurn(s *keeper.Stream) (done func()) {
	lane := idleLoads
	for begun := s.Begun(); ; {
		select {
		case lane <- struct{}{}:
			return func() { <-lane }
		case <-begun:
			lane, begun = busyLoads, nil
		case <-t.loaded:
			return func() {}
		}
	}
}

func (t *Term) isLoaded() bool {
	select {
	case <-t.loaded:
		return true
	default:
		return false
	}
}

// loadLocked rebuilds the screen from the file, or from what the last host handed over.
func (t *Term) loadLocked() {
	o := &t.file
	handed, trimmed := unpack(t.handover)
	t.handover = nil
	if trimmed {
		t.reportLossLocked()
	}
	if !t.persist {
		_ = Remove(o.path)
		t.replayLocked(handed)
		return
	}
	_ = os.Remove(o.path + suffixNew)
	data, err := readFile(o.path)
	switch {
	case handed != nil && !lastPosition(handed).before(lastPosition(data)):
		t.replayLocked(handed)
		t.rewriteOrFailLocked()
	case err != nil: // which says nothing against the file
		o.unread = true
		t.failFileLocked(err)
	default:
		t.resumeFileLocked(data)
	}
}

// readFile takes a missing file for an empty one.
func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func lastPosition(records []byte) (last position) {
	scan(records, func(r record) { last = r.position })
	return last
}

// replayLocked draws records, and notes in the file's counts what that took.
func (t *Term) replayLocked(records []byte) damage {
	o := &t.file
	found := scan(records, func(r record) {
		if r.run != t.at.run && t.at.run != 0 {
			t.screen.EndRun()
		}
		if cols, rows := t.screen.Size(); cols != r.cols || rows != r.rows {
			t.screen.Resize(r.cols, r.rows)
			o.resizes++
		}
		t.screen.Write(r.payload, nil)
		t.at = r.position
		if r.checkpoint {
			o.checkpoint += int64(headerSize + len(r.payload))
		}
	})
	t.screen.Compact()
	return found
}

// resumeFileLocked goes on with the file that holds data. The keeper still has the run's output from
// t.held on, so a file that was cut off beyond there has lost nothing.
func (t *Term) resumeFileLocked(data []byte) {
	o := &t.file
	found := t.replayLocked(data)
	if found == whole {
		o.size, o.keeping = int64(len(data)), true
		// The last host may have died before it had flushed the file, or compacted it.
		if info, err := os.Stat(o.path); err == nil && (time.Since(info.ModTime()) < time.Minute || o.resizes > quietResizes) {
			t.flushInLocked(0)
		}
		return
	}
	covered := t.held.run != 0 && (t.held.offset == 0 || !t.at.before(t.held))
	if found == garbled || !covered {
		t.screen.Write([]byte{cancel}, nil)
		if os.Rename(o.path, o.path+suffixDamaged) == nil {
			t.lossTold = true
			t.work.Go(func() { t.events.FileDamaged(o.path + suffixDamaged) })
		}
	}
	t.rewriteOrFailLocked()
}

// readLateLocked puts what the file holds above all that was drawn while it could not be read.
func (t *Term) readLateLocked() error {
	o := &t.file
	data, err := readFile(o.path)
	if err != nil {
		return err
	}
	at := t.at
	cols, rows := t.screen.Size()
	var since []byte
	if at.run != 0 {
		since = t.screen.Snapshot(nil, true)
	}
	o.unread, o.err = false, nil
	t.screen, t.at, t.colorsSet = newScreen(cols, rows, t.scrollback), position{}, nil
	t.resumeFileLocked(data)
	t.awaitRewriteLocked()
	t.screen.Resize(cols, rows)
	t.redrawLocked()
	if since == nil {
		return o.err
	}
	t.screen.EndRun()
	t.screen.Write(append(bytes.Repeat([]byte("\n"), rows-1), "\x1b[H"...), nil)
	t.screen.Write(since, nil)
	t.at = at
	t.rewriteOrFailLocked()
	return o.err
}

// A handover is a byte that says whether scrollback had to go, and a compressed checkpoint.
const (
	handedWhole = iota
	handedTrimmed
)

const handoverBlock = 256 << 10

// packLocked returns the screen as a handover, without its oldest lines if it is too long for one.
func (t *Term) packLocked() []byte {
	mark := byte(handedWhole)
	for lines := t.scrollback; ; mark = handedTrimmed {
		packed := bytes.NewBuffer([]byte{mark})
		w := minlz.NewWriter(packed, minlz.WriterConcurrency(1), minlz.WriterBlockSize(handoverBlock))
		_, _ = w.Write(t.checkpointLocked()) // a buffer takes all
		_ = w.Close()
		if packed.Len() <= keeper.MaxHandover || lines == 0 {
			return packed.Bytes()
		}
		lines /= 2
		t.screen.SetScrollback(lines)
	}
}

func unpack(handover []byte) (records []byte, trimmed bool) {
	if len(handover) == 0 {
		return nil, false
	}
	records, err := io.ReadAll(minlz.NewReader(bytes.NewReader(handover[1:])))
	if err != nil {
		return nil, true
	}
	return records, handover[0] == handedTrimmed
}
