package e2e

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func smallDisk(t *testing.T) string { return bt.SmallDisk(t, 8) }

// freezeDisk makes every file and folder unwritable, for root and for open descriptors too.
func freezeDisk(t testing.TB, dir string) (thaw func()) {
	chattr := func(flag string) ([]byte, error) {
		return exec.Command("find", dir, "!", "-type", "l", "-exec", "chattr", flag, "{}", "+").CombinedOutput()
	}
	thaw = func() { _, _ = chattr("-i") }
	t.Cleanup(thaw)
	if out, err := chattr("+i"); err != nil {
		t.Skipf("cannot make a folder read-only here: %v: %.200s", err, out)
	}
	return thaw
}

// ext4Disk is for faults that tmpfs does not enforce on open files.
func ext4Disk(t *testing.T) string {
	dir, image := t.TempDir(), filepath.Join(t.TempDir(), "image")
	script := `truncate -s 32M "$1" && mkfs.ext4 -q "$1" && mount -o loop "$1" "$2"`
	if out, err := exec.Command("sh", "-c", script, "sh", image, dir).CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small filesystem here: %v: %.200s", err, out)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

func TestTerminalsGoOnWhenTheDiskTakesNoWrites(t *testing.T) {
	for name, c := range map[string]struct {
		disk  func(*testing.T) string
		fault func(testing.TB, string) func()
	}{"full": {smallDisk, bt.FillDisk}, "read-only": {ext4Disk, freezeDisk}} {
		t.Run(name, func(t *testing.T) {
			disk := c.disk(t)
			b := bt.InstallAt(t, filepath.Join(disk, "berth"), "")
			id := b.Must("new", "--", "sh", "-c", "while read n; do seq 1 $n; echo done-$n; done")
			ending, closing := b.Must("new", "--", "sh", "-c", "read a; exit 6"), b.Must("new", "--", "cat")
			pid := row(b, id).PID
			warnings := 0
			run := func(args ...string) bt.Result {
				r := b.Run(args...)
				warnings += strings.Count(r.Stderr, "warning: Berth cannot write")
				return r
			}
			output := func(n string) {
				t.Helper()
				run("send", id, "--enter", n)
				if r := run("wait", id, "--text", "done-"+n, "--timeout", "60s"); r.Code != 0 {
					t.Fatalf("the terminal did not go on: %+v", r)
				}
			}
			mend := c.fault(t, disk)
			output("300000")
			// SQLite may have room of its own for a few more.
			bt.Eventually(t, "a remount is refused", func() bool {
				return strings.Contains(run("remount", id, "--generation", "0", "--json").Stdout, `"storage"`)
			})
			if r := run("remount", id, "--generation", "1"); r.Code != 3 || !strings.Contains(r.Stderr, "storage") {
				t.Errorf("a remount that can't be recorded gave %+v", r)
			}
			if r := run("new", "--", "cat"); r.Code != 1 || !strings.Contains(r.Stderr, "nothing was changed") || warnings != 1 {
				t.Errorf("new gave %+v, after %d warnings", r, warnings)
			}
			run("send", ending, "--enter")
			run("wait", ending, "--exit")
			strike(t, hostStatus(b).PID, syscall.SIGKILL)
			output("20")
			if r := run("close", closing); r.Code != 0 {
				t.Errorf("close gave %+v", r)
			}

			mend()
			bt.Eventually(t, "the notice is gone", func() bool {
				return !slices.ContainsFunc(hostStatus(b).Notices, func(n api.Notice) bool { return n.Kind == api.NoticeStorage })
			})
			b.Must("remount", id, "--generation", "1")
			output("30")
			if row(b, id).PID != pid {
				t.Error("the program was replaced")
			}
			b.Must("host", "stop")
			text, rows := b.Must("read", id, "--all"), bt.JSON[[]api.Terminal](b, "ls")
			if !strings.Contains(text, "done-20") || !strings.Contains(text, "done-30") || len(rows) != 2 || rows[1].ExitCode == nil || *rows[1].ExitCode != 6 {
				t.Errorf("not all was saved when there was room: %+v", rows)
			}
			if len(journalOf(b, api.KindStorageFailed)) == 0 || len(journalOf(b, api.KindStorageResumed)) == 0 {
				t.Error("the journal does not tell of it")
			}
		})
	}
}

func TestBerthStartsOnAFullDisk(t *testing.T) {
	disk := smallDisk(t)
	b := bt.InstallAt(t, filepath.Join(disk, "berth"), "")
	id := b.Must("new", "--", "sh", "-c", "echo run; cat")
	b.Must("wait", id, "--text", "run")
	b.Must("host", "stop")
	makeRoom := bt.FillDisk(t, disk)
	if r := b.Run("read", id, "--all"); r.Stdout != "run\n" || !strings.Contains(r.Stderr, "cannot write") {
		t.Fatalf("read gave %+v", r)
	}
	b.Must("restart", id)
	b.Must("wait", id, "--text", "run\nrun")
	makeRoom()
	bt.Eventually(t, "a remount is admitted", func() bool { return b.Run("remount", id, "--generation", "1").Code == 0 })
	if b.Must("host", "stop"); row(b, id).Run != 2 || b.Must("read", id, "--all") != "run\nrun" {
		t.Errorf("not all was saved when there was room: %+v", row(b, id))
	}
}
