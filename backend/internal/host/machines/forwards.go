package machines

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/link"
)

// maxConnections bounds those of one forward. Further ones wait.
const maxConnections = 256

// A forward listens here for a port there.
type forward struct {
	api.Forward
	stop context.CancelFunc
}

// Forward returns a loopback address that reaches a port of a machine.
func (s *Service) Forward(_ context.Context, r api.ForwardRequest) (api.Forward, error) {
	if r.Port < 1 || r.Port > 65535 {
		return api.Forward{}, api.Errorf(api.CodeInvalid, "%d is no port: use one from 1 to 65535", r.Port)
	}
	m, err := state.Get(s.state, func() (*machine, error) { return s.findLocked(r.Name) })
	if err != nil {
		return api.Forward{}, err
	}
	return s.forward(m, api.Forward{Port: r.Port})
}

// forward listens at the address that it had, or else at the same port as there, or else at any.
func (s *Service) forward(m *machine, f api.Forward) (api.Forward, error) {
	l, err := net.Listen("tcp", cmp.Or(f.Address, fmt.Sprint("127.0.0.1:", f.Port)))
	if err != nil {
		l, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return f, fmt.Errorf("cannot listen on this machine: %w", err)
	}
	f.Address = l.Addr().String()
	ctx, stop := context.WithCancel(s.state.Context())
	context.AfterFunc(ctx, func() { _ = l.Close() })
	started := false
	err = s.state.Try(func() error {
		if known := m.forwards[f.Port]; known != nil {
			f = known.Forward
			return nil
		}
		others := withoutPort(m.Forwards, f.Port)
		if len(others) >= api.MaxForwardsEach {
			return api.Errorf(api.CodeRefused, "%s has %d forwards, which is the limit: stop one first", m.Name, api.MaxForwardsEach)
		}
		if s.all[m.Name] != m || !m.kept {
			return unreachable(m)
		}
		if !slices.Contains(m.Forwards, f) {
			if err := s.updateLocked(m, func() { m.Forwards = append(others, f) }); err != nil {
				return err
			}
		}
		m.forwards[f.Port], started = &forward{f, stop}, true
		s.state.Go(func() { s.accept(ctx, m, l, f.Port) })
		return nil
	})
	if !started {
		stop()
	}
	return f, err
}

func withoutPort(all []api.Forward, port int) []api.Forward {
	return slices.DeleteFunc(slices.Clone(all), func(f api.Forward) bool { return f.Port == port })
}

func (s *Service) accept(ctx context.Context, m *machine, l net.Listener, port int) {
	var open sync.WaitGroup
	defer open.Wait()
	room := make(chan struct{}, maxConnections)
	for ctx.Err() == nil {
		room <- struct{}{}
		conn, err := l.Accept()
		if err != nil {
			<-room
			time.Sleep(10 * time.Millisecond) // it is closed, or there is no descriptor to spare
			continue
		}
		open.Go(func() {
			defer func() { <-room }()
			s.carry(ctx, m, conn, port)
		})
	}
}

func (s *Service) carry(ctx context.Context, m *machine, conn net.Conn, port int) {
	defer conn.Close()
	route, err := state.Get(s.state, func() (*Route, error) { return s.routeLocked(ctx, m) })
	if err != nil {
		return
	}
	stream, err := route.link.Open(port)
	if err != nil {
		return
	}
	defer context.AfterFunc(ctx, func() {
		_ = conn.Close()
		_ = stream.SetDeadline(time.Now())
	})()
	link.Join(stream, conn)
}

// StopForward closes a forward, and its connections.
func (s *Service) StopForward(_ context.Context, r api.ForwardRequest) (api.None, error) {
	return api.None{}, s.state.Try(func() error {
		m, err := s.findLocked(r.Name)
		if err == nil {
			err = s.updateLocked(m, func() { m.Forwards = withoutPort(m.Forwards, r.Port) })
		}
		if err == nil && m.forwards[r.Port] != nil {
			m.forwards[r.Port].stop()
			delete(m.forwards, r.Port)
		}
		return err
	})
}
