package pty

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var setConsoleCtrlHandler = windows.NewLazySystemDLL("kernel32.dll").NewProc("SetConsoleCtrlHandler")

// statusTerminated is DBG_TERMINATE_PROCESS, the code that a shutdown gives.
const statusTerminated windows.NTStatus = 0x40010004

// Process is a program and the terminal that it runs in. One goroutine may
// Read; every other method is safe from any.
type Process struct {
	pid     int
	in, out *os.File
	done    chan struct{} // closed once exit is set
	exit    Exit

	mu      sync.Mutex
	console console        // 0 once hung up
	job     windows.Handle // 0 once released
}

func start(spec Spec) (*Process, error) {
	p := &Process{done: make(chan struct{})}
	err := p.open(spec.Cols, spec.Rows)
	if err != nil {
		err = fmt.Errorf("no terminal could be opened: %w", err)
	} else {
		err = p.spawn(spec)
	}
	if err != nil {
		_ = p.Close()
		p.release()
		return nil, err
	}
	return p, nil
}

func (p *Process) open(cols, rows int) (err error) {
	var theirIn, theirOut *os.File
	if theirIn, p.in, err = pipe(0); err != nil {
		return err
	}
	defer theirIn.Close()
	if p.out, theirOut, err = pipe(128 << 10); err != nil {
		return err
	}
	defer theirOut.Close()
	if p.job, err = newJob(); err != nil {
		return err
	}
	p.console, err = newConsole(cols, rows, theirIn, theirOut)
	return err
}

func pipe(size uint32) (r, w *os.File, err error) {
	var read, write windows.Handle
	if err := windows.CreatePipe(&read, &write, nil, size); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(read), "terminal"), os.NewFile(uintptr(write), "terminal"), nil
}

// newJob returns a job whose processes end with this one, unless they ask to leave.
func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job, err
}

// spawn starts the program suspended, so that it has no child outside the job.
func (p *Process) spawn(spec Spec) error {
	// A detached keeper ignores Ctrl+C, and its programs would inherit that.
	_, _, _ = setConsoleCtrlHandler.Call(0, 0)
	started, err := p.console.start(spec)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(started.Thread) }()
	handle := started.Process
	if err = windows.AssignProcessToJobObject(p.job, handle); err == nil {
		_, err = windows.ResumeThread(started.Thread)
	}
	if err != nil {
		return errors.Join(err, windows.TerminateProcess(handle, 1), windows.CloseHandle(handle))
	}
	p.pid = int(started.ProcessId)
	go p.reap(handle)
	return nil
}

func (p *Process) reap(handle windows.Handle) {
	defer close(p.done)
	defer func() { _ = windows.CloseHandle(handle) }()
	_, _ = windows.WaitForSingleObject(handle, windows.INFINITE)
	var code uint32
	if err := windows.GetExitCodeProcess(handle, &code); err != nil {
		p.exit = Exit{Code: -1}
		return
	}
	switch windows.NTStatus(code) {
	case windows.STATUS_CONTROL_C_EXIT: // also a closed console, a sign-out or a shutdown
		p.exit = Exit{Code: 129, Signal: "SIGHUP"}
	case statusTerminated: // ended by force, at a shutdown or by End
		p.exit = Exit{Code: 137, Signal: "SIGKILL"}
	default:
		p.exit = Exit{Code: int(code)}
	}
}

// Pid is the program's process id.
func (p *Process) Pid() int { return p.pid }

// Read returns the program's output, and io.EOF after Drain has run dry or
// after Close.
func (p *Process) Read(b []byte) (int, error) {
	n, err := p.out.Read(b)
	if errors.Is(err, os.ErrClosed) {
		err = io.EOF
	}
	return n, err
}

// Write types into the terminal. It blocks while the console does not read,
// until Close.
func (p *Process) Write(b []byte) (int, error) { return p.in.Write(b) }

// Resize sets the terminal's size and tells the program.
func (p *Process) Resize(cols, rows int, _ Cell) error {
	if err := checkSize(cols, rows); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.console == 0 {
		return os.ErrClosed
	}
	return p.console.resize(cols, rows)
}

// Wait blocks until the program has exited. It may be called many times.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Drain is for after Wait. It makes Read return what is still buffered and
// then io.EOF, even if a grandchild holds the terminal open.
func (p *Process) Drain() { p.hangUp() }

// hangUp closes the console, which asks every program attached to it to exit.
func (p *Process) hangUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if console := p.console; console != 0 {
		p.console = 0
		// Before Windows 11 24H2 this blocks until the output is read or closed.
		go console.close()
	}
}

// End closes the program's console and kills what is left of its job after
// grace. It returns as soon as all are gone, and is safe at any time after the
// program's exit.
func (p *Process) End(grace time.Duration) {
	p.hangUp()
	if !p.emptyWithin(grace) {
		p.mu.Lock()
		if p.job != 0 {
			_ = windows.TerminateJobObject(p.job, uint32(statusTerminated))
		}
		p.mu.Unlock()
		p.emptyWithin(forceLimit)
	}
	p.release()
}

// CheckRoom refuses nothing: Windows has handles enough.
func CheckRoom(int, int) error { return nil }

// Swamped is never so here: a console takes any amount of input.
func (*Process) Swamped(byte, int) bool { return false }

// StopWriting is only for a terminal that is Swamped.
func (*Process) StopWriting() {}

// DiscardInput is only for a terminal that is Swamped.
func (*Process) DiscardInput() {}

// EndOrphans has nothing to do here: a job's processes end with their keeper.
func EndOrphans([]int, time.Time, time.Duration) {}

func (p *Process) emptyWithin(limit time.Duration) bool {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; !p.empty(); pause = min(2*pause, maxPause) {
		if time.Until(deadline) <= 0 {
			return false
		}
		time.Sleep(min(pause, time.Until(deadline)))
	}
	return true
}

func (p *Process) empty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.job == 0 {
		return true
	}
	var info struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		_      [4]int64
		_, _   uint32
		active uint32
		_      uint32
	}
	err := windows.QueryInformationJobObject(p.job, windows.JobObjectBasicAccountingInformation, uintptr(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), nil)
	return err == nil && info.active == 0
}

func (p *Process) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.job != 0 {
		_ = windows.CloseHandle(p.job)
		p.job = 0
	}
}

// Close releases the terminal and wakes Read and Write. End still works
// afterwards: a job that is not empty is kept for it.
func (p *Process) Close() error {
	// The pipes go first, as a Resize may be waiting on a console whose output is full.
	_, _ = p.in.Close(), p.out.Close()
	p.hangUp()
	if p.empty() {
		p.release()
	}
	return nil
}
