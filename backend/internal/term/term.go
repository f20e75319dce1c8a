// Package term is one live terminal: its screen, its viewers and its output file.
//
// It knows nothing of rows or budgets. Its methods may be called from any goroutine.
package term

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	"berth/backend/internal/screen"
)

// pulseEvery paces Events.Pulse. A quiet terminal has no timer.
const pulseEvery = 400 * time.Millisecond

// cancel is the byte that abandons an unfinished escape sequence.
const cancel = 0x18

// ErrClosed means that the Term was closed.
var ErrClosed = errors.New("the terminal is closed")

// Events are what a Term tells its owner. None is called with the Term locked or on the stack of
// one of its methods, and all have returned when Wait does.
type Events struct {
	// Signals reports titles, bells and their like, or that the modes changed.
	Signals func([]screen.Signal, screen.Modes)
	// Pulse comes now and then during output, and once more, quiet, after it stops.
	Pulse func(quiet bool)
	// Exited comes after a run's last output.
	Exited      func(run int, exit keeper.Exit)
	FileFailed  func(error)
	FileDamaged func(setAside string)
	// OutputLost, which may be nil, says that the last host took with it output that it had not saved.
	OutputLost func()
}

// Options describe a Term.
type Options struct {
	Path       string // of the output file
	Cols, Rows int
	Settings   api.TerminalSettings
	Colors     *api.Colors
	Events     Events
}

// Term is one terminal, across the runs of its program.
type Term struct {
	events Events
	work   sync.WaitGroup
	loaded chan struct{} // closed once the screen has what was kept
	colors atomic.Pointer[api.Colors]
	line   atomic.Int64 // the cursor's

	mu         sync.Mutex
	screen     *screen.Screen
	colorsSet  *api.Colors // those that the screen has
	cols, rows int
	scrollback int
	persist    bool
	file       outputFile
	at         position
	held       position     // from where the keeper can send the present run
	spawned    bool         // that run is new, whatever the file says
	heading    []byte       // to print above that run
	link       *keeper.Link // nil unless the keeper holds a run
	id         int64
	stream     *keeper.Stream // nil between runs
	handover   []byte         // from the last host, until it is loaded
	lossTold   bool
	modes      screen.Modes
	viewers    map[*Viewer]struct{}
	watches    map[*watch]struct{}
	pulse      *time.Timer
	active     bool // there was output since the last pulse
	closed     bool
}

// New returns a Term that reads its file when it is first needed.
func New(o Options) *Term {
	t := &Term{
		events: o.Events, loaded: make(chan struct{}), screen: newScreen(o.Cols, o.Rows, o.Settings.Scrollback),
		cols: o.Cols, rows: o.Rows, scrollback: o.Settings.Scrollback, persist: o.Settings.PersistOutput,
		viewers: map[*Viewer]struct{}{}, watches: map[*watch]struct{}{},
	}
	t.file.path = o.Path
	t.file.rewritten.L = &t.mu
	if o.Colors != nil {
		t.SetColors(*o.Colors)
	}
	return t
}

// lock takes the mutex with the screen loaded, and at the start of the present run.
func (t *Term) lock() {
	t.mu.Lock()
	if t.closed {
		return
	}
	if !t.isLoaded() {
		close(t.loaded)
		t.loadLocked()
		t.resizeLocked(t.cols, t.rows)
	}
	if t.spawned || t.held.run != 0 && t.held.run != t.at.run {
		t.spawned = false
		if t.at.run != 0 {
			t.screen.EndRun()
		}
		t.at = position{run: t.held.run}
		t.screen.Write(t.heading, nil)
		r := t.markLocked(t.heading)
		r.checkpoint, t.heading = t.heading != nil, nil
		t.keepRecordLocked(r)
		t.redrawLocked()
	}
}

// Head puts a dim line of Berth's own above the run that is followed next.
func (t *Term) Head(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.heading = []byte("\x1b[2m" + text + "\x1b[m\r\n")
}

// Follow takes a run's output from the keeper, from where the screen left off. A run that was
// just spawned starts with default modes, below the old output.
func (t *Term) Follow(link *keeper.Link, p keeper.Program, spawned bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return
	}
	t.held, t.spawned = position{p.Run, p.Start}, spawned
	s := link.Follow(p.ID, p.Start)
	t.link, t.id, t.stream, t.handover = link, p.ID, s, p.Handover
	run := p.Run
	t.work.Go(func() {
		endTurn := func() {}
		if !spawned {
			endTurn = t.awaitTurn(s)
		}
		t.lock()
		endTurn()
		t.skipLostLocked()
		t.stirLocked() // so that the owner hears of the title and modes that the file held
		t.mu.Unlock()
		if exit := t.pump(s); exit != nil {
			t.events.Exited(run, *exit)
		}
	})
}

// skipLostLocked passes over output that was acknowledged without being kept.
func (t *Term) skipLostLocked() {
	if t.closed || t.at.offset >= t.held.offset {
		return
	}
	t.screen.Write([]byte{cancel}, nil)
	t.at.offset = t.held.offset
	t.keepLocked([]byte{cancel})
	if !t.file.unread {
		t.reportLossLocked()
	}
}

func (t *Term) reportLossLocked() {
	if !t.lossTold && t.events.OutputLost != nil {
		t.lossTold = true
		t.work.Go(t.events.OutputLost)
	}
}

// pump carries a run's output to the screen, and returns its exit unless it was cut short.
func (t *Term) pump(s *keeper.Stream) *keeper.Exit {
	var out screen.Output
	var data []byte // none at first, when only the modes are news
	var offset int64
	for {
		t.mu.Lock()
		if t.closed { // What is not acknowledged goes to the next host.
			t.mu.Unlock()
			return nil
		}
		if had := max(t.at.offset-offset, 0); had < int64(len(data)) {
			t.consumeLocked(s, data[had:], offset+had, &out)
		}
		modes := t.screen.Modes()
		changed := modes != t.modes
		t.modes = modes
		t.mu.Unlock()
		if len(out.Signals) > 0 || changed {
			t.events.Signals(out.Signals, modes)
			out.Signals = nil
		}
		if data != nil {
			s.Ack(len(data))
		}
		if data, offset = s.Next(); data == nil {
			break
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stream == s {
		t.stream = nil
		t.restFileLocked()
	}
	return s.Exit()
}

func (t *Term) consumeLocked(s *keeper.Stream, data []byte, offset int64, out *screen.Output) {
	if c := t.colors.Load(); c != t.colorsSet {
		t.colorsSet = c
		t.screen.SetColors(c.Foreground, c.Background, c.Cursor, c.ANSI)
	}
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	out.Forward, out.View = t.forwardingLocked(), (*buf)[:0]
	t.screen.Write(data, out)
	*buf = out.View
	for _, r := range out.Replies {
		s.Reply(offset+int64(r.End), r.Data)
	}
	replied := len(out.Replies) > 0
	for v := range t.viewers {
		v.push(out.View)
	}
	out.Replies, out.View = nil, nil
	for w := range t.watches {
		w.see(t.screen, data)
	}
	t.at.offset = offset + int64(len(data))
	t.stirLocked()
	// Replies go before the file is written: what is in the file is never answered again.
	if replied && isFrozen(t.link.Flush()) {
		t.awaitThawLocked()
		return
	}
	t.keepLocked(data)
}

func isFrozen(err error) bool { return api.CodeOf(err) == api.CodeTimeout }

// awaitThawLocked leaves the file behind and the Term unlocked until the keeper reads again.
func (t *Term) awaitThawLocked() {
	kept, link := t.file.keeping, t.link
	t.closeFileLocked()
	for frozen := true; frozen && !t.closed; {
		t.mu.Unlock()
		frozen = isFrozen(link.Flush())
		t.mu.Lock()
	}
	t.awaitRewriteLocked()
	if kept && t.persist && !t.closed {
		t.rewriteOrFailLocked()
	}
}

// stirLocked notes that there is something for the next pulse to do.
func (t *Term) stirLocked() {
	t.active = true
	t.line.Store(t.screen.CursorLine())
	if t.pulse == nil && !t.closed {
		t.work.Add(1)
		t.pulse = time.AfterFunc(pulseEvery, t.beat)
	}
}

func (t *Term) beat() {
	defer t.work.Done()
	t.mu.Lock()
	quiet := !t.active
	t.active, t.pulse = false, nil
	switch {
	case t.closed:
	case quiet:
		t.screen.Compact()
		if t.file.size-t.file.checkpoint > max(quietCompactAt, t.file.checkpoint) {
			t.compactLocked()
		}
	default:
		t.stirLocked()
		t.active = false
	}
	t.mu.Unlock()
	t.events.Pulse(quiet)
}

// Screen lets f read the screen, which it must not keep. Output waits meanwhile.
func (t *Term) Screen(f func(*screen.Screen)) {
	t.lock()
	defer t.mu.Unlock()
	f(t.screen)
}

// Line returns the number of the line that output last reached. It never waits.
func (t *Term) Line() int64 { return t.line.Load() }

// Frozen returns a copy of the screen for a long read, which then holds up no output.
func (t *Term) Frozen() *screen.Screen {
	t.lock()
	defer t.mu.Unlock()
	return t.screen.Freeze()
}

// Resize reflows the screen. The caller resizes the PTY.
func (t *Term) Resize(cols, rows int) {
	t.lock()
	defer t.mu.Unlock()
	t.resizeLocked(cols, rows)
}

func (t *Term) resizeLocked(cols, rows int) {
	if c, r := t.screen.Size(); c == cols && r == rows {
		return
	}
	t.screen.Resize(cols, rows)
	for v := range t.viewers {
		v.resized = !v.safe && !v.screenOnly && (v.resized || !v.stale)
	}
	t.redrawLocked()
	t.file.resizes++
	t.keepLocked(nil)
}

// SetColors sets what colour queries are answered with. It never waits.
func (t *Term) SetColors(c api.Colors) { t.colors.Store(&c) }

// Configure applies changed settings.
func (t *Term) Configure(s api.TerminalSettings) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitRewriteLocked()
	if t.closed {
		return
	}
	if s.Scrollback != t.scrollback {
		t.scrollback = s.Scrollback
		t.screen.SetScrollback(s.Scrollback)
		t.redrawLocked()
	}
	switch was := t.persist; {
	case was && !s.PersistOutput:
		t.mu.Unlock()
		t.lock() // the scrollback stays on screen
		t.awaitRewriteLocked()
		t.closeFileLocked()
		t.file.err, t.file.unread = nil, false
		_ = Remove(t.file.path)
	case !was && s.PersistOutput && t.isLoaded():
		t.rewriteOrFailLocked()
	}
	t.persist = s.PersistOutput
}

// Leave is Close for a host that exits, and flushes the file. With handOver, what the file lacks
// goes through the keeper to the next host. The error is why it could not.
func (t *Term) Leave(handOver bool) error {
	flushes <- struct{}{}
	defer func() { <-flushes }()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitRewriteLocked()
	if t.closed {
		return nil
	}
	t.restoreFileLocked()
	_ = t.repairLocked()
	unsaved := t.isLoaded() && t.at.run != 0 && !t.file.keeping && !t.file.unread
	t.closeLocked(true)
	if !handOver || !unsaved && t.handover == nil {
		return nil
	}
	if t.link == nil {
		return errors.New("its program ran under an earlier keeper")
	}
	if unsaved {
		t.handover = t.packLocked()
	}
	return t.link.HandOver(t.id, t.handover)
}

// Close stops taking output, ends the viewers and closes the file, after which it may be removed.
func (t *Term) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeLocked(false)
}

func (t *Term) closeLocked(flush bool) {
	if t.closed {
		return
	}
	t.closed = true
	if t.stream != nil {
		t.stream.Close()
	}
	if t.pulse != nil && t.pulse.Stop() {
		t.work.Done()
	}
	for v := range t.viewers {
		v.wakeUp()
	}
	for w := range t.watches {
		w.wakeUp()
	}
	if o := &t.file; o.flush != nil {
		if o.flush.Stop() {
			t.work.Done()
		}
		if flush && o.keeping && t.openFileLocked() {
			_ = o.f.Sync()
		}
	}
	t.closeFileLocked()
	t.awaitRewriteLocked()
}

// Wait returns once a closed Term's goroutines have ended. Its Events must be free to run.
func (t *Term) Wait() { t.work.Wait() }

func newScreen(cols, rows, scrollback int) *screen.Screen {
	s := screen.New(cols, rows, scrollback)
	name, _ := os.Hostname() // Without one, only folders on localhost count.
	s.SetMachine(name)
	s.SetConPTY(runtime.GOOS == "windows")
	return s
}
