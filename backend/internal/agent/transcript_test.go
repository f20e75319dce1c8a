package agent

import (
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"berth/backend/api"
)

func TestTokensAreCountedOnceAndFromTheTurnsStart(t *testing.T) {
	claude := func(id string) string {
		return `{"message":{"id":"` + id + `","usage":{"input_tokens":1,"cache_read_input_tokens":10,"output_tokens":3}}}` + "\n"
	}
	codex := func(total string) string {
		return `{"payload":{"info":{"total_token_usage":{"n":` + total + `},"last_token_usage":{"input_tokens":11,"output_tokens":3}}}}` + "\n"
	}
	for name, line := range map[string]func(string) string{"claude": claude, "codex": codex} {
		path := t.TempDir() + "/transcript.jsonl"
		if err := refresh(path, line("1")); err != nil {
			t.Fatal(err)
		}
		from := transcriptEnd(path)
		if err := refresh(path, line("1")+line("2")+line("2")+"not JSON\n"+line("3")); err != nil {
			t.Fatal(err)
		}
		if got := Builtin().Find(name).Count(from); got != (api.Tokens{Input: 22, Output: 6}) {
			t.Errorf("%s used %+v", name, got)
		}
	}
}

func TestQwenEndsATurnOnceItsTokensAreWrittenDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const (
			usage  = `"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":1}}` + "\n"
			call   = `{"type":"user"}` + "\n" + `{"uuid":"a","type":"assistant","message":{"parts":[{"functionCall":{}}]},` + usage
			answer = `{"type":"tool_result"}` + "\n" + `{"uuid":"b","type":"assistant","message":{"parts":[{"text":"done"}]},` + usage
		)
		path := t.TempDir() + "/transcript.jsonl"
		transcript, err := os.Create(path)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := transcript.WriteString(call); err != nil {
			t.Fatal(err)
		}
		written := make(chan error, 1)
		time.AfterFunc(100*time.Millisecond, func() {
			_, err := transcript.WriteString(answer)
			written <- errors.Join(err, transcript.Close())
		})
		a := Builtin().Find("qwen")
		e := a.Hook([]byte(document(object{"hook_event_name": "Stop", "transcript_path": path})))
		if got := a.Count(Transcript{Path: path}); e.Kind != EventStop || got != (api.Tokens{Input: 20, Output: 2}) {
			t.Errorf("at the event %q, it had used %+v", e.Kind, got)
		}
		if err := <-written; err != nil {
			t.Fatal(err)
		}
	})
}
