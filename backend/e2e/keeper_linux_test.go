package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/home"
	bt "berth/backend/internal/testkit/berthtest"
)

// awaitNextHost starts none: the keeper must.
func awaitNextHost(t *testing.T, b *bt.Installed, last int) {
	t.Helper()
	bt.Eventually(t, "the host is replaced", func() bool { return !lives(last) && hostStatus(b).Running })
}

func TestAFrozenHostIsReplacedUnaskedWithinItsBudget(t *testing.T) {
	b := bt.Install(t, "")
	b.Env = append(b.Env, "BERTH_HANG_LIMIT=3s")
	id := b.Must("new", "--", "cat")
	pid, old := row(b, id).PID, hostStatus(b)
	bt.Signal(t, old.PID, syscall.SIGSTOP)
	awaitNextHost(t, b, old.PID)
	if now := hostStatus(b); row(b, id).PID != pid || now.Budgets["host"].Used != 1 {
		t.Errorf("row %+v, budgets %+v", row(b, id), now.Budgets)
	}
}

func TestARestartOrSIGTERMHandsOverScrollbackThatIsNotSaved(t *testing.T) {
	b := bt.Install(t, "[terminal]\npersist_output = false\n")
	id := b.Must("new", "--", "sh", "-c", "seq 1 5000; echo end; cat")
	bt.WaitText(t, b.Client, id, "end")
	want := b.Must("read", id, "--all")
	b.Must("host", "restart")
	strike(t, hostStatus(b).PID, syscall.SIGTERM)
	if r := b.Run("read", id, "--all"); r.Stdout != want+"\n" || r.Stderr != "" {
		t.Errorf("%d of %d bytes are left; %s", len(r.Stdout), len(want), r.Stderr)
	}
	strike(t, hostStatus(b).PID, syscall.SIGKILL)
	bt.Eventually(t, "the loss is told", func() bool {
		return slices.ContainsFunc(hostStatus(b).Notices, func(n api.Notice) bool { return n.Kind == api.NoticeOutput })
	})
}

func TestNewIsRefusedWhileAHostCanStillStart(t *testing.T) {
	b := bt.Install(t, "")
	start := exec.Command("sh", "-c", `ulimit -n 128 && exec "$0" host start`, b.Binary)
	start.Env = b.Env
	if out, err := start.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var ids []string
	var err error
	for err == nil && len(ids) < 128 {
		var d api.Terminal
		if d, err = bt.Try(b.Client, api.OpNew, api.NewRequest{Command: []string{"cat"}, Cwd: "/"}); err == nil {
			ids = append(ids, d.ID)
		}
	}
	if api.CodeOf(err) != api.CodeRefused || !strings.Contains(err.Error(), "128 open files") || len(ids) < 30 {
		t.Fatalf("after %d terminals: %v", len(ids), err)
	}
	strike(t, hostStatus(b).PID, syscall.SIGKILL)
	for _, id := range ids {
		bt.Do(t, b.Client, api.OpSend, api.SendRequest{Terminal: id, Text: "still here"})
		bt.WaitText(t, b.Client, id, "still here")
	}
	b.Must("close", ids[0])
	bt.Eventually(t, "there is room again", func() bool { return b.Run("new", "--", "cat").Code == 0 })
}

func TestAKeeperIsFoundAgainAfterItsRunFolderIsDeleted(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", `read a; berth ls >/dev/null && echo "its token works"; cat`)
	pid, old := row(b, id).PID, hostStatus(b)
	if err := os.RemoveAll(b.Home.Run()); err != nil {
		t.Fatal(err)
	}
	if d := row(b, id); d.PID != pid || hostStatus(b).KeeperPID != old.KeeperPID {
		t.Fatalf("the row is %+v", d)
	}
	b.Must("send", id, "--enter")
	bt.WaitText(t, b.Client, id, "its token works")
}

func TestAMovedDataFolderIsExplainedAndCanMoveBack(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	pid, old := row(b, id).PID, hostStatus(b)
	moved := *b
	moved.Env = append(slices.Clone(b.Env), home.At(b.Home.Dir+"-moved").Env...)
	if err := os.Rename(b.Home.Dir, b.Home.Dir+"-moved"); err != nil {
		t.Fatal(err)
	}
	if r := moved.Run("host", "restart"); r.Code == 0 || !strings.Contains(r.Stderr, "moved away from "+b.Home.Dir) {
		t.Errorf("host restart gave %+v", r)
	}
	if err := os.Rename(b.Home.Dir+"-moved", b.Home.Dir); err != nil {
		moved.Must("host", "stop")
		t.Fatal(err)
	}
	if b.Must("host", "start"); row(b, id).PID != pid || hostStatus(b).KeeperPID != old.KeeperPID {
		t.Errorf("the row is %+v", row(b, id))
	}
}

func TestADataFolderMovedByCopyingRunsNoProgramTwice(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	keeper := hostStatus(b).KeeperPID
	defer strike(t, keeper, syscall.SIGTERM)
	to := filepath.Join(t.TempDir(), "berth")
	if out, err := exec.Command("sh", "-c", `cp -a "$0" "$1" && rm -r "$0"`, b.Home.Dir, to).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	moved := bt.InstallAt(t, to, "")
	if r := moved.Run("restart", id); r.Code == 0 || !strings.Contains(r.Stderr, fmt.Sprintf("an earlier keeper (pid %d)", keeper)) {
		t.Errorf("restart gave %+v", r)
	}
}

func TestBerthStartedThroughItsOwnLinkKeepsTheLinkRight(t *testing.T) {
	b := bt.Install(t, "")
	b.Must("host", "start")
	file, _ := filepath.EvalSymlinks(b.Binary)
	b.Binary = filepath.Join(b.Home.Run(), "bin", "berth")
	b.Must("host", "restart")
	if target, err := os.Readlink(b.Binary); target != file {
		t.Errorf("the link leads to %q, %v", target, err)
	}
}
