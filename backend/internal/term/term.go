// Package term is one live terminal: its screen, its viewers and its output file.
//
// It knows nothing of rows or budgets. Its methods may be called from any goroutine.
package term

import (
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	"berth/backend/internal/screen"
)

// pulseEvery paces what follows output: the flush to disk, and Events.Pulse. A quiet terminal has
// no timer.
const pulseEvery = 400 * time.Millisecond

// cancel is the byte that abandons an unfinished escape sequence.
const cancel = 0x18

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

	mu         sync.Mutex
	screen     *screen.Screen
	loaded     bool
	cols, rows int
	scrollback int
	persist    bool
	file       outputFile
	at         position
	held       position // from where the keeper can send the present run
	spawned    bool     // that run is new, whatever the file says
	stream     *keeper.Stream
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
		events: o.Events, screen: screen.New(o.Cols, o.Rows, o.Settings.Scrollback),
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
	if !t.loaded {
		t.loaded = true
		t.load(t.held)
		t.resize(t.cols, t.rows)
	}
	if t.spawned || t.held.run != 0 && t.held.run != t.at.run {
		t.spawned = false
		if t.at.run != 0 {
			t.screen.EndRun()
		}
		t.at = position{run: t.held.run}
		t.keep(nil)
		t.redraw()
	}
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
	t.work.Go(func() {
		t.lock()
		if t.closed {
			t.mu.Unlock()
			return
		}
		if t.at.offset < p.Start { // output that was acknowledged without being kept
			t.screen.Write([]byte{cancel}, nil)
			t.keep([]byte{cancel})
			t.at.offset = p.Start
		}
		s := link.Follow(p.ID, t.at.offset)
		t.stream = s
		t.stir() // so that the owner hears of the title and modes that the file held
		t.mu.Unlock()
		t.pump(s)
		if exit := s.Exit(); exit != nil {
			t.events.Exited(p.Run, *exit)
		}
	})
}

func (t *Term) pump(s *keeper.Stream) {
	var out screen.Output
	for first := true; ; first = false {
		var data []byte
		var offset int64
		if !first {
			if data, offset = s.Next(); data == nil {
				return
			}
		}
		t.mu.Lock()
		if data != nil {
			t.consume(s, data, offset, &out)
		}
		modes := t.screen.Modes()
		changed := modes != t.modes
		t.modes = modes
		t.mu.Unlock()
		if len(out.Signals) > 0 || changed {
			t.events.Signals(out.Signals, modes)
			out.Signals = nil
		}
		s.Ack(len(data))
	}
}

func (t *Term) consume(s *keeper.Stream, data []byte, offset int64, out *screen.Output) {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	out.Forward, out.View = t.forwarding(), (*buf)[:0]
	t.screen.Write(data, out)
	*buf = out.View
	// Replies go before the file is written: what is in the file is never answered again.
	for _, r := range out.Replies {
		s.Reply(offset+int64(r.End), r.Data)
	}
	if len(out.Replies) > 0 {
		_ = s.Flush()
	}
	for v := range t.viewers {
		v.push(out.View)
	}
	out.Replies, out.View = nil, nil
	for w := range t.watches {
		w.see(t.screen, data)
	}
	t.at.offset = offset + int64(len(data))
	t.stir()
	t.keep(data)
}

// stir notes that there is something for the next pulse to do.
func (t *Term) stir() {
	t.active = true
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
	f := t.file.f
	flush := f != nil && t.file.unsynced
	t.file.unsynced = false
	switch {
	case t.closed:
	case quiet:
		t.screen.Compact()
		if t.file.size-t.file.checkpoint > max(quietCompactAt, t.file.checkpoint) {
			t.compact()
		}
	default:
		t.stir()
		t.active = false
	}
	t.mu.Unlock()
	t.events.Pulse(quiet)
	if flush {
		_ = f.Sync() // it may have been replaced meanwhile, by a file that the next pulse flushes
	}
}

// Screen lets f read the screen, which it must not keep. Output waits meanwhile.
func (t *Term) Screen(f func(*screen.Screen)) {
	t.lock()
	defer t.mu.Unlock()
	f(t.screen)
}

// Resize reflows the screen. The caller resizes the PTY.
func (t *Term) Resize(cols, rows int) {
	t.lock()
	defer t.mu.Unlock()
	t.resize(cols, rows)
}

func (t *Term) resize(cols, rows int) {
	if c, r := t.screen.Size(); c == cols && r == rows {
		return
	}
	redraw := t.screen.Resize(cols, rows)
	for v := range t.viewers {
		v.resized(cols, rows)
	}
	if redraw {
		t.redraw()
	}
	t.keep(nil)
}

// SetColors sets what colour queries are answered with.
func (t *Term) SetColors(c api.Colors) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.SetColors(c.Foreground, c.Background, c.Cursor, c.ANSI)
}

// Configure applies changed settings.
func (t *Term) Configure(s api.TerminalSettings) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitRewrite()
	if t.closed {
		return
	}
	if s.Scrollback != t.scrollback {
		t.scrollback = s.Scrollback
		t.screen.SetScrollback(s.Scrollback)
		t.redraw()
	}
	switch was := t.persist; {
	case was && !s.PersistOutput:
		t.mu.Unlock()
		t.lock() // the scrollback stays on screen
		t.awaitRewrite()
		t.closeFile()
		t.file.err = nil
		_ = Remove(t.file.path)
	case !was && s.PersistOutput && t.loaded:
		if err := t.rewrite(); err != nil {
			t.failFile(err)
		}
	}
	t.persist = s.PersistOutput
}

// Close stops taking output, ends the viewers and closes the file, after which it may be removed.
// With flush, the file is on disk when it returns.
func (t *Term) Close(flush bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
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
	if flush && t.file.f != nil && t.file.unsynced {
		_ = t.file.f.Sync()
	}
	t.closeFile()
	t.awaitRewrite()
}

// Wait returns once a closed Term's goroutines have ended. Its Events must be free to run.
func (t *Term) Wait() { t.work.Wait() }
