//go:build unix

package agents

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// holders returns the files under dir that hold text, also within a zip file.
func holders(t *testing.T, dir, text string) (found []string) {
	t.Helper()
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // a file may go meanwhile
		}
		data, _ := os.ReadFile(path)
		if z, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
			for _, f := range z.File {
				if r, err := f.Open(); err == nil {
					inside, _ := io.ReadAll(r)
					data = append(data, inside...)
				}
			}
		}
		if bytes.Contains(data, []byte(text)) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func TestAClosedAgentIsSearchedReadAndReopened(t *testing.T) {
	b := install(t, "", `echo "with: $*" | tr ' ' '\n' | tail -n 2 | xargs; echo "a line of output"
		echo '{"hook_event_name":"UserPromptSubmit","session_id":"abc","prompt":"find the leak"}' | berth hook claude
		echo '{"hook_event_name":"Stop","last_assistant_message":"It is in the pool."}' | berth hook claude; cat`)
	id := b.Must("new", "--agent", "claude", "--name", "leak")
	reaches(b, id, api.StateDone)
	b.Must("delegate", id, "an unread message")
	equal(t, "a turn, without the flag", b.Run("search", "the pool").Stdout, "")
	equal(t, "an open terminal's turn", b.Must("search", "the pool", "--history"), id+":turn 1:It is in the pool.")
	b.Must("close", id)
	killHost(t, b)

	closed := bt.JSON[[]api.Closed](b, "history")[0]
	equal(t, "listed", fmt.Sprintln(closed.ID, closed.Name, closed.Agent, closed.Resumable), id+" leak claude true\n")
	for text, want := range map[string]string{
		"LINE OF": "2:a line of output", "pool": "turn 1:It is in the pool.", "unread": "message 1:an unread message",
	} {
		equal(t, text, b.Must("search", "-i", text, "--history"), id+":"+want)
		equal(t, "read", strings.Contains(b.Must("history", "read", "leak"), want[strings.Index(want, ":")+1:]), true)
	}
	again := b.Must("history", "reopen", id)
	shows(b, again, "--resume abc")
	equal(t, "its old output", strings.Contains(b.Must("read", again, "--all"), "--session-id"), true)
	equal(t, "its old turn", strings.HasPrefix(turnsOf(b, again), "find the leak/ok/It is in the pool.;"), true)
	equal(t, "reopening it twice", b.Run("history", "reopen", id).Code, 1)
	equal(t, "terminals", len(bt.JSON[[]api.Terminal](b, "ls")), 1)
}

func TestAnAgentWhoseFolderHasGoneStaysInTheHistory(t *testing.T) {
	b := install(t, "", `echo '{"hook_event_name":"UserPromptSubmit","session_id":"abc"}' | berth hook claude; echo begun; cat`)
	dir := t.TempDir()
	id := b.Must("new", "--agent", "claude", "--cwd", dir)
	shows(b, id, "begun")
	b.Must("close", id)
	equal(t, "removed", os.Remove(dir), nil)
	equal(t, "the cause", strings.Contains(b.Run("history", "reopen", id).Stderr, "does not exist"), true)
	equal(t, "its outcome", bt.JSON[[]api.Closed](b, "history")[0].Outcome, api.OutcomeInterrupted)
	equal(t, "made again", os.Mkdir(dir, 0o700), nil)
	b.Must("history", "reopen", id)
}

func TestForgettingRemovesTheBytes(t *testing.T) {
	for name, forget := range map[string]func(*bt.Installed, string){
		"at close": func(b *bt.Installed, id string) { b.Must("close", id, "--forget") },
		"later":    func(b *bt.Installed, id string) { b.Must("close", id); b.Must("history", "forget", id) },
	} {
		t.Run(name, func(t *testing.T) {
			b, secret := bt.Install(t, ""), rand.Text()
			id := b.Must("new", "--", "cat")
			b.Must("send", id, "--enter", secret)
			shows(b, id, secret)
			b.Must("state", "working", "--from", id, "--text", secret)
			b.Must("queue", "add", id, secret)
			b.Must("delegate", id, secret)
			if len(holders(t, b.Home.Dir, secret)) == 0 {
				t.Fatal("it was never stored")
			}
			forget(b, id)
			equal(t, "held by", fmt.Sprint(holders(t, b.Home.Dir, secret)), "[]")
			equal(t, "history", len(bt.JSON[[]api.Closed](b, "history")), 0)
		})
	}
}

func TestABundleHoldsNothingOfTheHistory(t *testing.T) {
	b, secret, out := bt.Install(t, ""), rand.Text(), t.TempDir()
	for _, closes := range []bool{true, false} {
		id := b.Must("new", "--name", secret+fmt.Sprint(closes), "--", "sh", "-c", "berth state done --text "+secret+"; echo "+secret+"; cat")
		shows(b, id, secret)
		b.Must("queue", "add", id, secret)
		if closes {
			b.Must("close", id)
		}
	}
	b.Must("diagnostics", "export", "--output", filepath.Join(out, "bundle.zip"))
	equal(t, "a bundle", len(holders(t, out, "terminal.closed")), 1)
	equal(t, "held by", fmt.Sprint(holders(t, out, secret)), "[]")
}

func (w world) closedIDs() (ids string) {
	for _, closed := range bt.Do(w.t, w.Client, api.OpHistory, api.None{}) {
		ids += closed.ID
	}
	return ids
}

func TestTheHistoryIsBounded(t *testing.T) {
	w := start(t, "[history]\nmax_age = '10h'\nmax_size = '1MB'")
	fill := func() { // about 400 kB, as it is kept both as text and as a screen
		id := bt.Script(t, w.Client, "head -c 150000 /dev/urandom | base64; echo end; cat").ID
		bt.WaitText(t, w.Client, id, "\nend")
		w.close(id)
		w.Clock.Advance(time.Hour)
	}
	fill()
	fill()
	fill()
	equal(t, "by size", w.closedIDs(), "32")
	w.RestartHost()
	w.Clock.Advance(8 * time.Hour)
	equal(t, "by age", w.closedIDs(), "3")
	w.set("terminal.persist_output", "false")
	w.close(w.plain())
	bt.Eventually(t, "nothing is kept", func() bool {
		files, _ := os.ReadDir(w.Home.History)
		return len(files) == 0 && w.closedIDs() == ""
	})
}

func TestADamagedArchiveCostsOnlyItself(t *testing.T) {
	w := start(t, "")
	for range 2 {
		id := bt.Script(t, w.Client, "echo needle; cat").ID
		bt.WaitText(t, w.Client, id, "needle")
		w.close(id)
	}
	file := filepath.Join(w.Home.History, "2.zip")
	if err := cmp.Or(os.Truncate(file, 100), os.Chtimes(file, time.Time{}, w.Clock.Now())); err != nil {
		t.Fatal(err)
	}
	w.RestartHost()
	hits := bt.Do(t, w.Client, api.OpHistorySearch, api.HistorySearchRequest{SearchRequest: api.SearchRequest{Text: "needle"}})
	equal(t, "hits", len(hits.Matches), 1)
	if _, err := bt.Try(w.Client, api.OpHistoryReopen, api.ReopenRequest{Terminal: "2"}); err == nil {
		t.Error("it was reopened")
	}
	bt.Do(t, w.Client, api.OpHistoryForget, api.Ref{Terminal: "2"})
	equal(t, "left", w.closedIDs(), "1")
}

func TestAReopenedCommandIsNotRunAgain(t *testing.T) {
	w := start(t, "")
	id := bt.Script(t, w.Client, "echo deployed; cat").ID
	bt.WaitText(t, w.Client, id, "deployed")
	w.close(id)
	again := bt.Do(t, w.Client, api.OpHistoryReopen, api.ReopenRequest{Terminal: id})
	equal(t, "status", again.Status, api.StatusStopped)
	bt.WaitText(t, w.Client, again.ID, "deployed")
}
