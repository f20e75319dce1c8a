package keeper

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pty"
)

// ErrGone means that the pipe to the keeper has closed.
var ErrGone = &api.Error{Code: api.CodeUnavailable, Message: "the keeper has ended"}

const (
	// callPatience is how long the keeper has to answer. It does nothing slow but start programs.
	callPatience  = 5 * time.Second
	spawnPatience = 10 * time.Second
)

// errFrozen is the error of a keeper that lives and does not answer.
func errFrozen(pid int, consequence string) error {
	who, remedy := "the keeper", "; if its process, `berth keeper`, was stopped, `kill -CONT` continues it"
	if pid != 0 {
		who = fmt.Sprintf("the keeper (pid %d)", pid)
		remedy = fmt.Sprintf("; if it was stopped, `kill -CONT %d` continues it", pid)
	}
	if runtime.GOOS != "windows" {
		consequence += remedy
	}
	return api.Errorf(api.CodeTimeout, "%s does not answer and seems to be frozen%s", who, consequence)
}

// Link is the host's end of the pipe to its keeper. Frames go in the order of the calls. A method
// without a result never waits, and drops its error: a broken pipe is reported once, by Done. Every
// other has a deadline, after which its error's code is api.CodeTimeout.
type Link struct {
	Hello    Hello
	Programs []Program // those that the keeper held when the host came
	Note     []byte    // what the last host gave to LeaveNote

	wire  *wire
	out   outbox
	done  chan struct{}
	leave chan Leave

	callPatience time.Duration

	mu       sync.Mutex
	streams  map[int64]*Stream
	calls    map[int64]chan result
	lastCall int64
	held     map[int64]*held // until it is forgotten
	overdue  map[int64]int64 // the call of each terminal's spawn that timed out, until it is answered
	probe    func()
	probing  bool
}

// Dial reads the keeper's introduction, and then reads r until it ends.
func Dial(r io.Reader, w io.Writer) (*Link, error) {
	l := &Link{
		wire: newWire(r, w), done: make(chan struct{}), leave: make(chan Leave, 1),
		callPatience: callPatience, probe: func() {},
		streams: map[int64]*Stream{}, calls: map[int64]chan result{}, held: map[int64]*held{}, overdue: map[int64]int64{},
	}
	l.out.wire = l.wire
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
		_ = l.Flush()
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
		l.adopt(p)
	case kindNoted:
		l.Note = bytes.Clone(f.payload)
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
	case f.kind == kindResult:
		l.answeredLocked(f)
	case f.kind == kindPing && !l.probing:
		l.probing = true
		go l.answerPing(l.probe)
	case f.kind == kindLeave:
		select {
		case l.leave <- Leave(f.payload):
		default:
		}
	}
}

func (l *Link) answeredLocked(f frame) {
	var r result
	if err := json.Unmarshal(f.payload, &r); err != nil {
		r.Error = &api.Error{Code: api.CodeProtocol, Message: err.Error()}
	}
	if answer := l.calls[f.n]; answer != nil {
		answer <- r
		delete(l.calls, f.n)
		return
	}
	for id, call := range l.overdue {
		if call == f.n {
			delete(l.overdue, id)
			if r.Error == nil { // its caller was told that it failed
				delete(l.held, id)
				l.tell(kindForget, id, 0, nil)
			}
		}
	}
}

// OnPing has the host answer each of the keeper's pings only once probe has returned. A host that
// stops answering is replaced.
func (l *Link) OnPing(probe func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.probe = probe
}

func (l *Link) answerPing(probe func()) {
	probe()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.probing = false
	l.tell(kindPong, 0, 0, nil)
}

// Done is closed once the keeper is gone.
func (l *Link) Done() <-chan struct{} { return l.done }

// Leave delivers the keeper's request that the host exit.
func (l *Link) Leave() <-chan Leave { return l.leave }

func (l *Link) tell(k kind, id, n int64, payload []byte) {
	l.out.put(&letter{frame: frame{k, id, n, payload}})
}

// Flush returns once every earlier frame is in the pipe, where the host's death can't lose it.
func (l *Link) Flush() error {
	place := &letter{reached: make(chan error, 1)}
	l.out.put(place)
	select {
	case err := <-place.reached:
		if err != nil {
			return ErrGone
		}
		return nil
	case <-time.After(l.callPatience):
		l.out.withdraw(place)
		return errFrozen(l.Hello.PID, "")
	}
}

// call is a request that has been sent.
type call struct {
	*letter
	answer chan result
}

func (l *Link) callLocked(k kind, id int64, payload []byte) call {
	l.lastCall++
	c := call{&letter{frame: frame{k, id, l.lastCall, payload}}, make(chan result, 1)}
	if len(payload) > maxPayload {
		c.answer <- result{Error: &api.Error{Code: api.CodeInvalid, Message: errTooLong(len(payload)).Error()}}
		return c
	}
	l.calls[c.n] = c.answer
	l.out.put(c.letter)
	return c
}

// await returns the answer to c. If none comes in time, the error ends with consequence.
func (l *Link) await(c call, patience time.Duration, consequence string) (result, error) {
	select {
	case r := <-c.answer:
		return r, r.err()
	case <-l.done:
	case <-time.After(patience):
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.calls, c.n)
	withdrawn := l.out.withdraw(c.letter)
	switch {
	case len(c.answer) > 0:
		r := <-c.answer
		return r, r.err()
	case l.streams == nil:
		return result{}, ErrGone
	case c.kind == kindSpawn && !withdrawn:
		l.overdue[c.id] = c.n
	}
	return result{}, errFrozen(l.Hello.PID, consequence)
}

// Ready says that the host serves clients.
func (l *Link) Ready() {
	l.releaseHandovers()
	l.tell(kindReady, 0, Protocol, encode([]Ability{CanPing}))
}

// Fail says why the host can't start.
func (l *Link) Fail(err error) { l.tell(kindFail, 0, 0, []byte(err.Error())) }

// Quit asks the keeper to exit when this host does.
func (l *Link) Quit() { l.tell(kindQuit, 0, 0, nil) }

// SetPolicy sets the host budget's policy.
func (l *Link) SetPolicy(p api.Policy) { l.tell(kindPolicy, 0, 0, encode(p)) }

// Status asks the keeper about itself.
func (l *Link) Status() (Status, error) {
	l.mu.Lock()
	c := l.callLocked(kindStatus, 0, nil)
	l.mu.Unlock()
	r, err := l.await(c, l.callPatience, "")
	if r.Status == nil {
		return Status{}, err
	}
	return *r.Status, err
}

// Spawn starts a run, in place of one that has ended. Its output waits until it is followed. After
// an error no new program is left, even if the keeper comes to start it later.
func (l *Link) Spawn(id int64, s Spawn) (Program, error) {
	const consequence = ", so the program was not started"
	s.By = time.Now().Add(spawnPatience)
	payload := encode(s)
	l.mu.Lock()
	if _, overdue := l.overdue[id]; overdue { // the keeper could carry out the two in either order
		l.mu.Unlock()
		return Program{}, errFrozen(l.Hello.PID, consequence)
	}
	if !l.Hello.Can(CanReserve) { // It has this process's limit, and spends three on a terminal.
		if err := pty.CheckRoom(len(l.streams), 3); err != nil {
			l.mu.Unlock()
			return Program{}, err
		}
	}
	if last := l.held[id]; last != nil {
		last.run = 0 // no keys may follow this frame, until it is answered
	}
	c := l.callLocked(kindSpawn, id, payload)
	l.mu.Unlock()
	r, err := l.await(c, spawnPatience, consequence)
	if err != nil {
		return Program{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held[id] = &held{run: s.Run, meta: s.Meta}
	return Program{ID: id, Run: s.Run, PID: r.PID, Cols: s.Cols, Rows: s.Rows}, nil
}

const maybeNotTyped = ", so the keys may not have been typed"

// Type returns once the keeper has the keys. Those for another run are dropped with an error, and
// those that it has had before without one. Keys without a Sender are not numbered.
func (l *Link) Type(id int64, keys api.Keys) error {
	if len(keys.Sender) > api.MaxSenderBytes {
		return api.Errorf(api.CodeInvalid, "a sender's name is at most %d bytes", api.MaxSenderBytes)
	}
	if keys.Sender != "" && keys.Seq < 1 {
		return api.Errorf(api.CodeInvalid, "keys are numbered from 1")
	}
	k, payload := kindKeys, encode(keys)
	if !l.Hello.Can(CanNumberKeys) {
		k, payload = kindInput, bytes.Clone(keys.Data)
	}
	l.mu.Lock()
	switch p := l.held[id]; {
	case p == nil || p.run == 0:
		l.mu.Unlock()
		return errEnded
	case p.run != keys.Run:
		l.mu.Unlock()
		return errOtherRun
	case keys.Again && k == kindInput:
		l.mu.Unlock()
		return errUnsure
	}
	c := l.callLocked(k, id, payload)
	l.mu.Unlock()
	_, err := l.await(c, l.callPatience, maybeNotTyped)
	return err
}

// Resize sets the size of a PTY.
func (l *Link) Resize(id int64, cols, rows int, cell pty.Cell) {
	l.tell(kindResize, id, int64(cell.Width)<<48|int64(cell.Height)<<32|int64(cols)<<16|int64(rows), nil)
}

// End ends a process tree. Its Stream reports the exit.
func (l *Link) End(id int64) { l.tell(kindEnd, id, 0, nil) }

// Recorded says that a program's exit is stored, so the keeper need not stay for it.
func (l *Link) Recorded(id int64) { l.tell(kindRecorded, id, 0, nil) }

// Forget ends a process tree and drops all that the keeper has of it.
func (l *Link) Forget(id int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.held, id)
	l.tell(kindForget, id, 0, nil)
}
