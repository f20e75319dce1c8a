package agent

import (
	"testing"

	"berth/backend/internal/screen"
)

func TestOnlyAnEmptyPromptIsReady(t *testing.T) {
	const bar = "  ┃\r\n"
	for _, c := range []struct {
		agent, drawn string
		want         bool
	}{
		{"claude", "❯\u00a0\r\n───\x1b[1;3H", true},
		{"claude", "❯ \x1b[2mTry this\x1b[m\r\n───\x1b[1;3H", true},
		{"claude", "❯ half a prompt", false},
		{"claude", "❯ the cursor is at its start\x1b[1;3H", false},
		{"claude", "❯ \r\n  a second line\x1b[1;3H", false},
		{"claude", "! \r\n───\x1b[1;3H", false},
		{"claude", " ❯ 1. Yes\x1b[1;2H", false},
		{"codex", "› \x1b[2mAsk Codex\x1b[1;3H", true},
		{"codex", "› 1. Yes, proceed\x1b[1;3H", false},
		{"gemini", " >   Type your message or @path\x1b[1;4H", true},
		{"gemini", " >   Type your message or @path\r\n\r\n ~/app\x1b[5;1H", true}, // without the focus
		{"gemini", " >   Press 'i' for INSERT mode", true},
		{"gemini", " !   Type your shell command\x1b[1;4H", false},
		{"opencode", bar + bar + bar + "  ┃  Build\r\n  ╹▀▀\x1b[2;6H", true},
		{"opencode", bar + bar + bar + "  ┃  Shell\r\n  ╹▀▀\x1b[2;6H", false},
		{"opencode", bar + "  ┃  one\r\n" + bar + bar + bar + "  ┃  Build\r\n  ╹▀▀\x1b[4;6H", false},
	} {
		s := screen.New(60, 10, 0)
		s.Write([]byte(c.drawn), nil)
		if got, _ := play(t, c.agent, "prompt|stop").Ready(s, true); got != c.want {
			t.Errorf("%s showing %q: ready is %v", c.agent, c.drawn, got)
		}
		for _, steps := range []string{"prompt", "prompt|stop|card up"} {
			if ready, _ := play(t, c.agent, steps).Ready(s, true); ready {
				t.Errorf("%s is ready after %s", c.agent, steps)
			}
		}
	}
}

func TestGeminiIsNotReadyUntilItsFirstHook(t *testing.T) {
	s, b := screen.New(60, 10, 0), newBench("")
	s.Write([]byte(" >   Type your message\x1b[1;4H"), nil)
	b.Launch(Start{Conversation: Conversation{Agent: "gemini"}, Hooks: true}, 0, b.now)
	before, _ := b.Ready(s, true)
	b.Hook(Event{Kind: EventSession}, b.now)
	if after, _ := b.Ready(s, true); before || !after {
		t.Errorf("ready before: %v, after: %v", before, after)
	}
}
