// Package keeper owns the PTYs, and the output that the host has not yet acknowledged.
//
// It is the one part that can't be replaced while agents work, so it parses no output and opens no
// database. [Keeper] holds the programs, [Supervisor] keeps a host over them, and [Link] is the
// host's end of the pipe between the two.
package keeper

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pty"
)

// Keeper holds programs for one host after another.
type Keeper struct {
	// Started, if set, is called for each new program, and may take a few seconds.
	Started func(id int64, pid int)

	work sync.WaitGroup

	mu       sync.Mutex
	programs map[int64]*program // one per row, until the host forgets it
	line     []*program         // those with something to send; they take turns
	sendable sync.Cond
	wire     *wire  // to the present host
	note     []byte // for the next

	typedInto int64 // the program that got the latest key
	typedAt   time.Time
}

// New returns a Keeper without programs.
func New() *Keeper {
	k := &Keeper{programs: map[int64]*program{}}
	k.sendable.L = &k.mu
	return k
}

// Close ends every program and waits for them. No host may be being served.
func (k *Keeper) Close() {
	k.mu.Lock()
	for _, p := range k.programs {
		k.forgetLocked(p)
	}
	k.mu.Unlock()
	k.work.Wait()
}

// Serve serves a host that no Supervisor started, until r ends.
func (k *Keeper) Serve(r io.Reader, w io.Writer) {
	k.serve(newWire(r, w), func(frame) {}, k.status)
}

// serve passes to other the frames that say something of the host itself.
func (k *Keeper) serve(w *wire, other func(frame), status func() Status) {
	var tasks sync.WaitGroup
	k.mu.Lock()
	k.wire = w
	note := k.note
	var held []Program
	for _, p := range k.programs {
		held = append(held, p.Program)
	}
	k.mu.Unlock()
	// Failed sends go unremarked here and below: the host has died, and receive will say so.
	tasks.Go(func() {
		for _, p := range held {
			_ = w.send(frame{kind: kindProgram, id: p.ID, payload: encode(p)})
		}
		if note != nil {
			_ = w.send(frame{kind: kindNoted, payload: note})
		}
		_ = w.send(frame{kind: kindHello, payload: encode(hello())})
		k.send(w)
	})
	for {
		f, err := w.receive()
		if err != nil {
			break
		}
		answer := func(r result) { _ = w.send(frame{kind: kindResult, n: f.n, payload: encode(r)}) }
		switch f.kind {
		case kindSpawn:
			var s Spawn
			if err := json.Unmarshal(f.payload, &s); err != nil {
				answer(result{Error: &api.Error{Code: api.CodeInvalid, Message: err.Error()}})
				continue
			}
			tasks.Go(func() { answer(k.spawn(f.id, s)) })
		case kindInput:
			k.mu.Lock()
			err := k.typeLocked(k.programs[f.id], f.payload)
			k.mu.Unlock()
			answer(result{Error: err})
		case kindKeys:
			var keys api.Keys
			if err := json.Unmarshal(f.payload, &keys); err != nil {
				answer(result{Error: &api.Error{Code: api.CodeInvalid, Message: err.Error()}})
				continue
			}
			answer(result{Error: k.typeKeys(f.id, keys)})
		case kindStatus:
			answer(result{Status: new(status())})
		case kindNote:
			k.setNote(bytes.Clone(f.payload))
		case kindReady:
			k.setNote(nil)
			other(f)
		case kindFail, kindPolicy, kindQuit, kindPong:
			other(f)
		case kindMeta:
			k.obey(f)
			other(f)
		default:
			k.obey(f)
		}
	}
	k.mu.Lock()
	k.wire = nil
	k.sendable.Signal()
	k.mu.Unlock()
	tasks.Wait() // so that the next host hears of a program that this one asked for
	k.mu.Lock()
	defer k.mu.Unlock()
	k.line = nil
	for _, p := range k.programs {
		p.followed, p.waiting = false, false
		p.room.Signal()
	}
}

func (k *Keeper) setNote(note []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.note = note
}

func hello() Hello {
	return Hello{Protocol: Protocol, Version: api.Version, PID: os.Getpid(), Abilities: []Ability{CanNumberKeys, CanPing, CanReserve, CanNote}}
}

// obey carries out a frame that needs no answer.
func (k *Keeper) obey(f frame) {
	k.mu.Lock()
	defer k.mu.Unlock()
	p := k.programs[f.id]
	if p == nil {
		return
	}
	switch f.kind {
	case kindFollow:
		p.followed, p.sent = true, 0
		k.acknowledgeLocked(p, f.n)
	case kindAck:
		k.acknowledgeLocked(p, f.n)
	case kindReply:
		// The next host reads unacknowledged output again, and must not answer twice.
		if f.n > p.replied {
			p.replied = f.n
			_ = k.enqueueLocked(p, f.payload)
		}
	case kindResize:
		p.Cols, p.Rows = int(uint16(f.n>>16)), int(uint16(f.n))
		cell := pty.Cell{Width: int(uint16(f.n >> 48)), Height: int(uint16(f.n >> 32))}
		_ = p.process.Resize(p.Cols, p.Rows, cell) // fails only once the program has ended
	case kindMeta:
		p.Meta = append([]byte(nil), f.payload...)
	case kindEnd:
		k.work.Go(func() { p.process.End(endGrace) })
	case kindForget:
		k.forgetLocked(p)
	case kindRecorded:
		p.recorded = p.exit != nil
	}
}

// offerLocked puts p in line if the host can take something of it.
func (k *Keeper) offerLocked(p *program) {
	output := p.sent < p.end() && p.sent-p.Start < maxUnacked
	exit := p.sent == p.end() && p.exit != nil
	if p.followed && !p.waiting && (output && !k.gatheringLocked(p) || exit) {
		p.waiting = true
		k.line = append(k.line, p)
		k.sendable.Signal()
	}
}

// gatheringLocked reports whether p's output should wait for more, and if so offers it again in time. A
// PTY gives 4 KiB at most, and a frame for each would cost more than all the parsing.
func (k *Keeper) gatheringLocked(p *program) bool {
	if p.end()-p.calm < floodAfter || p.end()-p.sent >= floodFrame || p.exit != nil || p.overdue {
		return false
	}
	if p.timer == nil {
		p.timer = time.AfterFunc(floodWait, func() {
			k.mu.Lock()
			defer k.mu.Unlock()
			p.timing, p.overdue = false, p.sent < p.end()
			if p.end()-p.sent < floodTrickle {
				p.calm = p.end()
			}
			k.offerLocked(p)
		})
	} else if !p.timing {
		p.timer.Reset(floodWait)
	}
	p.timing = true
	return true
}

// send gives each program in line one frame in turn, so that a flood can't hold up an echo.
func (k *Keeper) send(w *wire) {
	buf := make([]byte, chunkSize)
	k.mu.Lock()
	defer k.mu.Unlock()
	for k.wire == w {
		if len(k.line) == 0 {
			k.sendable.Wait()
			continue
		}
		p := k.line[0]
		last := copy(k.line, k.line[1:])
		k.line[last] = nil
		k.line = k.line[:last]
		p.waiting = false
		f := frame{kind: kindOutput, id: p.ID, n: p.sent}
		switch {
		case !p.followed:
			continue
		case p.sent < p.end():
			f.payload = buf[:p.output.copyTo(buf, int(p.sent-p.Start))]
			p.sent += int64(len(f.payload))
			p.overdue = false
			if p.timing {
				p.timing = !p.timer.Stop()
			}
			k.offerLocked(p)
		case p.exit != nil:
			f.kind, f.payload = kindExit, encode(p.exit)
			p.followed = false
		default:
			continue
		}
		k.mu.Unlock()
		_ = w.send(f)
		k.mu.Lock()
	}
}

func (k *Keeper) status() Status {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := Status{Hello: hello(), Programs: len(k.programs)}
	for _, p := range k.programs {
		s.Buffered += p.output.size
	}
	return s
}

// needed reports whether exiting would lose a program, or the news of its end.
func (k *Keeper) needed() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, p := range k.programs {
		if !p.recorded {
			return true
		}
	}
	return false
}
