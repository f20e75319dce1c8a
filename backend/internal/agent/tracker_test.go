package agent

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"berth/backend/api"
)

// bench feeds a Tracker steps that are written as text.
type bench struct {
	Tracker
	now     time.Time
	alerts  []string
	replies []string
	turns   []TurnEvent
	last    Ending
	news    api.State
	said    string // with the last alert
}

func newBench(agent string) *bench {
	b := &bench{now: time.Unix(1e9, 0)}
	b.Agents, _ = WithProfiles(map[string]api.Profile{
		"mine": {Command: []string{"mine"}, Ready: `^>$`, Working: "esc to stop", Waiting: `\(y/n\)`, Limited: "out of credit"},
	})
	b.Begin(1, Start{Conversation: Conversation{Agent: agent}}, b.now)
	b.Settle(b.now)
	return b
}

func (b *bench) do(step string) {
	verb, rest, _ := strings.Cut(step, " ")
	number, _ := strconv.Atoi(rest)
	b.now = b.now.Add(time.Millisecond)
	switch verb {
	case "prompt", "interrupt", "stop":
		b.Hook(Event{Kind: EventKind(verb), Message: int64(number), Text: rest}, b.now)
	case "typed":
		b.Typed = int64(number)
	case "title":
		b.SetTitle(rest, b.now)
	case "bell":
		b.Bell(b.now)
	case "key":
		b.Input([]byte(rest), b.now)
	case "job":
		f := Foreground{Args: strings.Fields(rest), FullScreen: rest == "vim"}
		if rest != "" {
			f.Job = 100 + len(rest)
		}
		b.SetForeground(f, b.now)
	case "report":
		b.Report(api.StateRequest{State: api.State(rest)}, b.now)
	case "card":
		b.Cards = rest == "up"
	case "decided":
		b.Decided()
	case "seen":
		b.Seen()
	case "later":
		b.now = b.now.Add(time.Minute)
	case "end":
		status, code, _ := strings.Cut(rest, " ")
		exitCode, _ := strconv.Atoi(code)
		b.End(api.Status(status), exitCode, b.Job == 0, b.now)
	case "submit":
		b.Prompted(rest)
		b.Submitted(b.now)
	case "shows", "rests":
		old := 0 // rows up to a § are from before the agent
		if above, _, ok := strings.Cut(rest, "§"); ok {
			old, rest = strings.Count(above, "¶")+1, strings.Replace(rest, "§", "¶", 1)
		}
		b.See(Sight{Rows: strings.Split(rest, "¶"), Old: old, Quiet: verb == "rests", Late: verb == "rests"}, b.now)
	case "reload":
		data, _ := json.Marshal(b.Tracker)
		b.Tracker = Tracker{Agents: b.Agents}
		_ = json.Unmarshal(data, &b.Tracker)
	default:
		code, err := strconv.Atoi(verb)
		if err != nil {
			panic(step)
		}
		b.OSC(code, rest, b.now)
	}
	b.last = b.Ended()
	b.turns = append(b.turns, b.last.Turns...)
	news, _ := b.Settle(b.now)
	if b.news = news.State; b.news != "" {
		b.alerts, b.said = append(b.alerts, string(b.news)), news.Text
	}
	if b.last.Reply != 0 {
		b.replies = append(b.replies, strconv.FormatInt(b.last.Reply, 10)+":"+b.last.Final)
	}
}

// play runs steps that are separated by "|". One that begins with "=" is the state that must show.
func play(t *testing.T, agent, steps string) *bench {
	t.Helper()
	b := newBench(agent)
	for i, step := range strings.Split(steps, "|") {
		if want, ok := strings.CutPrefix(step, "="); !ok {
			b.do(step)
		} else if got := b.Activity(); string(got.State) != want {
			t.Fatalf("at step %d the state is %s (%s), want %s", i, got.State, got.StateSource, want)
		}
	}
	return b
}

func TestStateDoesNotLie(t *testing.T) {
	for _, c := range []struct{ name, agent, steps, alerts string }{
		{"a turn by hooks", "opencode", "prompt|=working|stop|=done|later|=done|seen|=idle", "done"},
		{"a turn by status", "codex", "7501 state=working|=working|7501 state=done|7501 state=idle|=done|seen|=idle", "done"},
		{"hooks that overtake the status", "claude", "7501 state=idle|prompt|stop|7501 state=working|7501 state=done|=done", "done"},
		{"done, seen and said again", "claude", "7501 state=working|7501 state=done|seen|reload|7501 state=done|stop|=idle", "done"},
		{"a stop that is sent twice", "opencode", "prompt|stop|seen|stop|=idle", "done"},
		{"Esc, by status", "claude", "7501 state=idle|prompt|7501 state=working|7501 state=idle|=idle", ""},
		{"Esc, by title", "gemini", "title ◇ Ready|prompt|title ✦ Working…|=working|title ◇ Ready|=idle", ""},
		{"Esc, with no hooks", "claude", "title ◐ x|=working|key \x1b|title ✳ x|=idle", ""},
		{"a turn by title", "gemini", "title ✦|title ✋|=waiting|title ✦|=working|title ◇|=done", "waiting done"},
		{"a title that lags", "gemini", "title ◇|prompt|stop|title ✦|title ◇|=done", "done"},
		{"a subagent ends first", "claude", "7501 state=working|7501 state=working:id=a|7501 state=done:id=a|=working", ""},
		{"a subagent ends last", "claude", "7501 state=working|7501 state=working:id=a|7501 state=done|=working|7501 state=clear:id=a|=done", "done"},
		{"a part is blocked", "codex", "7501 state=blocked:id=startup/hooks|=waiting|7501 state=clear:id=startup|=idle", "waiting"},
		{"a card, then its prompt", "claude", "7501 state=working|card up|7501 state=blocked|card down|=waiting|7501 state=working|=working", "waiting"},
		{"a card over done", "", "report done|card up|=waiting|card down|=done", "done waiting"},
		{"nonsense", "", "7501 ?|7501 state=bored|7501 |9 4|9 9;/tmp|99 i=x:p=?;|777 preexec|=idle", ""},
		{"progress", "", "9 4;3|=working|9 4;1;50|9 4;0|=done", "done"},
		{"notifications", "", "9 built|=waiting|seen|=idle|777 notify;a;b|=waiting|key x|=idle|99 ;hello|=waiting", "waiting waiting waiting"},
		{"a bell", "", "key \t|bell|=idle|later|bell|bell|=waiting|seen|=idle", "waiting"},
		{"an agent's own notifications", "claude", "7501 state=working|later|bell|9 hello|=working", ""},
		{"prompt marks", "", "133 C|=working|133 D;0|=idle|133 C|later|133 D;0|=done", "done"},
		{"shell jobs", "", "job ls|=working|job|=idle|job make|later|job|=done", "done"},
		{"an editor", "", "job vim|=idle|later|job|=idle", ""},
		{"Ctrl+C", "", "job make|later|key \x03|job|=idle", ""},
		{"a report at a prompt", "", "job berth state waiting|report waiting|job|133 D;0|later|job|=waiting", "waiting"},
		{"a script that dies working", "", "job script|report working|job|=idle", ""},
		{"an agent typed into a shell", "", "job node /bin/gemini|=idle|title ✦|=working|later|job|=idle|title ✦|=idle", ""},
		{"an agent that crashes", "claude", "7501 state=working|end exited|=done", "done"},
		{"a reboot", "claude", "7501 state=blocked|end stopped|=idle", "waiting"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := strings.Join(play(t, c.agent, c.steps).alerts, " "); got != c.alerts {
				t.Errorf("alerts: %q, want %q", got, c.alerts)
			}
		})
	}
}

func TestOnlyTheTurnThatADelegationBeganAnswersIt(t *testing.T) {
	for steps, want := range map[string]string{
		"typed 7|prompt 7|stop a|prompt|stop b":                                        "7:a",
		"typed 7|prompt 7|reload|stop a|stop a":                                        "7:a",
		"typed 7|prompt|stop a":                                                        "",
		"typed 7|prompt 8|stop a":                                                      "",
		"typed 7|prompt 7|interrupt|stop a":                                            "",
		"typed 7|prompt 7|prompt|stop after a subagent":                                "7:after a subagent",
		"typed 7|prompt 7|7501 state=working|7501 state=idle|prompt|stop a":            "",
		"typed 7|prompt 7|title ◐|title ✳|prompt|stop a":                               "",
		"typed 7|prompt 7|7501 state=working|7501 state=done|stop late":                "7:late",
		"typed 7|prompt 7|7501 state=working|7501 state=idle|prompt 7|stop sent again": "7:sent again",
	} {
		if got := strings.Join(play(t, "claude", steps).replies, " "); got != want {
			t.Errorf("%s: replies %q, want %q", steps, got, want)
		}
	}
}

func TestAPromptAnsweredByKeysTakesItsCard(t *testing.T) {
	if !play(t, "claude", "7501 state=blocked|7501 state=working").last.Answered {
		t.Error("the card stayed")
	}
	if play(t, "claude", "7501 state=blocked|decided|7501 state=working").last.Answered {
		t.Error("the answer to one card took the next with it")
	}
}

func TestOnlyAnAgentThatWasCutOffIsResumable(t *testing.T) {
	for steps, want := range map[string]string{
		"job claude|end stopped":        "claude",
		"job claude|job|end stopped":    "claude", // the shutdown reached the agent first
		"job claude|end exited":         "",
		"job codex|title ⠋|end stopped": "", // it has a conversation, whose id no hook has told
		"job make|end stopped":          "",
	} {
		if got := play(t, "", steps).Activity().Resumable; got != want {
			t.Errorf("%s: resumable is %q, want %q", steps, got, want)
		}
	}
}

func TestAnyOrderKeepsTheTrackerSound(t *testing.T) {
	steps := strings.Split("prompt|prompt 7|typed 7|stop|interrupt|title ◐|title ✳|bell|key x|key \x1b|job|job claude|job make|"+
		"report done|card up|card down|seen|later|reload|9 hi|9 4;3|9 4;0|133 C|133 D|7501 state=working|7501 state=blocked|"+
		"submit|shows >|rests >|shows esc to stop|shows (y/n)|report working|"+
		"7501 state=done|7501 state=idle|7501 state=clear|7501 state=blocked:id=a|7501 state=clear:id=a", "|")
	rapid.Check(t, func(t *rapid.T) {
		b := newBench(rapid.SampledFrom([]string{"", "claude", "mine"}).Draw(t, "agent"))
		for _, step := range rapid.SliceOf(rapid.SampledFrom(steps)).Draw(t, "steps") {
			before := b.Activity().State
			b.do(step)
			a := b.Activity()
			switch {
			case !slices.Contains([]api.State{api.StateIdle, api.StateWorking, api.StateWaiting, api.StateDone}, a.State):
				t.Fatalf("the state is %q", a.State)
			case b.Cards && a.State != api.StateWaiting:
				t.Fatalf("%s with a card up", a.State)
			case b.news != "" && (a.State == before || a.State != b.news):
				t.Fatalf("an alert of %s from %s to %s", b.news, before, a.State)
			case step == "seen" && a.State == api.StateDone:
				t.Fatal("done, though seen")
			}
		}
		if b.do("end stopped"); b.Activity().State == api.StateWorking || b.Activity().State == api.StateWaiting {
			t.Fatalf("%s without a program", b.Activity().State)
		}
		for i, e := range b.turns {
			if begins := e.Outcome == ""; begins != (i%2 == 0) || len(b.turns)%2 != 0 {
				t.Fatalf("not every turn begins once and ends once: %+v", b.turns)
			}
		}
	})
}
