package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestWhatAFullDiskRefusedIsHandedFromHostToHost(t *testing.T) {
	t.Parallel()
	disk := bt.SmallDisk(t, 8)
	b := bt.InstallAt(t, filepath.Join(disk, "berth"), "")
	kept, closed := b.Must("new", "--", "cat"), b.Must("new", "--", "cat")
	ended := b.Must("new", "--", "sh", "-c", "read a")
	makeRoom := bt.FillDisk(t, disk)
	// SQLite may have room of its own for a few more.
	bt.Eventually(t, "a write is refused", func() bool {
		return strings.Contains(b.Run("remount", kept, "--generation", "0", "--json").Stdout, `"storage"`)
	})
	b.Must("state", "done", "--from", kept)
	b.Must("send", ended, "--enter")
	b.Must("wait", ended, "--exit")
	b.Must("resize", ended, "50x10")
	b.Must("close", closed)
	refill := bt.FillDisk(t, disk)

	check := func(when string) {
		t.Helper()
		rows := bt.JSON[[]api.Terminal](b, "ls")
		if len(rows) != 2 || rows[0].State != api.StateDone || rows[1].Status != api.StatusExited || rows[1].Cols != 50 {
			t.Fatalf("%s: %+v", when, rows)
		}
	}
	for range 2 {
		b.Must("host", "restart")
		check("after a restart")
	}
	refill()
	makeRoom()
	bt.Eventually(t, "the notice is gone", func() bool {
		return !slices.ContainsFunc(hostStatus(b).Notices, func(n api.Notice) bool { return n.Kind == api.NoticeStorage })
	})
	b.Must("host", "restart")
	check("with room again")
	exits := journalOf(b, api.KindExited)
	if len(exits) != 1 || exits[0].Detail.ExitCode == nil || len(journalOf(b, api.KindClosed)) != 1 || len(journalOf(b, api.KindStopped)) != 0 {
		t.Errorf("the journal is:\n%s", b.Must("journal"))
	}
}
