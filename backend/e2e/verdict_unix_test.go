//go:build unix

package e2e

import (
	"database/sql"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// reportSays checks the text and the page of a new bundle.
func reportSays(t *testing.T, b *bt.Installed, totals string, verdicts ...string) {
	t.Helper()
	files, shown := exportBundle(t, b)
	if !strings.Contains(shown, totals) {
		t.Errorf("the totals are not %q:\n%s", totals, shown)
	}
	for _, want := range verdicts {
		if !strings.Contains(shown, want) || !strings.Contains(files["report.html"], want) {
			t.Errorf("%q is missing from the report, or from:\n%s", want, shown)
		}
	}
}

func journaled(b *bt.Installed, kind api.Kind) (count int) {
	for _, e := range journalOf(b, kind) {
		count += e.Count
	}
	return count
}

func TestTheReportCountsACrashLoopWithAndWithoutAHost(t *testing.T) {
	b := bt.Install(t, "[recovery.host]\nwindow = \"1h\"\n")
	b.Must("new", "--", "cat")
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGKILL} {
		b.Must("ls")
		strike(t, hostStatus(b).PID, signal)
	}
	for range 5 { // a client that is turned away is no further decision
		if r := b.Run("ls"); r.Code != 3 {
			t.Fatalf("at the cap, ls gave %+v", r)
		}
	}
	check := func() {
		t.Helper()
		reportSays(t, b, "Recoveries: 3 admitted, 1 refused. Crashes: 4. Other faults: 0.", "the host needed 4 restarts",
			"reasons killed ×3, terminated ×1; 3 were admitted, and then Berth gave up", "(signal: killed ×3, signal: terminated ×1)")
	}
	check()
	b.Must("host", "start")
	check()
	if admitted, refused := journaled(b, api.KindHostAdmitted), journaled(b, api.KindHostRefused); admitted != 3 || refused != 1 {
		t.Errorf("the journal has %d admitted and %d refused", admitted, refused)
	}
}

func TestTheReportNamesALockedDatabase(t *testing.T) {
	t.Parallel() // each start waits five seconds for the lock
	b := bt.Install(t, "[recovery.host]\nwindow = \"1h\"\n")
	b.Must("new", "--", "cat")
	db, err := sql.Open("sqlite3", b.Home.DB)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	lock, err := db.Begin()
	if err == nil {
		_, err = lock.Exec("UPDATE journal SET count = count")
	}
	if err != nil {
		t.Fatal(err)
	}
	if r := b.Run("host", "restart"); r.Code != 1 || !strings.Contains(r.Stderr, "locked") {
		t.Errorf("the restart gave %+v", r)
	}
	bt.Eventually(t, "the keeper gives up", func() bool { return b.Run("ls").Code == 3 })
	check := func() {
		t.Helper()
		reportSays(t, b, "Recoveries: 3 admitted, 1 refused. Crashes: 0.", "the host failed to start 4 times",
			"(another program had locked the database)", "Berth gave up", "the host was restarted on request")
	}
	check()
	_ = lock.Rollback()
	b.Must("host", "start")
	check()
	if failed := journaled(b, api.KindHostFailed); failed != 4 {
		t.Errorf("the journal has %d failed starts", failed)
	}
}

func TestWhatAPersonChoseIsNoFault(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	b.Must("host", "restart")
	b.Must("host", "restart")
	b.Must("host", "stop")
	for range 2 { // without a host, and with the one that finds the terminal stopped
		reportSays(t, b, "No recovery was asked for, and no crash is recorded.",
			"the host was restarted on request 2 times", "the host was stopped on request")
		b.Must("restart", id)
	}

	b.Must("new", "--", "cat")
	s := hostStatus(b)
	strike(t, s.KeeperPID, syscall.SIGKILL)
	bt.Eventually(t, "the host has left too", func() bool { return !lives(s.PID) })
	b.Must("ls")
	reportSays(t, b, "Crashes: 1. Other faults: 2.", "2 terminals ended with the machine or the keeper")
}

func TestEachPageErrorIsCounted(t *testing.T) {
	b := bt.Install(t, "")
	b.Must("host", "start")
	for _, repeats := range []int{0, 9, 13} {
		bt.Do(t, b.Client, api.OpPageError, api.PageError{Name: "TypeError", Repeats: repeats})
	}
	reportSays(t, b, "Crashes: 25.", "the page crashed 25 times")
}
