//go:build unix

package agents

import (
	"strings"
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

func TestAProcessThatOutlivesItsTerminalStartsNoHost(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", `echo "token $BERTH_TOKEN end"; cat`)
	shows(b, id, " end")
	token := strings.Fields(b.Must("read", id))[1]
	b.Must("host", "stop")

	b.Env = append(b.Env, "BERTH_TERMINAL="+id, "BERTH_TOKEN="+token)
	for _, args := range [][]string{{"state", "done"}, {"ask", "May I?"}} {
		if r := b.Run(args...); r.Code == 0 || !strings.Contains(r.Stderr, "not running") {
			t.Errorf("%v gave %+v", args, r)
		}
	}
	if s, err := b.Client.Status(t.Context()); err != nil || s.KeeperPID != 0 {
		t.Errorf("Berth is back: %+v, %v", s, err)
	}
}
