package keeper

import (
	"sync"
	"time"

	"berth/backend/internal/pty"
)

const (
	// MaxBuffered is how much output a program may write while the host is away. Then it blocks.
	MaxBuffered = 8 << 20
	// With a host there, little is read ahead, so that Ctrl+C shows at once.
	maxReadAhead = 1 << 20
	// maxUnacked bounds what the host must hold for one terminal.
	maxUnacked = 512 << 10
	// A program is in a flood from floodAfter bytes after its last input, until it trickles. Its output
	// then waits for floodFrame bytes, or for floodWait.
	floodAfter   = 32 << 10
	floodTrickle = 1 << 10
	floodFrame   = 60 << 10
	floodWait    = time.Millisecond
	// For typingTime after a key, every other program rests for paceRest after each paceBytes. A flood
	// would otherwise keep two cores busy, and each step of the key's echo would wait its turn.
	typingTime  = 500 * time.Millisecond
	maxKeyBytes = 16
	paceBytes   = 8 << 10
	paceRest    = time.Millisecond
	// endGrace is how long a process tree has before it is ended by force.
	endGrace = 2 * time.Second
)

// program is one run and its PTY. The keeper's mutex guards it.
type program struct {
	Program
	process *pty.Process

	output   queue     // from offset Start
	room     sync.Cond // output has shrunk
	sent     int64
	followed bool // the present host wants the output
	waiting  bool // it is in the keeper's line to send

	calm    int64       // the offset at which it last took input or trickled
	timer   *time.Timer // ends the wait of a flood's output
	timing  bool
	overdue bool

	input   queue
	typing  bool // a goroutine is writing input
	doomed  int  // how much of input the latest Ctrl+C discards, if discard is set
	discard bool
	replied int64 // where the last answered query ended

	senders     []*sender // the latest to send is last
	lostSenders bool      // some had to make room

	exit      *Exit // set after the last output
	recorded  bool
	forgotten bool
}

func (p *program) end() int64 { return p.Start + int64(p.output.size) }

func (p *program) full() bool {
	if p.followed {
		return p.output.size >= maxReadAhead
	}
	return p.output.size >= MaxBuffered
}

// read carries a program's output into its queue, and then its exit.
func (k *Keeper) read(p *program) {
	exited := make(chan pty.Exit, 1)
	k.work.Go(func() {
		exited <- p.process.Wait()
		p.process.Drain()
	})
	buf := make([]byte, 16<<10)
	for unpaced := 0; ; {
		n, err := p.process.Read(buf)
		k.mu.Lock()
		if n > 0 && !p.forgotten {
			p.output.push(buf[:n])
			k.offerLocked(p)
		}
		for p.full() && !p.forgotten {
			p.room.Wait()
		}
		rest := false
		unpaced += n
		if unpaced >= paceBytes {
			unpaced, rest = 0, k.typedInto != p.ID && time.Since(k.typedAt) < typingTime
		}
		k.mu.Unlock()
		if err != nil {
			break
		}
		if rest {
			time.Sleep(paceRest)
		}
	}
	exit := <-exited
	_ = p.process.Close()
	k.mu.Lock()
	defer k.mu.Unlock()
	p.exit = &Exit{exit.Code, exit.Signal}
	k.offerLocked(p)
}

// acknowledgeLocked lets go of the output before offset.
func (k *Keeper) acknowledgeLocked(p *program, offset int64) {
	offset = min(max(offset, p.Start), p.end())
	p.output.drop(int(offset - p.Start))
	p.Start = offset
	p.sent = max(p.sent, offset)
	p.room.Signal()
	k.offerLocked(p)
}

// forgetLocked ends what is left of a program's tree, and drops its output.
func (k *Keeper) forgetLocked(p *program) {
	delete(k.programs, p.ID)
	p.forgotten, p.followed = true, false
	p.output.drop(p.output.size)
	p.room.Signal()
	k.work.Go(func() {
		p.process.End(endGrace)
		_ = p.process.Close()
	})
}
