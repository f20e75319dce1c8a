package term

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"berth/backend/internal/screen"
)

const (
	// compactAt is how much may follow a file's checkpoint before it is rewritten. At twice that,
	// output waits for the rewrite, which is the file's bound.
	compactAt = 16 << 20
	// A terminal that has gone quiet is compacted sooner, so that the next host loads it quickly.
	quietCompactAt = 512 << 10
	// Loading repeats each resize since the checkpoint. More than quietResizes are compacted away at
	// the next flush, and more than maxResizes at once.
	quietResizes = 4
	maxResizes   = 32
	// flushAfter is how long output may wait for the disk, and so what a power cut can cost. Each
	// flush writes a whole block, however little is new.
	flushAfter = 4700 * time.Millisecond
)

// flushes bounds the descriptors, threads and checkpoints that wait for the disk or the keeper.
var flushes = make(chan struct{}, 16)

// Suffixes of the files that can stand beside an output file.
const (
	suffixNew     = ".new"
	suffixDamaged = ".damaged"
)

// outputFile is a checkpoint and the output since. Its Term's mutex guards it.
type outputFile struct {
	path       string
	keeping    bool     // the file has all that the screen has
	f          *os.File // open during a run, a flush or a rewrite
	size       int64
	checkpoint int64       // how much of size is checkpoint
	resizes    int         // since the checkpoint
	flush      *time.Timer // set while some of it may not be on disk
	unread     bool        // it could not be read, so the screen lacks what it has
	rewriting  bool
	next       *os.File // a rewrite's file while it takes f's name; both get all output
	nextSize   int64
	rewritten  sync.Cond
	err        error // why it is not being kept, though it should be
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// markLocked is a record of where the screen stands, with payload as what took it there.
func (t *Term) markLocked(payload []byte) record {
	cols, rows := t.screen.Size()
	return record{position: t.at, cols: cols, rows: rows, payload: payload}
}

// keepLocked appends to the file. When it returns, a crash of the host can't lose payload.
func (t *Term) keepLocked(payload []byte) { t.keepRecordLocked(t.markLocked(payload)) }

func (t *Term) keepRecordLocked(r record) {
	o := &t.file
	if !o.keeping || !t.openFileLocked() {
		return
	}
	defer t.restFileLocked()
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = r.appendTo((*buf)[:0])
	err := appendWhole(o.f, &o.size, *buf)
	if err == nil && o.next != nil {
		err = appendWhole(o.next, &o.nextSize, *buf)
	}
	if err != nil {
		t.failFileLocked(err)
		return
	}
	t.flushInLocked(flushAfter)
	if o.size-o.checkpoint > compactAt || o.resizes > maxResizes {
		t.compactLocked()
	}
	for o.rewriting && o.size-o.checkpoint > 2*compactAt {
		o.rewritten.Wait()
	}
}

// appendWhole adds all of data to a file of the given size, or none.
func appendWhole(f *os.File, size *int64, data []byte) error {
	if _, err := f.Write(data); err != nil {
		_ = f.Truncate(*size)
		return err
	}
	*size += int64(len(data))
	return nil
}

// failFileLocked stops keeping output until Repair. What the file has stays, for the next start.
func (t *Term) failFileLocked(err error) {
	t.closeFileLocked()
	t.file.err = err
	t.work.Go(func() { t.events.FileFailed(err) })
}

// closeFileLocked stops keeping output.
func (t *Term) closeFileLocked() {
	t.file.keeping = false
	t.file.release()
}

func (o *outputFile) release() {
	if o.f != nil {
		_ = o.f.Close()
		o.f = nil
	}
}

// restFileLocked lets go of the descriptor unless more is to be written soon.
func (t *Term) restFileLocked() {
	if t.stream == nil && !t.file.rewriting {
		t.file.release()
	}
}

// openFileLocked reports whether the file that is being kept is open, for more to be added.
func (t *Term) openFileLocked() bool {
	o := &t.file
	if o.f != nil {
		return true
	}
	flags := os.O_RDWR | os.O_APPEND
	if o.size == 0 {
		flags |= os.O_CREATE
	}
	f, err := os.OpenFile(o.path, flags, 0o600)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		t.rewriteOrFailLocked() // which has what was to be added
	case err != nil:
		t.failFileLocked(err)
	default:
		o.f = f
	}
	return err == nil
}

// restoreFileLocked writes the file again if someone has deleted it.
func (t *Term) restoreFileLocked() {
	o := &t.file
	if !o.keeping || o.size == 0 || o.rewriting {
		return
	}
	if _, err := os.Stat(o.path); errors.Is(err, fs.ErrNotExist) {
		t.rewriteOrFailLocked()
	}
}

// flushInLocked has the file flushed after d, unless a flush is due already.
func (t *Term) flushInLocked(d time.Duration) {
	if t.file.flush == nil && !t.closed {
		t.work.Add(1)
		t.file.flush = time.AfterFunc(d, t.flushFile)
	}
}

func (t *Term) flushFile() {
	defer t.work.Done()
	flushes <- struct{}{}
	defer func() { <-flushes }()
	t.mu.Lock()
	defer t.mu.Unlock()
	o := &t.file
	o.flush = nil
	t.restoreFileLocked()
	if !o.keeping || !t.openFileLocked() {
		return
	}
	f := o.f
	t.mu.Unlock()
	_ = f.Sync() // if it was replaced meanwhile, that has set another flush
	t.mu.Lock()
	if o.resizes > quietResizes {
		t.compactLocked()
		t.awaitRewriteLocked() // within its turn
	}
	t.restFileLocked()
}

func (t *Term) checkpointLocked() []byte { return checkpointOf(t.screen, t.markLocked(nil)) }

// checkpointOf returns the records that bring a new screen to where s is, which r marks.
func checkpointOf(s *screen.Screen, r record) []byte {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = s.Checkpoint((*buf)[:0])
	r.payload, r.checkpoint = *buf, true
	return r.appendTo(make([]byte, 0, len(*buf)+(len(*buf)/maxRecord+1)*headerSize))
}

// FileOf returns the contents of an output file that holds s, as the output of a first run.
func FileOf(s *screen.Screen) []byte {
	cols, rows := s.Size()
	return checkpointOf(s, record{position: position{run: 1}, cols: cols, rows: rows})
}

// draft writes the start of a new file, durably, because it is about to replace the only copy.
func draft(path string, records []byte) (*os.File, error) {
	_ = os.Mkdir(filepath.Dir(path), 0o700) // in case it was deleted
	f, err := os.OpenFile(path+suffixNew, os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err = f.Write(records); err == nil {
		err = f.Sync()
	}
	return f, err
}

// installLocked replaces the file with a draft, or drops the draft if err is set. Both files are closed
// first, because Windows renames no open file.
func (t *Term) installLocked(f *os.File, checkpoint, size int64, err error) error {
	o := &t.file
	if f != nil {
		err = errors.Join(err, f.Close())
	}
	if err == nil {
		t.closeFileLocked()
		err = os.Rename(o.path+suffixNew, o.path)
	}
	if err != nil {
		_ = os.Remove(o.path + suffixNew)
		return err
	}
	o.checkpoint, o.size, o.keeping, o.err = checkpoint, size, true, nil
	if size > checkpoint {
		t.flushInLocked(flushAfter)
	}
	return nil
}

// compactLocked rewrites the file in the background, while output goes on into the old one.
func (t *Term) compactLocked() {
	o := &t.file
	if o.rewriting || !o.keeping || !t.openFileLocked() {
		return
	}
	o.rewriting, o.resizes = true, 0
	frozen, mark, cut := t.screen.Freeze(), t.markLocked(nil), o.size
	t.work.Go(func() {
		records := checkpointOf(frozen, mark)
		f, err := draft(o.path, records)
		t.mu.Lock()
		defer t.mu.Unlock()
		defer o.rewritten.Broadcast()
		defer t.restFileLocked()
		defer func() { o.rewriting = false }()
		if o.f == nil {
			_ = t.installLocked(f, 0, 0, fs.ErrClosed)
			return
		}
		if err == nil {
			_, err = io.Copy(f, io.NewSectionReader(o.f, cut, o.size-cut))
		}
		checkpoint := int64(len(records))
		if size := checkpoint + o.size - cut; err == nil && runtime.GOOS != "windows" {
			err = t.installOpenLocked(f, checkpoint, size)
		} else {
			err = t.installLocked(f, checkpoint, size, err)
		}
		if err != nil {
			t.failFileLocked(err)
		}
	})
}

// installOpenLocked is installLocked without holding up output: replacing a large file can take 50 ms,
// so it unlocks meanwhile. Whichever file has the name when the host dies is complete.
func (t *Term) installOpenLocked(f *os.File, checkpoint, size int64) error {
	o := &t.file
	o.next, o.nextSize = f, size
	t.mu.Unlock()
	err := os.Rename(o.path+suffixNew, o.path)
	t.mu.Lock()
	o.next = nil
	unwanted := f
	if err != nil {
		_ = os.Remove(o.path + suffixNew)
	} else if o.f != nil {
		unwanted, o.f = o.f, f
		o.checkpoint, o.size = checkpoint, o.nextSize
		if o.size > checkpoint {
			t.flushInLocked(0)
		}
	}
	t.work.Go(func() { _ = unwanted.Close() }) // This frees its blocks, which is slow too.
	return err
}

// rewriteLocked starts the file afresh from the screen, after a time in which it was not kept.
func (t *Term) rewriteLocked() error {
	t.file.resizes = 0
	records := t.checkpointLocked()
	f, err := draft(t.file.path, records)
	return t.installLocked(f, int64(len(records)), int64(len(records)), err)
}

func (t *Term) rewriteOrFailLocked() {
	if err := t.rewriteLocked(); err != nil {
		t.failFileLocked(err)
	}
}

func (t *Term) awaitRewriteLocked() {
	for t.file.rewriting {
		t.file.rewritten.Wait()
	}
}

// Repair resumes keeping output after a failure, if the disk now allows.
func (t *Term) Repair() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitRewriteLocked()
	return t.repairLocked()
}

func (t *Term) repairLocked() error {
	switch {
	case t.file.err == nil || !t.persist || t.closed:
		return nil
	case t.file.unread:
		return t.readLateLocked()
	}
	return t.rewriteLocked()
}

// Remove deletes an output file and those that stand beside it.
func Remove(path string) error {
	var all error
	for _, suffix := range []string{"", suffixNew, suffixDamaged} {
		if err := os.Remove(path + suffix); !errors.Is(err, fs.ErrNotExist) {
			all = errors.Join(all, err)
		}
	}
	return all
}
