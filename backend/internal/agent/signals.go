package agent

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clip"
)

const (
	// longJob is how long a shell's command must run for its end to be news.
	longJob = 10 * time.Second
	// echo is how soon after a key a bell is only the program's answer to that key.
	echo     = time.Second
	maxParts = 64
)

// guessing reports whether nothing better than a sign of life is to be had.
func (t *Tracker) guessing() bool { return t.Status == "" && !t.Hooked && t.Title == "" }

// Input takes what a person or a script typed, and reports whether it was keys.
func (t *Tracker) Input(p []byte, now time.Time) bool {
	key := string(p[:min(len(p), 16)])
	// Focus and mouse reports are no keys.
	if key == "" || key == "\x1b[I" || key == "\x1b[O" || strings.HasPrefix(key, "\x1b[<") || strings.HasPrefix(key, "\x1b[M") {
		return false
	}
	t.Seen()
	t.keyAt = now
	t.escaped = has("\x1b \x03 \x1b[27u \x1b[99;5u", key)
	if (t.Agent != "" || t.Reports) && key != "\x1b" {
		t.Draft = !bytes.ContainsAny(p[len(p)-1:], "\r\n\x03\x15")
	}
	return true
}

// Bell takes a BEL.
func (t *Tracker) Bell(now time.Time) {
	if t.guessing() && now.Sub(t.keyAt) >= echo {
		t.Call = byBell
	}
}

// SetTitle takes the terminal's title, in which some agents show their state.
func (t *Tracker) SetTitle(title string, now time.Time) {
	if a := t.Adapter(); a != nil {
		t.shows(a.title.of(title), byTitle, now)
	}
}

// shows takes the state that an agent's title tells, or its screen in place of a title.
func (t *Tracker) shows(state api.State, by source, now time.Time) {
	was := t.Title
	if t.Status != "" || state == "" || state == was {
		return
	}
	t.Title = state
	t.notePrompt(was, state)
	switch {
	case !t.Hooked && state == api.StateIdle && was == api.StateWorking && !t.escaped:
		t.set(api.StateDone, by, now)
	case !t.Hooked || state == api.StateWaiting:
		t.set(state, by, now)
	case state == api.StateIdle && t.busy():
		// No hook reports Esc.
		t.Turn = false
		t.set(state, by, now)
	case state == api.StateWorking && t.Own != api.StateDone && t.Source == by:
		t.set(state, by, now)
	}
}

// notePrompt notices that the agent's own prompt was answered.
func (t *Tracker) notePrompt(was, state api.State) {
	if was == api.StateWaiting && !t.decided {
		t.ending.Answered = true
	}
	if was == api.StateWaiting || state == api.StateWaiting {
		t.decided = false
	}
}

// OSC takes an operating system command, with what follows its code.
func (t *Tracker) OSC(code int, text string, now time.Time) {
	head, rest, _ := strings.Cut(text, ";")
	switch {
	case code == 7501:
		t.programStatus(text, now)
	case code == 133:
		status, _, _ := strings.Cut(rest, ";")
		own := strings.HasSuffix(text, ";aid=berth")
		t.commandMark(head, status, own, now)
		// Of the state, Berth's own marks say nothing that the foreground process doesn't.
		if t.guessing() && !own {
			t.mark(head, now)
		}
	case !t.guessing():
	case code == 9 && head == "4":
		t.progress(rest, now)
	case code == 9 && strings.Trim(head, "0123456789") != "": // a number is one of ConEmu's commands
		t.notice(text)
	case code == 777 && head == "notify":
		t.notice(strings.Replace(rest, ";", ": ", 1))
	case code == 99:
		f := fields(head)
		if f["d"] != "0" && has("title body", cmp.Or(f["p"], "title")) {
			if f["e"] == "1" {
				rest = decode(rest)
			}
			t.notice(rest)
		}
	}
}

func (t *Tracker) notice(text string) { t.Call, t.text = byNotice, text }

func fields(text string) map[string]string {
	f := map[string]string{}
	for pair := range strings.SplitSeq(clip.To(text, 4096), ":") {
		key, value, _ := strings.Cut(pair, "=")
		f[key] = value
	}
	return f
}

func decode(text string) string {
	data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	return string(data)
}

var statuses = map[string]api.State{
	"idle": api.StateIdle, "working": api.StateWorking, "blocked": api.StateWaiting,
	"done": api.StateDone, "error": api.StateDone, "clear": "",
}

// programStatus takes an OSC 7501 report. One with an id is about a part, such as a subagent.
func (t *Tracker) programStatus(text string, now time.Time) {
	f := fields(text)
	state, known := statuses[f["state"]]
	if !known {
		return
	}
	switch id := f["id"]; {
	case id == "" && state == "":
		t.Root, t.parts = "", nil
	case id == "":
		t.Root = state
	case state != api.StateWorking && state != api.StateWaiting:
		maps.DeleteFunc(t.parts, func(part string, _ api.State) bool { return part == id || strings.HasPrefix(part, id+"/") })
	case t.parts == nil:
		t.parts = map[string]api.State{id: state}
	case len(t.parts) < maxParts || t.parts[id] != "":
		t.parts[id] = state
	}
	was, whole := t.Status, cmp.Or(t.Root, state)
	for _, part := range t.parts {
		if whole != api.StateWaiting {
			whole = part
		}
	}
	if whole == was && t.Source != byReport {
		return
	}
	t.Status, t.Title = whole, ""
	t.notePrompt(was, whole)
	if whole != api.StateWorking && whole != api.StateWaiting && (was == api.StateWorking || was == api.StateWaiting) {
		t.Turn, t.ending.Over = false, true
	}
	t.text = decode(f["msg"])
	t.said = t.text
	t.set(cmp.Or(whole, api.StateIdle), byStatus, now)
	if f["state"] == "error" && t.Doubt != "" {
		t.Doubt = api.OutcomeFailed
	}
}

func (t *Tracker) progress(text string, now time.Time) {
	switch kind, _, _ := strings.Cut(text, ";"); {
	case kind == "1" || kind == "3":
		t.set(api.StateWorking, byProgress, now)
	case kind == "4":
		t.set(api.StateWaiting, byProgress, now)
	case t.Source == byProgress && t.busy() && t.escaped:
		t.set(api.StateIdle, byProgress, now)
	case t.Source == byProgress && t.busy():
		t.set(api.StateDone, byProgress, now)
	}
}

func (t *Tracker) mark(kind string, now time.Time) {
	switch {
	case t.Agent != "":
	case kind == "C":
		t.set(api.StateWorking, byMarks, now)
	case (kind == "D" || kind == "A") && t.Source != byReport:
		t.jobEnded(byMarks, now)
	}
}

func (t *Tracker) jobEnded(by source, now time.Time) {
	switch {
	case !t.busy():
	case t.Own == api.StateWorking && now.Sub(t.ownAt) >= longJob && !t.escaped:
		t.set(api.StateDone, by, now)
	case t.Call != "": // a short command that ends with a notification is still heard
		t.Own, t.Source = api.StateIdle, by
	default:
		t.set(api.StateIdle, by, now)
	}
}

// Foreground is what has the terminal at one moment.
type Foreground struct {
	Job        int // its pid, or 0 for the terminal's own program
	Args       []string
	Dir        string
	FullScreen bool // an editor or a pager, which works for no one while it is open
	AgentGone  bool // the process of Tracker.PID has ended
}

// SetForeground takes the foreground process.
func (t *Tracker) SetForeground(f Foreground, now time.Time) {
	// Berth's own commands come and go without meaning anything, and one of them is a shim.
	if len(f.Args) > 0 && commandName(f.Args[0]) == "berth" && t.Agent == "" {
		return
	}
	if f.AgentGone || f.Job != t.Job && t.Job != 0 {
		t.escaped = t.escaped || t.Agent != ""
		t.forget(now)
		t.jobEnded(byJob, now)
	}
	began := f.Job != 0 && f.Job != t.Job
	t.Job = f.Job
	if t.Agent != "" {
		return
	}
	switch a := t.agents().Identify(f.Args); {
	case a != nil && !f.AgentGone:
		// It was started past the shims, or brought back from a suspension.
		t.Agent, t.Draft, t.commandRuns = a.Name, false, false
		if t.Conversation.Agent != a.Name || t.Lost {
			t.Conversation, t.Lost = Conversation{Agent: a.Name, Dir: f.Dir}, false
			if a.code.hook != nil {
				t.Unwired = unwiredUnseen
			}
		}
		if t.Source == byJob || t.Source == byMarks {
			t.Own = ""
		}
	case !t.guessing() || t.Source == byReport && (t.busy() || now.Sub(t.ownAt) < longJob):
	case f.FullScreen && (t.Source == byJob || t.Source == byMarks):
		t.set(api.StateIdle, byJob, now)
	case began && !f.FullScreen && !t.busy():
		call := t.Call
		t.set(api.StateWorking, byJob, now)
		t.Call = call
	}
}
