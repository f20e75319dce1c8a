//go:build unix

package release

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

var (
	helpFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
	helpCommand = regexp.MustCompile(`(?m)^  ([a-z-]+)  +\S|^  ([a-z-]+) [A-Z]`)
)

func (g *golden) noteHelp(command ...string) {
	name := strings.Join(append([]string{"berth"}, command...), " ")
	help := g.Must(append(command, "--help")...)
	for _, m := range helpFlag.FindAllStringSubmatch(help, -1) {
		g.note(name, strings.TrimSpace(m[1]+" "+m[2]))
	}
	_, commands, _ := strings.Cut(help, "\nUsage:\n")
	_, commands, _ = strings.Cut(commands, "\n\n")
	for _, m := range helpCommand.FindAllStringSubmatch(commands, -1) {
		if sub := m[1] + m[2]; sub != "help" && sub != "berth" {
			g.noteHelp(append(command[:len(command):len(command)], sub)...)
		}
	}
}

func TestReleasedCommandsKeepTheirFlags(t *testing.T) { newGolden(t, "flags", "").noteHelp() }

// shell runs a command line, and notes its exit code and its JSON.
func (g *golden) shell(line string) string {
	g.t.Helper()
	cmd := g.Command(g.t.Context())
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `berth() { "$0" "$@"; }; ` + line, g.Binary}
	out, _ := cmd.Output()
	g.note(line, fmt.Sprint("exit ", cmd.ProcessState.ExitCode()))
	if strings.Contains(line, "--json") {
		g.noteJSON(line, out, isSteady)
	}
	return string(out)
}

// losingRepository gives each worktree one ignored file that is no copy, which a removal must name.
func losingRepository(t *testing.T) string {
	dir := bt.Repository(t)
	if err := os.Remove(filepath.Join(dir, ".env")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, ".git", "hooks", "post-checkout"), []byte("#!/bin/sh\necho KEY=own > .env\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestReleasedCommandLinesGiveWhatTheyGave(t *testing.T) {
	g := newGolden(t, "commands", "")
	g.Dir = losingRepository(t)
	// Scripts read all that these print.
	for _, line := range []string{
		`berth new --name one --size 40x5 --env WORD=hello -- sh -c 'echo $WORD; exec cat'`,
		`berth new --name two --cwd / -- sh -c 'exit 7'`,
		`berth wait one --text hello --timeout 1m >/dev/null`,
		`berth send one --enter typed && berth wait one --text "$(printf 'typed\ntyped')" >/dev/null`,
		`berth read one`, `berth read one --all`, `berth search TYPED -i`, `berth search 'h.llo' --regex`,
		`berth layout get`, `echo '{"a":[1]}' | berth layout set - && berth layout get`,
	} {
		g.note(line, fmt.Sprintf("prints %q", g.shell(line)))
	}
	for _, line := range []string{
		`berth wait two --exit --timeout 1m`, `berth show two --json`, `berth ls`, `berth show one`,
		`berth new --json --name three --restart -- cat`, `berth ls --json`, `berth search hello --json`,
		`printf x | berth send three --paste -`, `berth read one --ansi`, `berth resize three 100x30`,
		`berth rename three third`, `berth restart third`, `berth show third --json`,
		`berth remount one --generation 1 --reason exception --json`, `berth remount one --generation 1 --json`,
		`berth remount one --generation 2`, `berth remount one --generation 2 --manual --json`, `berth remount 99 --generation 1 --json`,
		`berth journal`, `berth journal --json`, `berth journal --terminal one --limit 1 --json`,
		`berth state done --from one`, `berth wait one --state done --timeout 1m`, `berth seen one`, `berth agents --json`,
		`berth ask may --from one --key late --asked-at 2020-01-01T00:00:00Z`,
		`berth ask may --from one & until berth approvals | grep -q may; do sleep 0.1; done; berth approve 1; wait $!`,
		`berth ask not --from one & until berth approvals | grep -q not; do sleep 0.1; done; berth deny 2; wait $!`,
		`berth approvals --all --json`, `berth approve 99`,
		`berth delegate third work --from one`, `berth reply finished --from third`, `berth messages one --json`,
		`berth delegate third more --from one --wait --timeout 10ms`, `berth resume one`, `berth resume --all`,
		`berth new --name tree --worktree topic -- cat`, `berth worktree ls --json`, `berth worktree remove topic --json`,
		`berth close tree`, `berth worktree remove topic --force --json`,
		`berth diagnostics export -o "$HOME/b.zip"`, `berth diagnostics show "$HOME/b.zip"`,
		`berth completion bash`, `berth --version`,
		`berth show absent --json`, `berth wait one --text never --timeout 10ms`, `berth resize one wide`, `berth nonsense`,
		`berth host status --json`, `berth host restart`, `berth host start`,
		`berth host stop && berth host status --json`,
	} {
		g.shell(line)
	}
}

func TestReleasedConfigKeysKeepTheirMeaning(t *testing.T) {
	g := newGolden(t, "config", "")
	values := func(key string) bool { return key != "file" }
	g.noteJSON("defaults", []byte(g.Must("config", "--json")), func(key string) bool { return values(key) && key != "copy" })
	all, err := os.ReadFile("testdata/config.toml")
	if err == nil {
		err = os.WriteFile(g.Home.Config, all, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	g.Must("host", "restart")
	g.noteJSON("every key", []byte(g.Must("config", "--json")), values)
}

func TestReleasedRoutesGiveWhatTheyGave(t *testing.T) {
	g := newGolden(t, "routes", "[editor]\ncommand = \"true {file}\"\n")
	repository := losingRepository(t)
	if err := os.WriteFile(filepath.Join(repository, "file"), []byte("two\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	g.Must("host", "start")
	endpoint, err := g.Client.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer http.DefaultClient.CloseIdleConnections()
	post := func(call string) {
		op, body, _ := strings.Cut(strings.ReplaceAll(call, "REPOSITORY", repository), " ")
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint.URL+"/v1/"+op, strings.NewReader(body))
		r.Header.Set("Authorization", "Bearer "+endpoint.Token)
		answer, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		document, _ := io.ReadAll(answer.Body)
		g.note(call, fmt.Sprint("status ", answer.StatusCode), "protocol "+answer.Header.Get(api.ProtocolHeader))
		g.noteJSON(call, document, isSteady)
	}
	calls, err := os.ReadFile("testdata/calls.txt")
	if err != nil {
		t.Fatal(err)
	}
	for call := range strings.Lines(string(calls)) {
		post(strings.TrimSpace(call))
	}

	for _, path := range []string{"/v1/events?", "/v1/view?terminal=1&", "/v1/view?terminal=1&safe=1&"} {
		conn, _, err := websocket.Dial(t.Context(), endpoint.URL+path+"token="+endpoint.Token, nil) //nolint:bodyclose // the library closes it
		if err != nil {
			t.Fatal(err)
		}
		conn.SetReadLimit(-1)
		_, first, err := conn.Read(t.Context())
		if _ = conn.CloseNow(); err != nil {
			t.Fatal(err)
		}
		var event struct{ Topics map[string]json.RawMessage }
		if json.Unmarshal(first, &event) == nil && event.Topics != nil {
			// The topics' values come and go in their own time, and the calls above have their shapes.
			for topic := range event.Topics {
				g.note(path, "topic "+topic)
			}
			var rest map[string]json.RawMessage
			_ = json.Unmarshal(first, &rest)
			delete(rest, "topics")
			first, _ = json.Marshal(rest)
		}
		g.noteJSON(path, first, isSteady)
	}
}

func TestReleasedMCPToolsGiveWhatTheyGave(t *testing.T) {
	g := newGolden(t, "mcp", "")
	g.Must("new", "--", "sh", "-c", `echo "$BERTH_TOKEN" >token; echo ready; exec cat`)
	g.Must("wait", "1", "--text", "ready")
	token, err := os.ReadFile(filepath.Join(g.Dir, "token"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := g.Command(t.Context(), "mcp")
	cmd.Env = append(cmd.Env, "BERTH_TERMINAL=1", "BERTH_TOKEN="+strings.TrimSpace(string(token)))
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		schema, _ := json.Marshal(tool.InputSchema)
		g.noteJSON(tool.Name, schema, isSteady)
	}
	call := func(name, arguments string) {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		document, _ := json.Marshal(result.StructuredContent)
		g.note(name+" "+arguments, fmt.Sprint("error ", result.IsError))
		g.noteJSON(name+" "+arguments, document, isSteady)
	}
	call("create_terminal", `{"name":"other","cwd":"/","command":["cat"]}`)
	call("send_to_terminal", `{"terminal":"other","text":"hello","enter":true}`)
	call("wait_for_terminal", `{"terminal":"other","text":"hello","timeout_seconds":60}`)
	call("read_terminal", `{"terminal":"other","lines":5}`)
	call("read_terminal", `{"terminal":"absent"}`)
	call("list_terminals", `{}`)
	call("delegate", `{"terminal":"other","text":"work"}`)
	g.Must("delegate", "1", "more work", "--from", "other")
	call("reply", `{"text":"done"}`)
	call("list_messages", `{}`)
}
