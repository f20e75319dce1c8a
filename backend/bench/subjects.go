//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"berth/backend/internal/pty"
	"berth/backend/internal/testkit/loads"
)

// A subject holds terminals: Berth, tmux, or nothing but the kernel.
type subject interface {
	open(argv []string) (terminal, error)
	// pids are the subject's own processes, without the programs in it.
	pids() []int
	stop() error
}

type terminal interface {
	// attach adds a viewer that hands all output to see, and returns where its keys go.
	attach(see func([]byte)) (io.Writer, error)
}

// subjects are in the order of the tables' columns.
var subjects = []func(*bench) (subject, error){startBerth, startTmux, startBare}

// with gives f a fresh subject.
func (b *bench) with(start func(*bench) (subject, error), f func(subject) error) error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	s, err := start(b)
	if err != nil {
		return err
	}
	return errors.Join(f(s), s.stop())
}

// bare reads each PTY as fast as it can, and looks only for the final query.
type bare struct{ processes []*pty.Process }

type bareTerminal struct {
	*pty.Process
	see atomic.Pointer[func([]byte)]
}

func startBare(*bench) (subject, error) { return &bare{}, nil }

func (s *bare) open(argv []string) (terminal, error) {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, err
	}
	env := append(os.Environ(), "TERM=xterm-256color", "TMUX=")
	p, err := pty.Start(pty.Spec{Path: path, Args: argv, Env: env, Dir: "/", Cols: loads.Cols, Rows: loads.Rows})
	if err != nil {
		return nil, err
	}
	s.processes = append(s.processes, p)
	t := &bareTerminal{Process: p}
	go func() {
		buf := make([]byte, 64<<10)
		var last []byte
		for {
			n, err := p.Read(buf)
			if err != nil {
				return
			}
			if see := t.see.Load(); see != nil {
				(*see)(buf[:n])
			}
			last = append(last, buf[max(n-len(cursorQuery), 0):n]...)
			if bytes.HasSuffix(last, []byte(cursorQuery)) {
				_, _ = p.Write([]byte("\x1b[1;1R")) // If it fails, the job does.
			}
			last = last[:copy(last, last[max(len(last)-len(cursorQuery), 0):])]
		}
	}()
	return t, nil
}

func (t *bareTerminal) attach(see func([]byte)) (io.Writer, error) {
	t.see.Store(&see)
	return t.Process, nil
}

func (*bare) pids() []int { return nil }

func (s *bare) stop() (err error) {
	for _, p := range s.processes {
		p.End(time.Second)
		err = errors.Join(err, p.Close())
	}
	return err
}

// tmux is a server of its own, with one session for each terminal.
type tmux struct {
	command  []string
	through  []string // what runs its clients, if anything
	pid      int
	sessions int
	clients  bare
}

type tmuxTerminal struct {
	*tmux
	session string
}

func startTmux(b *bench) (subject, error) {
	dir, err := os.MkdirTemp(b.dir, "tmux")
	if err != nil {
		return nil, err
	}
	config := filepath.Join(dir, "conf")
	settings := fmt.Sprintf("set -g history-limit %d\nset -g status off\nset -s exit-empty off\n", scrollback)
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		return nil, err
	}
	s := &tmux{command: []string{"tmux", "-u", "-S", filepath.Join(dir, "socket"), "-f", config}}
	pid, err := s.run("start-server", ";", "display-message", "-p", "#{pid}")
	if err == nil {
		s.pid, err = strconv.Atoi(pid)
	}
	return s, err
}

func (s *tmux) run(args ...string) (string, error) {
	out, err := exec.Command(s.command[0], append(s.command[1:], args...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tmux %s: %w: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func (s *tmux) open(argv []string) (terminal, error) {
	s.sessions++
	name := fmt.Sprint("s", s.sessions)
	size := []string{"new-session", "-d", "-s", name, "-x", strconv.Itoa(loads.Cols), "-y", strconv.Itoa(loads.Rows)}
	_, err := s.run(append(size, argv...)...)
	return tmuxTerminal{s, name}, err
}

func (t tmuxTerminal) attach(see func([]byte)) (io.Writer, error) {
	client, err := t.clients.open(slices.Concat(t.through, t.command, []string{"attach-session", "-t", "=" + t.session}))
	if err != nil {
		return nil, err
	}
	keys, err := client.attach(see)
	for attached := ""; err == nil && attached == ""; time.Sleep(10 * time.Millisecond) {
		attached, err = t.run("list-clients", "-t", "="+t.session)
	}
	return keys, err
}

func (s *tmux) pids() []int { return []int{s.pid} }

func (s *tmux) stop() error {
	_, err := s.run("kill-server")
	return errors.Join(err, s.clients.stop())
}
