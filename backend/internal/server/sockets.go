package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
	"berth/backend/internal/host"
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
	subscription, err := s.host.Subscribe()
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

func (s *Server) serveView(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	page := query.Get("page")
	if page == "" && r.Header.Get("Origin") != "" {
		page = "unnamed" // a page can't go round the budget by not saying who it is
	}
	view, refusal, err := s.host.Attach(query.Get("terminal"), page, query.Get("safe") == "1")
	if err != nil {
		return err
	}
	if view != nil {
		defer view.Close()
		if query.Get("preview") == "1" {
			view.Preview()
		}
	}
	conn := accept(w, r)
	if conn == nil {
		return nil
	}
	defer func() { _ = conn.CloseNow() }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if refusal != nil {
		_ = wsjson.Write(ctx, conn, api.ViewMessage{Type: api.ViewRefused, Decision: refusal})
		_ = conn.Close(websocket.StatusNormalClosure, "refused")
		return nil
	}
	// Cancelling closes the socket, which ends a read or write: one watch, not one for each frame.
	defer context.AfterFunc(ctx, func() { _ = conn.CloseNow() })()
	var sending sync.WaitGroup
	defer sending.Wait()
	defer cancel()
	sending.Go(func() {
		defer cancel()
		sendView(ctx, conn, view)
	})
	receiveView(context.WithoutCancel(ctx), conn, view)
	return nil
}

func sendView(ctx context.Context, conn *websocket.Conn, view *host.View) {
	forever := context.WithoutCancel(ctx)
	for {
		frame, err := view.Next(ctx)
		if err == nil && frame.Message != nil {
			err = wsjson.Write(forever, conn, frame.Message)
		}
		if err == nil && len(frame.Output) > 0 {
			err = conn.Write(forever, websocket.MessageBinary, frame.Output)
		}
		if err != nil {
			return
		}
	}
}

func receiveView(ctx context.Context, conn *websocket.Conn, view *host.View) {
	for {
		kind, data, err := conn.Read(ctx)
		if err != nil {
			return
		}
		var m api.ViewMessage
		switch {
		case kind == websocket.MessageBinary:
			err = view.Input(ctx, data)
		case json.Unmarshal(data, &m) != nil:
			err = api.Errorf(api.CodeInvalid, "a text frame must be a JSON message")
		case m.Type == api.ViewAck:
			view.Ack(m.Bytes)
		case m.Type == api.ViewUse:
			view.Use(m.Cols, m.Rows)
		case m.Type == api.ViewHide:
			view.Hide()
		}
		if err != nil && wsjson.Write(ctx, conn, api.ViewMessage{Type: api.ViewError, Text: err.Error()}) != nil {
			return
		}
	}
}
