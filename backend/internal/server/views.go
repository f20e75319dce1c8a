package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/qualified"
)

// pageOf returns the page load that a request is from, or "" if it is from no page.
func pageOf(r *http.Request) string {
	page := r.URL.Query().Get("page")
	if page == "" && r.Header.Get("Origin") != "" {
		return "unnamed" // a page can't go round the budget by not saying who it is
	}
	return page
}

func (s *Server) serveView(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if machine, terminal := qualified.Split(query.Get("terminal")); machine != "" && s.host.IsAbroad(machine, query.Get("terminal")) {
		return s.viewOn(w, r, machine, terminal)
	}
	attachment := terminals.Attachment{Page: pageOf(r), Safe: query.Get("safe") == "1", Show: query.Get("show") == "1"}
	view, refusal, err := s.host.Terminals.Attach(query.Get("terminal"), attachment)
	if err != nil {
		return err
	}
	if view != nil {
		defer view.Close()
		if query.Get("preview") == "1" {
			view.Preview()
		}
		if query.Get("screen") == "1" {
			view.ScreenOnly()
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

func sendView(ctx context.Context, conn *websocket.Conn, view *terminals.View) {
	forever := context.WithoutCancel(ctx)
	for {
		frame, err := view.Next(ctx)
		if err == nil && frame.Message != nil {
			if frame.Message.Type == api.ViewSnapshot {
				frame.Message.Run = view.Run()
			}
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

func receiveView(ctx context.Context, conn *websocket.Conn, view *terminals.View) {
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
			view.Use(ctx, m)
		case m.Type == api.ViewHide:
			view.Hide()
		case m.Type == api.ViewAsk:
			if wsjson.Write(ctx, conn, view.Answer(m)) != nil {
				return
			}
		case m.Type == api.ViewInput && m.Keys != nil:
			if answerKeys(ctx, conn, *m.Keys, view.Type(ctx, *m.Keys)) != nil {
				return
			}
		}
		if err != nil && wsjson.Write(ctx, conn, api.ViewMessage{Type: api.ViewError, Text: err.Error()}) != nil {
			return
		}
	}
}

// answerKeys says what became of keys. A host that is leaving says nothing, and the viewer sends
// them to the next.
func answerKeys(ctx context.Context, conn *websocket.Conn, keys api.Keys, typed error) error {
	answer := api.ViewMessage{Type: api.ViewTaken, Seq: keys.Seq}
	if errors.Is(typed, state.ErrLeaving) {
		return typed
	}
	if typed != nil {
		answer.Type, answer.Text = api.ViewDropped, typed.Error()
	}
	return wsjson.Write(ctx, conn, answer)
}
