package keeper

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"berth/backend/api"
)

// Protocol is frozen: a host must be able to take over from any older keeper. A kind or a JSON field
// may be added, because each side ignores what it does not know.
const Protocol = 1

type kind byte

// From the keeper to the host.
const (
	kindProgram kind = 1 // a Program that the keeper holds; these come before kindHello
	kindHello   kind = 2 // Hello
	kindOutput  kind = 3 // bytes that begin at offset n
	kindExit    kind = 4 // Exit, after the last output
	kindResult  kind = 5 // result of request n
	kindLeave   kind = 6 // a Leave: the host should save and exit
	kindPing    kind = 7 // the host should show that it is not hung
	kindNoted   kind = 8 // the last kindNote; it comes before kindHello
)

// From the host to the keeper.
const (
	kindReady    kind = 32 // the host serves clients; n is its Protocol, and the payload lists its abilities
	kindFail     kind = 33 // why the host can't start, as text
	kindPolicy   kind = 34 // api.Policy of the host budget
	kindSpawn    kind = 35 // request n: Spawn
	kindFollow   kind = 36 // send output from offset n
	kindAck      kind = 37 // output before offset n is safe
	kindInput    kind = 38 // request n: bytes to type
	kindReply    kind = 39 // the answer to the query that ends at offset n
	kindResize   kind = 40 // n has 16 bits each of a cell's width and height in pixels, cols and rows
	kindMeta     kind = 41 // replaces Program.Meta
	kindEnd      kind = 42 // end the process tree, and report the exit
	kindForget   kind = 43 // end the process tree, and forget the program
	kindRecorded kind = 44 // the exit is stored
	kindStatus   kind = 45 // request n: the keeper's Status
	kindQuit     kind = 46 // the host is idle and leaving: exit with it
	kindPong     kind = 47 // the answer to kindPing
	kindKeys     kind = 48 // request n: api.Keys
	kindNote     kind = 49 // bytes for the next host, which the keeper holds until one is ready
)

// Ability is something that not every keeper of this Protocol can do.
type Ability string

// The abilities. A host does without those that its keeper lacks.
const (
	CanNumberKeys Ability = "keys"    // it takes each api.Keys once
	CanPing       Ability = "ping"    // it replaces a hung host; of a host, that it answers pings
	CanReserve    Ability = "reserve" // it refuses a program before it runs out of descriptors
	CanNote       Ability = "note"    // it carries a note from one host to the next
)

// Hello is how the keeper introduces itself.
type Hello struct {
	Protocol  int       `json:"protocol"`
	Version   string    `json:"version"`
	PID       int       `json:"pid"`
	Abilities []Ability `json:"abilities,omitempty"`
}

// Can reports whether the keeper has an ability.
func (h Hello) Can(a Ability) bool { return slices.Contains(h.Abilities, a) }

// Program is the latest run of one terminal, alive or not.
type Program struct {
	ID    int64  `json:"id"`
	Run   int    `json:"run"`
	PID   int    `json:"pid"`
	Cols  int    `json:"cols"`
	Rows  int    `json:"rows"`
	Start int64  `json:"start"` // offset of the oldest output that the keeper still has
	Meta  []byte `json:"meta"`  // the host's copy of the row, unread, in case it loses its database

	Handover []byte `json:"-"` // what the last host gave to Link.HandOver
}

// Spawn starts a run, in place of the terminal's last.
type Spawn struct {
	Run   int      `json:"run"`
	Path  string   `json:"path"`
	Args  []string `json:"args"`
	Env   []string `json:"env"`
	Dir   string   `json:"dir"`
	Cols  int      `json:"cols"`
	Rows  int      `json:"rows"`
	Meta  []byte   `json:"meta"`
	Umask *int     `json:"umask,omitempty"`
	// By is when the host stops waiting, after which nothing is started. Link.Spawn sets it.
	By time.Time `json:"by,omitzero"`
}

// Exit is how a program ended.
type Exit struct {
	Code   int    `json:"code"`
	Signal string `json:"signal,omitempty"`
}

// Leave is why a host is asked to exit.
type Leave string

// The reasons to leave.
const (
	LeaveRestart  Leave = "restart"
	LeaveStop     Leave = "stop"
	LeaveShutdown Leave = "shutdown" // the system told the keeper to end
)

// Status is what the keeper knows of itself and its host.
type Status struct {
	Hello
	HostPID  int         `json:"host_pid"` // 0 unless one is ready
	Problem  string      `json:"problem,omitempty"`
	Attempts []time.Time `json:"attempts"`
	Programs int         `json:"programs"`
	Buffered int         `json:"buffered"` // bytes of output, over all programs
}

type result struct {
	Error  *api.Error `json:"error,omitempty"`
	PID    int        `json:"pid,omitempty"`
	Status *Status    `json:"status,omitempty"`
}

func (r result) err() error {
	if r.Error == nil {
		return nil
	}
	return r.Error
}

// A frame is a header of length(4) kind(1) id(8) n(8), big-endian, and then its payload.
type frame struct {
	kind    kind
	id, n   int64
	payload []byte
}

const (
	headerSize = 21
	maxPayload = 32 << 20
)

func errTooLong(size int) error {
	return fmt.Errorf("a frame of %d bytes is over the limit of %d", size, maxPayload)
}

// wire carries frames. Any goroutine may send; one may receive.
type wire struct {
	r  *bufio.Reader
	mu sync.Mutex
	w  *bufio.Writer
}

func newWire(r io.Reader, w io.Writer) *wire {
	const size = headerSize + chunkSize
	return &wire{r: bufio.NewReaderSize(r, 2*size), w: bufio.NewWriterSize(w, size)}
}

// send returns once the frame is in the pipe, where the sender's death can't lose it.
func (w *wire) send(f frame) error {
	if len(f.payload) > maxPayload {
		return errTooLong(len(f.payload))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	h := binary.BigEndian.AppendUint32(w.w.AvailableBuffer(), uint32(len(f.payload)))
	h = append(h, byte(f.kind))
	h = binary.BigEndian.AppendUint64(h, uint64(f.id))
	h = binary.BigEndian.AppendUint64(h, uint64(f.n))
	_, _ = w.w.Write(h) // Flush reports any error
	_, _ = w.w.Write(f.payload)
	return w.w.Flush()
}

// receive returns a frame whose payload is valid until the next call.
func (w *wire) receive() (frame, error) {
	h, err := w.r.Peek(headerSize)
	if err != nil {
		return frame{}, err
	}
	size := binary.BigEndian.Uint32(h)
	f := frame{kind: kind(h[4]), id: int64(binary.BigEndian.Uint64(h[5:])), n: int64(binary.BigEndian.Uint64(h[13:]))}
	_, _ = w.r.Discard(headerSize)
	switch {
	case size > maxPayload:
		err = errTooLong(int(size))
	case size <= chunkSize:
		f.payload, err = w.r.Peek(int(size))
		_, _ = w.r.Discard(len(f.payload))
	default:
		f.payload = make([]byte, size)
		_, err = io.ReadFull(w.r, f.payload)
	}
	return f, err
}

// encode is for this file's types, which always marshal.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
