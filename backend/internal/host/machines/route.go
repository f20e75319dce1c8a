package machines

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/link"
)

// connectPatience is how long a request waits for a link that is just being made.
const connectPatience = 10 * time.Second

// Route carries HTTP to a machine's host, for as long as one link lasts.
type Route struct {
	*http.Transport
	Machine string
	link    *link.Link

	mu       sync.Mutex
	attached map[[2]string]struct{} // pages and terminals
}

// maxAttached bounds what a Route knows of views. One that it has forgotten attaches once more for free.
const maxAttached = 4 * api.MaxTerminals

// FirstAttach reports whether a page has yet to view a terminal over this link. The loss of a link is
// charged to the link's budget, and must not be to each view's too.
func (r *Route) FirstAttach(page, terminal string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.attached) >= maxAttached {
		clear(r.attached)
	}
	view := [2]string{clip.To(page, api.MaxSenderBytes), clip.To(terminal, api.MaxNameBytes)}
	_, known := r.attached[view]
	r.attached[view] = struct{}{}
	return !known
}

func newRoute(machine string, l *link.Link) *Route {
	// A stream costs no round trip, so none is used twice, and no request meets one that is closing.
	return &Route{Machine: machine, link: l, attached: map[[2]string]struct{}{}, Transport: &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return l.Open(link.HostPort) },
		DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 64 << 10,
	}}
}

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

// AwaitRoute returns the way to a machine once there is one. It fails if the machine is removed.
func (s *Service) AwaitRoute(ctx context.Context, name string) (route *Route, err error) {
	err = s.state.Await(ctx, func() (bool, error) {
		m, err := s.findLocked(name)
		if err == nil {
			route = m.route
		}
		return route != nil, err
	})
	return route, err
}

// KnowsLocked reports whether there is a machine of that name.
func (s *Service) KnowsLocked(name string) bool { return s.all[name] != nil }
