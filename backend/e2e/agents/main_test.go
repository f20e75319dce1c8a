//go:build unix

package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/agent"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

// world is a host on a clock that the test sets.
type world struct {
	*bt.Berth
	t *testing.T
}

func start(t *testing.T, config string) world { return world{bt.Start(t, config), t} }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func fails[Request, Response any](t *testing.T, code api.Code, c *client.Client, op api.Op[Request, Response], r Request) {
	t.Helper()
	if _, err := bt.Try(c, op, r); api.CodeOf(err) != code {
		t.Fatalf("%s %.200v: got %v, want the code %s", op, any(r), err, code)
	}
}

func (w world) plain() string { return bt.Script(w.t, w.Client, "exec cat").ID }

func (w world) as(id string) *client.Client {
	n, _ := strconv.ParseInt(id, 10, 64)
	return w.As(n)
}

func (w world) show(id string) api.Terminal {
	return bt.Do(w.t, w.Client, api.OpShow, api.Ref{Terminal: id})
}

func (w world) state(id string, want api.State) {
	w.t.Helper()
	bt.Do(w.t, w.Client, api.OpWait, api.WaitRequest{Terminal: id, State: want, Timeout: api.Duration(bt.Patience)})
}

func (w world) set(key, value string) {
	bt.Do(w.t, w.Client, api.OpSetSettings, api.SetSettingsRequest{Values: map[string]json.RawMessage{key: []byte(value)}})
}

func (w world) size(collection string) int {
	return bt.Do(w.t, w.Client, api.OpStatus, api.None{}).Collections[collection].Size
}

func (w world) cards() []api.Approval {
	return bt.Do(w.t, w.Client, api.OpApprovals, api.ApprovalsRequest{})
}

func (w world) card() api.Approval {
	w.t.Helper()
	bt.Eventually(w.t, "there is one card", func() bool { return len(w.cards()) == 1 })
	return w.cards()[0]
}

func (w world) alerts(inView ...string) []api.Alert {
	return bt.Do(w.t, w.Client, api.OpClaimAlerts, api.ClaimRequest{InView: inView})
}

func (w world) messages() []api.Message {
	return bt.Do(w.t, w.Client, api.OpMessages, api.MessagesRequest{})
}

func (w world) delegate(from, to, text string) api.Message {
	w.t.Helper()
	return bt.Do(w.t, w.Client, api.OpDelegate, api.DelegateRequest{From: from, To: to, Text: text})
}

func (w world) close(id string) { bt.Do(w.t, w.Client, api.OpClose, api.CloseRequest{Terminal: id}) }

// script puts a program on a PATH of its own, which it returns.
func script(t *testing.T, name, body string) (dir string) {
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// install puts a script on the PATH as claude.
func install(t *testing.T, config, body string) *bt.Installed {
	b := bt.Install(t, config)
	b.Env = append(b.Env, "PATH="+script(t, "claude", body)+":/usr/bin:/bin")
	return b
}

func onlyCard(t *testing.T, b *bt.Installed) (card api.Approval) {
	t.Helper()
	bt.Eventually(t, "there is one card", func() bool {
		cards := bt.JSON[[]api.Approval](b, "approvals")
		if len(cards) == 1 {
			card = cards[0]
		}
		return len(cards) == 1
	})
	return card
}

func shows(b *bt.Installed, id, text string) {
	b.Must("wait", id, "--text", text, "--timeout", bt.Patience.String())
}

func reaches(b *bt.Installed, id string, state api.State) {
	b.Must("wait", id, "--state", string(state), "--timeout", bt.Patience.String())
}

func killHost(t *testing.T, b *bt.Installed) {
	t.Helper()
	b.Must("ls") // which waits for a host
	bt.Signal(t, bt.JSON[api.HostStatus](b, "host", "status").PID, syscall.SIGKILL)
}

func turnsOf(b *bt.Installed, id string) (all string) {
	for _, turn := range bt.JSON[[]api.Turn](b, "turns", id) {
		all += fmt.Sprintf("%s/%s/%s;", turn.Prompt, turn.Outcome, turn.Final)
	}
	return all
}

// puppet is an agent whose screen and hooks the test works, and whose keyboard it reads.
type puppet struct {
	world
	id, name, dir string
	own           *client.Client
	draws         int
}

func (w world) puppet(name string) *puppet {
	w.t.Helper()
	dir := script(w.t, name, `printf '%s\0' "$@" >args; stty raw -echo; tty >tty; printf '\033[?2004hup'; exec cat >>keys`)
	id := bt.Do(w.t, w.Client, api.OpNew, api.NewRequest{Agent: name, Path: dir, Cwd: dir}).ID
	bt.WaitText(w.t, w.Client, id, "up")
	return &puppet{world: w, id: id, name: name, dir: dir, own: w.as(id)}
}

// draw returns once the host has taken the output in.
func (p *puppet) draw(output string) {
	p.t.Helper()
	p.draws++
	title := "draw " + strconv.Itoa(p.draws)
	if err := os.WriteFile(strings.TrimSpace(contents(filepath.Join(p.dir, "tty"))), []byte(output+"\x1b]0;"+title+"\a"), 0); err != nil {
		p.t.Fatal(err)
	}
	bt.Eventually(p.t, "the output is in", func() bool { return p.show(p.id).Title == title })
}

func (p *puppet) status(state string) { p.t.Helper(); p.draw("\x1b]7501;state=" + state + "\a") }
func (p *puppet) prompt(draft string) { p.t.Helper(); p.draw("\x1b[H\x1b[2J❯ " + draft) }
func (p *puppet) greet()              { p.t.Helper(); p.hook("SessionStart"); p.prompt("") }
func (p *puppet) keys() string        { return contents(filepath.Join(p.dir, "keys")) }

func (p *puppet) event(payload string) agent.Event {
	return agent.Builtin().Find(p.name).Hook([]byte(payload))
}

func (p *puppet) hook(name string, fields ...string) {
	p.t.Helper()
	payload := `{"hook_event_name":"` + name + `"`
	for i := 0; i < len(fields); i += 2 {
		payload += `,"` + fields[i] + `":` + strconv.Quote(fields[i+1])
	}
	bt.Do(p.t, p.own, agent.OpReport, p.event(payload+"}"))
}

// ask runs a permission hook, and returns what it will print.
func (p *puppet) ask(command string) <-chan api.ApprovalStatus {
	e := p.event(`{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"` + command + `"}}`)
	answer := make(chan api.ApprovalStatus, 1)
	go func() {
		status, _ := bt.Try(p.own, agent.OpReport, e)
		answer <- status
	}()
	return answer
}

// take plays the agent's part in the delivery of a message, and begins its turn.
func (p *puppet) take(text string) {
	p.t.Helper()
	bt.Eventually(p.t, "the message is pasted", func() bool { return strings.HasSuffix(p.keys(), text+" \x1b[201~") })
	keys := p.keys()
	p.prompt("[Pasted text]")
	bt.Eventually(p.t, "Enter is pressed", func() bool { return strings.HasSuffix(p.keys(), "\r") })
	p.hook("UserPromptSubmit", "prompt", strings.TrimSuffix(keys[strings.LastIndex(keys, "\x1b[200~")+6:], "\x1b[201~"))
	p.prompt("")
}

// untyped checks that nothing is typed during several times as long as a delivery takes to begin.
func (p *puppet) untyped(text string) {
	p.t.Helper()
	time.Sleep(1500 * time.Millisecond)
	if strings.Contains(p.keys(), text) {
		p.t.Fatalf("typed %q", p.keys())
	}
}
