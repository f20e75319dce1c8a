// Package mockmodel stands in for the model behind a real agent in tests. It speaks enough of the
// Anthropic, OpenAI and Gemini APIs, and does what the user's latest prompt spells out:
//
//	hold<>             think until Release is called
//	run<COMMAND>       call the agent's shell tool
//	write<PATH>        call its tool that writes a file
//	call<TOOL JSON>    call the tool whose name ends in TOOL
//	say<TEXT>          end the turn with TEXT, after any tool's result
//	fail<>             answer with an error
//	limit<>            answer that a usage limit is reached
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Written is the one line of a file that write<> makes.
const Written = "a line from the mock"

// The tokens that every answer is said to have used.
const (
	InputTokens  = 100
	OutputTokens = 7
)

// Model is an http.Handler. Its zero value is ready.
type Model struct {
	mu       sync.Mutex
	requests []string
	held     []chan struct{}
}

// turn is what a request says, whatever its API.
type turn struct {
	tools    []string
	script   map[string]string
	answered bool // a tool's result follows the script
}

// move is the model's answer: an HTTP error's status, a call of tool, or else text.
type move struct {
	id, text, tool string
	input          any
	status         int
}

var directive = regexp.MustCompile(`\b(hold|run|write|call|say|fail|limit)<([^>]*)>`)

// prompt takes note of a user's text. The last one with directives is the script.
func (t *turn) prompt(text string) {
	found := directive.FindAllStringSubmatch(text, -1)
	if found == nil {
		return
	}
	t.script, t.answered = map[string]string{}, false
	for _, d := range found {
		t.script[d[1]] = d[2]
	}
}

// Requests returns the body of every request that offered tools, as an agent's own turns do.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Held counts the requests that have come to hold<> since the last Release.
func (m *Model) Held() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.held)
}

// Release lets the held requests go on.
func (m *Model) Release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, gate := range m.held {
		close(gate)
	}
	m.held = nil
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	play := func(t turn) move { return m.play(r, body, t) }
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		anthropic(w, body, play)
	case strings.HasSuffix(path, "/responses"):
		responses(w, body, play)
	case strings.HasSuffix(path, "/chat/completions"):
		chatCompletions(w, body, play)
	case strings.HasSuffix(path, "enerateContent"):
		gemini(w, body, strings.Contains(path, ":stream"), play)
	default:
		http.NotFound(w, r)
	}
}

func (m *Model) play(r *http.Request, body []byte, t turn) move {
	if len(t.tools) == 0 {
		return move{id: "aside", text: "Mock"} // a title, a summary or the like
	}
	_, hold := t.script["hold"]
	gate := make(chan struct{})
	m.mu.Lock()
	m.requests = append(m.requests, string(body))
	id := fmt.Sprint("mock_", len(m.requests))
	if hold && !t.answered {
		m.held = append(m.held, gate)
	} else {
		close(gate)
	}
	m.mu.Unlock()
	select {
	case <-gate:
	case <-r.Context().Done():
	}
	if _, ok := t.script["limit"]; ok {
		return move{status: http.StatusTooManyRequests}
	}
	if _, ok := t.script["fail"]; ok {
		return move{status: http.StatusBadRequest}
	}
	if tool, input := t.call(); tool != "" && !t.answered {
		return move{id: id, tool: tool, input: input}
	}
	if text := t.script["say"]; text != "" {
		return move{id: id, text: text}
	}
	return move{id: id, text: "Finished."}
}

type object = map[string]any

// call picks the tool that the script asks for, by the names that each agent gives its own.
func (t *turn) call() (tool string, input any) {
	var inputs object
	if command, ok := t.script["run"]; ok {
		inputs = object{
			"Bash":              object{"command": command},
			"bash":              object{"command": command, "description": "Run it"},
			"run_shell_command": object{"command": command},
			"exec_command":      object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "Run it?"},
		}
	}
	if path, ok := t.script["write"]; ok {
		patch := "*** Begin Patch\n*** Add File: " + path + "\n+" + Written + "\n*** End Patch"
		inputs = object{
			"Write":        object{"file_path": path, "content": Written + "\n"},
			"write":        object{"filePath": path, "content": Written + "\n"},
			"create":       object{"path": path, "file_text": Written + "\n"},
			"write_file":   object{"file_path": path, "content": Written + "\n"},
			"exec_command": object{"cmd": "apply_patch <<'END'\n" + patch + "\nEND\n"},
		}
	}
	suffix, raw, calls := strings.Cut(t.script["call"], " ")
	for _, name := range t.tools {
		if calls && strings.HasSuffix(name, suffix) {
			return name, json.RawMessage(raw)
		}
		if input, ok := inputs[name]; ok {
			return name, input
		}
	}
	return "", nil
}

func encode(v any) string {
	b, _ := json.Marshal(v)
	return string(b)
}

// stream writes server-sent events, each named by its "type" if it has one.
func stream(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range events {
		if name, ok := e["type"]; ok {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(e))
	}
}

func reply(w http.ResponseWriter, v object) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, encode(v))
}
