package agent

import (
	"strings"
	"testing"
	"time"

	"berth/backend/api"
)

func TestEachWitnessMakesTurns(t *testing.T) {
	for _, c := range []struct{ name, agent, steps, want string }{
		{"hooks", "opencode", "prompt fix it|stop fixed", "fix it/ok:fixed"},
		{"a prompt within a turn", "claude", "prompt one|prompt two|stop both", "one/ok:both"},
		{"hooks and a status", "claude", "prompt a|7501 state=working|7501 state=done|stop b|rests", "a/ok:b"},
		{"Esc, by a hook", "codex", "prompt a|interrupt", "a/interrupted:"},
		{"Esc, by the title", "claude", "title ✳|prompt a|title ◐|key \x1b|title ✳", "a/interrupted:"},
		{"no at its own prompt", "gemini", "title ◇|prompt a|title ✋|key 3|title ◇", "a/interrupted:"},
		{"an error that no hook tells", "gemini", "title ◇|prompt a|title ✦|title ◇|rests", "a/failed:"},
		{"a limit that no hook tells", "codex", "prompt a|title ⠋|title x|rests You've hit your usage limit.", "a/limited:You've hit your usage limit."},
		{"a crash", "claude", "prompt a|end exited 1", "a/failed:It exited with code 1."},
		{"a crash in a shell", "", "job mine|submit a|shows esc to stop|133 D;3;aid=berth|job|=done", "a/failed:It exited with code 3."},
		{"a command that the agent runs", "", "job mine|submit a|shows esc to stop|133 D;3|shows fine¶>", "a/ok:fine"},
		{"Ctrl+C in a shell", "", "job mine|submit a|shows esc to stop|key \x03|133 D;1;aid=berth|job|=idle", "a/interrupted:"},
		{"a power cut", "claude", "prompt a|reload|end stopped", "a/interrupted:"},
		{"a program's word", "", "report working|report done|report done", "/ok:"},
		{"rules", "mine", "shows >|=idle|submit a|shows esc to stop|=working|shows Sure? (y/n)|=waiting|shows esc to stop|shows all good¶>|=done", "a/ok:all good"},
		{"rules, too quick to see", "mine", "shows >|submit a|shows >|=working|rests it is done¶>|=done", "a/ok:it is done"},
		{"rules, with an old line of work", "mine", "submit a|shows esc to stop|shows esc to stop¶fine¶>|=working|rests esc to stop¶fine¶>|=done", "a/ok:fine"},
		{"rules, and Esc", "mine", "submit a|shows esc to stop|key \x1b|shows >|=idle", "a/interrupted:"},
		{"rules, and a limit", "mine", "submit a|shows esc to stop|shows out of credit¶>", "a/limited:out of credit"},
		{"rules, and a limit on two rows", "mine", "submit a|shows esc to stop|shows out of credit¶until 9pm¶>", "a/limited:out of credit until 9pm"},
		{"rules, and the last turn's limit", "mine", "submit b|shows esc to stop|shows > a¶out of credit¶> b¶fine¶>", "b/ok:fine"},
		{"rules, and an earlier run's work", "mine", "shows esc to stop§starting|key \r|shows esc to stop§starting¶>|=idle", ""},
		{"a shell's command", "", "job make|later|job", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, e := range play(t, c.agent, c.steps).turns {
				got = append(got, strings.TrimPrefix(string(e.Outcome)+":"+e.Text, ":"))
			}
			if strings.Join(got, "/") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestACommandIsToldFromATurn(t *testing.T) {
	for steps, want := range map[string]api.Activity{
		"133 C;aid=berth|job vite":                               {State: api.StateWorking, OfCommand: true},
		"133 C;aid=berth|job vite|later|133 D;137;aid=berth|job": {State: api.StateDone, OfCommand: true, Outcome: api.OutcomeFailed},
		"133 C;aid=berth|job make|later|133 D;0;aid=berth|job":   {State: api.StateDone, OfCommand: true, Outcome: api.OutcomeOK},
		"job script|report working":                              {State: api.StateWorking},
	} {
		if got := play(t, "", steps).Activity(); got.State != want.State || got.OfCommand != want.OfCommand || got.Outcome != want.Outcome {
			t.Errorf("%s: got %+v, want %+v", steps, got, want)
		}
	}
}

func TestAQuestionBeforeTheFirstTurnIsWaiting(t *testing.T) {
	play(t, "claude", "shows Do you trust this folder?¶ Enter to confirm · Esc to cancel|=waiting|shows ❯|=idle")
	play(t, "gemini", "title ◇|shows 1. Trust folder¶3. Don't trust|=waiting")
	play(t, "claude", "prompt|stop|seen|shows Enter to confirm|=idle")
}

func TestARulesQuestionIsTold(t *testing.T) {
	if got := play(t, "mine", "submit a|shows esc to stop|shows Remove dist? (y/n)|=waiting").said; got != "Remove dist? (y/n)" {
		t.Errorf("the alert says %q", got)
	}
}

func TestATabShowsAMessageWithoutItsMarkdown(t *testing.T) {
	for message, want := range map[string]string{
		"## Summary\n\n**All** `go test` runs pass:\n- one\n- two": "All go test runs pass: one two",
		"```go\nx := a * b * c\n```\n---\nDone":                    "x := a * b * c Done",
		"# The build fails":                                        "The build fails",
		"#12 is fixed, in src/**/*.ts and __init__.py":             "#12 is fixed, in src/**/*.ts and __init__.py",
	} {
		if got := play(t, "opencode", "prompt a|stop "+message).Activity().LastMessage; got != want {
			t.Errorf("%q shows as %q, want %q", message, got, want)
		}
	}
}

func TestALimitsEndIsRead(t *testing.T) {
	now := time.Date(2026, 12, 30, 15, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"You've hit your limit · resets 5:40pm":                      "2026-12-30 17:40",
		"You've hit your limit · resets 5pm (Europe/Berlin)":         "2026-12-30 16:00",
		"limited until 09:15":                                        "2026-12-31 09:15",
		"resets 12am":                                                "2026-12-31 00:00",
		"or try again at Jan 5th, 2027 5:40 PM.":                     "2027-01-05 17:40",
		"Try again in 2 days 3 hours 5 minutes.":                     "2027-01-01 18:05",
		"Your quota will reset after 1h5m3s.":                        "2026-12-30 16:05",
		"Please try again in 820ms.":                                 "2026-12-30 15:00",
		"Retry after 500 milliseconds.":                              "2026-12-30 15:00",
		"Rate limited. Try again later, or again with 5 fewer files": "0001-01-01 00:00",
	} {
		if got := LimitEnd(text, now).UTC().Format("2006-01-02 15:04"); got != want {
			t.Errorf("%q ends at %s, want %s", text, got, want)
		}
	}
}
