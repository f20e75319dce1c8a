package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/qualified"
)

const (
	// defaultWait is under the minute after which some agents give up on a tool.
	defaultWait  = 50 * time.Second
	defaultLines = 200
	listed       = 50
)

func (s *server) addTools() {
	add(s, "list_terminals", true, "List Berth's terminals, with the agent and the state of each.", listTerminals)
	add(s, "create_terminal", false, "Start a terminal that the user can see: a command, another coding agent, or a shell.", createTerminal)
	add(s, "read_terminal", true, "Read the last lines of a terminal's scrollback and screen.", readTerminal)
	add(s, "wait_for_terminal", true, "Wait until a terminal's program exits, shows a text or is in a state. Give exactly one of them.", waitForTerminal)
	add(s, "send_to_terminal", false, "Type into a terminal. To hand work to an agent, use delegate. Refused while the terminal awaits an approval.", sendToTerminal)
	add(s, "delegate", false, "Hand work to the agent in another terminal, which gets it once it is idle. "+
		"Unless you wait for it, its reply comes to you as a new prompt after your turn.", delegate)
	add(s, "reply", false, "Answer a delegation before your turn ends. Otherwise your final message is the reply.", reply)
	add(s, "list_messages", true, "List your latest delegations and replies, sent and received.", listMessages)
}

type terminal struct {
	ID       string      `json:"id"`
	Name     string      `json:"name"`
	Cwd      string      `json:"cwd"`
	Command  []string    `json:"command"`
	Status   api.Status  `json:"status"`
	ExitCode *int        `json:"exit_code,omitempty"`
	Agent    string      `json:"agent,omitempty"`
	State    api.State   `json:"state"`
	Outcome  api.Outcome `json:"outcome,omitempty" jsonschema:"of its last turn or command: ok, failed, interrupted or limited"`
	Own      bool        `json:"own,omitempty" jsonschema:"this is the terminal that you run in"`
}

func (c caller) describe(t api.Terminal) terminal {
	return terminal{t.ID, t.Name, t.Cwd, t.Command, t.Status, t.ExitCode, t.Agent, t.State, t.Outcome, t.ID == c.terminal}
}

type terminals struct {
	Terminals []terminal `json:"terminals"`
	Machines  []string   `json:"machines,omitempty" jsonschema:"the other machines that the user lets you reach"`
}

type listInput struct {
	Machine string `json:"machine,omitempty" jsonschema:"list that machine's in place of this one's; their ids work in every tool"`
}

func listTerminals(ctx context.Context, c caller, in listInput) (terminals, error) {
	all, err := client.Repeat(ctx, c.Client, api.OpList.On(in.Machine), api.None{})
	out := terminals{Terminals: []terminal{}}
	machines, _ := client.Repeat(ctx, c.Client, api.OpMachines, api.None{}) // a host from before machines has none
	for _, m := range machines {
		if m.Agents {
			out.Machines = append(out.Machines, m.Name)
		}
	}
	for _, t := range all {
		if t.ClosingAt == nil {
			out.Terminals = append(out.Terminals, c.describe(t))
		}
	}
	return out, err
}

type createInput struct {
	Name     string   `json:"name,omitempty"`
	Cwd      string   `json:"cwd,omitempty" jsonschema:"the folder to start in; by default your own"`
	Command  []string `json:"command,omitempty" jsonschema:"a program and its arguments; by default the user's shell"`
	Agent    string   `json:"agent,omitempty" jsonschema:"claude, codex, gemini, opencode, copilot, qwen, pi, or a profile of the user's"`
	Prompt   string   `json:"prompt,omitempty" jsonschema:"the agent's first prompt"`
	Worktree string   `json:"worktree,omitempty" jsonschema:"a branch, to start in a git worktree of its own"`
	Machine  string   `json:"machine,omitempty" jsonschema:"another machine to start it on; cwd is then by default the home there"`
}

func createTerminal(ctx context.Context, c caller, in createInput) (terminal, error) {
	cwd, err := filepath.Abs(in.Cwd)
	if err != nil {
		return terminal{}, err
	}
	if named, _ := qualified.Split(in.Cwd); in.Machine != "" || named != "" && !filepath.IsAbs(in.Cwd) {
		cwd = in.Cwd
	}
	t, err := client.Repeat(ctx, c.Client, api.OpNew.On(in.Machine), api.NewRequest{
		Name: in.Name, Cwd: cwd, Command: in.Command, Agent: in.Agent, Prompt: in.Prompt, Worktree: in.Worktree,
		Path: os.Getenv("PATH"), Key: rand.Text(),
	})
	return c.describe(t), err
}

type readInput struct {
	Terminal string `json:"terminal" jsonschema:"its id or name"`
	Lines    int    `json:"lines,omitempty" jsonschema:"how many; by default 200"`
}

func readTerminal(ctx context.Context, c caller, in readInput) (api.Text, error) {
	all, err := client.Repeat(ctx, c.Client, api.OpRead, api.ReadRequest{Terminal: in.Terminal, All: true})
	lines := strings.Split(strings.TrimRight(all.Text, "\n"), "\n")
	return api.Text{Text: strings.Join(lines[max(len(lines)-cmp.Or(max(in.Lines, 0), defaultLines), 0):], "\n")}, err
}

func patience(seconds float64) api.Duration {
	if seconds <= 0 {
		return api.Duration(defaultWait)
	}
	return max(api.Duration(min(seconds, 1e6)*float64(time.Second)), 1)
}

type waitInput struct {
	Terminal string    `json:"terminal" jsonschema:"its id or name"`
	Exit     bool      `json:"exit,omitempty"`
	Text     string    `json:"text,omitempty"`
	State    api.State `json:"state,omitempty" jsonschema:"working, waiting, done or idle"`
	Timeout  float64   `json:"timeout_seconds,omitempty" jsonschema:"by default 50"`
}

func waitForTerminal(ctx context.Context, c caller, in waitInput) (terminal, error) {
	t, err := c.Wait(ctx, api.WaitRequest{Terminal: in.Terminal, Exit: in.Exit, Text: in.Text, State: in.State, Timeout: patience(in.Timeout)})
	return c.describe(t), err
}

type sendInput struct {
	Terminal string `json:"terminal" jsonschema:"its id or name"`
	Text     string `json:"text"`
	Enter    bool   `json:"enter,omitempty" jsonschema:"press Enter after it"`
	Paste    bool   `json:"paste,omitempty" jsonschema:"send it as a paste"`
}

func sendToTerminal(ctx context.Context, c caller, in sendInput) (api.None, error) {
	return client.Call(ctx, c.Client, api.OpSend, api.SendRequest{Terminal: in.Terminal, Text: in.Text, Enter: in.Enter, Paste: in.Paste})
}

type delegateInput struct {
	Terminal string  `json:"terminal" jsonschema:"its id or name"`
	Text     string  `json:"text" jsonschema:"the work, with all that the other agent needs to know"`
	Wait     bool    `json:"wait,omitempty" jsonschema:"wait for the reply"`
	Timeout  float64 `json:"timeout_seconds,omitempty" jsonschema:"how long to wait; by default 50"`
}

type sent struct {
	ID    string `json:"id"`
	Reply string `json:"reply,omitempty"`
	Note  string `json:"note,omitempty"`
}

func delegate(ctx context.Context, c caller, in delegateInput) (sent, error) {
	m, err := client.Repeat(ctx, c.Client, api.OpDelegate, api.DelegateRequest{To: in.Terminal, Text: in.Text, Key: rand.Text()})
	out := sent{ID: m.ID}
	if err == nil && !m.Queued {
		out.Note = "That terminal runs no agent, so the message is stored and not typed."
	}
	if err != nil || !in.Wait {
		return out, err
	}
	// The work has been handed over, so a wait that fails must not read as a call to make again.
	answer, err := client.Repeat(ctx, c.Client, api.OpAwaitReply, api.AwaitRequest{ID: m.ID, Timeout: patience(in.Timeout)})
	out.Reply = answer.Text
	if err != nil {
		out.Note = strings.TrimSpace(out.Note + " It was sent, but: " + err.Error() + ". A later reply will be in list_messages.")
	}
	return out, nil
}

type replyInput struct {
	Text string `json:"text"`
	To   string `json:"to,omitempty" jsonschema:"the delegation's id; by default the oldest that awaits your reply"`
}

func reply(ctx context.Context, c caller, in replyInput) (sent, error) {
	m, err := client.Repeat(ctx, c.Client, api.OpReply, api.ReplyRequest{To: in.To, Text: in.Text, Key: rand.Text()})
	return sent{ID: m.ID}, err
}

type messages struct {
	Messages []api.Message `json:"messages"`
}

func listMessages(ctx context.Context, c caller, _ struct{}) (messages, error) {
	all, err := client.Repeat(ctx, c.Client, api.OpMessages, api.MessagesRequest{Terminal: c.terminal, Limit: listed})
	return messages{all}, err
}
