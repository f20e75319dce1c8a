package keeper

import (
	"slices"
	"time"

	"berth/backend/api"
)

// maxSenders is how many senders of numbered input a program remembers. Every view is one.
const maxSenders = 64

const (
	ctrlC = "\x03"
	// interruptRoom is how far Ctrl+C alone may overfill the input.
	interruptRoom = 4 << 10
)

// sender is how far one sender's Keys have come.
type sender struct {
	name    string
	taken   int64 // the highest Seq that was typed
	refused int64 // the highest that was not
}

var (
	errEnded    = &api.Error{Code: api.CodeFailed, Message: "its program has ended"}
	errOtherRun = &api.Error{Code: api.CodeRefused, Message: "the keys were meant for a program that has ended, and were dropped"}
	errUnsure   = &api.Error{Code: api.CodeFailed, Message: "keys that were sent as the connection broke may not have been typed"}
	errNoRoom   = &api.Error{Code: api.CodeRefused, Message: "its program is not reading, and 4 MiB of input is the most that can wait"}
)

// typeKeys types keys into the run that they are for, unless it has had them.
func (k *Keeper) typeKeys(id int64, keys api.Keys) *api.Error {
	k.mu.Lock()
	defer k.mu.Unlock()
	p := k.programs[id]
	switch {
	case p == nil:
		return errEnded
	case p.Run != keys.Run:
		return errOtherRun
	case keys.Sender == "":
		return k.typeLocked(p, keys.Data)
	}
	s, known := p.sender(keys.Sender)
	switch {
	case !known && keys.Again && p.lostSenders:
		s.taken, s.refused = keys.Seq, keys.Seq
		return errUnsure
	case keys.Seq <= s.taken && keys.Seq <= s.refused:
		return errUnsure
	case keys.Seq <= s.taken:
		return nil
	}
	err := k.typeLocked(p, keys.Data)
	if err == nil {
		s.taken = keys.Seq
	} else {
		s.refused = keys.Seq
	}
	return err
}

// sender finds or adds a sender, at the cost of the one that has been silent longest.
func (p *program) sender(name string) (s *sender, known bool) {
	s = &sender{name: name}
	if i := slices.IndexFunc(p.senders, func(s *sender) bool { return s.name == name }); i >= 0 {
		s, known = p.senders[i], true
		p.senders = slices.Delete(p.senders, i, i+1)
	}
	if len(p.senders) == maxSenders {
		p.senders, p.lostSenders = slices.Delete(p.senders, 0, 1), true
	}
	p.senders = append(p.senders, s)
	return s, known
}

// typeLocked takes what someone typed.
func (k *Keeper) typeLocked(p *program, data []byte) *api.Error {
	if p == nil {
		return errEnded
	}
	if len(data) <= maxKeyBytes {
		k.typedInto, k.typedAt = p.ID, time.Now()
	}
	// A terminal discards unread input at Ctrl+C, but only once it gets that far.
	if string(data) == ctrlC && p.exit == nil && p.process.Swamped(data[0], p.input.size) {
		p.discard, p.doomed = true, p.input.size
		p.process.StopWriting()
	}
	return k.enqueueLocked(p, data)
}

// enqueueLocked takes all of data or none.
func (k *Keeper) enqueueLocked(p *program, data []byte) *api.Error {
	if p.exit != nil {
		return errEnded
	}
	room := api.MaxInputBytes - p.input.size
	if string(data) == ctrlC {
		room += interruptRoom
	}
	if len(data) > room {
		return errNoRoom
	}
	p.input.push(data)
	p.calm = p.end()
	if !p.typing {
		p.typing = true
		k.work.Go(func() { k.write(p) })
	}
	return nil
}

// write has its own goroutine, so that a program that doesn't read blocks no one else.
func (k *Keeper) write(p *program) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for p.input.size > 0 {
		if p.discard {
			p.discard = false
			p.input.drop(p.doomed)
			p.process.DiscardInput()
		}
		data := p.input.peek(0)
		k.mu.Unlock()
		n, err := p.process.Write(data)
		k.mu.Lock()
		switch {
		case p.discard: // all that was being written is doomed
		case err != nil:
			p.input.drop(p.input.size)
		default:
			p.input.drop(n)
		}
	}
	p.typing = false
}
