package server

import (
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
)

// eventGap lets changes gather, so that fifty spinning titles are a few messages a second.
const eventGap = 25 * time.Millisecond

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
	subscription, err := s.host.Feed.Subscribe()
	if err != nil {
		return err
	}
	defer subscription.Close()
	conn := accept(w, r)
	if conn == nil {
		return nil
	}
	defer func() { _ = conn.CloseNow() }()
	ctx := conn.CloseRead(r.Context())
	for {
		event, err := subscription.Next(ctx)
		if err != nil || wsjson.Write(ctx, conn, event) != nil {
			return nil
		}
		time.Sleep(eventGap)
	}
}
