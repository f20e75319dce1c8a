package term

import (
	"context"
	"time"

	"berth/backend/api"
)

const (
	// maxBacklog is how far a viewer may fall behind. Then it gets a fresh snapshot instead.
	maxBacklog = 1 << 20
	// maxUndrawn is how much a viewer is sent beyond what it has drawn, and its backlog in a flood.
	maxUndrawn = 128 << 10
	// In a flood a viewer gets only the screen, this often, and the scrollback when it has kept up
	// for floodOver. That is what lets it show the prompt soon after Ctrl+C.
	floodFrame = 25 * time.Millisecond
	floodOver  = 500 * time.Millisecond
	// textFrame paces the safe view.
	textFrame = 50 * time.Millisecond
)

// Frame is the next thing to send a viewer: a message, output, or both, in that order.
type Frame struct {
	Message *api.ViewMessage
	Output  []byte
	extent  api.Extent // after Output, for a viewer of the screen alone
}

// Viewer is one reader of a Term. It never slows the program.
type Viewer struct {
	signal
	term *Term
	safe bool // it takes the screen as text

	preview   bool // its first snapshot may be the screen alone
	previewed bool // it was, and the whole one is due at its next Ack

	screenOnly bool       // it keeps no scrollback
	extent     api.Extent // that it was last sent
	notBefore  time.Time  // it gets nothing until then

	resized  bool // it is owed a ViewSize
	frames   []Frame
	backlog  int
	undrawn  int
	stale    bool      // it needs a snapshot, which replaces frames
	behindAt time.Time // when it last fell behind; zero once it has its scrollback again
	drawnAt  time.Time // of its last snapshot or text
}

// View adds a viewer, whose first Frame is a snapshot.
func (t *Term) View(safe bool) *Viewer {
	v := &Viewer{signal: newSignal(), term: t, safe: safe, stale: true}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.viewers[v] = struct{}{}
	return v
}

// Preview lets the first snapshot leave out a long scrollback, which a page would have to parse
// before it could paint anything.
func (v *Viewer) Preview() {
	v.term.mu.Lock()
	defer v.term.mu.Unlock()
	v.preview = true
}

// ScreenOnly makes this a viewer that keeps no scrollback, and uses Answer for what it needs of it.
func (v *Viewer) ScreenOnly() {
	v.term.mu.Lock()
	defer v.term.mu.Unlock()
	v.screenOnly = true
}

// Delay holds back the first Frame.
func (v *Viewer) Delay(d time.Duration) {
	v.term.mu.Lock()
	defer v.term.mu.Unlock()
	v.notBefore = time.Now().Add(d)
}

// forwardingLocked reports whether any viewer takes the live stream.
func (t *Term) forwardingLocked() bool {
	for v := range t.viewers {
		if !v.stale && !v.safe {
			return true
		}
	}
	return false
}

// redrawLocked gives every viewer a fresh snapshot.
func (t *Term) redrawLocked() {
	for v := range t.viewers {
		v.invalidate()
	}
}

func (v *Viewer) invalidate() {
	v.stale, v.frames, v.backlog = true, nil, 0
	v.wakeUp()
}

// admit makes room for size more bytes of backlog, or gives up on the backlog.
func (v *Viewer) admit(size int) bool {
	limit := maxBacklog
	if !v.behindAt.IsZero() {
		limit = maxUndrawn
	}
	switch {
	case v.stale:
	case v.safe:
		v.invalidate()
	case v.backlog+size > limit:
		v.behindAt = time.Now()
		v.invalidate()
	default:
		v.backlog += size
		v.wakeUp()
	}
	return !v.stale
}

func (v *Viewer) push(output []byte) {
	var extent api.Extent
	if v.screenOnly {
		extent = extentOf(v.term.screen)
	}
	nothingNew := len(output) == 0 && !v.safe && extent == v.extent && len(v.frames) == 0
	if nothingNew || !v.admit(len(output)) {
		return
	}
	if n := len(v.frames); n > 0 && len(v.frames[n-1].Output) < maxUndrawn/4 {
		v.frames[n-1].Output = append(v.frames[n-1].Output, output...)
		v.frames[n-1].extent = extent
	} else {
		v.frames = append(v.frames, Frame{Output: append([]byte{}, output...), extent: extent})
	}
}

// Next waits for the next Frame. Output is cut only between whole characters and sequences.
func (v *Viewer) Next(ctx context.Context) (Frame, error) {
	for {
		f, rest, err := v.poll()
		if err != nil || f.Message != nil || f.Output != nil {
			return f, err
		}
		var rested <-chan time.Time
		if rest > 0 {
			rested = time.After(rest)
		}
		select {
		case <-v.signal:
		case <-rested:
		case <-ctx.Done():
			return Frame{}, ctx.Err()
		}
	}
}

// poll returns a Frame, or else how soon one may be due without any wake-up.
func (v *Viewer) poll() (f Frame, rest time.Duration, err error) {
	t := v.term
	t.lock()
	defer t.mu.Unlock()
	flooded := !v.behindAt.IsZero()
	if flooded && time.Since(v.behindAt) >= floodOver && v.undrawn < maxUndrawn {
		flooded, v.behindAt = false, time.Time{}
		v.invalidate()
	}
	cols, rows := t.screen.Size()
	switch since := time.Since(v.drawnAt); {
	case t.closed:
		return f, 0, ErrClosed
	case v.undrawn >= maxUndrawn:
	case v.stale && time.Now().Before(v.notBefore):
		rest = max(time.Until(v.notBefore), time.Millisecond)
	case v.resized:
		v.resized = false
		f.Message = &api.ViewMessage{Type: api.ViewSize, Cols: cols, Rows: rows}
	case v.stale && v.safe && since < textFrame:
		rest = textFrame - since
	case v.stale && flooded && since < floodFrame:
		rest = floodFrame - since
	case v.stale && v.safe:
		v.stale, v.drawnAt = false, time.Now()
		f.Message = &api.ViewMessage{Type: api.ViewText, Cols: cols, Rows: rows, Text: t.screen.Text(false)}
		if v.screenOnly {
			f.Message.Screen = wireScreen(t.screen)
		}
	case v.stale && v.screenOnly:
		extent := extentOf(t.screen)
		v.stale, v.drawnAt, v.extent = false, time.Now(), extent
		f.Output = t.screen.Snapshot([]byte{}, false)
		f.Message = &api.ViewMessage{Type: api.ViewSnapshot, Cols: cols, Rows: rows, Bytes: len(f.Output), Extent: &extent}
	case v.stale:
		v.stale, v.drawnAt = false, time.Now()
		f.Output = t.screen.Snapshot([]byte{}, !flooded)
		v.previewed = v.preview && len(f.Output) > maxUndrawn
		v.preview = false
		if v.previewed {
			f.Output = t.screen.Snapshot(f.Output[:0], false)
		}
		f.Message = &api.ViewMessage{Type: api.ViewSnapshot, Cols: cols, Rows: rows, Bytes: len(f.Output), Preview: v.previewed}
	case len(v.frames) > 0:
		f, v.frames[0] = v.frames[0], Frame{}
		v.frames = v.frames[1:]
		v.backlog -= len(f.Output)
		if extent := f.extent; extent != v.extent {
			v.extent = extent
			f.Message = &api.ViewMessage{Type: api.ViewExtent, Bytes: len(f.Output), Extent: &extent}
		}
	case flooded:
		rest = max(floodOver-time.Since(v.behindAt), time.Millisecond)
	}
	v.undrawn += len(f.Output)
	return f, rest, nil
}

// Ack says that n more bytes of output were drawn.
func (v *Viewer) Ack(n int) {
	v.term.mu.Lock()
	defer v.term.mu.Unlock()
	v.undrawn = max(v.undrawn-max(n, 0), 0)
	if v.previewed {
		v.previewed = false
		v.invalidate()
	}
	v.wakeUp()
}

// Close removes the viewer, and nothing else.
func (v *Viewer) Close() {
	v.term.mu.Lock()
	defer v.term.mu.Unlock()
	delete(v.term.viewers, v)
}
