// Package server is the host's door over HTTP. It checks who is calling, and only translates.
package server

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/home"
	"berth/backend/internal/host"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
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
	why     api.Reason
}

// windowOrigins are those of the Wails window on each system, and under `wails dev`.
var windowOrigins = []string{
	"wails://wails", "wails://wails.localhost", "http://wails.localhost",
	"wails://wails.localhost:34115", "http://wails.localhost:34115",
}

// Start serves h, and page if it is not nil, until Close.
func Start(h *host.Host, l net.Listener, a home.Address, page fs.FS) *Server {
	_, port, _ := net.SplitHostPort(a.Addr)
	s := &Server{host: h, token: a.Token, hosts: []string{a.Addr, "localhost:" + port}, mux: http.NewServeMux()}
	s.origins = append([]string{"http://" + s.hosts[0], "http://" + s.hosts[1]}, windowOrigins...)
	s.routes()
	s.mux.Handle("/", pageHandler(page, s.hosts))
	s.mux.Handle("/v1/", s.guard(caller.Anyone, false, func(_ http.ResponseWriter, r *http.Request) error {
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
func (s *Server) Close(why api.Reason) {
	s.mu.Lock()
	s.closing, s.why = true, why
	s.mu.Unlock()
	s.cancel(state.ErrLeaving)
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

// whyLeaving is "" until Close.
func (s *Server) whyLeaving() api.Reason {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.why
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

func checkProtocol(r *http.Request) error {
	if theirs := r.Header.Get(api.ProtocolHeader); theirs != "" && theirs != strconv.Itoa(api.Protocol) {
		return api.Errorf(api.CodeProtocol, "the host (Berth %s) speaks protocol %d and this client speaks %.20s; "+
			"`berth host restart`, from the Berth that you want, replaces the host and keeps the programs",
			api.Version, api.Protocol, theirs)
	}
	return nil
}

func (s *Server) identify(r *http.Request) (caller.Caller, error) {
	token, found := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !found && r.Method == http.MethodGet {
		token = r.URL.Query().Get("token") // a browser's WebSocket can set no header
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) == 1 {
		return caller.FromAbroad(r.Header.Get(api.CallerHeader), r.Header.Get(api.PermitHeader)), nil
	}
	return s.host.Activity.Identify(r.Context(), token)
}

type handler func(http.ResponseWriter, *http.Request) error

// guard lets in the callers of an audience. A client keeps the host from falling idle.
func (s *Server) guard(audience caller.Audience, client bool, serve handler) http.Handler {
	admit := func(w http.ResponseWriter, r *http.Request) error {
		c, err := s.identify(r)
		if err != nil {
			return err
		}
		if err := cmp.Or(checkProtocol(r), audience(c)); err != nil {
			return err
		}
		if client {
			leave, err := s.host.Enter()
			if err != nil {
				return err
			}
			defer leave()
		}
		return serve(w, r.WithContext(caller.With(r.Context(), c)))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var err error = state.ErrLeaving
		if s.begin() {
			defer s.work.Done()
			// On a goroutine of its own, a panic ends the host. net/http would carry on with half a change made.
			result := make(chan error)
			go func() { result <- admit(w, r) }()
			err = <-result
		}
		if errors.Is(err, context.Canceled) && errors.Is(context.Cause(r.Context()), state.ErrLeaving) {
			err = state.ErrLeaving
		}
		if errors.Is(err, http.ErrAbortHandler) {
			panic(http.ErrAbortHandler) // which is how net/http is told to break an answer off
		}
		if err != nil {
			fail(w, api.CodeOf(err).Status(), err)
		}
	})
}

// begin counts a request as work, unless the server is closing.
func (s *Server) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closing {
		s.work.Add(1)
	}
	return !s.closing
}
