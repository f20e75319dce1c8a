package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
)

// handle routes an operation to its function.
func handle[Request, Response any](s *Server, op api.Op[Request, Response], audience caller.Audience, f func(context.Context, Request) (Response, error)) {
	route(s, op, audience, func(w http.ResponseWriter, r *http.Request, request Request) error {
		response, err := f(r.Context(), request)
		s.warn(w, r)
		if err == nil {
			reply(w, http.StatusOK, response)
		}
		return err
	})
}

// stream is handle for a list that may not fit in memory. f gives it a part at a time.
func stream[Request, Item any](s *Server, op api.Op[Request, []Item], audience caller.Audience, f func(context.Context, Request, func([]Item) error) error) {
	route(s, op, audience, func(w http.ResponseWriter, r *http.Request, request Request) error {
		s.warn(w, r)
		setJSON(w)
		begun := false
		err := f(r.Context(), request, func(items []Item) error {
			for _, item := range items {
				before := ","
				if !begun {
					before, begun = "[", true
				}
				_, _ = io.WriteString(w, before) // Encode reports any error
				if err := json.NewEncoder(w).Encode(item); err != nil {
					return err
				}
			}
			return nil
		})
		switch {
		case err != nil && begun:
			return http.ErrAbortHandler // the client must not take a part for the whole
		case err != nil:
			return err
		case begun:
			_, _ = io.WriteString(w, "]")
		default:
			_, _ = io.WriteString(w, "[]")
		}
		return nil
	})
}

func route[Request, Response any](s *Server, op api.Op[Request, Response], audience caller.Audience, serve func(http.ResponseWriter, *http.Request, Request) error) {
	client := string(op) != string(api.OpStatus) // watching for the host to exit must not keep it
	s.mux.Handle("POST /v1/"+string(op), s.guard(audience, client, func(w http.ResponseWriter, r *http.Request) error {
		var request Request
		if err := decode(w, r, &request); err != nil {
			return err
		}
		machine, err := s.machineOf(r, &request)
		switch {
		case err != nil:
			return err
		case machine != "":
			return runOn(s, w, r, machine, op, request)
		}
		return serve(w, r, request)
	}))
}

// warn adds the warnings that a request asks for.
func (s *Server) warn(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get(api.NoticeHeader) != "" {
		for _, text := range s.host.Journal.Warnings() {
			w.Header().Add(api.NoticeHeader, url.QueryEscape(text))
		}
	}
}

func setJSON(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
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
	setJSON(w)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush() // before Close can think the request finished
}

func fail(w http.ResponseWriter, status int, err error) {
	reply(w, status, api.Error{Code: api.CodeOf(err), Message: err.Error()})
}
