package sshd

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Line is the network before a server.
type Line struct {
	// Delay is added in each direction, in nanoseconds.
	Delay atomic.Int64
	// Received counts the bytes that the server has sent.
	Received atomic.Int64

	listener net.Listener
	work     sync.WaitGroup

	mu    sync.Mutex
	down  bool
	calls map[*call]bool
}

// A call is one connection through the line.
type call struct {
	near, far net.Conn
	muted     atomic.Bool
}

func newLine(server string) (*Line, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &Line{listener: listener, calls: map[*call]bool{}}
	l.work.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			l.work.Go(func() { l.carry(near, server) })
		}
	})
	return l, nil
}

// Address is where clients connect.
func (l *Line) Address() string { return l.listener.Addr().String() }

func (l *Line) carry(near net.Conn, server string) {
	defer near.Close()
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	c := &call{near: near, far: far}
	l.mu.Lock()
	down := l.down
	l.calls[c] = true
	l.mu.Unlock()
	if !down {
		var both sync.WaitGroup
		both.Go(func() { l.pour(c, far, near, new(atomic.Int64)) })
		l.pour(c, near, far, &l.Received)
		both.Wait()
	}
	l.mu.Lock()
	delete(l.calls, c)
	l.mu.Unlock()
}

func (l *Line) pour(c *call, to, from net.Conn, count *atomic.Int64) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	l.work.Go(func() {
		defer close(packets)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			count.Add(int64(n))
			packets <- packet{append([]byte{}, buffer[:n]...), time.Now().Add(time.Duration(l.Delay.Load()))}
		}
	})
	for p := range packets {
		time.Sleep(time.Until(p.due))
		if !c.muted.Load() {
			_, _ = to.Write(p.data) // its reader sees that it has ended
		}
	}
	if !c.muted.Load() {
		_ = to.Close()
	}
}

// Cut breaks every connection, and refuses new ones until Mend.
func (l *Line) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = true
	for c := range l.calls {
		_, _ = c.near.Close(), c.far.Close()
	}
}

// Mute has the present connections carry nothing more, not even their end, as when a laptop changes its network.
func (l *Line) Mute() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.calls {
		c.muted.Store(true)
	}
}

// Mend lets new connections through.
func (l *Line) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = false
}

func (l *Line) close() {
	_ = l.listener.Close()
	l.Cut()
	l.work.Wait()
}
