//go:build unix

package agents

import (
	"encoding/json"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAnAgentIsKnownWithoutItsToken(t *testing.T) {
	t.Parallel()
	b := bt.Install(t, "")
	dir := script(t, "codex", `unset BERTH_TOKEN; berth agents setup codex; echo "setup gave $?"; read -r _; berth host restart; echo restarted; exec cat`)
	id := b.Must("new", "--", dir+"/codex")
	b.Must("wait", id, "--text", "setup gave", "--timeout", "60s")
	if text := b.Must("read", id); !strings.Contains(text, "setup gave 3") {
		t.Errorf("it gave its own consent:\n%s", text)
	}
	b.Must("send", id, "--enter")
	b.Must("wait", id, "--text", "restarted", "--timeout", "60s")
	var stops []api.Detail
	for _, e := range bt.JSON[[]api.Entry](b, "journal") {
		if e.Kind == api.KindHostStopped {
			stops = append(stops, e.Detail)
		}
	}
	if len(stops) != 1 || stops[0].By != api.ActorAgent || stops[0].ByTerminal != id {
		t.Errorf("its restart is journaled as %+v", stops)
	}
}

func TestACardGoesHoweverItsAskerEnds(t *testing.T) {
	t.Parallel()
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	cards := func(n int) func() bool {
		return func() bool { return len(bt.JSON[[]api.Approval](b, "approvals")) == n }
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		ask := b.Command(t.Context(), "ask", "--from", id, "deploy?")
		if err := ask.Start(); err != nil {
			t.Fatal(err)
		}
		bt.Eventually(t, "the card is up", cards(1))
		_, _ = ask.Process.Signal(signal), ask.Wait()
		bt.Eventually(t, "the card has gone", cards(0))
		equal(t, "state", bt.JSON[api.Terminal](b, "show", id).State, api.StateIdle)
	}
}

func TestMessagesPrintsAllOfALongListAsOneDocument(t *testing.T) {
	t.Parallel()
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	equal(t, "no messages", b.Must("messages", "--json"), "[]")
	const n = 600
	for i := range n {
		bt.Do(t, b.Client, api.OpDelegate, api.DelegateRequest{To: id, Text: "work " + strconv.Itoa(i)})
	}
	want, _ := json.MarshalIndent(bt.Do(t, b.Client, api.OpMessages, api.MessagesRequest{}), "", "  ")
	if got := b.Must("messages", "--json"); got != string(want) || strings.Count(got, `"id"`) != n {
		t.Errorf("it printed %d bytes, and not %d", len(got), len(want))
	}
	equal(t, "lines of the table", strings.Count(b.Must("messages"), "\n"), n)
}
