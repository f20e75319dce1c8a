package keeper

import (
	"bytes"
	"slices"

	"berth/backend/api"
)

// A host that leaves hands what it could not save to the next behind a program's Meta, which every
// keeper holds unread. Meta itself is JSON, so the mark can't occur in it.
const handoverMark = "\x00handover1\x00"

// MaxHandover is the most that can be handed over for one terminal. With the Meta, and in base64, it
// fits a frame.
const MaxHandover = 16 << 20

// held is what a host knows of a program that its keeper holds.
type held struct {
	run      int
	meta     []byte
	handover []byte // with its mark: what the keeper has behind meta
}

func (l *Link) adopt(p Program) {
	h := &held{run: p.Run, meta: p.Meta}
	if i := bytes.Index(p.Meta, []byte(handoverMark)); i >= 0 {
		h.meta, h.handover = bytes.Clone(p.Meta[:i]), p.Meta[i:]
		p.Meta, p.Handover = h.meta, h.handover[len(handoverMark):]
	}
	l.Programs = append(l.Programs, p)
	l.held[p.ID] = h
}

// HandOver has data reach the next host as a Program's Handover, and returns once it is in the pipe.
func (l *Link) HandOver(id int64, data []byte) error {
	l.mu.Lock()
	p := l.held[id]
	if p == nil {
		l.mu.Unlock()
		return errEnded
	}
	p.handover = slices.Concat([]byte(handoverMark), data)
	l.tellMetaLocked(id, p)
	l.mu.Unlock()
	return l.Flush()
}

// LeaveNote has data reach the next host as its Link's Note, and returns once it is in the pipe.
func (l *Link) LeaveNote(data []byte) error {
	if !l.Hello.Can(CanNote) {
		return api.Errorf(api.CodeProtocol, "the keeper (Berth %s) carries nothing from one host to the next", l.Hello.Version)
	}
	if len(data) > maxPayload {
		return errTooLong(len(data))
	}
	l.tell(kindNote, 0, 0, data)
	return l.Flush()
}

// SetMeta replaces a Program's Meta. meta must not change afterwards.
func (l *Link) SetMeta(id int64, meta []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.held[id]; p != nil {
		p.meta = meta
		l.tellMetaLocked(id, p)
	}
}

func (l *Link) tellMetaLocked(id int64, p *held) {
	if len(p.meta)+len(p.handover) <= maxPayload/4*3-1024 { // or the keeper could not pass it on
		l.tell(kindMeta, id, 0, slices.Concat(p.meta, p.handover))
	}
}

// releaseHandovers is for a host that has started. Until then, the next may need them.
func (l *Link) releaseHandovers() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, p := range l.held {
		if p.handover != nil {
			p.handover = nil
			l.tellMetaLocked(id, p)
		}
	}
}
