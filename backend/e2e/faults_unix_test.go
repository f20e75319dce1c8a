//go:build unix

package e2e

import (
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

func hostStatus(b *bt.Installed) api.HostStatus { return bt.JSON[api.HostStatus](b, "host", "status") }

func row(b *bt.Installed, id string) api.Terminal { return bt.JSON[api.Terminal](b, "show", id) }

func lives(pid int) bool {
	p, err := process.NewProcess(int32(pid))
	if err != nil {
		return false
	}
	state, err := p.Status()
	return err == nil && !slices.Contains(state, process.Zombie)
}

func strike(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	bt.Signal(t, pid, signal)
	bt.Eventually(t, "the process is gone", func() bool { return !lives(pid) })
}

// replaceBinary installs a program as a package manager does, by renaming it into place.
func replaceBinary(t *testing.T, path string, program []byte) {
	t.Helper()
	if err := os.WriteFile(path+".new", program, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
}

// ownCopy has b start its keeper from a copy of the binary, and returns the copy's path and bytes.
func ownCopy(t *testing.T, b *bt.Installed) (string, []byte) {
	t.Helper()
	program, err := os.ReadFile(b.Binary)
	if err != nil {
		t.Fatal(err)
	}
	original, path := b.Binary, filepath.Join(t.TempDir(), "berth")
	replaceBinary(t, path, program)
	b.Binary = path
	b.Must("host", "start")
	b.Binary = original
	return path, program
}

func TestAKilledHostIsReplacedUnaskedAndAWaitCarriesOn(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", "echo before; read a; echo after; exit 9")
	b.Must("remount", id, "--generation", "1")
	before, old := row(b, id), hostStatus(b)
	wait := b.Command(t.Context(), "wait", id, "--exit")
	if err := wait.Start(); err != nil {
		t.Fatal(err)
	}
	strike(t, old.PID, syscall.SIGKILL)
	bt.Eventually(t, "there is a new host", func() bool { return hostStatus(b).Running })
	if now, s := row(b, id), hostStatus(b); now.PID != before.PID || now.Budgets != before.Budgets || s.KeeperPID != old.KeeperPID || s.Budgets["host"].Used != 1 {
		t.Errorf("%+v became %+v; %+v", before, now, s.Budgets)
	}
	b.Must("send", id, "--enter")
	if err := wait.Wait(); err != nil || b.Must("read", id, "--all") != "before\n\nafter" || *row(b, id).ExitCode != 9 {
		t.Errorf("wait gave %v, and the screen is %q", err, b.Must("read", id, "--all"))
	}
	if crashes := journalOf(b, api.KindCrash); len(crashes) != 1 || crashes[0].Detail.Part != "host" || !strings.Contains(crashes[0].Detail.Cause, "killed") {
		t.Errorf("the journal has %+v", crashes)
	}
}

func TestFatalErrorsOfHostAndKeeperReachTheJournalWithTheirStacks(t *testing.T) {
	b := bt.Install(t, "")
	b.Must("host", "start")
	strike(t, hostStatus(b).PID, syscall.SIGABRT)
	b.Must("ls")
	s := hostStatus(b)
	strike(t, s.KeeperPID, syscall.SIGABRT)
	bt.Eventually(t, "the host has left too", func() bool { return !lives(s.PID) })
	stacks := map[string]string{}
	for _, e := range journalOf(b, api.KindCrash) {
		stacks[e.Detail.Part] = e.Detail.Stack
	}
	if !strings.Contains(stacks["host"], "RunHost") || !strings.Contains(stacks["keeper"], "RunKeeper") {
		t.Errorf("the stacks are %q", stacks)
	}
}

func TestNewBinariesTakeOverTheOldKeepersTerminals(t *testing.T) {
	b := bt.Install(t, "")
	path, program := ownCopy(t, b)
	id := b.Must("new", "--", "cat")
	before, old := row(b, id), hostStatus(b)
	replaceBinary(t, path, program)
	strike(t, old.PID, syscall.SIGKILL)
	b.Must("send", id, "one")
	if err := os.Remove(path); err != nil { // the next Berth is installed elsewhere
		t.Fatal(err)
	}
	for range 5 {
		b.Must("host", "restart")
	}
	b.Must("send", id, " two")
	b.Must("wait", id, "--text", "one two")
	if s := hostStatus(b); row(b, id).PID != before.PID || s.KeeperPID != old.KeeperPID || s.Budgets["host"].Used != 1 {
		t.Errorf("%+v became %+v", old, s)
	}
}

func TestAHostThatCrashesAtEveryStartGetsThreeTries(t *testing.T) {
	b := bt.Install(t, "")
	path, _ := ownCopy(t, b)
	id := b.Must("new", "--", "cat")
	pid, tries := row(b, id).PID, filepath.Join(b.Dir, "tries")
	replaceBinary(t, path, []byte("#!/bin/sh\necho try >> "+tries+"\necho 'panic: broken build' >&2\nexit 2\n"))
	strike(t, hostStatus(b).PID, syscall.SIGKILL)
	for range 10 {
		if r := b.Run("ls"); r.Code != 3 || !strings.Contains(r.Stderr, "broken build") || !strings.Contains(r.Stderr, "berth host start") {
			t.Fatalf("a client at the cap got %+v", r)
		}
	}
	made, _ := os.ReadFile(tries)
	if s := hostStatus(b); string(made) != "try\ntry\ntry\n" || s.Running || s.Problem == "" || !lives(pid) {
		t.Fatalf("tries %q, status %+v, program alive: %v", made, s, lives(pid))
	}
	reportSays(t, b, "Recoveries: 3 admitted, 1 refused. Crashes: 4.", "the host needed 4 restarts", "Berth gave up")
	b.Must("host", "start")
	if s := hostStatus(b); row(b, id).PID != pid || s.Budgets["host"].Used != 3 || len(journalOf(b, api.KindCrash)) != 4 {
		t.Errorf("after a person's start: %+v", s.Budgets)
	}
}

func TestAKilledKeeperIsAReboot(t *testing.T) {
	b := bt.Install(t, "")
	shell := b.Must("new")
	deaf := b.Must("new", "--", "sh", "-c", "trap '' HUP TERM; echo deaf; while :; do sleep 1; done")
	b.Must("send", shell, "--enter", "echo old-$((1+1))")
	b.Must("wait", shell, "--text", "old-2")
	b.Must("wait", deaf, "--text", "deaf")
	b.Must("remount", shell, "--generation", "1")
	pid, s := row(b, deaf).PID, hostStatus(b)
	strike(t, s.KeeperPID, syscall.SIGKILL)
	bt.Eventually(t, "the host and the programs are gone", func() bool { return !lives(s.PID) && !lives(pid) })
	for _, d := range bt.JSON[[]api.Terminal](b, "ls") {
		if d.Status != api.StatusStopped {
			t.Errorf("after the keeper's death: %+v", d)
		}
	}
	if n := hostStatus(b).Notices; row(b, shell).Budgets.View.Used != 1 || !strings.Contains(b.Must("read", shell), "old-2") || len(n) != 1 || len(n[0].Terminals) != 2 {
		t.Errorf("notices %+v, row %+v", n, row(b, shell))
	}
}

func TestShellsThatDieAheadOfEverythingElseAreStopped(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		b := bt.Install(t, "")
		id := b.Must("new")
		b.Pipe(`["kept"]`, "layout", "set", "-")
		s := hostStatus(b)
		strike(t, row(b, id).PID, syscall.SIGHUP)
		bt.Do(t, b.Client, api.OpWait, api.WaitRequest{Terminal: id, Exit: true})
		bt.Signal(t, s.KeeperPID, signal)
		if s.PID > 1 {
			_ = syscall.Kill(s.PID, signal) // it may have left with its keeper
		}
		bt.Eventually(t, "both are gone", func() bool { return !lives(s.PID) && !lives(s.KeeperPID) })
		if d := row(b, id); d.Status != api.StatusStopped || b.Must("layout", "get") != `["kept"]` {
			t.Errorf("after %v: %+v", signal, d)
		}
	}
}

func TestCloseLeavesNoChildThatIgnoresSignals(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "sh", "-mc", `trap '' HUP TERM; sleep 600 & a=$!; sleep 600 & echo $$ $a $! ready; wait`)
	b.Must("wait", id, "--text", "ready")
	pids := strings.Fields(b.Must("read", id))[:3]
	b.Must("close", id)
	strike(t, hostStatus(b).PID, syscall.SIGKILL) // the keeper sees it through
	for _, text := range pids {
		pid, err := strconv.Atoi(text)
		if err != nil {
			t.Fatal(err)
		}
		bt.Eventually(t, "the child is gone", func() bool { return !lives(pid) })
	}
}

func folderContents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		info, err := d.Info()
		if err == nil {
			data, _ := os.ReadFile(path)
			all[path] = fmt.Sprint(info.ModTime(), string(data))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAFolderFromANewerVersionIsRefusedUntouched(t *testing.T) {
	b := bt.Install(t, "")
	b.Must("new", "--", "cat")
	b.Must("host", "stop")
	db, err := sql.Open("sqlite3", b.Home.DB)
	if err == nil {
		_, err = db.Exec("PRAGMA user_version = 999")
		_ = db.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	before := folderContents(t, b.Home.Dir)
	for _, args := range [][]string{{"ls"}, {"host", "start"}, {"new"}} {
		if r := b.Run(args...); r.Code != 1 || !strings.Contains(r.Stderr, "a newer Berth") {
			t.Errorf("%v gave %+v", args, r)
		}
	}
	if !maps.Equal(before, folderContents(t, b.Home.Dir)) {
		t.Error("the folder was changed")
	}
}

func TestEachCallHappensOnceWhileHostsAreReplaced(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", "stty -echo; echo ready; echo lines $(wc -l)")
	b.Must("wait", id, "--text", "ready")
	done := make(chan bt.Result, 1)
	go func() {
		var r bt.Result
		for i := 0; i < 10 && r.Code == 0; i++ {
			r = b.Run("host", "restart")
		}
		done <- r
	}()
	sent := 0
	for ; len(done) == 0; sent++ {
		if _, err := client.Call(t.Context(), b.Client, api.OpSend, api.SendRequest{Terminal: id, Enter: true}); err != nil {
			t.Errorf("send %d: %v", sent, err)
		}
	}
	b.Must("send", id, "\x04")
	b.Must("wait", id, "--exit")
	if r, got := <-done, b.Must("read", id, "--all"); r.Code != 0 || got != fmt.Sprint("ready\nlines ", sent) {
		t.Errorf("after %d sends it shows %q; host restart gave %+v", sent, got, r)
	}
}

func TestAHungHostIsNamedAndReplaced(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	pid, old := row(b, id).PID, hostStatus(b)
	bt.Signal(t, old.PID, syscall.SIGSTOP)
	if s := hostStatus(b); s.Running || !strings.Contains(s.Problem, "does not answer") {
		t.Errorf("the status is %+v", s)
	}
	if b.Must("host", "restart"); row(b, id).PID != pid || lives(old.PID) {
		t.Errorf("after the restart: %+v", row(b, id))
	}
	reportSays(t, b, "Recoveries: 0 admitted, 0 refused. Crashes: 1.", "the host crashed (hung)")
}
