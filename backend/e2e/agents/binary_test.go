//go:build unix

package agents

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAFirstPromptArrivesWholeAsAnArgument(t *testing.T) {
	b := install(t, "", `for last; do :; done; printf %s "$last" >prompt`)
	prompt := "-x " + strings.Repeat("it's \"so\" `a` $b \\\n", 320)
	id := b.Must("new", "--agent", "claude", "--prompt", prompt)
	b.Must("wait", id, "--exit")
	equal(t, "the prompt", contents(filepath.Join(b.Dir, "prompt")), prompt)
	b.Must("restart", id)
	b.Must("wait", id, "--exit")
	if contents(filepath.Join(b.Dir, "prompt")) == prompt {
		t.Error("a restart gave the prompt again")
	}
	for _, args := range [][]string{{"--agent", "clod"}, {"--prompt", "x"}, {"--agent", "claude", "--", "sh"}} {
		if r := b.Run(append([]string{"new"}, args...)...); r.Code == 0 || !strings.Contains(r.Stderr, "agent") {
			t.Errorf("new %q: %+v", args, r)
		}
	}
}

func TestAPendingApprovalSurvivesAHostCrash(t *testing.T) {
	b := install(t, "", `echo '{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"ls\u202e\u001b[2J"}}' |
		berth hook claude; berth ask again; echo "exit $?"; cat`)
	id := b.Must("new", "--agent", "claude")
	card := onlyCard(t, b)
	if table := b.Must("approvals"); !strings.Contains(table, "ls<U+202E><U+001B>[2J") {
		t.Errorf("the table hides a character: %q", table)
	}
	bt.Signal(t, bt.JSON[api.HostStatus](b, "host", "status").PID, syscall.SIGKILL)
	equal(t, "the card", onlyCard(t, b).ID, card.ID)
	b.Must("approve", card.ID)
	shows(b, id, `"behavior": "allow"`)
	b.Must("deny", onlyCard(t, b).ID)
	shows(b, id, "exit 3")
	equal(t, "born expired", b.Run("ask", "old", "--from", id, "--asked-at", "2001-01-01T00:00:00Z").Code, 4)
	equal(t, "from the future", b.Run("ask", "new", "--from", id, "--asked-at", "2201-01-01T00:00:00Z").Code, 1)
	equal(t, "from nowhere", b.Run("ask", "x").Code, 2)
	equal(t, "records", len(bt.JSON[[]api.Approval](b, "approvals", "--all")), 2)
}

func TestAHookHarmsNothing(t *testing.T) {
	b := install(t, "", `echo "$BERTH_TOKEN" >token; echo up; cat`)
	id := b.Must("new", "--agent", "claude")
	shows(b, id, "up")
	person := b.Env
	hook := func(payload string, args ...string) {
		t.Helper()
		b.Env = append(slices.Clone(person), "BERTH_TERMINAL="+id, "BERTH_TOKEN="+strings.TrimSpace(contents(filepath.Join(b.Dir, "token"))))
		r := b.Pipe(payload, append([]string{"hook"}, args...)...)
		b.Env = person
		equal(t, fmt.Sprintf("%.60q", payload), r, bt.Result{})
	}
	const ask = `{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"`
	for _, payload := range []string{
		"", "\x00\xff{", "[]", `{"hook_event_name":"Unheard"}`, `{"hook_event_name":["Stop"]}`,
		strings.Repeat("[", 1<<20), ask + strings.Repeat("x", 50<<20) + `"}}`,
	} {
		hook(payload, "claude")
	}
	hook(ask+`ls"}}`, "unheard")
	hook(ask+`ls"}}`, "codex")
	hook("", "--what")
	equal(t, "state", bt.JSON[api.Terminal](b, "show", id).State, api.StateIdle)
	hook(ask+strings.Repeat("x", 1<<20)+`"}}`, "claude")
	equal(t, "approving what is not all shown", b.Run("approve", onlyCard(t, b).ID).Code, 3)

	b.Must("host", "stop")
	hook(ask+`ls"}}`, "claude")
	hook(`{"hook_event_name":"Stop"}`, "claude")
	var status api.HostStatus
	if err := json.Unmarshal([]byte(b.Run("host", "status", "--json").Stdout), &status); err != nil || status.KeeperPID != 0 {
		t.Errorf("a hook started Berth: %+v, %v", status, err)
	}
}

func TestEachAgentResumesItsOwnConversationOnce(t *testing.T) {
	// Its conversation is named after its terminal, and is not the one that it was launched with.
	b := install(t, "", `echo "$BERTH_TERMINAL $*" >>launches
		echo '{"hook_event_name":"UserPromptSubmit","session_id":"of-'$BERTH_TERMINAL'"}' | berth hook claude
		BERTH_AGENT=off berth hook claude <<-END
		{"hook_event_name":"UserPromptSubmit","session_id":"of-a-nested-agent"}
		END
		echo "up $(grep -c "^$BERTH_TERMINAL " launches)"; read -r _`)
	ids := []string{b.Must("new", "--", "claude", "--model", "m", "a prompt"), b.Must("new", "--agent", "claude"), b.Must("new")}
	b.Must("send", ids[2], "--enter", "claude --model m 'a prompt'")
	quit := b.Must("new", "--agent", "claude")
	for _, id := range append(ids, quit) {
		shows(b, id, "up 1")
		equal(t, "agent", bt.JSON[api.Terminal](b, "show", id).Agent, "claude")
	}
	b.Must("send", quit, "--enter", "")
	b.Must("wait", quit, "--exit")
	b.Must("host", "stop")

	for _, term := range bt.JSON[[]api.Terminal](b, "ls") {
		equal(t, "resumable", term.Resumable, "claude")
	}
	equal(t, "resumed", b.Must("resume", "--all"), strings.Join(ids, "\n"))
	equal(t, "resumed again", b.Must("resume", "--all"), "")
	equal(t, "one of them again", b.Run("resume", ids[2]).Code, 3)
	b.Must("resume", quit)
	for _, id := range append(ids, quit) {
		shows(b, id, "up 2")
	}
	launches := strings.Split(strings.TrimSpace(contents(filepath.Join(b.Dir, "launches"))), "\n")
	equal(t, "launches", len(launches), 8)
	for _, line := range launches[4:] {
		id, _, _ := strings.Cut(line, " ")
		if flagged := id == ids[0] || id == ids[2]; !strings.HasSuffix(line, "--resume of-"+id) ||
			strings.Contains(line, "--model m") != flagged || strings.Contains(line, "a prompt") {
			t.Errorf("resumed as %q", line)
		}
	}
}

func TestAShellsCommandIsWork(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new")
	b.Must("send", id, "--enter", "cat")
	b.Must("wait", id, "--state", "working", "--timeout", bt.Patience.String())
	b.Must("send", id, "\x03")
	b.Must("wait", id, "--state", "idle", "--timeout", bt.Patience.String())
	b.Must("send", id, "--enter", "berth state waiting; echo $((6*7))")
	shows(b, id, "42")
	equal(t, "state", bt.JSON[api.Terminal](b, "show", id).State, api.StateWaiting)
}

func TestDelegateWaitPrintsTheReply(t *testing.T) {
	b := bt.Install(t, "")
	worker := b.Must("new", "--name", "worker", "--", "sh", "-c", `until berth reply 'the result'; do sleep 0.1; done; cat`)
	equal(t, "the reply", b.Must("delegate", "worker", "the work", "--wait"), "the result")
	equal(t, "no reply", b.Run("delegate", worker, "more", "--wait", "--timeout", "50ms").Code, 4)
}
