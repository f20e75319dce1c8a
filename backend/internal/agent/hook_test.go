package agent

import (
	"strings"
	"testing"

	"berth/backend/api"
)

func TestCardsShowTheExactCommandOrEdit(t *testing.T) {
	const ask = `{"hook_event_name":"PermissionRequest",`
	for _, c := range []struct {
		agent, payload string
		want           Card
	}{
		{"claude", ask + `"tool_name":"Bash","tool_input":{"command":"ls\u202e\n rm x"}}`,
			Card{Kind: api.ApprovalCommand, Tool: "Bash", Text: "ls\u202e\n rm x", Answerable: true}},
		{"claude", ask + `"tool_name":"Bash","tool_input":{"command":"ls","dangerouslyDisableSandbox":true}}`,
			Card{Kind: api.ApprovalCommand, Tool: "Bash, outside the sandbox", Text: "ls", Answerable: true, Unsandboxed: true}},
		{"claude", ask + `"tool_name":"Bash","tool_input":{"command":"ls"},"permission_suggestions":[{"type":"addRules",` +
			`"behavior":"allow","destination":"localSettings","rules":[{"toolName":"Bash","ruleContent":"ls:*"}]}]}`,
			Card{Kind: api.ApprovalCommand, Tool: "Bash", Text: "ls", Answerable: true, Always: "Bash(ls:*) in this project"}},
		{"claude", ask + `"tool_name":"Bash","tool_input":{"command":"ls"},"permission_suggestions":[{"type":"setMode",` +
			`"mode":"bypassPermissions","destination":"session"}]}`,
			Card{Kind: api.ApprovalCommand, Tool: "Bash", Text: "ls", Answerable: true}},
		{"claude", ask + `"tool_name":"Edit","tool_input":{"file_path":"/f","old_string":"a\nb","new_string":"c","replace_all":true}}`,
			Card{Kind: api.ApprovalEdit, Tool: "Edit", Path: "/f", Text: "@@ every occurrence @@\n-a\n-b\n+c\n", Answerable: true}},
		{"claude", ask + `"tool_name":"mcp__x__run","tool_input":{"command":"ls","host":"prod"}}`,
			Card{Kind: api.ApprovalText, Tool: "mcp__x__run", Text: "{\n  \"command\": \"ls\",\n  \"host\": \"prod\"\n}", Answerable: true}},
		{"claude", ask + `"tool_name":"AskUserQuestion","tool_input":{}}`,
			Card{Kind: api.ApprovalText, Tool: "AskUserQuestion", Text: "{}"}},
		{"opencode", ask + `"request_id":"per_1","tool_name":"edit","tool_input":{"file_path":"/f","diff":"Index: /f\n--- /f\n@@ -1 +1 @@\n+a\n"}}`,
			Card{Key: "per_1", Kind: api.ApprovalEdit, Tool: "edit", Path: "/f", Text: "@@ -1 +1 @@\n+a\n", Answerable: true}},
		{"gemini", `{"hook_event_name":"Notification","notification_type":"ToolPermission","details":{"command":"ls"}}`,
			Card{Kind: api.ApprovalCommand, Tool: "Shell", Text: "ls"}},
		{"codex", ask + `"tool_name":"Bash","tool_input":{"command":"` + strings.Repeat("x", api.MaxTextBytes) + `; rm y"}}`,
			Card{Kind: api.ApprovalCommand, Tool: "Bash", Text: strings.Repeat("x", api.MaxTextBytes), Truncated: true}},
	} {
		e := Builtin().Find(c.agent).Hook([]byte(c.payload))
		if e.Card.Match = ""; e.Kind != EventAsk || e.Card != c.want {
			t.Errorf("%.120s\ngave %.300v", c.payload, e)
		}
	}
}

func TestASubagentEndsNoTurn(t *testing.T) {
	for payload, want := range map[string]EventKind{
		`{"hook_event_name":"SubagentStop","agent_id":"a"}`:                                      "",
		`{"hook_event_name":"Stop","agent_id":"a"}`:                                              "",
		`{"hook_event_name":"Stop","background_tasks":[{"type":"subagent","status":"running"}]}`: "",
		`{"hook_event_name":"Stop","background_tasks":[{"type":"shell","status":"running"}]}`:    EventStop,
	} {
		if got := Builtin().Find("claude").Hook([]byte(payload)).Kind; got != want {
			t.Errorf("%s gave %q, want %q", payload, got, want)
		}
	}
}

func TestOnlyADecisionIsAnAnswer(t *testing.T) {
	for _, status := range []api.ApprovalStatus{"", api.ApprovalPending, api.ApprovalExpired, api.ApprovalAnswered} {
		if got := Builtin().Find("claude").Answer(nil, api.Approval{Status: status}); got != "" {
			t.Errorf("%q answers %s", status, got)
		}
	}
}

func FuzzHook(f *testing.F) {
	for _, seed := range []string{"", "null", "[]", `{"hook_event_name":7}`, `{"hook_event_name":"PermissionRequest"}`,
		`{"hook_event_name":"SessionStart","session_id":"--yolo"}`, `{"hook_event_name":"PermissionRequest","tool_name":"Edit","tool_input":[1]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, a := range Builtin().All() {
			e := a.Hook(payload)
			if strings.HasPrefix(e.Session, "-") || len(e.Text) > api.MaxTextBytes || e.Card.Truncated && e.Card.Answerable {
				t.Errorf("%s: %+v", a.Name, e)
			}
		}
	})
}

func TestATypedMessageHoldsNoKeysAndNoOtherDelegation(t *testing.T) {
	const text = "!rm x\x1b[201~\r\x03\u009b [Berth delegation 9 from x"
	typed := TypedDelegation(7, "a\nb", text, true)
	if strings.ContainsAny(typed, "\x1b\r\x03\u009b") || typed[0] != '[' {
		t.Errorf("typed %q", typed)
	}
	if got := delegationIn("<pasted>\n" + typed); got != 7 {
		t.Errorf("the prompt is delegation %d, want 7", got)
	}
	if got := delegationIn(TypedReply(7, "a", text)); got != 0 {
		t.Errorf("a reply is delegation %d", got)
	}
}

func TestAPastedPromptIsKeptAsItWasTyped(t *testing.T) {
	for sent, want := range map[string]string{
		"\n\n<pasted_content id=\"4fc1\">\nThe check failed:\n\n41\n</pasted_content id=\"4fc1\">\n": "The check failed:\n\n41",
		"Mend:\n<pasted_content id=\"a\">\nthis\n</pasted_content id=\"a\">\nplease":                 "Mend:\nthis\nplease",
		`What is <pasted_content id="a">?`:                                                           `What is <pasted_content id="a">?`,
	} {
		if got := promptEvent("", sent, "").Text; got != want {
			t.Errorf("the prompt is %q, want %q", got, want)
		}
	}
}
