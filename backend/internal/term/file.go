package term

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"
)

const (
	// compactAt is how much may follow a file's checkpoint before it is rewritten. At twice that,
	// output waits for the rewrite, which is the file's bound.
	compactAt = 16 << 20
	// A terminal that has gone quiet is compacted sooner, so that the next host loads it quickly.
	quietCompactAt = 512 << 10
)

// Suffixes of the files that can stand beside an output file.
const (
	suffixNew     = ".new"
	suffixDamaged = ".damaged"
)

// outputFile is a checkpoint and the output since. Its Term's mutex guards it.
type outputFile struct {
	path       string
	f          *os.File // nil while output is not being kept
	size       int64
	checkpoint int64 // how much of size is checkpoint
	unsynced   bool
	rewriting  bool
	next       *os.File // a rewrite's file while it takes f's name; both get all output
	nextSize   int64
	rewritten  sync.Cond
	err        error // why it is not being kept, though it should be
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// mark is a record of where the screen stands, with payload as what took it there.
func (t *Term) mark(payload []byte) record {
	cols, rows := t.screen.Size()
	return record{position: t.at, cols: cols, rows: rows, payload: payload}
}

// keep appends to the file. When it returns, a crash of the host can't lose payload.
func (t *Term) keep(payload []byte) {
	o := &t.file
	if o.f == nil {
		return
	}
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = t.mark(payload).appendTo((*buf)[:0])
	err := appendWhole(o.f, &o.size, *buf)
	if err == nil && o.next != nil {
		err = appendWhole(o.next, &o.nextSize, *buf)
	}
	if err != nil {
		t.failFile(err)
		return
	}
	o.unsynced = true
	if o.size-o.checkpoint > compactAt {
		t.compact()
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

// failFile stops keeping output until Repair. What the file has stays, for the next start.
func (t *Term) failFile(err error) {
	t.closeFile()
	t.file.err = err
	t.work.Go(func() { t.events.FileFailed(err) })
}

func (t *Term) closeFile() {
	if t.file.f != nil {
		_ = t.file.f.Close()
		t.file.f = nil
	}
}

// openFile goes on with a file that is whole, or starts an empty one.
func (t *Term) openFile() {
	f, err := os.OpenFile(t.file.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		t.failFile(err)
		return
	}
	t.file.f = f
}

func (t *Term) checkpointRecords() []byte {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = t.screen.Checkpoint((*buf)[:0])
	r := t.mark(*buf)
	r.checkpoint = true
	return r.appendTo(make([]byte, 0, len(*buf)+(len(*buf)/maxRecord+1)*headerSize))
}

// draft writes the start of a new file, durably, because it is about to replace the only copy.
func draft(path string, records []byte) (*os.File, error) {
	f, err := os.OpenFile(path+suffixNew, os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err = f.Write(records); err == nil {
		err = f.Sync()
	}
	return f, err
}

// install replaces the file with a draft, or drops the draft if err is set. Both files are closed
// first, because Windows renames no open file.
func (t *Term) install(f *os.File, checkpoint, size int64, err error) error {
	o := &t.file
	if f != nil {
		err = errors.Join(err, f.Close())
	}
	if err == nil {
		t.closeFile()
		err = os.Rename(o.path+suffixNew, o.path)
	}
	if err != nil {
		_ = os.Remove(o.path + suffixNew)
		return err
	}
	o.checkpoint, o.size, o.err = checkpoint, size, nil
	t.openFile()
	return o.err
}

// compact rewrites the file in the background, while output goes on into the old one.
func (t *Term) compact() {
	o := &t.file
	if o.rewriting || o.f == nil {
		return
	}
	o.rewriting = true
	records, cut := t.checkpointRecords(), o.size
	t.work.Go(func() {
		f, err := draft(o.path, records)
		t.mu.Lock()
		defer t.mu.Unlock()
		defer o.rewritten.Broadcast()
		defer func() { o.rewriting = false }()
		if o.f == nil {
			_ = t.install(f, 0, 0, fs.ErrClosed)
			return
		}
		if err == nil {
			_, err = io.Copy(f, io.NewSectionReader(o.f, cut, o.size-cut))
		}
		checkpoint := int64(len(records))
		if size := checkpoint + o.size - cut; err == nil && runtime.GOOS != "windows" {
			err = t.installOpen(f, checkpoint, size)
		} else {
			err = t.install(f, checkpoint, size, err)
		}
		if err != nil {
			t.failFile(err)
		}
	})
}

// installOpen is install without holding up output: replacing a large file can take 50 ms, so it
// unlocks meanwhile. Whichever file has the name when the host dies is complete.
func (t *Term) installOpen(f *os.File, checkpoint, size int64) error {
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
			o.unsynced = true
			t.stir()
		}
	}
	t.work.Go(func() { _ = unwanted.Close() }) // This frees its blocks, which is slow too.
	return err
}

// rewrite starts the file afresh from the screen, after a time in which it was not kept.
func (t *Term) rewrite() error {
	records := t.checkpointRecords()
	f, err := draft(t.file.path, records)
	return t.install(f, int64(len(records)), int64(len(records)), err)
}

func (t *Term) awaitRewrite() {
	for t.file.rewriting {
		t.file.rewritten.Wait()
	}
}

// Repair resumes keeping output after a failure, if the disk now allows.
func (t *Term) Repair() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitRewrite()
	if t.file.err == nil || !t.persist || t.closed {
		return nil
	}
	return t.rewrite()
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

// load rebuilds the screen from the file. The keeper still has the run's output from held on, so a
// file that was cut off beyond there has lost nothing.
func (t *Term) load(held position) {
	o := &t.file
	if !t.persist {
		_ = Remove(o.path)
		return
	}
	_ = os.Remove(o.path + suffixNew)
	data, err := os.ReadFile(o.path)
	found := scan(data, func(r record) {
		if r.run != t.at.run && t.at.run != 0 {
			t.screen.EndRun()
		}
		if cols, rows := t.screen.Size(); cols != r.cols || rows != r.rows {
			t.screen.Resize(r.cols, r.rows)
		}
		t.screen.Write(r.payload, nil)
		t.at = r.position
		if r.checkpoint {
			o.checkpoint += int64(headerSize + len(r.payload))
		}
	})
	t.screen.Compact()
	o.size = int64(len(data))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		found = garbled
	}
	if found == whole {
		t.openFile()
		return
	}
	covered := held.run != 0 && (held.offset == 0 || t.at.run == held.run && t.at.offset >= held.offset)
	if found == garbled || !covered {
		t.screen.Write([]byte{cancel}, nil)
		if os.Rename(o.path, o.path+suffixDamaged) == nil {
			t.work.Go(func() { t.events.FileDamaged(o.path + suffixDamaged) })
		}
	}
	if err := t.rewrite(); err != nil {
		t.failFile(err)
	}
}
