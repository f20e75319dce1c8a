//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/term"

	"berth/backend/internal/testkit/loads"
)

const (
	programVerb = "program"
	scrollback  = 10000
	cursorQuery = "\x1b[6n"
)

// program is what runs in a measured terminal. It gets ready, calls the bench
// on its socket, does its job when told to, and reports how long that took.
func program(socket string, args []string) error {
	if _, err := term.MakeRaw(0); err != nil {
		return err
	}
	var data []byte
	switch args[0] {
	case "print", "flood":
		var err error
		if data, err = os.ReadFile(args[1]); err != nil {
			return err
		}
	case "fill":
		seed, err := strconv.ParseUint(args[1], 10, 64)
		if err != nil {
			return err
		}
		data = fill(seed)
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return err
	}
	if _, err := conn.Read(make([]byte, 1)); err != nil {
		return err
	}
	if args[0] == "spin" {
		return spin()
	}
	var written atomic.Int64
	if args[0] == "flood" { // It never ends, and says how far it is when asked.
		go func() {
			for _, err := conn.Read(make([]byte, 1)); err == nil; _, err = conn.Read(make([]byte, 1)) {
				fmt.Fprintln(conn, written.Load())
			}
		}()
	}
	began := time.Now()
	for again := true; again; again = args[0] == "flood" {
		for chunk := range slices.Chunk(data, 64<<10) {
			if _, err := os.Stdout.Write(chunk); err != nil {
				return err
			}
			written.Add(int64(len(chunk)))
		}
	}
	if _, err := io.WriteString(os.Stdout, cursorQuery); err != nil {
		return err
	}
	if _, err := bufio.NewReader(os.Stdin).ReadString('R'); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(conn, int64(time.Since(began))); err != nil {
		return err
	}
	// From here on it is idle, or echoes keys.
	cat, err := exec.LookPath("cat")
	if err != nil {
		return err
	}
	return syscall.Exec(cat, []string{"cat"}, os.Environ())
}

// spin redraws one short line ten times a second, as a working agent does.
func spin() error {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	for i := 0; ; i++ {
		if _, err := fmt.Printf("\r\x1b[K%c Thinking (%3ds)", frames[i%len(frames)], i/10); err != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// fill is a whole scrollback and screen, coloured for every other seed.
func fill(seed uint64) []byte {
	return []loads.Load{loads.Plain, loads.Colour}[seed%2].Lines(scrollback+loads.Rows, seed)
}

// A job is a program that is ready in a terminal.
type job struct {
	terminal
	conn net.Conn
}

func (b *bench) start(s subject, args ...string) (*job, error) {
	socket := filepath.Join(b.dir, "job")
	l, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	defer l.Close()
	t, err := s.open(append([]string{b.self, programVerb, socket}, args...))
	if err != nil {
		return nil, err
	}
	if err := l.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		return nil, err
	}
	conn, err := l.Accept()
	if err != nil {
		return nil, fmt.Errorf("the program did not start: %w", err)
	}
	return &job{t, conn}, nil
}

func (j *job) begin() error {
	_, err := j.conn.Write([]byte{1})
	return err
}

// progress returns how many MiB a flood has written.
func (j *job) progress() (mib float64, err error) {
	if err = j.begin(); err == nil {
		_, err = fmt.Fscanln(j.conn, &mib)
	}
	return mib / (1 << 20), err
}

// finish runs a job, and returns the time from its first byte to the answer to its last query.
func (b *bench) finish(j *job) (took time.Duration, err error) {
	defer j.conn.Close()
	ctx, cancel := context.WithTimeout(b.ctx, 10*time.Minute)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = j.conn.Close() })
	if err = j.begin(); err == nil {
		_, err = fmt.Fscanln(j.conn, &took)
	}
	return took, err
}

// file writes a load where programs can read it.
func (b *bench) file(load loads.Load, megabytes int) (path string, size int, err error) {
	data := load.Bytes(megabytes << 20)
	path = filepath.Join(b.dir, "load")
	f, err := os.Create(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	if _, err = f.Write(data); err == nil {
		err = f.Sync() // or its writing would be timed with the first subject
	}
	return path, len(data), err
}
