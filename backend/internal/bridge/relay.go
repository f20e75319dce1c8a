package bridge

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/link"
)

// relay passes operations and sockets on to the host, with this user's token, which never leaves the machine.
type relay struct{ binary string }

func (b relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set(api.ProtocolHeader, strconv.Itoa(api.Protocol))
	o := client.Options{Binary: b.binary, Header: http.Header{}}
	for _, name := range []string{api.CallerHeader, api.PermitHeader} {
		o.Header[name] = r.Header[name]
	}
	if r.Header.Get(api.NoticeHeader) != "" {
		o.OnNotice = func(text string) { w.Header().Add(api.NoticeHeader, url.QueryEscape(text)) }
	}
	c, err := client.New(o)
	if err == nil {
		defer c.Close()
		if r.Method == http.MethodGet {
			err = socket(w, r, c)
		} else {
			err = b.operation(w, r, c)
		}
	}
	if err != nil {
		fail(w, err)
	}
}

func fail(w http.ResponseWriter, err error) {
	w.WriteHeader(api.CodeOf(err).Status())
	_ = json.NewEncoder(w).Encode(api.Error{Code: api.CodeOf(err), Message: err.Error()}) // the link has gone
}

func socket(w http.ResponseWriter, r *http.Request, c *client.Client) error {
	e, err := c.Connect(r.Context())
	if err != nil {
		return err
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.Host = "http", strings.TrimPrefix(e.URL, "http://"), ""
			p.Out.Header.Set("Authorization", "Bearer "+e.Token)
		},
		Transport: &http.Transport{DisableKeepAlives: true}, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			fail(w, api.Errorf(api.CodeUnavailable, "its host is away: %v", err))
		},
	}
	w.Header().Del(api.ProtocolHeader) // the host gives its own
	proxy.ServeHTTP(w, r)
	return nil
}

func (b relay) operation(w http.ResponseWriter, r *http.Request, c *client.Client) error {
	op := strings.TrimPrefix(r.URL.Path, "/v1/")
	request, err := io.ReadAll(io.LimitReader(r.Body, api.MaxRequestBytes+1))
	if err != nil {
		return err
	}
	var response json.RawMessage
	if op == string(api.OpRunThere) {
		response, err = b.run(r.Context(), r.Header.Get(api.CallerHeader), request)
	} else {
		// A terminal takes after this login, as one that was started through ssh would.
		request = link.Surround(op, request, *client.Surroundings(), os.Getenv("PATH"))
		response, err = client.Call(r.Context(), c, api.Op[json.RawMessage, json.RawMessage](op), request)
	}
	if err == nil {
		_, _ = w.Write(response) // the link has gone
	}
	return err
}

// Runs reports whether the bridge runs a command itself, as that does without a host or acts on one.
func Runs(command string) bool { return slices.Contains([]string{"host", "config", "doctor"}, command) }

// run does api.OpRunThere.
func (b relay) run(ctx context.Context, caller string, request []byte) (json.RawMessage, error) {
	var r api.RunThereRequest
	_ = json.Unmarshal(request, &r) // it then names no command
	switch {
	case len(r.Args) == 0 || !Runs(r.Args[0]) || slices.Contains(r.Args, "serve"):
		return nil, api.Errorf(api.CodeInvalid, "only host, config and doctor are run on another machine in this way")
	case caller == api.CallerAgent:
		return nil, api.Errorf(api.CodeForbidden, "an agent cannot run `berth %s` on another machine: ask the user to do it", r.Args[0])
	}
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(context.WithoutCancel(ctx), b.binary, r.Args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return nil, err
	}
	return json.Marshal(api.RanThere{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()})
}
