//go:build unix

package review

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestATurnIsShownUndoneAndBroughtBack(t *testing.T) {
	d := newDesk(t)
	good := d.turn("file", "good\n", "caf\xe9.txt", "\x00\xff")
	bad := d.turn("file", "bad\n")
	d.write("mine", "the person's\n")
	d.git("gc", "--prune=now")
	d.Must("host", "restart")
	if !slices.Equal(good.Files, []string{`"caf\xe9.txt"`, "file"}) {
		t.Errorf("the turn changed %q", good.Files)
	}

	other := bt.Repository(t)
	apply := exec.Command("git", "-C", other, "apply")
	apply.Stdin = strings.NewReader(d.Run("turn", "diff", good.ID).Stdout)
	out, err := apply.CombinedOutput()
	if data, _ := os.ReadFile(filepath.Join(other, "caf\xe9.txt")); err != nil || string(data) != "\x00\xff" {
		t.Errorf("the patch does not apply: %v: %s", err, out)
	}

	if r := d.Run("turn", "undo", good.ID); r.Code != 3 || !strings.Contains(r.Stderr, "  file") || d.read("file") != "bad\n" || d.read("caf\xe9.txt") == "" {
		t.Errorf("an undo under a later change: %+v", r)
	}
	for range 2 {
		d.Must("turn", "undo", bad.ID)
	}
	if d.read("file") != "good\n" || d.read("mine") == "" || d.lastTurn(d.id).Checkpoint.UndoneBy == "" {
		t.Errorf("after the undo, the file is %q", d.read("file"))
	}
	d.Must("turn", "redo", bad.ID)
	if r := d.Run("turn", "redo", bad.ID); d.read("file") != "bad\n" || r.Code != 3 {
		t.Errorf("after the redo, the file is %q, and another gives %+v", d.read("file"), r)
	}
	if r := d.Run("turn", "undo", "999"); r.Code != 1 || !strings.Contains(r.Stderr, "no turn") {
		t.Errorf("an unknown turn: %+v", r)
	}
}

func TestATurnThatRunsHasADiffButNoUndo(t *testing.T) {
	d := newDesk(t)
	d.say(d.id, "working")
	d.write("file", "half\n")
	id := d.lastTurn(d.id).ID
	if r := d.Run("turn", "undo", id); r.Code != 3 || !strings.Contains(d.Must("turn", "diff", id), "+half") {
		t.Errorf("%+v", r)
	}
}

func TestASlowCheckpointLetsTheAgentGoAndTheTurnSaysSo(t *testing.T) {
	d := newDesk(t)
	d.git("config", "filter.slow.clean", "sleep 20")
	d.write(".gitattributes", "*.bin filter=slow\n", "a.bin", "x")
	d.Must("project", "trust")
	turn := d.turn("file", "edited\n")
	// The agent goes on at the deadline, even if the reason is not stored by then.
	bt.Eventually(t, "the turn says why", func() bool { return d.lastTurn(d.id).Checkpoint.Missing == api.MissingSlow })
	if r := d.Run("turn", "undo", turn.ID); r.Code != 3 || !strings.Contains(r.Stderr, "no checkpoint") {
		t.Errorf("its undo: %+v", r)
	}
}

func TestTurnsThatOverlapInAFolderSaySo(t *testing.T) {
	d := newDesk(t)
	other := d.Must("new", "--", "cat")
	alone := d.turn("file", "alone\n")
	d.say(other, "working")
	shared := d.turn("file", "shared\n")
	d.say(other, "done")
	if alone.Checkpoint.Shared || !shared.Checkpoint.Shared || !d.lastTurn(other).Checkpoint.Shared ||
		!strings.Contains(d.Run("turn", "diff", shared.ID).Stderr, "the folder's") {
		t.Errorf("alone: %+v, shared: %+v", alone.Checkpoint, shared.Checkpoint)
	}
}

func TestACheckpointLivesAsLongAsItsTurn(t *testing.T) {
	d := newDesk(t)
	first := d.turn("file", "first\n")
	d.say(d.id, "working")
	d.write("file", "cut short\n")
	d.Must("close", d.id)
	d.Must("host", "restart")
	if !strings.Contains(d.Must("turn", "diff", first.ID), "+first") {
		t.Error("a closed terminal's turn has lost its diff")
	}
	id := do(d, api.OpHistoryReopen, api.ReopenRequest{Terminal: d.id}).ID
	undone := do(d, api.OpUndoTurn, api.UndoRequest{ID: d.lastTurn(id).ID})
	if d.read("file") != "first\n" {
		t.Errorf("undoing a reopened turn gave %q", d.read("file"))
	}
	d.Must("close", id, "--forget")
	d.git("gc", "--prune=now")
	do(d, api.OpRestore, api.UndoRequest{ID: undone.ID})
	if d.read("file") != "cut short\n" {
		t.Errorf("the undo went with its turn: %q", d.read("file"))
	}

	d = newDesk(t)
	d.turn("file", "first\n")
	d.Must("close", d.id)
	d.Must("history", "forget", d.id)
	d.expectNoRefs()
}

func TestASecondUndoLeavesALaterTurnThatDidTheSame(t *testing.T) {
	d := newDesk(t)
	first := d.turn("file", "two\n")
	d.Must("turn", "undo", first.ID)
	d.turn("file", "two\n")
	if r := d.Run("turn", "undo", first.ID); r.Code != 3 || !strings.Contains(r.Stderr, "undone already") || d.read("file") != "two\n" {
		t.Errorf("the file is %q, after %+v", d.read("file"), r)
	}
}

func TestATurnIsOfTheFolderThatItsProgramHasJustEntered(t *testing.T) {
	d := newDesk(t)
	other := bt.Repository(t)
	id := d.Must("new", "--", "sh", "-c", `cd "$0"; berth state working; echo bad >file; berth state done`, other)
	d.Must("wait", id, "--exit")
	d.Must("turn", "undo", d.lastTurn(id).ID)
	if data, _ := os.ReadFile(filepath.Join(other, "file")); string(data) != "one\n" {
		t.Errorf("the file is %q", data)
	}
}

func TestUndoAndRedoKeepLineEndingsThatGitConverts(t *testing.T) {
	for _, setting := range []string{"true", "input", "text=auto", "text eol=crlf"} {
		t.Run(setting, func(t *testing.T) {
			d := newDesk(t)
			if strings.HasPrefix(setting, "text") {
				d.write(".gitattributes", "* "+setting+"\n")
			} else {
				d.git("config", "core.autocrlf", setting)
			}
			const lf, crlf, mixed, long = "a\nb\n", "a\r\nb\r\n", "a\r\nb\n", "1\n2\n3\n4\n5\n"
			committed := []string{"lf", lf, "crlf", crlf, "deleted-lf", lf, "deleted-crlf", crlf, "long", long}
			d.write(committed...)
			d.git("add", "-A")
			d.git("commit", "-qm", "Files")
			uncommitted := []string{"new-lf", lf, "new-crlf", crlf, "new \"mixed\"\n", mixed}
			d.write(uncommitted...)
			after := []string{"lf", "x\r\n", "crlf", "x\n", "new-lf", "x\r\n", "new-crlf", "x\n", "new \"mixed\"\n", "x\ny\r\n", "long", "x" + long}
			d.say(d.id, "working")
			d.write(after...)
			for _, name := range []string{"deleted-lf", "deleted-crlf"} {
				_ = os.Remove(filepath.Join(d.root, name)) // the turn's count tells
			}
			d.say(d.id, "done")
			turn := d.lastTurn(d.id)
			d.write("long", "x"+long+"later\n")
			d.git("gc", "-q", "--prune=now")
			expect := func(files ...string) {
				t.Helper()
				for f := range slices.Chunk(files, 2) {
					if got := d.read(f[0]); got != f[1] || len(turn.Files) != 8 {
						t.Errorf("of %d files, %q is %q, not %q", len(turn.Files), f[0], got, f[1])
					}
				}
			}
			d.Must("turn", "undo", turn.ID)
			expect(slices.Concat(committed[:8], uncommitted, []string{"long", long + "later\n"})...)
			d.Must("turn", "redo", turn.ID)
			expect(after[:10]...)
		})
	}
}

func TestAnAgentAsksBeforeItUndoes(t *testing.T) {
	d := newDesk(t)
	turn := d.turn("file", "bad\n")
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\nberth turn undo "+turn.ID+"\nexec cat\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	agent := do(d, api.OpNew, api.NewRequest{Agent: "claude", Path: bin, Cwd: d.root}).ID
	var cards []api.Approval
	bt.Eventually(t, "a card is up", func() bool {
		cards = do(d, api.OpApprovals, api.ApprovalsRequest{})
		return len(cards) == 1
	})
	if d.read("file") != "bad\n" || !strings.Contains(cards[0].Text, "file") {
		t.Errorf("before any answer to %q, the file is %q", cards[0].Text, d.read("file"))
	}
	d.Must("approve", cards[0].ID)
	bt.WaitText(t, d.Client, agent, "changed")
	if d.read("file") != "one\n" {
		t.Errorf("the file is %q", d.read("file"))
	}
}

func TestAnUndoIsWholeOrNotBegunWheneverTheHostIsKilled(t *testing.T) {
	d := newDesk(t)
	const count = 150
	files := func(text string) (all []string) {
		for i := range count {
			all = append(all, fmt.Sprintf("%s/%d", text, i), text, fmt.Sprint("both/", i), text)
		}
		return all
	}
	d.write(files("old")...)
	d.say(d.id, "working")
	d.write(files("new")...)
	_ = os.RemoveAll(filepath.Join(d.root, "old"))
	d.say(d.id, "done")
	turn := d.lastTurn(d.id).ID
	version := func() string {
		text := d.read("both/0")
		all, other := files(text), map[string]string{"old": "new", "new": "old"}[text]
		for i := 0; i < len(all); i += 2 {
			if d.read(all[i]) != text {
				return ""
			}
		}
		if _, err := os.Stat(filepath.Join(d.root, other)); err == nil {
			return ""
		}
		return text
	}
	began := time.Now()
	d.Must("turn", "undo", turn)
	took, random, finished := time.Since(began), rand.New(rand.NewPCG(13, 1)), 0

	for round := range 20 {
		before := version()
		pid := do(d, api.OpStatus, api.None{}).PID
		answered := make(chan struct{})
		go func() {
			defer close(answered)
			if before == "new" {
				_, _ = bt.Try(d.Client, api.OpUndoTurn, api.UndoRequest{ID: turn})
			} else {
				_, _ = bt.Try(d.Client, api.OpRestore, api.UndoRequest{Turn: turn})
			}
		}()
		time.Sleep(time.Duration(random.Int64N(int64(took))))
		_ = syscall.Kill(pid, syscall.SIGKILL)
		<-answered
		// A discard of nothing waits for the checkout's turn, which an unfinished undo has first.
		now := do(d, api.OpChanges, api.ChangesRequest{Folder: d.root})
		do(d, api.OpDiscard, api.DiscardRequest{Folder: d.root, From: now.To, To: now.To, Path: "file"})
		after, undone := version(), d.lastTurn(d.id).Checkpoint.UndoneBy != ""
		if after == "" || undone != (after == "old") {
			t.Fatalf("round %d: the files were %q and are %q, and the turn is undone: %v\n%s", round, before, after, undone, d.git("status", "--short"))
		}
		if after != before {
			finished++
		}
	}
	for _, n := range do(d, api.OpStatus, api.None{}).Notices {
		if n.Kind == api.NoticeUndo {
			t.Error(n.Text)
		}
	}
	if finished == 0 {
		t.Error("every kill came before its undo began")
	}
	t.Logf("%d of 20 were finished, and the rest not begun", finished)
}

// BenchmarkCheckpoint measures what the two checkpoints add to a turn, as a script's commands see it.
func BenchmarkCheckpoint(b *testing.B) {
	d := newDesk(b)
	outside := d.Must("new", "--cwd", b.TempDir(), "--", "cat")
	for i := range 20_000 {
		d.write(fmt.Sprintf("d%d/e%d/f%d.go", i%40, i%1000, i), strings.Repeat(fmt.Sprintln("line of", i), 100))
	}
	d.git("add", "-A")
	d.git("commit", "-qm", "More")
	var with, without time.Duration
	for b.Loop() {
		timed := func(sum *time.Duration, terminal, state string) {
			began := time.Now()
			d.say(terminal, state)
			*sum += time.Since(began)
		}
		timed(&with, d.id, "working")
		for i := range 10 {
			d.write(fmt.Sprintf("d%d/e%[1]d/f%[1]d.go", i), fmt.Sprint(rand.Int()), fmt.Sprint("new/", rand.Int()), "new")
		}
		timed(&with, d.id, "done")
		timed(&without, outside, "working")
		timed(&without, outside, "done")
	}
	if turn := d.lastTurn(d.id); len(turn.Files) != 20 {
		b.Fatalf("%+v", turn)
	}
	b.ReportMetric(float64((with-without).Milliseconds())/float64(b.N), "ms/turn")
}
