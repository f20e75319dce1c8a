// Package client talks to Berth's host, and starts it when there is none.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
	"berth/backend/internal/home"
)

// Options adjust a Client. The zero value suits a program with berth on its PATH.
type Options struct {
	// Dir is the data folder. By default it is BERTH_HOME, or else the system's usual one.
	Dir string
	// Binary is the berth to start a keeper with.
	Binary string
	// NoStart never starts a keeper. A host that a keeper is about to start is still waited for.
	NoStart bool
	// StayStopped is for a client that keeps reconnecting by itself. Once it has reached a host, it
	// starts a keeper only at Start or after the last one crashed, and otherwise gives ErrNotRunning.
	StayStopped bool
	// Token replaces BERTH_TOKEN, or the user's own token outside a terminal.
	Token string
	// Machine, if set, is where operations and sockets go, by way of this machine's host. A call that an
	// outage cuts short is repeated like one that a restart does, for as long as the outage lasts.
	Machine string
	// Header has further headers for each operation.
	Header http.Header
	// OnNotice hears of trouble, such as a full disk, that no command has reported yet.
	OnNotice func(text string)
}

// Client is safe for use by several goroutines.
type Client struct {
	options  Options
	home     home.Home
	terminal string
	http     *http.Client
	reached  atomic.Bool // it has found a host
}

// New returns a Client. It starts nothing.
func New(o Options) (*Client, error) {
	h, err := home.Find()
	if o.Dir != "" {
		o.Dir, err = filepath.Abs(o.Dir)
		h = home.At(o.Dir)
	}
	if err != nil {
		return nil, err
	}
	if o.Binary == "" {
		o.Binary = "berth"
	}
	c := &Client{options: o, home: h, http: &http.Client{Transport: &http.Transport{
		ExpectContinueTimeout: time.Hour, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second, DisableCompression: true,
	}}}
	if token := os.Getenv(home.EnvToken); o.Token == "" && !h.Foreign(token) {
		c.options.Token, c.terminal = token, os.Getenv(home.EnvTerminal)
	}
	if o.Machine != "" {
		c.terminal = "" // it is none of that machine's
	}
	return c, nil
}

// Close lets go of idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Dir is the data folder.
func (c *Client) Dir() string { return c.home.Dir }

// Terminal is the id of the terminal that this process runs in, or "".
func (c *Client) Terminal() string { return c.terminal }

// WatchCrashes has a crash of this process, the only one of its part, put in the journal. Call
// cleanExit, which is never nil, at a normal end only: not deferred.
func (c *Client) WatchCrashes(part string) (cleanExit func(), err error) {
	return crash.Watch(c.home.Crashes, part)
}

// Call runs an operation at most once. If the host is exiting and has not begun it, Call waits for
// the next host. If the host dies in the middle, the error's code is api.CodeUnavailable.
func Call[Request, Response any](ctx context.Context, c *Client, op api.Op[Request, Response], r Request) (Response, error) {
	return call(ctx, c, op, func() Request { return r }, false)
}

// Repeat is Call for an operation that is safe to run twice, such as a wait. It carries on across
// restarts of the host.
func Repeat[Request, Response any](ctx context.Context, c *Client, op api.Op[Request, Response], r Request) (Response, error) {
	return call(ctx, c, op, func() Request { return r }, true)
}

// Wait is Repeat of api.OpWait, with one timeout across all hosts.
func (c *Client) Wait(ctx context.Context, r api.WaitRequest) (api.Terminal, error) {
	timeout, began := r.Timeout, time.Now()
	if timeout != 0 && c.options.Machine != "" { // with the link down, no host keeps the time
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(timeout)+2*time.Second)
		defer cancel()
	}
	t, err := call(ctx, c, api.OpWait, func() api.WaitRequest {
		if timeout != 0 {
			r.Timeout = max(timeout-api.Duration(time.Since(began)), 1)
		}
		return r
	}, true)
	if (api.CodeOf(err) == api.CodeTimeout || errors.Is(err, context.DeadlineExceeded)) && timeout != 0 && time.Since(began) >= time.Duration(timeout) {
		err = api.Errorf(api.CodeTimeout, "timed out after %s waiting for terminal %s", timeout, r.Terminal)
	}
	return t, err
}

func call[Request, Response any](ctx context.Context, c *Client, op api.Op[Request, Response], request func() Request, repeat bool) (Response, error) {
	var response Response
	err := c.retry(ctx, repeat, func(e api.Endpoint) (again bool, err error) {
		begun, err := c.post(ctx, e, string(op), c.introduced(request()), &response)
		return api.CodeOf(err) == api.CodeUnavailable && (repeat || !begun), err
	})
	return response, err
}

// retry runs try against one host after another, for as long as it asks to and hosts keep coming.
// If it is patient, it also waits out the outage of a machine whose link breaks under it.
func (c *Client) retry(ctx context.Context, patient bool, try func(api.Endpoint) (again bool, err error)) error {
	pace := newPacer()
	for first := true; ; first = false {
		e, err := c.Connect(ctx)
		if err != nil {
			return err
		}
		began := time.Now()
		again, err := try(e)
		if patient && !first && api.CodeOf(err) == api.CodeUnreachable {
			pace = &pacer{outagePause, time.Now().Add(patience)}
		} else if !again {
			return err
		}
		if time.Since(began) > maxPause {
			pace = newPacer() // that host did serve for a time
		}
		if !pace.wait(ctx) {
			return errors.Join(ctx.Err(), err)
		}
	}
}

// post reports whether the host may have begun the operation. The body goes out only when the host
// asks for it, so without that it certainly has not.
func (c *Client) post(ctx context.Context, e api.Endpoint, op string, request, response any) (begun bool, err error) {
	body, whole := request.(json.RawMessage)
	if !whole {
		if body, err = json.Marshal(request); err != nil {
			return false, err
		}
	}
	ctx, done := c.whileAnswering(ctx, e)
	defer done()
	var asked atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got100Continue: func() { asked.Store(true) }})
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL+c.path("/v1/"+op), bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	r.Header = header(e)
	maps.Copy(r.Header, c.options.Header)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Expect", "100-continue")
	if c.options.OnNotice != nil {
		r.Header.Set(api.NoticeHeader, "1")
	}
	answer, err := c.http.Do(r)
	if err == nil {
		defer func() { _ = answer.Body.Close() }()
		body, err = io.ReadAll(answer.Body)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return asked.Load(), context.Cause(ctx)
	case err != nil:
		return asked.Load(), api.Errorf(api.CodeUnavailable, "the host went away during %s, which may or may not have been done", op)
	}
	for _, escaped := range answer.Header.Values(api.NoticeHeader) {
		if text, err := url.QueryUnescape(escaped); err == nil && c.options.OnNotice != nil {
			c.options.OnNotice(text)
		}
	}
	if err := failure(answer, body); err != nil {
		return asked.Load(), err
	}
	return true, json.Unmarshal(body, response)
}

// path returns where a path of the API is, for this Client's machine.
func (c *Client) path(path string) string {
	if c.options.Machine == "" {
		return path
	}
	return api.OnPath + url.PathEscape(c.options.Machine) + strings.TrimPrefix(path, "/v1")
}

func header(e api.Endpoint) http.Header {
	h := http.Header{}
	h.Set("Authorization", "Bearer "+e.Token)
	h.Set(api.ProtocolHeader, strconv.Itoa(api.Protocol))
	return h
}

func failure(answer *http.Response, body []byte) error {
	var e api.Error
	switch theirs := answer.Header.Get(api.ProtocolHeader); {
	case answer.StatusCode >= http.StatusBadRequest && json.Unmarshal(body, &e) == nil && e.Code != "":
		return &e
	case answer.StatusCode >= http.StatusBadRequest:
		return fmt.Errorf("the host answered %s: %.200s", answer.Status, strings.TrimSpace(string(body)))
	case theirs != strconv.Itoa(api.Protocol):
		return api.Errorf(api.CodeProtocol, "the host speaks protocol %q and this client (Berth %s) speaks %d; "+
			"`berth host restart` replaces the host and keeps the programs", theirs, api.Version, api.Protocol)
	}
	return nil
}
