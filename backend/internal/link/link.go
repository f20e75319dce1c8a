// Package link owns the connection to another machine: one ssh, which finds or installs berth there and
// then carries any number of streams to it. Package bridge is its other end.
package link

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"berth/backend/api"
)

// HostPort stands for the machine's host. A stream begins with the port that it is for, in two bytes.
const HostPort = 0

// EnvFrom gives the bridge Dialer.From. It is no argument, which a berth that is installed there may not know.
const EnvFrom = "BERTH_LINK_FROM"

// Hello is what the bridge says as it starts, before the first stream.
type Hello struct {
	Version string `json:"version"`
	Warning string `json:"warning,omitempty"`
	Place   string `json:"place,omitempty"` // of its data folder
	// Problem says why it cannot serve, if it cannot.
	Problem string `json:"problem,omitempty"`
}

// MuxConfig is that of both ends. Each stream has a window of its own, so none holds up another.
func MuxConfig() *yamux.Config {
	c := yamux.DefaultConfig()
	c.LogOutput = io.Discard
	c.ConnectionWriteTimeout = 2 * time.Minute // on a slow line a write is long, and no sign of death
	c.AcceptBacklog = 1024
	return c
}

// Failure is why a link could not be made, or has ended.
type Failure struct {
	Reason api.Reason
	Text   string // for a person, with ssh's own words
}

func (f *Failure) Error() string { return f.Text }

// Passing reports whether trying again may help, and can do no harm.
func (f *Failure) Passing() bool {
	return f.Reason == api.ReasonNetwork || f.Reason == api.ReasonSilent || f.Reason == api.ReasonEnded
}

// Link is a connection that has been made.
type Link struct {
	Hello
	ssh *session
	mux *yamux.Session
}

func newLink(s *session, hello Hello, silence time.Duration) *Link {
	heard := &listener{Reader: s.out}
	config := MuxConfig()
	config.EnableKeepAlive = false // its ping would wait behind a large reply, where any byte is a sign of life
	// It fails only on a wrong config.
	mux, _ := yamux.Client(struct {
		io.Reader
		io.WriteCloser
	}{heard, s.in}, config)
	l := &Link{hello, s, mux}
	s.work.Go(func() { l.watch(heard, silence) })
	s.work.Go(func() { // the other machine has no rights on this one
		for stream, err := mux.Accept(); err == nil; stream, err = mux.Accept() {
			s.stop(&Failure{api.ReasonEnded, "it opened a stream, which it may not"})
			_ = stream.Close()
		}
	})
	return l
}

// listener notes that something was read.
type listener struct {
	io.Reader
	any atomic.Bool
}

func (l *listener) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.any.Store(true)
	return n, err
}

// watch ends a link that says nothing. It counts ticks and not time, so that sleep is no silence.
func (l *Link) watch(heard *listener, silence time.Duration) {
	const ticks = 4
	defer l.mux.Close()
	var pinging atomic.Bool
	for quiet := 0; ; {
		select {
		case <-l.ssh.ctx.Done():
			return
		case <-l.mux.CloseChan():
			l.ssh.linger()
			return
		case <-time.After(silence / ticks):
		}
		if quiet++; heard.any.Swap(false) {
			quiet = 0
		}
		if quiet == ticks {
			l.ssh.stop(&Failure{api.ReasonSilent, fmt.Sprintf("it has not answered for %s", api.Duration(silence))})
		}
		if quiet > 0 && !pinging.Swap(true) {
			l.ssh.work.Go(func() {
				_, _ = l.mux.Ping() // its answer is heard like any other
				pinging.Store(false)
			})
		}
	}
}

// Open begins a stream to a port on the machine's loopback, or to its host. It waits for no answer.
func (l *Link) Open(port int) (net.Conn, error) {
	stream, err := l.mux.Open()
	if err != nil {
		return nil, err
	}
	if err := binary.Write(stream, binary.BigEndian, uint16(port)); err != nil {
		_ = stream.Close()
		return nil, err
	}
	return stream, nil
}

// Wait returns when the link has ended, or ctx has and the link with it.
func (l *Link) Wait(ctx context.Context) *Failure {
	defer context.AfterFunc(ctx, func() { l.ssh.stop(&Failure{api.ReasonEnded, "it was closed"}) })()
	<-l.ssh.ctx.Done()
	return l.ssh.end()
}

// Join copies between two connections until both directions have ended, and closes them.
func Join(a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		pour(a, b)
	}()
	pour(b, a)
	<-done
}

func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if tcp, ok := to.(*net.TCPConn); ok && err == nil {
		_ = tcp.CloseWrite()
	} else {
		_ = to.Close() // which for a stream ends only this direction
	}
	if err != nil {
		_ = from.SetDeadline(time.Now())
		_ = to.SetDeadline(time.Now())
	}
}
