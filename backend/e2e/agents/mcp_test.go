//go:build unix

package agents

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func connect(t *testing.T, b *bt.Installed, args ...string) (tools []string, call func(tool, input string) (string, bool)) {
	ctx := context.Background()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.CommandTransport{Command: b.Command(ctx, args...)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			t.Fatal(err)
		}
		tools = append(tools, tool.Name)
	}
	return tools, func(tool, input string) (string, bool) {
		r, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(input)})
		if err != nil {
			t.Fatal(tool, err)
		}
		return r.Content[0].(*sdk.TextContent).Text, !r.IsError
	}
}

func TestMCPDrivesTerminalsWithAProgramsRights(t *testing.T) {
	b := bt.Install(t, "")
	if tools, _ := connect(t, b, "mcp", "--inside-only"); len(tools) > 0 {
		t.Errorf("outside Berth, it offers %q", tools)
	}
	tools, call := connect(t, b, "mcp")
	equal(t, "tools", strings.Join(tools, " "),
		"create_terminal delegate list_messages list_terminals read_terminal reply send_to_terminal wait_for_terminal")
	for _, step := range [][3]string{
		{"list_terminals", `{}`, `"terminals":[]`},
		{"create_terminal", `{"name":"w","command":["sh","-c","read x; echo got-$x; read x; berth ask ok"]}`, `"id":"1"`},
		{"send_to_terminal", `{"terminal":"w","text":"it","enter":true}`, "{}"},
		{"wait_for_terminal", `{"terminal":"w","text":"got-it"}`, "running"},
		{"read_terminal", `{"terminal":"w","lines":1}`, `"got-it"`},
		{"delegate", `{"terminal":"w","text":"work"}`, "not typed"},
		{"list_messages", `{}`, `"thread":null`},
		{"send_to_terminal", `{"terminal":"w","text":"","enter":true}`, "{}"},
		{"wait_for_terminal", `{"terminal":"w","state":"waiting"}`, "waiting"},
	} {
		if got, ok := call(step[0], step[1]); !ok || !strings.Contains(got, step[2]) {
			t.Fatalf("%s gave %s", step[0], got)
		}
	}
	if got, ok := call("send_to_terminal", `{"terminal":"w","text":"y"}`); ok || !strings.Contains(got, "awaits an approval") {
		t.Errorf("typing at an approval gave %s", got)
	}
}

func TestMCPFindsItsTerminalWithoutAToken(t *testing.T) {
	b := bt.Install(t, "")
	requests := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"reply","arguments":{"text":"by MCP"}}}
`
	if err := os.WriteFile(filepath.Join(b.Dir, "requests"), []byte(requests), 0o600); err != nil {
		t.Fatal(err)
	}
	id := b.Must("new", "--", "sh", "-c", "read -r _; cat requests - | env -u BERTH_TOKEN -u BERTH_TERMINAL berth mcp --inside-only")
	asked := b.Must("delegate", id, "work")
	b.Must("send", id, "--enter", "")
	reply := bt.Do(t, b.Client, api.OpAwaitReply, api.AwaitRequest{ID: asked})
	equal(t, "the reply", reply.From+": "+reply.Text, id+": by MCP")
}
