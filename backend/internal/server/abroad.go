package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/machines"
	"berth/backend/internal/qualified"
)

// passOn sends an operation or a socket to another machine as it is. It reads no body before it has a
// link, so the client knows whether anything may have been done.
func (s *Server) passOn(w http.ResponseWriter, r *http.Request) error {
	route, err := s.host.Machines.RouteTo(r.Context(), r.PathValue("machine"))
	if err != nil {
		return err
	}
	if r.Method == http.MethodGet {
		return passSocket(w, r, route, "/v1/"+r.PathValue("op"), r.URL.Query())
	}
	var body json.RawMessage
	if err := decode(w, r, &body); err != nil {
		return err
	}
	answer, err := s.send(w, r, route, r.PathValue("op"), body)
	if err == nil {
		reply(w, http.StatusOK, answer)
	}
	return err
}

// machineOf returns the machine that a request is about, or "" for this one, and takes its name off
// the request's ids and folders.
func (s *Server) machineOf(r *http.Request, request any) (machine string, err error) {
	machine = r.URL.Query().Get("on")
	named, here := machine != "", ""
	qualified.Each(request, func(ref string, sure bool) string {
		name, rest := qualified.Split(ref)
		switch {
		case name == "" || !s.host.IsAbroad(name, ref):
			if sure && !named {
				here = ref
			}
			return ref
		case machine != "" && machine != name:
			here = ref
		default:
			machine = name
		}
		return rest
	})
	if machine != "" && here != "" {
		return "", api.Errorf(api.CodeInvalid, "%.80q is not on %s, as the rest of the request is", here, machine)
	}
	return machine, nil
}

// runOn runs an operation on another machine, and answers with its ids and folders qualified.
func runOn[Request, Response any](s *Server, w http.ResponseWriter, r *http.Request, machine string, op api.Op[Request, Response], request Request) error {
	route, err := s.host.Machines.RouteTo(r.Context(), machine)
	if err != nil {
		return err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if body, err = s.send(w, r, route, string(op), body); err != nil {
		return err
	}
	var response Response
	if err := json.Unmarshal(body, &response); err != nil {
		return api.Errorf(api.CodeProtocol, "the answer of %s is not what this Berth expects: %v", machine, err)
	}
	qualified.Qualify(&response, machine)
	reply(w, http.StatusOK, response)
	return nil
}

// send runs an operation on another machine. Where that needs the person's Allow, the card comes up here.
func (s *Server) send(w http.ResponseWriter, r *http.Request, route *machines.Route, op string, body json.RawMessage) (json.RawMessage, error) {
	request := machines.Request{Op: op, Body: body, Notices: r.Header.Get(api.NoticeHeader) != ""}
	ctx := r.Context()
	switch op {
	case string(api.OpDelegate):
		return through(ctx, route, body, s.host.Mail.DelegateAbroad)
	case string(api.OpAwaitReply):
		return through(ctx, route, body, s.host.Mail.AwaitAbroad)
	}
	answer, notices, err := route.Send(ctx, request)
	if asked, ok := errors.AsType[*api.Error](err); ok && asked.Code == api.CodePermit {
		if err = s.host.Approvals.Permit(ctx, clip.Marked("On "+route.Machine+": "+asked.Message, api.MaxTextBytes)); err != nil {
			return nil, err
		}
		if route, err = s.host.Machines.RouteTo(ctx, route.Machine); err != nil { // the person may have taken long
			return nil, err
		}
		request.Permit = permitOf(asked.Message)
		answer, notices, err = route.Send(ctx, request)
	}
	for _, notice := range notices {
		w.Header().Add(api.NoticeHeader, notice)
	}
	return answer, err
}

// through is for an operation on another machine in which this host has a part.
func through[Request, Response any](
	ctx context.Context, route *machines.Route, body json.RawMessage, f func(context.Context, *machines.Route, Request) (Response, error),
) (json.RawMessage, error) {
	var request Request
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, api.Errorf(api.CodeInvalid, "the request is not the JSON that this operation takes: %v", err)
	}
	response, err := f(ctx, route, request)
	if err != nil {
		return nil, err
	}
	return json.Marshal(response)
}

// viewOn is serveView for a terminal of another machine.
func (s *Server) viewOn(w http.ResponseWriter, r *http.Request, machine, terminal string) error {
	route, err := s.host.Machines.RouteTo(r.Context(), machine)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	query.Set("terminal", terminal)
	return passSocket(w, r, route, api.ViewPath, query)
}

// passSocket joins a client's socket to a machine's. Only the headers that a socket needs cross the link.
func passSocket(w http.ResponseWriter, r *http.Request, route *machines.Route, path string, query url.Values) (err error) {
	query.Del("token")
	query.Del("machines")
	query.Set("page", pageOf(r))
	if path == api.ViewPath && query.Get("safe") != "1" && route.FirstAttach(pageOf(r), query.Get("terminal")) {
		query.Set("show", "1")
	}
	proxy := httputil.ReverseProxy{
		Transport: route, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, failure error) { err = failure },
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL = &url.URL{Scheme: "http", Host: "machine", Path: path, RawQuery: query.Encode()}
			keepOnly(p.Out.Header, "Connection", "Upgrade", "Sec-Websocket-Key", "Sec-Websocket-Version")
			p.Out.Header.Set(api.CallerHeader, caller.Of(r.Context()).Abroad())
		},
		ModifyResponse: func(answer *http.Response) error {
			keepOnly(answer.Header, "Connection", "Upgrade", "Sec-Websocket-Accept")
			if answer.StatusCode == http.StatusSwitchingProtocols {
				return nil
			}
			body, _ := io.ReadAll(io.LimitReader(answer.Body, api.MaxTextBytes)) // it is a failure, whatever it says
			return machines.FailureOf(answer, body)
		},
	}
	proxy.ServeHTTP(w, r)
	if _, worded := errors.AsType[*api.Error](err); err != nil && !worded && r.Context().Err() == nil {
		return api.Errorf(api.CodeUnavailable, "the link to %s broke", route.Machine)
	}
	return err
}

func keepOnly(header http.Header, names ...string) {
	for name := range header {
		if !slices.Contains(names, name) {
			delete(header, name)
		}
	}
}
