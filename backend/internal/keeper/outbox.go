package keeper

import (
	"slices"
	"sync"
)

// tidyEvery is by how many bytes an outbox grows before what is outdated in it is dropped.
const tidyEvery = 256 << 10

// letter is a frame that waits for the pipe, or with reached set, a place in the line.
type letter struct {
	frame
	reached chan error
}

func (l *letter) size() int { return headerSize + len(l.payload) }

// outbox sends frames in order, and never makes their sender wait. While the keeper does not read,
// it holds a few frames for each terminal, and those of the calls that still wait.
type outbox struct {
	wire *wire

	mu      sync.Mutex
	line    []*letter
	sending bool  // a goroutine is emptying the line
	added   int   // bytes, since the line was last empty or tidied
	broken  error // why the pipe takes no more
}

func (o *outbox) put(l *letter) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.line = append(o.line, l)
	o.added += l.size()
	if o.added > tidyEvery {
		o.tidyLocked()
	}
	if !o.sending {
		o.sending = true
		go o.send()
	}
}

// withdraw reports whether it was in time to keep l from being sent.
func (o *outbox) withdraw(l *letter) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.Index(o.line, l)
	if i >= 0 {
		o.line = slices.Delete(o.line, i, i+1)
	}
	return i >= 0
}

func (o *outbox) send() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.line) > 0 {
		l := o.line[0]
		o.line[0], o.line = nil, o.line[1:]
		switch {
		case l.reached != nil:
			l.reached <- o.broken
		case o.broken == nil:
			o.mu.Unlock()
			err := o.wire.send(l.frame)
			o.mu.Lock()
			o.broken = err
		}
	}
	o.line, o.sending, o.added = nil, false, 0
}

// tidyLocked drops each frame that a later one makes pointless. Places in the line move to its end,
// so that they are still behind all that they waited for.
func (o *outbox) tidyLocked() {
	type subject struct {
		kind kind
		id   int64
	}
	latest := map[subject]*letter{}
	for _, l := range o.line {
		switch l.kind {
		case kindAck, kindResize, kindMeta, kindPolicy, kindEnd, kindForget, kindRecorded, kindPong:
			latest[subject{l.kind, l.id}] = l
		}
	}
	var frames, places []*letter
	for _, l := range o.line {
		switch last := latest[subject{l.kind, l.id}]; {
		case l.reached != nil:
			places = append(places, l)
		case last == nil || last == l:
			frames = append(frames, l)
		}
	}
	o.line, o.added = append(frames, places...), 0
}
