// Package server is the host's door over HTTP. It checks who is calling, and only translates.
package server

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/home"
	"berth/backend/internal/host"
)

// Server serves one host on one listener.
type Server struct {
	host    *host.Host
	token   string
	hosts   []string
	origins []string
	mux     *http.ServeMux
	http    *http.Server
	cancel  context.CancelCauseFunc
	work    sync.WaitGroup

	mu      sync.Mutex
	closing bool
}

// windowOrigins are those of the Wails window on each system, and under `wails dev`.
var windowOrigins = []string{
	"wails://wails", "wails://wails.localhost", "http://wails.localhost",
	"wails://wails.localhost:34115", "http://wails.localhost:34115",
}

var errLeaving = &api.Error{Code: api.CodeUnavailable, Message: "the host is exiting"}

// Start serves h, and page if it is not nil, until Close.
func Start(h *host.Host, l net.Listener, a home.Address, page fs.FS) *Server {
	_, port, _ := net.SplitHostPort(a.Addr)
	s := &Server{host: h, token: a.Token, hosts: []string{a.Addr, "localhost:" + port}, mux: http.NewServeMux()}
	s.origins = append([]string{"http://" + s.hosts[0], "http://" + s.hosts[1]}, windowOrigins...)
	s.routes()
	s.mux.Handle("/", pageHandler(page, s.hosts))
	s.mux.Handle("/v1/", s.guard(false, func(_ http.ResponseWriter, r *http.Request) error {
		return api.Errorf(api.CodeNotFound, "this host (Berth %s) has no %s %.80s; if Berth was upgraded, "+
			"`berth host restart` replaces it and keeps the programs", api.Version, r.Method, r.URL.Path)
	}))
	ctx, cancel := context.WithCancelCause(context.Background())
	s.cancel = cancel
	s.http = &http.Server{
		Handler: s, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: log.New(io.Discard, "", 0),
	}
	s.work.Go(func() { _ = s.http.Serve(l) })
	return s
}

// Close tells waiting clients to come back, and gives other requests a moment to finish.
func (s *Server) Close() {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	s.cancel(errLeaving)
	finished := make(chan struct{})
	go func() {
		s.work.Wait()
		close(finished)
	}()
	// Shutdown would wait for connections that a browser opened and never used.
	expired, cancel := context.WithCancel(context.Background())
	cancel()
	_ = s.http.Shutdown(expired)
	select {
	case <-finished:
	case <-time.After(3 * time.Second):
	}
	_ = s.http.Close()
}

// ServeHTTP refuses another site's page, and a name that was rebound to loopback.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(api.ProtocolHeader, strconv.Itoa(api.Protocol))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	origin := r.Header.Get("Origin")
	switch {
	case !slices.Contains(s.hosts, r.Host):
		fail(w, http.StatusForbidden, api.Errorf(api.CodeUnauthorized, "the Host %.80q is not this host's address", r.Host))
		return
	case origin != "" && !slices.Contains(s.origins, origin):
		fail(w, http.StatusForbidden, api.Errorf(api.CodeUnauthorized, "the Origin %.80q is not Berth's page", origin))
		return
	case origin != "":
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Expose-Headers", api.ProtocolHeader)
		w.Header().Set("Vary", "Origin")
	}
	if r.Method == http.MethodOptions {
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, "+api.ProtocolHeader)
		w.Header().Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) identify(r *http.Request) (host.Caller, error) {
	token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !found && r.Method == http.MethodGet {
		token = r.URL.Query().Get("token") // a browser's WebSocket can set no header
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 1 {
		return host.Caller{}, nil
	}
	if caller, ok := s.host.Identify(token); ok {
		return caller, nil
	}
	return host.Caller{}, api.Errorf(api.CodeUnauthorized, "the token is wrong or missing")
}

func checkProtocol(r *http.Request) error {
	if theirs := r.Header.Get(api.ProtocolHeader); theirs != "" && theirs != strconv.Itoa(api.Protocol) {
		return api.Errorf(api.CodeProtocol, "the host (Berth %s) speaks protocol %d and this client speaks %.20s; "+
			"`berth host restart`, from the Berth that you want, replaces the host and keeps the programs",
			api.Version, api.Protocol, theirs)
	}
	return nil
}

// guard lets in a caller with a token. A client keeps the host from falling idle.
func (s *Server) guard(client bool, serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	admit := func(w http.ResponseWriter, r *http.Request) (err error) {
		caller, err := s.identify(r)
		if err == nil {
			err = checkProtocol(r)
		}
		if err != nil {
			return err
		}
		if client {
			leave, err := s.host.Enter()
			if err != nil {
				return err
			}
			defer leave()
		}
		defer func() {
			if v := recover(); v != nil {
				s.host.RecordPanic(v, debug.Stack())
				err = api.Errorf(api.CodeFailed, "the host hit a bug (%v); `berth diagnostics export` has the details", v)
			}
		}()
		return serve(w, r.WithContext(host.WithCaller(r.Context(), caller)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		closing := s.closing
		if !closing {
			s.work.Add(1)
			defer s.work.Done()
		}
		s.mu.Unlock()
		var err error = errLeaving
		if !closing {
			err = admit(w, r)
		}
		if errors.Is(err, context.Canceled) && context.Cause(r.Context()) == error(errLeaving) {
			err = errLeaving
		}
		if err != nil {
			fail(w, statusOf(api.CodeOf(err)), err)
		}
	})
}

// handle routes an operation to its function.
func handle[Request, Response any](s *Server, op api.Op[Request, Response], f func(context.Context, Request) (Response, error)) {
	asksOnly := string(op) == string(api.OpStatus) // watching for the host to exit must not keep it
	s.mux.Handle("POST /v1/"+string(op), s.guard(!asksOnly, func(w http.ResponseWriter, r *http.Request) error {
		var request Request
		if err := decode(w, r, &request); err != nil {
			return err
		}
		response, err := f(r.Context(), request)
		if r.Header.Get(api.NoticeHeader) != "" {
			for _, text := range s.host.Warnings() {
				w.Header().Add(api.NoticeHeader, url.QueryEscape(text))
			}
		}
		if err == nil {
			reply(w, http.StatusOK, response)
		}
		return err
	}))
}

func decode(w http.ResponseWriter, r *http.Request, request any) error {
	tooLarge := api.Errorf(api.CodeInvalid, "the request is over the limit of %d MiB", api.MaxRequestBytes>>20)
	if r.ContentLength > api.MaxRequestBytes {
		return tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxRequestBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	}
	if err != nil {
		return api.Errorf(api.CodeInvalid, "cannot read the request: %v", err)
	}
	if raw, whole := request.(*json.RawMessage); whole {
		*raw = body
		return nil
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	if err := json.Unmarshal(body, request); err != nil {
		return api.Errorf(api.CodeInvalid, "the request is not the JSON that this operation takes: %v", err)
	}
	return nil
}

func reply(w http.ResponseWriter, status int, value any) {
	body, whole := value.(json.RawMessage)
	if !whole {
		var err error
		if body, err = json.Marshal(value); err != nil {
			fail(w, http.StatusInternalServerError, err)
			return
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush() // before Close can think the request finished
}

func fail(w http.ResponseWriter, status int, err error) {
	reply(w, status, api.Error{Code: api.CodeOf(err), Message: err.Error()})
}

func statusOf(code api.Code) int {
	switch code {
	case api.CodeInvalid:
		return http.StatusBadRequest
	case api.CodeNotFound:
		return http.StatusNotFound
	case api.CodeRefused:
		return http.StatusConflict
	case api.CodeTimeout:
		return http.StatusGatewayTimeout // a browser would repeat a 408 by itself
	case api.CodeUnauthorized:
		return http.StatusUnauthorized
	case api.CodeForbidden:
		return http.StatusForbidden
	case api.CodeStorage:
		return http.StatusInsufficientStorage
	case api.CodeProtocol:
		return http.StatusUpgradeRequired
	case api.CodeUnavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}
