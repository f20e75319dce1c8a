package keeper

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"berth/backend/api"
)

// ErrGone means that the pipe to the keeper has closed.
var ErrGone = &api.Error{Code: api.CodeUnavailable, Message: "the keeper has ended"}

// Link is the host's end of the pipe to its keeper. Calls without a result drop their errors: a
// broken pipe is reported once, by Done.
type Link struct {
	Hello    Hello
	Programs []Program // those that the keeper held when the host came

	wire  *wire
	done  chan struct{}
	leave chan Leave

	mu      sync.Mutex
	streams map[int64]*Stream
	calls   map[int64]chan result
	lastID  int64
}

// Dial reads the keeper's introduction, and then reads r until it ends.
func Dial(r io.Reader, w io.Writer) (*Link, error) {
	l := &Link{
		wire: newWire(r, w), done: make(chan struct{}), leave: make(chan Leave, 1),
		streams: map[int64]*Stream{}, calls: map[int64]chan result{},
	}
	for greeted := false; !greeted; {
		f, err := l.wire.receive()
		if err == nil {
			greeted, err = l.introduce(f)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot understand the keeper: %w", err)
		}
	}
	if l.Hello.Protocol != Protocol {
		err := fmt.Errorf("the keeper (Berth %s) speaks protocol %d and this host (Berth %s) speaks %d; "+
			"the programs go on: run `berth host start` from Berth %[1]s, or end them with `berth host stop`",
			l.Hello.Version, l.Hello.Protocol, api.Version, Protocol)
		l.Fail(err)
		return nil, err
	}
	go l.receive()
	return l, nil
}

func (l *Link) introduce(f frame) (greeted bool, err error) {
	switch f.kind {
	case kindProgram:
		var p Program
		err = json.Unmarshal(f.payload, &p)
		l.Programs = append(l.Programs, p)
	case kindHello:
		return true, json.Unmarshal(f.payload, &l.Hello)
	default:
		l.dispatch(f)
	}
	return false, err
}

// receive never waits for a terminal: the keeper's window bounds what each Stream holds.
func (l *Link) receive() {
	defer close(l.done)
	for {
		f, err := l.wire.receive()
		if err != nil {
			break
		}
		l.dispatch(f)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.streams {
		s.finish(nil)
	}
	l.streams = nil
}

func (l *Link) dispatch(f frame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch s := l.streams[f.id]; {
	case f.kind == kindOutput && s != nil:
		s.push(f.n, f.payload)
	case f.kind == kindExit && s != nil:
		exit := &Exit{Code: -1}
		_ = json.Unmarshal(f.payload, exit)
		s.finish(exit)
		delete(l.streams, f.id)
	case f.kind == kindResult && l.calls[f.n] != nil:
		var r result
		if err := json.Unmarshal(f.payload, &r); err != nil {
			r.Error = &api.Error{Code: api.CodeProtocol, Message: err.Error()}
		}
		l.calls[f.n] <- r
		delete(l.calls, f.n)
	case f.kind == kindLeave:
		select {
		case l.leave <- Leave(f.payload):
		default:
		}
	}
}

// Done is closed once the keeper is gone.
func (l *Link) Done() <-chan struct{} { return l.done }

// Leave delivers the keeper's request that the host exit.
func (l *Link) Leave() <-chan Leave { return l.leave }

func (l *Link) tell(k kind, id, n int64, payload []byte) { _ = l.wire.send(frame{k, id, n, payload}) }

func (l *Link) call(k kind, id int64, payload []byte) (result, error) {
	answer := make(chan result, 1)
	l.mu.Lock()
	l.lastID++
	n := l.lastID
	l.calls[n] = answer
	l.mu.Unlock()
	if l.wire.send(frame{k, id, n, payload}) == nil {
		select {
		case r := <-answer:
			if r.Error != nil {
				return r, r.Error
			}
			return r, nil
		case <-l.done:
		}
	}
	l.mu.Lock()
	delete(l.calls, n)
	l.mu.Unlock()
	return result{}, ErrGone
}

// Ready says that the host serves clients.
func (l *Link) Ready() { l.tell(kindReady, 0, Protocol, nil) }

// Fail says why the host can't start.
func (l *Link) Fail(err error) { l.tell(kindFail, 0, 0, []byte(err.Error())) }

// Quit asks the keeper to exit when this host does.
func (l *Link) Quit() { l.tell(kindQuit, 0, 0, nil) }

// SetPolicy sets the host budget's policy.
func (l *Link) SetPolicy(p api.Policy) { l.tell(kindPolicy, 0, 0, encode(p)) }

// Status asks the keeper about itself.
func (l *Link) Status() (Status, error) {
	r, err := l.call(kindStatus, 0, nil)
	if r.Status == nil {
		return Status{}, err
	}
	return *r.Status, err
}

// Spawn starts a run. Its output waits until it is followed.
func (l *Link) Spawn(id int64, s Spawn) (Program, error) {
	r, err := l.call(kindSpawn, id, encode(s))
	return Program{ID: id, Run: s.Run, PID: r.PID, Cols: s.Cols, Rows: s.Rows}, err
}

// Input returns once the keeper has data.
func (l *Link) Input(id int64, data []byte) error {
	_, err := l.call(kindInput, id, data)
	return err
}

// Resize sets the size of a PTY.
func (l *Link) Resize(id int64, cols, rows int) {
	l.tell(kindResize, id, int64(cols)<<16|int64(rows), nil)
}

// SetMeta replaces a Program's Meta.
func (l *Link) SetMeta(id int64, meta []byte) { l.tell(kindMeta, id, 0, meta) }

// End ends a process tree. Its Stream reports the exit.
func (l *Link) End(id int64) { l.tell(kindEnd, id, 0, nil) }

// Recorded says that a program's exit is stored, so the keeper need not stay for it.
func (l *Link) Recorded(id int64) { l.tell(kindRecorded, id, 0, nil) }

// Forget ends a process tree and drops all that the keeper has of it.
func (l *Link) Forget(id int64) { l.tell(kindForget, id, 0, nil) }
