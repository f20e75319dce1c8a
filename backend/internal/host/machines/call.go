package machines

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/link"
)

// maxAnswer bounds what a machine may answer to one operation.
const maxAnswer = 256 << 20

// Request is an operation for another machine. No token crosses the link.
type Request struct {
	Op      string
	Body    json.RawMessage
	Permit  string // see api.PermitHeader
	Notices bool   // see api.NoticeHeader
}

// Send runs an operation with the rights of the caller, and takes in the whole answer.
func (r *Route) Send(ctx context.Context, request Request) (_ json.RawMessage, notices []string, _ error) {
	body := link.Surround(request.Op, request.Body, api.Surroundings{}, "")
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://machine", bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	out.URL.Path = "/v1/" + request.Op
	out.Header.Set(api.CallerHeader, caller.Of(ctx).Abroad())
	out.Header.Set(api.PermitHeader, request.Permit)
	if request.Notices {
		out.Header.Set(api.NoticeHeader, "1")
	}
	var data []byte
	answer, err := r.RoundTrip(out)
	if err == nil {
		defer func() { _ = answer.Body.Close() }()
		data, err = io.ReadAll(io.LimitReader(answer.Body, maxAnswer+1))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case err != nil:
		return nil, nil, api.Errorf(api.CodeUnavailable, "the link to %s broke during %.80s, which may or may not have been done", r.Machine, request.Op)
	case len(data) > maxAnswer:
		err = api.Errorf(api.CodeRefused, "the answer is over the limit of %d MiB", maxAnswer>>20)
	case answer.StatusCode != http.StatusOK:
		err = FailureOf(answer, data)
	}
	return data, answer.Header.Values(api.NoticeHeader), err
}

// FailureOf returns the error that a machine has answered with.
func FailureOf(answer *http.Response, body []byte) error {
	failure := &api.Error{Code: api.CodeFailed, Message: "the machine answered " + answer.Status}
	_ = json.Unmarshal(body, failure) // or else it stays so
	return failure
}

// Call is Send for the host's own use.
func Call[In, Out any](ctx context.Context, route *Route, op api.Op[In, Out], request In) (response Out, err error) {
	body, err := json.Marshal(request)
	if err == nil {
		body, _, err = route.Send(ctx, Request{Op: string(op), Body: body})
	}
	if err == nil {
		err = json.Unmarshal(body, &response)
	}
	return response, err
}
