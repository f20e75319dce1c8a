package machines

import (
	"context"
	"net"
	"net/http"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/link"
)

// connectPatience is how long a request waits for a link that is just being made.
const connectPatience = 10 * time.Second

// Route carries HTTP to a machine's host, for as long as one link lasts.
type Route struct {
	*http.Transport
	link *link.Link
}

func newRoute(l *link.Link) *Route {
	// A stream costs no round trip, so none is used twice, and no request meets one that is closing.
	return &Route{link: l, Transport: &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return l.Open(link.HostPort) },
		DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 64 << 10,
	}}
}

func (r *Route) close() { r.CloseIdleConnections() }

// RouteTo returns the way to a machine, if the caller may take it.
func (s *Service) RouteTo(ctx context.Context, name string) (*Route, error) {
	return state.Get(s.state, func() (*Route, error) {
		m, err := s.findLocked(name)
		if err != nil {
			return nil, err
		}
		if caller.Of(ctx).Agent && !m.Agents {
			return nil, api.Errorf(api.CodeForbidden, "agents may not reach %s: the user can allow that with `berth machine allow %[1]s`", name)
		}
		return s.routeLocked(ctx, m)
	})
}

func (s *Service) routeLocked(ctx context.Context, m *machine) (*Route, error) {
	ctx, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	_ = s.state.AwaitLocked(ctx, func() (bool, error) { // in the end it is there or not
		first := m.failures == 0 && (m.attempt != nil || !m.retryAt.IsZero() && !m.retryAt.After(s.state.Clock.Now()))
		return m.route != nil || !first, nil
	})
	if m.route == nil {
		return nil, unreachable(m)
	}
	return m.route, nil
}
