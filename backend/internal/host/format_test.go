package host_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/archive"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

var writeFormat = flag.Bool("write-format", false, "write testdata/format-N for a format that has no folder yet")

// contents is all that a user can get out of a data folder.
func (r *rig) contents(withTask bool) (all map[string]any) {
	rows := bt.Do(r.t, r.Client, api.OpList, api.None{})
	output, queues, history := map[string]string{}, map[string][]api.Prompt{}, map[string]api.ClosedText{}
	for _, d := range rows {
		output[d.ID], queues[d.ID] = r.read(d.ID), bt.Do(r.t, r.Client, api.OpQueue, api.Ref{Terminal: d.ID})
	}
	for _, closed := range bt.Do(r.t, r.Client, api.OpHistory, api.None{}) {
		history[closed.ID] = bt.Do(r.t, r.Client, api.OpHistoryRead, api.HistoryRequest{Terminal: closed.ID})
	}
	parts := map[string]any{
		"terminals": rows, "output": output, "queues": queues, "history": history,
		"turns":     bt.Do(r.t, r.Client, api.OpTurns, api.TurnsRequest{}),
		"layout":    bt.Do(r.t, r.Client, api.OpGetLayout, api.None{}),
		"journal":   bt.Do(r.t, r.Client, api.OpJournal, api.JournalRequest{Terminal: "1"}),
		"approvals": bt.Do(r.t, r.Client, api.OpApprovals, api.ApprovalsRequest{All: true}),
		"messages":  bt.Do(r.t, r.Client, api.OpMessages, api.MessagesRequest{}),
		"budgets":   bt.Do(r.t, r.Client, api.OpStatus, api.None{}).Budgets,
	}
	parts["abroad"] = r.machineContents()
	if withTask {
		parts["task"] = r.taskContents()
	}
	data, _ := json.Marshal(parts)
	_ = json.Unmarshal([]byte(strings.ReplaceAll(string(data), r.top(), sampleTop)), &all)
	return all
}

// missing names the first part of want that got lacks. Later releases may add fields.
func missing(path string, want, got any) string {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key := range want {
			if diff := missing(path+"."+key, want[key], got[key]); diff != "" {
				return diff
			}
		}
		return ""
	case []any:
		if got, _ := got.([]any); len(got) == len(want) {
			for i := range want {
				if diff := missing(fmt.Sprintf("%s[%d]", path, i), want[i], got[i]); diff != "" {
					return diff
				}
			}
			return ""
		}
	default:
		if reflect.DeepEqual(want, got) {
			return ""
		}
	}
	return fmt.Sprintf("%s is %v, want %v", path, got, want)
}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	newest := filepath.Join("testdata", fmt.Sprint("format-", store.Format()))
	if _, err := os.Stat(newest); err != nil {
		if !*writeFormat {
			t.Fatalf("this format has no folder: run this test with -write-format, and commit %s", newest)
		}
		writeSampleFolder(t, newest)
	}
	folders, _ := filepath.Glob(filepath.Join("testdata", "format-*"))
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := &rig{Berth: bt.Prepare(t, ""), t: t}
			var want map[string]any
			data, err := os.ReadFile(filepath.Join(folder, "contents.json"))
			if err == nil {
				err = json.Unmarshal(data, &want)
			}
			if err == nil {
				err = os.CopyFS(r.Home.Dir, os.DirFS(filepath.Join(folder, "data")))
			}
			_, withTask := want["task"]
			if err == nil && withTask {
				bt.NeedUnix(t)
				replaceInDatabase(t, r.Home.DB, sampleTop, r.top())
				err = unpackWork(filepath.Join(folder, sampleWork), r.top())
			}
			if err != nil {
				t.Fatal(err)
			}
			r.StartHost()
			if diff := missing("", want, r.contents(withTask)); diff != "" {
				t.Error(diff)
			}
			for _, kind := range []api.NoticeKind{api.NoticeDamaged, api.NoticeOutput, api.NoticeConfig} {
				if n := r.notice(kind); n.Text != "" {
					t.Error(n.Text)
				}
			}
			if d := r.remount("build"); d.Refusal != api.RefusalCooldown {
				t.Errorf("the stored attempt gave %+v", d)
			}
			open, _ := want["output"].(map[string]any)
			// Every sample has closed one terminal.
			if id := r.terminal(""); id != fmt.Sprint(len(open)+2) {
				t.Errorf("the next id is %s, which a closed terminal had or skips one", id)
			}
			if withTask {
				r.expectUndoRestores()
			}
		})
	}
}

func writeSampleFolder(t *testing.T, folder string) {
	r := newRig(t, "# Kept as it is.\n[terminal]\nscrollback = 500\n")
	r.Binary = bt.Binary(t) // for the other machine
	r.Reboot()
	start := func(name, script string) string {
		return bt.Do(t, r.Client, api.OpNew, api.NewRequest{Name: name, Cwd: "/", Cols: 40, Rows: 5, Command: []string{"sh", "-c", script}}).ID
	}
	// Enough output to be compacted, and then some more, so that both kinds of record are there.
	build := start("build", `awk 'BEGIN { for (i = 0; i < 300000; i++) printf "\033[m" }'; seq 8; printf '\033]0;a title\007\033[1;32mgrün 漢字\033[m\n'; read a; echo later; cat`)
	bt.WaitText(t, r.Client, build, "漢字")
	bt.Eventually(t, "the file is compacted", func() bool {
		info, err := os.Stat(filepath.Join(r.Home.Output, build+".out"))
		return err == nil && info.Size() < 4096
	})
	r.press(build, "\n")
	bt.WaitText(t, r.Client, build, "later")
	tests := start("tests", "read a; echo failed; exit 3")
	closed := start("closed", "echo bye; cat")
	bt.WaitText(t, r.Client, closed, "bye")
	for _, id := range []string{build, closed} {
		bt.Do(t, r.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateWorking, Text: "Build it"})
		bt.Do(t, r.Client, api.OpQueueAdd, api.QueueRequest{Terminal: id, Text: "Ship it"})
		bt.Do(t, r.Client, api.OpSetState, api.StateRequest{From: id, State: api.StateDone, Text: "It fails", Outcome: api.OutcomeFailed})
	}
	bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: closed})
	r.remount(build)
	r.remount(build)
	bt.Do(t, r.Client, api.OpReload, api.ReloadRequest{Reason: api.ReasonRendererHung})
	r.layout(build, tests)
	card := bt.Do(t, r.Client, api.OpAsk, api.AskRequest{From: build, Text: "Deploy?", Key: "deploy"})
	bt.Do(t, r.Client, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: true})
	bt.Do(t, r.Client, api.OpDelegate, api.DelegateRequest{From: build, To: tests, Text: "Run them"})
	bt.Do(t, r.Client, api.OpReply, api.ReplyRequest{From: tests, Text: "One fails"})
	bt.Do(t, r.Client, api.OpDelegate, api.DelegateRequest{To: build, Text: "Mend it"})
	r.press(tests, "\n")
	r.exit(tests)
	r.doSampleTask()
	r.addSampleMachine(build)
	bt.Eventually(t, "the title is known", func() bool { return r.show(build).Title == "a title" })
	r.Reboot()
	want, _ := json.MarshalIndent(r.contents(true), "", " ")
	r.Shutdown(keeper.LeaveStop)

	// The sample must not name the machine that wrote it.
	replaceInDatabase(t, r.Home.DB, r.top(), sampleTop)
	db, err := sql.Open("sqlite3", r.Home.DB)
	if err == nil {
		_, err = db.Exec("UPDATE terminals SET path = '/usr/bin:/bin'; VACUUM")
		_ = db.Close()
	}
	if err == nil {
		err = dropPath(filepath.Join(r.Home.History, closed+".zip"))
	}
	files := map[string][]byte{"contents.json": append(want, '\n')}
	if err == nil {
		files[sampleWork], err = packWork(r.top(), "shop", "berth/worktrees")
	}
	for _, name := range strings.Fields("berth.db config.toml output/1.out output/2.out output/4.out output/5.out history/3.zip") {
		if err == nil {
			files["data/"+name], err = os.ReadFile(filepath.Join(r.Home.Dir, name))
		}
	}
	for name, data := range files {
		if err == nil {
			err = writeWithFolders(filepath.Join(folder, name), data)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func dropPath(file string) error {
	f, err := archive.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	var text strings.Builder
	summary, noSummary := f.Summary()
	talk, noTalk := f.Talk()
	output, noOutput := f.Output()
	noText := f.EachLine(func(line []byte) { fmt.Fprintf(&text, "%s\n", line) })
	talk.Row.Path = "/usr/bin:/bin"
	_, err = archive.Write(file, summary, talk, text.String(), output)
	return errors.Join(noSummary, noTalk, noOutput, noText, err)
}
