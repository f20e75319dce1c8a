package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/link"
)

func (s *Server) machineRoutes() {
	machines, anyone := s.host.Machines, caller.Anyone
	handle(s, api.OpMachines, anyone, machines.List)
	handle(s, api.OpAnswer, caller.Person("log in for the user"), machines.Answer)
	handle(s, api.OpAddMachine, anyone, permitted(s, func(_ context.Context, r *api.AddMachineRequest) (string, error) {
		r.Env = nil // by which it could have ssh run anything
		return fmt.Sprintf("Add the machine %s, and put Berth there?\n\nssh %s", r.Name, strings.Join(r.Args, " ")), nil
	}, machines.Add))
	handle(s, api.OpConnectMachine, anyone, permitted(s, func(_ context.Context, r *api.MachineRef) (string, error) {
		r.Env = nil
		return "Connect to " + r.Name + " now?", nil
	}, machines.Connect))
	handle(s, api.OpRemoveMachine, anyone, permitted(s, func(_ context.Context, r *api.MachineRef) (string, error) {
		return "Forget the machine " + r.Name + "?", nil
	}, machines.Remove))
	handle(s, api.OpAllowMachine, anyone, permitted(s, func(_ context.Context, r *api.AllowMachineRequest) (string, error) {
		if !r.Agents {
			return "Keep every agent here from reaching " + r.Name + "?", nil
		}
		return "Let every agent here reach " + r.Name + ", and run programs there?", nil
	}, machines.Allow))
	handle(s, api.OpForward, anyone, permitted(s, func(_ context.Context, r *api.ForwardRequest) (string, error) {
		return fmt.Sprintf("Open port %d of %s to the programs of this machine?", r.Port, r.Name), nil
	}, machines.Forward))
	handle(s, api.OpStopForward, anyone, permitted(s, func(_ context.Context, r *api.ForwardRequest) (string, error) {
		return fmt.Sprintf("Stop forwarding port %d of %s?", r.Port, r.Name), nil
	}, machines.StopForward))
	// The machine's own host knows each route's audience.
	s.mux.Handle(api.OnPath+"{machine}/{op}", s.guard(anyone, true, s.passOn))
}

// passOn sends an operation or a socket to another machine. It reads no body before it has a link, so
// the client knows whether anything may have been done.
func (s *Server) passOn(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("machine")
	route, err := s.host.Machines.RouteTo(r.Context(), name)
	if err != nil {
		return err
	}
	var body json.RawMessage
	if err := decode(w, r, &body); err != nil {
		return err
	}
	body = link.Surround(r.PathValue("op"), body, api.Surroundings{}, "")
	err = exchange(w, r, route, body, "")
	if asked, ok := errors.AsType[*api.Error](err); ok && asked.Code == api.CodePermit {
		if err = s.host.Approvals.Permit(r.Context(), clip.Marked("On "+name+": "+asked.Message, api.MaxTextBytes)); err == nil {
			err = exchange(w, r, route, body, permitOf(asked.Message))
		}
	}
	if _, worded := errors.AsType[*api.Error](err); err != nil && !worded && r.Context().Err() == nil {
		return api.Errorf(api.CodeUnavailable, "the link to %s broke during %.80s, which may or may not have been done", name, r.PathValue("op"))
	}
	return err
}

// exchange writes the machine's answer, unless it returns an error. No token crosses the link, and of
// the answer's headers only those that a client needs come back.
func exchange(w http.ResponseWriter, r *http.Request, route http.RoundTripper, body []byte, permit string) (err error) {
	proxy := httputil.ReverseProxy{
		Transport: route, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, failure error) { err = failure },
		Rewrite: func(p *httputil.ProxyRequest) {
			query := r.URL.Query()
			query.Del("token")
			query.Set("page", pageOf(r))
			p.Out.URL = &url.URL{Scheme: "http", Host: "machine", Path: "/v1/" + r.PathValue("op"), RawQuery: query.Encode()}
			p.Out.Header = only(p.Out.Header, api.NoticeHeader, "Connection", "Upgrade", "Sec-Websocket-Key", "Sec-Websocket-Version")
			p.Out.Header.Set(api.CallerHeader, caller.Of(r.Context()).Abroad())
			p.Out.Header.Set(api.PermitHeader, permit)
			p.Out.Body, p.Out.ContentLength, p.Out.TransferEncoding = nil, int64(len(body)), nil
			if len(body) > 0 {
				p.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
		},
		ModifyResponse: func(answer *http.Response) error {
			answer.Header = only(answer.Header, api.NoticeHeader, "Connection", "Upgrade", "Sec-Websocket-Accept")
			if answer.StatusCode == http.StatusSwitchingProtocols {
				return nil
			}
			return readWhole(answer)
		},
	}
	proxy.ServeHTTP(w, r)
	return err
}

// maxAnswer bounds what a machine may answer to one operation.
const maxAnswer = 256 << 20

// readWhole takes in an answer before any of it is passed on, and makes an error of one that is a failure.
func readWhole(answer *http.Response) error {
	data, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswer+1))
	_ = answer.Body.Close()
	switch {
	case err != nil:
		return err
	case len(data) > maxAnswer:
		return api.Errorf(api.CodeRefused, "the answer is over the limit of %d MiB", maxAnswer>>20)
	case answer.StatusCode != http.StatusOK:
		failure := &api.Error{Code: api.CodeFailed, Message: "the machine answered " + answer.Status}
		_ = json.Unmarshal(data, failure) // or else it stays so
		return failure
	}
	answer.Body = io.NopCloser(bytes.NewReader(data))
	setJSON(answer.Header)
	return nil
}

func only(all http.Header, names ...string) http.Header {
	kept := http.Header{}
	for _, name := range names {
		if values := all.Values(name); len(values) > 0 {
			kept[name] = values
		}
	}
	return kept
}
