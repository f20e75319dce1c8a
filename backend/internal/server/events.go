package server

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
	"berth/backend/internal/host/feed"
)

// eventGap lets changes gather, so that fifty spinning titles are a few messages a second.
const eventGap = 25 * time.Millisecond

// farewellPatience keeps a page that reads nothing from holding up the host's exit.
const farewellPatience = 100 * time.Millisecond

// accept returns nil if it has answered with an error itself.
func accept(w http.ResponseWriter, r *http.Request) *websocket.Conn {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // ServeHTTP checked the Origin
	if err != nil {
		return nil
	}
	conn.SetReadLimit(api.MaxRequestBytes)
	return conn
}

func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) error {
	subscription, err := s.host.Feed.Subscribe(r.URL.Query().Get("machines") == "1")
	if err != nil {
		return err
	}
	defer subscription.Close()
	conn := accept(w, r)
	if conn == nil {
		return nil
	}
	defer func() { _ = conn.CloseNow() }()
	// The socket outlives the request's context, to carry the last event.
	open := conn.CloseRead(context.WithoutCancel(r.Context()))
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(open, cancel)()
	pulse := r.URL.Query().Get("pulse") == "1"
	for {
		event, err := nextEvent(ctx, subscription, pulse)
		if err != nil || wsjson.Write(ctx, conn, event) != nil {
			break
		}
		time.Sleep(eventGap)
	}
	if why := s.whyLeaving(); pulse && why != "" {
		brief, cancel := context.WithTimeout(open, farewellPatience)
		defer cancel()
		_ = wsjson.Write(brief, conn, api.Event{Pulse: true, Leaving: why})
	}
	return nil
}

// nextEvent gives an empty event when the pulse is due.
func nextEvent(ctx context.Context, subscription *feed.Subscription, pulse bool) (api.Event, error) {
	if !pulse {
		return subscription.Next(ctx)
	}
	due, cancel := context.WithTimeout(ctx, api.PulseSeconds*time.Second)
	defer cancel()
	event, err := subscription.Next(due)
	event.Pulse = true
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return event, err
}
