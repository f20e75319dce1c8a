package cli

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"berth/backend/api"
	"berth/backend/client"
)

// outbox holds what was typed until a host has answered for it, so that each key arrives once
// whatever becomes of that host.
type outbox struct {
	sender string

	mu      sync.Mutex
	run     int // the one on screen
	seq     int64
	waiting []api.Keys
	sent    int  // how many of waiting the present host has been sent
	bytes   int  // in waiting
	plain   bool // the present host is of a release that numbers nothing
	dropped string
}

func newOutbox(run int) *outbox { return &outbox{sender: rand.Text(), run: run} }

// add reports whether there is still room.
func (o *outbox) add(data []byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(data) > 0 {
		o.seq++
		o.waiting = append(o.waiting, api.Keys{Run: o.run, Sender: o.sender, Seq: o.seq, Data: slices.Clone(data)})
		o.bytes += len(data)
	}
	return o.bytes <= api.MaxInputBytes
}

// reconnected has all that had no answer sent again.
func (o *outbox) reconnected() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range o.sent {
		o.waiting[i].Again = true
	}
	o.sent = 0
}

// hear takes a message of the host's.
func (o *outbox) hear(m api.ViewMessage) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch m.Type {
	case api.ViewSnapshot:
		o.plain = m.Run == 0
		o.run = max(o.run, m.Run)
	case api.ViewTaken, api.ViewDropped:
		if o.sent > 0 && o.waiting[0].Seq == m.Seq {
			o.forgetFirstLocked()
		}
		if m.Type == api.ViewDropped {
			o.dropped = m.Text
		}
	}
}

func (o *outbox) forgetFirstLocked() {
	o.bytes -= len(o.waiting[0].Data)
	o.waiting = o.waiting[1:]
	o.sent--
}

// next returns the next keys to send, if there are any, and whether to send them unnumbered.
func (o *outbox) next() (keys *api.Keys, plain bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sent == len(o.waiting) {
		return nil, false
	}
	keys = new(o.waiting[o.sent])
	o.sent++
	if o.plain {
		o.forgetFirstLocked() // no answer will come
	}
	return keys, o.plain
}

func (o *outbox) send(ctx context.Context, view *client.View) (err error) {
	for err == nil {
		switch keys, plain := o.next(); {
		case keys == nil:
			return nil
		case plain:
			err = view.Input(ctx, keys.Data)
		default:
			err = view.Send(ctx, api.ViewMessage{Type: api.ViewInput, Keys: keys})
		}
	}
	return err
}

// loss says why some keys were not typed, if any were not.
func (o *outbox) loss() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sent < len(o.waiting) {
		return "the host was away"
	}
	return o.dropped
}
