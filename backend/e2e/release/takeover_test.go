//go:build unix

package release

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

// holdings is all that a person has in Berth.
type holdings struct {
	Terminals []api.Terminal
	Text      map[string]string
	Layout    string
	Approvals []api.Approval
	Messages  []api.Message
	Worktrees []map[string]any // with only the fields that were given
}

func hold(b *bt.Installed) holdings {
	h := holdings{
		Text: map[string]string{}, Layout: b.Must("layout", "get"),
		Approvals: bt.JSON[[]api.Approval](b, "approvals", "--all"), Messages: bt.JSON[[]api.Message](b, "messages"),
		Worktrees: bt.JSON[[]map[string]any](b, "worktree", "ls"),
	}
	for _, d := range bt.JSON[[]api.Terminal](b, "ls") {
		d.Activity = api.Activity{}                          // it follows the clock
		d.CreatedAt = d.CreatedAt.Truncate(time.Microsecond) // as it is stored
		h.Terminals, h.Text[d.ID] = append(h.Terminals, d), b.Must("read", d.ID, "--all")
	}
	return h
}

// inUse returns the release, running, with some of everything that it stores. Terminal 1 echoes.
func inUse(t *testing.T) (b *bt.Installed, today string) {
	b = bt.Install(t, "")
	today, b.Binary, b.Dir = b.Binary, bt.Release(t), bt.Repository(t)
	b.Must("new", "--name", "echo", "--size", "50x10", "--", "sh", "-c", `seq 3000; printf '\033[31m漢字\033[m %0120d\n' 1; stty -echo; echo ready; exec cat`)
	b.Must("new", "--name", "ended", "--", "sh", "-c", "echo bye; exit 7")
	b.Must("new", "--name", "tree", "--worktree", "topic", "--", "cat")
	b.Must("wait", "echo", "--text", "ready")
	b.Must("wait", "ended", "--exit")
	b.Must("remount", "echo", "--generation", "1")
	b.Pipe(`{"kept":true}`, "layout", "set", "-")
	settled := bt.Do(t, b.Client, api.OpAsk, api.AskRequest{From: "echo", Text: "may I"})
	b.Must("approve", settled.ID)
	b.Must("delegate", "tree", "work", "--from", "echo")
	b.Must("reply", "done", "--from", "tree")
	return b, today
}

// same checks that every field that the release gave is unchanged. Today's may have more.
func same(t *testing.T, before, now any) {
	t.Helper()
	generic := func(v any) (out any) {
		data, _ := json.Marshal(v)
		_ = json.Unmarshal(data, &out)
		return out
	}
	var compare func(path string, x, y any)
	compare = func(path string, x, y any) {
		xFields, _ := x.(map[string]any)
		yFields, _ := y.(map[string]any)
		xItems, _ := x.([]any)
		yItems, _ := y.([]any)
		switch {
		case xFields != nil:
			for key := range xFields {
				compare(path+"."+key, xFields[key], yFields[key])
			}
		case xItems != nil && len(xItems) == len(yItems):
			for i := range xItems {
				compare(fmt.Sprintf("%s[%d]", path, i), xItems[i], yItems[i])
			}
		case !reflect.DeepEqual(x, y):
			t.Errorf("%s was %.300v, and is %.300v", path, fmt.Sprint(x), fmt.Sprint(y))
		}
	}
	compare("", generic(before), generic(now))
}

func TestTodaysHostTakesOverTheReleasedKeeper(t *testing.T) {
	b, today := inUse(t)
	bt.Do(t, b.Client, api.OpAsk, api.AskRequest{From: "tree", Text: "still open"})
	before, journal := hold(b), bt.JSON[[]api.Entry](b, "journal")
	old, released := bt.JSON[api.HostStatus](b, "host", "status"), b.Binary

	b.Binary = today
	b.Must("host", "restart")
	s := bt.JSON[api.HostStatus](b, "host", "status")
	if s.KeeperPID != old.KeeperPID || s.KeeperVersion != bt.ReleaseVersion || s.Version == bt.ReleaseVersion || len(s.Notices) > 0 {
		t.Fatalf("after the upgrade: %+v", s)
	}
	same(t, before, hold(b))
	same(t, journal, bt.JSON[[]api.Entry](b, "journal")[:len(journal)])

	// All that a host asks of a keeper works with the old one, and across the new host's death.
	flood := b.Must("new", "--", "sh", "-c", "read go; seq 9000; stty size; exit 3")
	b.Must("resize", flood, "90x20")
	b.Must("send", flood, "--enter")
	bt.Signal(t, s.PID, syscall.SIGKILL)
	b.Must("wait", flood, "--exit")
	lines := strings.Fields(b.Must("read", flood, "--all"))
	if d := bt.JSON[api.Terminal](b, "show", flood); len(lines) != 9002 || lines[9001] != "90" || *d.ExitCode != 3 {
		t.Errorf("%d words were printed by %+v", len(lines), d)
	}
	view, err := b.Client.Attach(t.Context(), "echo", client.ViewOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer view.Close()
	if err := view.Input(t.Context(), []byte("typed\r")); err != nil {
		t.Fatal(err)
	}
	bt.WaitText(t, b.Client, "echo", "typed")
	b.Must("restart", "tree")
	b.Must("close", flood)
	if shown := b.Must("diagnostics", "show", b.Must("diagnostics", "export")); !strings.Contains(shown, "the host crashed (signal: killed)") {
		t.Errorf("the old keeper's record is not in the report:\n%s", shown)
	}

	// Programs that were started before the upgrade may still hold the old binary.
	b.Binary = released
	b.Must("send", "echo", "--enter", "from the old client")
	b.Must("wait", "echo", "--text", "from the old client", "--timeout", "1m")
}

func TestTodaysHostOpensTheReleasesData(t *testing.T) {
	b, today := inUse(t)
	b.Must("host", "stop")
	before, journal := hold(b), bt.JSON[[]api.Entry](b, "journal")
	b.Must("host", "stop")

	b.Binary = today
	same(t, before, hold(b))
	same(t, journal, bt.JSON[[]api.Entry](b, "journal")[:len(journal)])
	b.Must("restart", "ended")
	b.Must("wait", "ended", "--text", "bye\nbye", "--timeout", "1m")
}
