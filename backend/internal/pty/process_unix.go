//go:build unix

package pty

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	creack "github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// drainLimit is more than any kernel buffers for a terminal. It keeps a
// grandchild that goes on printing from putting off the end for ever.
const drainLimit = 256 << 10

// Process is a program and the terminal that it runs in. One goroutine may
// Read; every other method is safe from any.
type Process struct {
	pid     int
	started time.Duration // on the process table's clock
	master  *os.File      // never call Fd on it: that can make it blocking
	name    string        // of the program's side
	raw     syscall.RawConn
	drained int // bytes read since Drain
	closed  atomic.Bool

	done   chan struct{} // closed once exit and reaped are set
	exit   Exit
	reaped time.Duration
}

func start(spec Spec) (p *Process, err error) {
	running := terminals.Add(1) - 1
	defer func() {
		if err != nil {
			terminals.Add(-1)
		}
	}()
	if err := CheckRoom(int(running), descriptorsEach); err != nil {
		return nil, err
	}
	master, tty, err := open(spec.Cols, spec.Rows)
	if err != nil {
		return nil, explainOpen(err)
	}
	defer func() { _ = tty.Close() }()
	raw, err := master.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, master.Close())
	}

	env := append([]string{}, spec.Env...)
	if filepath.IsAbs(spec.Dir) {
		env = append(env, "PWD="+spec.Dir) // shells then keep the path's symbolic links
	}
	cmd := &exec.Cmd{
		Path: spec.Path, Args: spec.Args, Env: env, Dir: spec.Dir,
		Stdin: tty, Stdout: tty, Stderr: tty,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}
	catchIgnoredSignals()
	if err := startCommand(cmd, spec.Umask); err != nil {
		_ = master.Close()
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, err
	}

	p = &Process{name: tty.Name(), pid: cmd.Process.Pid, started: now(), master: master, raw: raw, done: make(chan struct{})}
	_ = cmd.Process.Release() // It would hold one more descriptor.
	go p.reap()
	return p, nil
}

// startUnder starts cmd under a umask, which is the whole process's unless the thread has its own.
func startUnder(cmd *exec.Cmd, umask *int) error {
	if umask != nil {
		defer unix.Umask(unix.Umask(*umask))
	}
	return cmd.Start()
}

var sharedUmask sync.Mutex

// startShared is startUnder for a thread that shares its umask.
func startShared(cmd *exec.Cmd, umask *int) error {
	sharedUmask.Lock()
	defer sharedUmask.Unlock()
	return startUnder(cmd, umask)
}

// open returns a master that the runtime polls, so that a Read holds no
// thread and Close wakes it. The library's own is a blocking file.
func open(cols, rows int) (master, tty *os.File, err error) {
	// Go's files are close-on-exec, so no other terminal's program inherits these.
	blocking, tty, err := creack.Open()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = blocking.Close() }()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, errors.Join(err, tty.Close())
	}
	slave := int(tty.Fd())
	if err := errors.Join(unix.SetNonblock(fd, true), setSize(slave, cols, rows, Cell{}), setUTF8(slave)); err != nil {
		return nil, nil, errors.Join(err, unix.Close(fd), tty.Close())
	}
	return os.NewFile(uintptr(fd), "terminal"), tty, nil
}

func setSize(fd, cols, rows int, cell Cell) error {
	return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{
		Col: uint16(cols), Row: uint16(rows),
		Xpixel: uint16(min(cols*cell.Width, math.MaxUint16)), Ypixel: uint16(min(rows*cell.Height, math.MaxUint16)),
	})
}

// setUTF8 makes Backspace erase a whole character in a cooked line.
func setUTF8(fd int) error {
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(fd, setTermios, modes)
}

var discardedSignals = make(chan os.Signal, 1)

// catchIgnoredSignals keeps Ctrl+C and Ctrl+Z working when this process was
// started by nohup, with & or inside $(...). A child inherits an ignored
// signal, but gets the default action for a caught one.
func catchIgnoredSignals() {
	// The runtime does not report whether these three are ignored.
	signal.Notify(discardedSignals, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU)
	for _, sig := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGPIPE} {
		if signal.Ignored(sig) {
			signal.Notify(discardedSignals, sig)
		}
	}
}

func (p *Process) reap() {
	defer close(p.done)
	awaitExit(p.pid)
	var status syscall.WaitStatus
	_, err := syscall.Wait4(p.pid, &status, 0, nil)
	for errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(p.pid, &status, 0, nil)
	}
	p.reaped = now()
	if err != nil {
		p.exit = Exit{Code: -1}
		return
	}
	p.exit = Exit{Code: status.ExitStatus()}
	if status.Signaled() {
		p.exit = Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
}

// Pid is the program's process id.
func (p *Process) Pid() int { return p.pid }

// Read returns the program's output, and io.EOF once nothing holds the
// terminal open, after Drain has run dry, or after Close.
func (p *Process) Read(b []byte) (int, error) {
	n, err := p.master.Read(b)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, os.ErrDeadlineExceeded):
		return p.readBuffered(b)
	case errors.Is(err, unix.EIO), p.closed.Load():
		return n, io.EOF
	}
	return n, err
}

func (p *Process) readBuffered(b []byte) (n int, err error) {
	if p.drained < drainLimit {
		_ = p.raw.Control(func(fd uintptr) {
			for err = unix.EINTR; errors.Is(err, unix.EINTR); {
				n, err = unix.Read(int(fd), b)
			}
		})
	}
	if n <= 0 {
		p.drained = drainLimit
		return 0, io.EOF
	}
	p.drained += n
	return n, nil
}

// Write types into the terminal. It blocks while the program does not read,
// until Close.
func (p *Process) Write(b []byte) (int, error) { return p.master.Write(b) }

// Resize sets the terminal's size and tells the program.
func (p *Process) Resize(cols, rows int, cell Cell) error {
	err := checkSize(cols, rows)
	if err != nil {
		return err
	}
	if closed := p.raw.Control(func(fd uintptr) { err = setSize(int(fd), cols, rows, cell) }); closed != nil {
		return closed
	}
	return err
}

// Wait blocks until the program has exited. It may be called many times.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Drain is for after Wait. It makes Read return what is still buffered and
// then io.EOF, even if a grandchild holds the terminal open.
func (p *Process) Drain() { _ = p.master.SetReadDeadline(time.Unix(1, 0)) }

// Close releases the terminal and wakes Read and Write. End still works
// afterwards.
func (p *Process) Close() error {
	if p.closed.Swap(true) {
		return nil
	}
	terminals.Add(-1)
	return p.master.Close()
}
