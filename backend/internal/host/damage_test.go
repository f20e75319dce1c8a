package host_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	bt "berth/backend/internal/testkit/berthtest"
)

func spoil(t *testing.T, path string, change func([]byte) []byte) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		data = change(data)
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestADamagedDatabaseIsSetAsideAndProgramsGetTheirRowsBack(t *testing.T) {
	for name, change := range map[string]func([]byte) []byte{
		"garbage":   func([]byte) []byte { return bytes.Repeat([]byte("garbage "), 1000) },
		"empty":     func([]byte) []byte { return []byte{} },
		"cut short": func(db []byte) []byte { return db[:5000] },
		"bad pages": func(db []byte) []byte { return append(db[:4096], bytes.Repeat([]byte{0xAB}, len(db)-4096)...) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "")
			old := bt.Script(t, r.Client, "echo history").ID
			r.exit(old)
			r.Reboot()
			running := bt.Script(t, r.Client, "echo before; cat")
			bt.Do(t, r.Client, api.OpRename, api.RenameRequest{Terminal: running.ID, Name: "agent"})
			bt.WaitText(t, r.Client, running.ID, "before")
			r.StopHost(keeper.LeaveRestart)
			damaged := spoil(t, r.Home.DB, change)

			r.StartHost()
			if d := r.show("agent"); d.ID != running.ID || d.PID != running.PID || d.Status != api.StatusRunning || d.Command[0] != "sh" {
				t.Errorf("the running program's row is %+v", d)
			}
			if r.read(running.ID) != "before\n" || r.read(old) != "history\n" {
				t.Errorf("output was lost: %q, %q", r.read(running.ID), r.read(old))
			}
			if next := r.terminal(""); next != "3" || !r.remount("agent").Admitted {
				t.Errorf("the next id is %s", next)
			}
			r.RestartHost()
			aside, _ := filepath.Glob(r.Home.DB + ".damaged-*[0-9]")
			if len(aside) != 1 || !strings.Contains(r.notice(api.NoticeDamaged).Text, aside[0]) {
				t.Fatalf("set aside %v, told %+v", aside, r.notice(api.NoticeDamaged))
			}
			if kept, _ := os.ReadFile(aside[0]); !bytes.Equal(kept, damaged) {
				t.Error("the damaged file was changed")
			}
		})
	}
}

func TestWhatCanBeReadOfADatabaseIsKept(t *testing.T) {
	r := newRig(t, "[recovery.view]\nmax = 1000\nwindow = \"1000h\"\n")
	id := r.terminal("kept")
	for range 300 {
		bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: r.show(id).Generation, Reason: "marker-marker"})
		r.Clock.Advance(time.Minute)
	}
	r.layout(id)
	r.Shutdown(keeper.LeaveStop)
	spoil(t, r.Home.DB, func(db []byte) []byte {
		page := bytes.Index(db, []byte(`"generation":150}`)) / 4096 * 4096
		copy(db[page:], bytes.Repeat([]byte{0xAB}, 4096))
		return db
	})
	r.StartHost()
	entries, _ := r.entries(api.KindRemountAdmitted)
	d, layout := r.show("kept"), bt.Do(t, r.Client, api.OpGetLayout, api.None{})
	if d.Generation != 301 || d.Budgets.View.Used != 300 || !strings.Contains(string(layout), id) || r.notice(api.NoticeDamaged).Text == "" {
		t.Errorf("row %+v, layout %s", d, layout)
	}
	if len(entries) < 240 || len(entries) >= 300 || entries[len(entries)-1].Detail.Generation != 301 {
		t.Errorf("%d of 300 entries were kept around one bad page", len(entries))
	}
}

func TestALockedDatabaseIsWaitedForAndThenExplained(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	db, err := sql.Open("sqlite3", r.Home.DB+"?_txlock=exclusive")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	lock, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	if d := r.remount(id); d.Refusal != api.RefusalStorage || d.Generation != 1 {
		t.Errorf("a remount that can't be stored gave %+v", d)
	}
	r.StopHost(keeper.LeaveRestart)
	if err := r.TryHost(); err == nil || !strings.Contains(err.Error(), "another program has kept it locked") {
		t.Fatalf("got %v", err)
	}
	release := time.AfterFunc(time.Second, func() { _ = lock.Rollback() })
	defer release.Stop()
	r.StartHost()
	if aside, _ := filepath.Glob(r.Home.DB + ".damaged*"); aside != nil || r.show(id).Status != api.StatusRunning || !r.remount(id).Admitted {
		t.Errorf("set aside %v, row %+v", aside, r.show(id))
	}
}

func TestATornOutputFileKeepsWhatCanBeRead(t *testing.T) {
	for name, c := range map[string]struct {
		change func([]byte) []byte
		want   []string
	}{
		"cut short":     {func(f []byte) []byte { return f[:bytes.Index(f, []byte("got c"))+3] }, []string{"got a", "got b"}},
		"garbage added": {func(f []byte) []byte { return append(f, bytes.Repeat([]byte{7}, 100)...) }, []string{"got a", "got c"}},
		"a bad middle":  {func(f []byte) []byte { return bytes.Replace(f, []byte("got b"), []byte("XXXXX"), 1) }, []string{"got a", "got c"}},
		"all garbage":   {func([]byte) []byte { return bytes.Repeat([]byte("?"), 500) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "")
			id := bt.Script(t, r.Client, "stty -echo; echo ready; while read a; do echo got $a; done").ID
			bt.WaitText(t, r.Client, id, "ready")
			for _, line := range []string{"a", "b", "c"} {
				r.press(id, line+"\n")
				bt.WaitText(t, r.Client, id, "got "+line)
			}
			r.StopHost(keeper.LeaveRestart)
			path := filepath.Join(r.Home.Output, id+".out")
			damaged := spoil(t, path, c.change)
			r.StartHost()
			r.press(id, "d\n")
			bt.WaitText(t, r.Client, id, "got d")
			bt.Eventually(t, "the user is told", func() bool { return r.notice(api.NoticeOutput).Text != "" })
			r.Reboot()
			text := r.read(id)
			for _, want := range append(c.want, "got d") {
				if strings.Count(text, want) != 1 || strings.Contains(text, "XXXXX") {
					t.Errorf("want %q once in %q", want, text)
				}
			}
			if kept, _ := os.ReadFile(path + ".damaged"); !bytes.Equal(kept, damaged) {
				t.Error("the damaged file was not set aside whole")
			}
		})
	}
}

func TestAFloodKeepsItsFileBoundedAndItsScrollbackWhole(t *testing.T) {
	r := newRig(t, "[terminal]\nscrollback = 1000\n")
	const lines = 400_000 // of 100 bytes: more than the bound
	id := bt.Script(t, r.Client, fmt.Sprintf("seq -f '%%099.0f' 1 %d", lines)).ID
	var largest int64
	bt.Eventually(t, "the flood is over", func() bool {
		if info, err := os.Stat(filepath.Join(r.Home.Output, id+".out")); err == nil {
			largest = max(largest, info.Size())
		}
		return r.show(id).Status == api.StatusExited
	})
	before := r.read(id)
	r.Reboot()
	if after := r.read(id); after != before || !strings.HasSuffix(after, fmt.Sprintf("%099d\n", lines)) || largest > 33<<20 {
		t.Errorf("the file reached %d bytes; %d bytes of text became %d", largest, len(before), len(after))
	}
}
