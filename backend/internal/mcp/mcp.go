// Package mcp offers the host's operations to agents, as an MCP server. It has a program's rights,
// and no tool that approves.
package mcp

import (
	"context"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"berth/backend/api"
	"berth/backend/client"
)

// Connect returns a client with a program's rights, and the id of its terminal or "".
type Connect func(context.Context) (c *client.Client, terminal string, err error)

// caller is the host, as the agent reaches it.
type caller struct {
	*client.Client
	terminal string
}

type server struct {
	*sdk.Server
	connect Connect

	mu     sync.Mutex
	caller caller
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// Serve speaks MCP until in ends. It connects at the first call of a tool, and with a nil connect
// it has none.
func Serve(ctx context.Context, in io.Reader, out io.Writer, connect Connect) error {
	s := &server{Server: sdk.NewServer(&sdk.Implementation{Name: "berth", Version: api.Version}, nil), connect: connect}
	if connect != nil {
		s.addTools()
	}
	err := s.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
	if s.caller.Client != nil {
		s.caller.Close()
	}
	return err
}

func (s *server) host(ctx context.Context) (caller, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.caller.Client == nil {
		c, terminal, err := s.connect(ctx)
		if err != nil {
			return caller{}, err
		}
		s.caller = caller{c, terminal}
	}
	return s.caller, nil
}

// add offers a tool. Its errors go to the model as the tool's result.
func add[In, Out any](s *server, name string, readOnly bool, description string, run func(context.Context, caller, In) (Out, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}}
	sdk.AddTool(s.Server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		c, err := s.host(ctx)
		if err == nil {
			out, err = run(ctx, c, in)
		}
		return nil, out, err
	})
}
