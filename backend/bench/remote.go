//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/testkit/loads"
	"berth/backend/internal/testkit/sshd"
)

const (
	roundTrip  = 50 * time.Millisecond
	machine    = "far"
	remoteKeys = 200
)

// A remote is a subject that is viewed through ssh, over a slow line.
type remote interface {
	subject
	line() *sshd.Server
	// reconnect is what a person does who sees that the line is back.
	reconnect() error
}

var remotes = []func(*bench) (subject, error){startRemoteBerth, startRemoteTmux}

func (b *bench) sshd() (*sshd.Server, error) {
	dir, err := os.MkdirTemp(b.dir, "sshd")
	if err != nil {
		return nil, err
	}
	return sshd.Start(dir, "sh")
}

// remoteBerth is a machine's Berth, reached through a local one that a window follows.
type remoteBerth struct {
	*berth
	server *sshd.Server
	local  *berth
	window *websocket.Conn
}

func startRemoteBerth(b *bench) (_ subject, err error) {
	s := &remoteBerth{}
	if s.server, err = b.sshd(); err != nil {
		return nil, err
	}
	local, err := startBerth(b)
	if err != nil {
		s.server.Close()
		return nil, err
	}
	s.local, s.berth = local.(*berth), &berth{ctx: b.ctx, home: filepath.Join(s.server.Home, "berth")}
	s.options.Screen = true // as the window asks, and as tmux gives
	if err := s.connect(); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	s.server.Delay.Store(int64(roundTrip / 2))
	return s, nil
}

func (s *remoteBerth) connect() (err error) {
	if s.client, err = client.New(client.Options{Dir: s.local.home, NoStart: true, Machine: machine}); err != nil {
		return err
	}
	if _, err = client.Call(s.ctx, s.local.client, api.OpAddMachine, api.AddMachineRequest{MachineRef: api.MachineRef{Name: machine}, Args: s.server.Args(), Home: s.home}); err != nil {
		return err
	}
	endpoint, err := s.local.client.Connect(s.ctx)
	if err != nil {
		return err
	}
	if s.window, _, err = websocket.Dial(s.ctx, endpoint.URL+api.EventsPath+"?machines=1&token="+endpoint.Token, nil); err != nil { //nolint:bodyclose // the library does
		return err
	}
	s.window.SetReadLimit(-1)
	s.viewers.Go(func() {
		for err := error(nil); err == nil; {
			_, _, err = s.window.Read(s.ctx)
		}
	})
	return nil
}

func (s *remoteBerth) line() *sshd.Server { return s.server }

func (s *remoteBerth) reconnect() error {
	_, err := client.Call(s.ctx, s.local.client, api.OpConnectMachine, api.MachineRef{Name: machine})
	return err
}

func (s *remoteBerth) stop() error {
	stopped := s.local.stop()
	s.server.Close()
	s.viewers.Wait()
	there, err := client.New(client.Options{Dir: s.home, NoStart: true})
	if err != nil {
		return errors.Join(stopped, err)
	}
	defer there.Close()
	return errors.Join(stopped, there.Stop(context.Background()))
}

// remoteTmux has an ssh of its own for each terminal that is viewed.
type remoteTmux struct {
	*tmux
	server *sshd.Server
}

func startRemoteTmux(b *bench) (subject, error) {
	server, err := b.sshd()
	if err != nil {
		return nil, err
	}
	local, err := startTmux(b)
	if err != nil {
		server.Close()
		return nil, err
	}
	s := remoteTmux{local.(*tmux), server}
	s.through = slices.Concat([]string{"ssh", "-t", "-e", "none"}, server.Args()) // its escape is the key that is typed
	server.Delay.Store(int64(roundTrip / 2))
	return s, nil
}

func (s remoteTmux) line() *sshd.Server { return s.server }
func (remoteTmux) reconnect() error     { return nil } // which each attach does

func (s remoteTmux) stop() error {
	defer s.server.Close()
	return s.tmux.stop()
}

func (b *bench) remote() error {
	heading(fmt.Sprintf("Over ssh, %s there and back", roundTrip), "Berth", "tmux", "× tmux")
	both := func(label string, v []float64) { line(label, v[0], v[1], v[0]/v[1]) }
	flood, _, err := b.file(loads.Plain, 8)
	if err != nil {
		return err
	}
	for _, viewed := range []bool{false, true} {
		v, err := b.compare(remotes, func(s subject) ([]float64, error) { return b.echoBeside(s, flood, viewed, remoteKeys) })
		if err != nil {
			return err
		}
		beside := map[bool]string{false: "hidden", true: "viewed"}[viewed]
		both("  echo by a "+beside+" flood, median ms", v[0])
		both("  p99", v[1])
	}
	v, err := b.compare(remotes, func(s subject) ([]float64, error) { return b.afterOutage(s.(remote)) })
	if err != nil {
		return err
	}
	both("  first screen of 50 after a cut, ms", v[0])
	return b.with(startRemoteBerth, func(s subject) error { return b.hidden(s.(remote), flood) })
}

// afterOutage measures from the first try on a mended line until one of 50 full terminals has been drawn.
func (b *bench) afterOutage(s remote) ([]float64, error) {
	var last terminal
	for seed := range 50 {
		var err error
		if last, err = b.filled(s, seed); err != nil {
			return nil, err
		}
	}
	const mark = "~~~"
	drawn := func() (keyboard io.Writer, shown <-chan time.Time, err error) {
		at := make(chan time.Time, 1)
		var once sync.Once
		keyboard, err = last.attach(func(p []byte) {
			if bytes.Contains(p, []byte(mark)) {
				once.Do(func() { at <- time.Now() })
			}
		})
		return keyboard, at, err
	}
	keyboard, shown, err := drawn()
	if err == nil {
		_, err = keyboard.Write([]byte(mark))
	}
	if err == nil {
		_, err = b.when(shown)
	}
	if err != nil {
		return nil, err
	}
	s.line().Cut()
	time.Sleep(settle)
	s.line().Mend()
	began := time.Now()
	if err := s.reconnect(); err != nil {
		return nil, err
	}
	if _, shown, err = drawn(); err != nil {
		return nil, err
	}
	at, err := b.when(shown)
	return []float64{milliseconds(at.Sub(began))}, err
}

// hidden reports what crosses the line while 49 spinners and a flood are in no view.
func (b *bench) hidden(s remote, load string) error {
	if err := b.startSpinners(s, 49); err != nil {
		return err
	}
	flood, err := b.start(s, "flood", load)
	if err != nil {
		return err
	}
	defer flood.conn.Close()
	if err := flood.begin(); err != nil {
		return err
	}
	time.Sleep(settle)
	received := s.line().Received.Load()
	before, err1 := flood.progress()
	time.Sleep(b.idle)
	after, err2 := flood.progress()
	line("  50 hidden print, MiB/s", (after-before)/b.idle.Seconds())
	line("  and the line carries, bytes/s", float64(s.line().Received.Load()-received)/b.idle.Seconds())
	return errors.Join(err1, err2)
}
