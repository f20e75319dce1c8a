package client

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
)

func (c *Client) dial(ctx context.Context, path string) (conn *websocket.Conn, err error) {
	err = c.retry(ctx, false, func(e api.Endpoint) (bool, error) {
		ctx, done := c.whileAnswering(ctx, e)
		defer done()
		var answer *http.Response
		conn, answer, err = websocket.Dial(ctx, e.URL+c.path(path), &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: header(e)})
		switch {
		case err == nil:
			conn.SetReadLimit(-1) // a snapshot is as large as the scrollback
		case answer != nil && answer.StatusCode >= http.StatusBadRequest:
			body, _ := io.ReadAll(answer.Body)
			err = failure(answer, body)
		default:
			err = lost(ctx, err)
		}
		return api.CodeOf(err) == api.CodeUnavailable, err
	})
	return conn, err
}

func lost(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return api.Errorf(api.CodeUnavailable, "the connection to the host ended: %v", err)
}

// Events is a stream of changes. It ends with its host; open another to go on.
type Events struct{ conn *websocket.Conn }

// Events opens the stream of changes.
func (c *Client) Events(ctx context.Context) (*Events, error) {
	conn, err := c.dial(ctx, api.EventsPath)
	if err != nil {
		return nil, err
	}
	return &Events{conn}, nil
}

// Next waits for an event. If ctx ends first, the stream is closed.
func (e *Events) Next(ctx context.Context) (event api.Event, err error) {
	err = wsjson.Read(ctx, e.conn, &event)
	return event, lost(ctx, err)
}

// Close ends the stream.
func (e *Events) Close() { _ = e.conn.CloseNow() }

// ViewOptions are the parameters of api.ViewPath.
type ViewOptions struct {
	Page    string
	Safe    bool
	Preview bool
	Screen  bool
	Show    bool
}

// View is one viewer of a terminal. It ends with its host or its row; attach again to go on.
type View struct{ conn *websocket.Conn }

// Attach opens a viewer.
func (c *Client) Attach(ctx context.Context, terminal string, o ViewOptions) (*View, error) {
	query := url.Values{"terminal": {terminal}, "page": {o.Page}}
	for name, on := range map[string]bool{"safe": o.Safe, "preview": o.Preview, "screen": o.Screen, "show": o.Show} {
		if on {
			query.Set(name, "1")
		}
	}
	conn, err := c.dial(ctx, api.ViewPath+"?"+query.Encode())
	if err != nil {
		return nil, err
	}
	return &View{conn}, nil
}

// Next waits for either a message or output. Output must be acknowledged with an api.ViewAck once
// it is drawn, or little more comes. If ctx ends first, the view is closed.
func (v *View) Next(ctx context.Context) (message *api.ViewMessage, output []byte, err error) {
	kind, data, err := v.conn.Read(ctx)
	if err != nil || kind == websocket.MessageBinary {
		return nil, data, lost(ctx, err)
	}
	err = json.Unmarshal(data, &message)
	return message, nil, err
}

// Send sends a message.
func (v *View) Send(ctx context.Context, m api.ViewMessage) error {
	return lost(ctx, wsjson.Write(ctx, v.conn, m))
}

// Input types into the terminal.
func (v *View) Input(ctx context.Context, data []byte) error {
	return lost(ctx, v.conn.Write(ctx, websocket.MessageBinary, data))
}

// Close ends the view.
func (v *View) Close() { _ = v.conn.CloseNow() }
