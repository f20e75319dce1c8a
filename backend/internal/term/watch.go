package term

import (
	"bytes"
	"context"
	"strings"
	"time"

	"berth/backend/internal/screen"
)

// signal wakes one goroutine, and remembers one wake-up.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) wakeUp() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// watch is one wait for text.
type watch struct {
	signal
	text  string
	found bool
}

func (w *watch) look(s *screen.Screen) {
	w.found = w.found || strings.Contains(s.Text(true), w.text)
}

// see looks at once if the output holds the text, before a flood can scroll it away.
func (w *watch) see(s *screen.Screen, output []byte) {
	if bytes.Contains(output, []byte(w.text)) {
		w.look(s)
	}
	w.wakeUp()
}

// WaitText returns once the screen or the scrollback holds text.
func (t *Term) WaitText(ctx context.Context, text string) error {
	w := &watch{signal: newSignal(), text: text}
	t.lock()
	defer t.mu.Unlock()
	t.watches[w] = struct{}{}
	defer delete(t.watches, w)
	for {
		began := time.Now()
		w.look(t.screen)
		switch {
		case w.found:
			return nil
		case t.closed:
			return ErrClosed
		case ctx.Err() != nil:
			return ctx.Err()
		}
		t.mu.Unlock()
		// Resting for ten times as long as a look took leaves the screen to the program.
		time.Sleep(10 * min(time.Since(began), 10*time.Millisecond))
		select {
		case <-w.signal:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
}
