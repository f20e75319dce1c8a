package host_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/keeper"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestRestartWaitsOutTheCooldownAndStopsAtTheCap(t *testing.T) {
	r := newRig(t, "")
	id := r.failing(t.TempDir(), "echo try; exit 7")
	r.untilRunEnds(id, 2)
	r.Clock.Advance(999 * time.Millisecond)
	if run := r.show(id).Run; run != 2 {
		t.Fatalf("run %d began within the cooldown", run)
	}
	r.RestartHost() // a restart that is due outlives the host
	r.Clock.Advance(time.Millisecond)
	r.untilRunEnds(id, 3)
	r.Clock.Advance(time.Second)
	d := r.exit(id)
	if d.Run != 4 || *d.ExitCode != 7 || d.Budgets.Process.Used != 3 || !strings.Contains(d.Problem, "3 restarts") {
		t.Fatalf("at the cap: %+v", d)
	}
	bt.Do(t, r.Client, api.OpRestart, api.Ref{Terminal: id})
	if d = r.exit(id); d.Run != 5 || d.Budgets.Process.Used != 3 {
		t.Errorf("a person's restart changed the budget: %+v", d)
	}
	r.Clock.Advance(time.Hour)
	if run, text := r.show(id).Run, r.read(id); run != 5 || text != strings.Repeat("try\n", 5) {
		t.Errorf("run %d, output %q", run, text)
	}
}

func TestSuccessIsNotRestarted(t *testing.T) {
	r := newRig(t, "")
	if d := r.exit(r.failing(t.TempDir(), "true")); d.Run != 1 || *d.ExitCode != 0 {
		t.Errorf("got %+v", d)
	}
}

func TestADeletedFolderGivesOneErrorAndNoLoop(t *testing.T) {
	r := newRig(t, "")
	dir := t.TempDir()
	id := r.failing(dir, `rmdir "$PWD"; exit 1`)
	d := r.exit(id)
	r.Clock.Advance(time.Hour)
	if _, failures := r.entries(api.KindRestartFailed); failures != 1 || r.show(id).Run != 1 || !strings.Contains(d.Problem, dir) {
		t.Errorf("%d failures, %+v", failures, d)
	}
}

func TestUndoKeepsTheProgramAndSilenceClosesIt(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	pid := r.show(id).PID
	closing := api.CloseRequest{Terminal: id, Undoable: true}
	bt.Do(t, r.Client, api.OpClose, closing)
	r.Clock.Advance(9 * time.Second)
	bt.Do(t, r.Client, api.OpReopen, api.Ref{Terminal: id})
	r.Clock.Advance(time.Minute)
	if d := r.show(id); d.PID != pid || d.ClosingAt != nil {
		t.Fatalf("after undo: %+v", d)
	}
	bt.Do(t, r.Client, api.OpClose, closing)
	r.RestartHost()
	r.Clock.Advance(10 * time.Second)
	if rows := r.size("terminals"); rows != 0 {
		t.Errorf("%d rows are left", rows)
	}
	bt.Eventually(t, "its program and its output have gone", func() bool { return r.size("keeper_programs")+r.size("output_files") == 0 })
}

func TestAShellComesBackBelowItsOutputWithDefaultModes(t *testing.T) {
	bt.NeedUnix(t)
	r := newRig(t, "[terminal]\nshell = \"/bin/sh\"\n")
	last, _ := filepath.EvalSymlinks(t.TempDir())
	shell := bt.Do(t, r.Client, api.OpNew, api.NewRequest{Name: "mine"}).ID
	command := bt.Script(t, r.Client, "echo ran; cat").ID
	bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: shell, Enter: true,
		Text: "cd " + last + `; echo old-$((1+1)); printf '\033[?1049h\033[?1002h\033[?25lfull-%s' screen`})
	bt.WaitText(t, r.Client, shell, "full-screen")
	bt.WaitText(t, r.Client, command, "ran")
	bt.Eventually(t, "the folder is known", func() bool { return r.show(shell).Cwd == last })
	r.layout(shell, command)

	r.Reboot()
	if n := r.notice(api.NoticeRestored); len(n.Terminals) != 2 || n.Text != "Restored 2 terminals. Only shells start again by themselves." {
		t.Errorf("the notice is %+v", n)
	}
	for _, id := range []string{shell, command} {
		v, _ := r.attach(id, client.ViewOptions{})
		if d := r.show(id); d.Status != api.StatusStopped || d.ExitCode != nil || d.PID != 0 {
			t.Fatalf("before it is shown: %+v", d)
		}
		if err := v.Send(t.Context(), api.ViewMessage{Type: api.ViewUse, Cols: 100, Rows: 30}); err != nil {
			t.Fatal(err)
		}
		bt.Eventually(t, "the viewer is in use", func() bool { return r.show(id).Cols == 100 })
	}
	bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: shell, Text: "echo new:$PWD", Enter: true})
	bt.WaitText(t, r.Client, shell, "new:"+last)
	if text := r.read(shell); !strings.Contains(text[:strings.Index(text, "new:")], "old-2") {
		t.Errorf("the old output is not above the new:\n%s", text)
	}
	r.RestartHost()
	if _, below, _ := strings.Cut(r.read(shell), "old-2"); strings.Count(below, "── New shell") != 1 {
		t.Errorf("below the old output there should be one line about the new shell:\n%s", below)
	}
	ansi := bt.Do(t, r.Client, api.OpRead, api.ReadRequest{Terminal: shell, ANSI: true}).Text
	for _, mode := range []string{"1049", "1002", "?25l"} {
		if strings.Contains(strings.ReplaceAll(ansi[strings.LastIndex(ansi, "new:"):], last, ""), mode) {
			t.Errorf("mode %s outlived the reboot", mode)
		}
	}
	if d := r.show(command); d.Status != api.StatusStopped || r.read(command) != "ran\n" {
		t.Errorf("a command reran unasked: %+v", d)
	}

	if r.notice(api.NoticeRestored).Text == "" {
		t.Error("the notice went while a command was still stopped")
	}
	bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: command})
	if n := r.notice(api.NoticeRestored); n.Text != "" {
		t.Errorf("the notice outlived its purpose: %+v", n)
	}
}

func TestProgramsKilledJustAheadOfAShutdownAreStopped(t *testing.T) {
	r := newRig(t, "")
	longAgo := bt.Script(t, r.Client, "kill -TERM $$").ID
	r.exit(longAgo)
	r.Clock.Advance(time.Minute)
	failed := bt.Script(t, r.Client, "exit 3").ID
	killed := bt.Script(t, r.Client, "kill -HUP $$").ID
	r.exit(failed)
	r.exit(killed)
	r.RestartHost()
	if d := r.show(killed); d.Status != api.StatusExited || *d.ExitCode != 129 {
		t.Errorf("without a shutdown: %+v", d)
	}
	r.Reboot()
	for id, want := range map[string]api.Status{longAgo: api.StatusExited, failed: api.StatusExited, killed: api.StatusStopped} {
		if got := r.show(id).Status; got != want {
			t.Errorf("terminal %s is %s, want %s", id, got, want)
		}
	}
}

func TestARestartThatIsDueDoesNotOutliveAReboot(t *testing.T) {
	r := newRig(t, "")
	id := r.failing(t.TempDir(), "exit 1")
	r.untilRunEnds(id, 2)
	r.Reboot()
	r.Clock.Advance(time.Hour)
	if d := r.show(id); d.Run != 2 || d.Status == api.StatusRunning {
		t.Errorf("it reran unasked: %+v", d)
	}
}

func TestAnExitWhileTheHostIsAwayKeepsItsCodeAndOutput(t *testing.T) {
	r := newRig(t, "")
	gate := filepath.Join(t.TempDir(), "gate")
	id := bt.Script(t, r.Client, "while [ ! -e "+gate+" ]; do sleep 0.02; done; echo bye; rm "+gate+"; exit 42").ID
	r.StopHost(keeper.LeaveRestart)
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	bt.Eventually(t, "it has run", func() bool { _, err := os.Stat(gate); return err != nil })
	r.StartHost()
	r.exit(id)
	r.RestartHost()
	_, exits := r.entries(api.KindExited)
	if d := r.show(id); *d.ExitCode != 42 || r.read(id) != "bye\n" || exits != 1 {
		t.Errorf("%d exits, %+v", exits, d)
	}
}

func TestOutputStaysOffTheDiskWhenAsked(t *testing.T) {
	r := newRig(t, "[terminal]\npersist_output = false\n")
	d := bt.Script(t, r.Client, "echo sec''ret; cat")
	bt.WaitText(t, r.Client, d.ID, "secret")
	r.RestartHost()
	bt.Do(t, r.Client, api.OpSend, api.SendRequest{Terminal: d.ID, Text: "still here"})
	bt.WaitText(t, r.Client, d.ID, "still here")
	if files, pid := r.size("output_files"), r.show(d.ID).PID; files != 0 || pid != d.PID {
		t.Errorf("%d output files, pid %d was %d", files, pid, d.PID)
	}
}

func TestATerminalGetsItsOwnEnvironment(t *testing.T) {
	r := &rig{Berth: bt.Prepare(t, ""), t: t}
	r.Env = append(r.Env, "CLAUDECODE=1", "TMUX=/tmp/x", "TERM_PROGRAM=other", "CLAUDE_CONFIG_DIR=/kept", "BERTH_TERMINAL=99")
	r.StartHost()
	id := bt.Script(t, r.Client, `echo "[$CLAUDECODE|$TMUX|$TERM_PROGRAM|$CLAUDE_CONFIG_DIR|$BERTH_TERMINAL]"`).ID
	r.exit(id)
	if got := r.read(id); got != "[||berth|/kept|"+id+"]\n" {
		t.Errorf("got %q", got)
	}
}

func TestARepeatedRequestMakesOneTerminal(t *testing.T) {
	bt.NeedUnix(t)
	r := newRig(t, "")
	request := api.NewRequest{Command: []string{"cat"}, Key: "once"}
	r.Clock.Advance(1500 * time.Nanosecond) // finer than what is stored
	first := bt.Do(t, r.Client, api.OpNew, request)
	r.RestartHost()
	again := bt.Do(t, r.Client, api.OpNew, request)
	if again.ID != first.ID || again.PID != first.PID || !again.CreatedAt.Equal(first.CreatedAt) || r.size("terminals") != 1 {
		t.Errorf("got %+v after %+v", again, first)
	}
}

func TestAShellJoinsTheProjectOfARepositoryThatItEnters(t *testing.T) {
	bt.NeedUnix(t)
	r := newRig(t, "[terminal]\nshell = \"/bin/sh\"\n")
	repository, _ := filepath.EvalSymlinks(bt.Repository(t))
	id := bt.Do(t, r.Client, api.OpNew, api.NewRequest{}).ID
	for _, dir := range []string{repository, "/"} {
		r.press(id, "cd "+dir+"\n")
		bt.Eventually(t, "it has moved", func() bool { return r.show(id).Cwd == dir })
	}
	r.RestartHost()
	if got := r.show(id).Project; got != repository {
		t.Errorf("its project is %q", got)
	}
}

func TestTheThousandAndFirstTerminalIsRefused(t *testing.T) {
	r := &rig{Berth: bt.Prepare(t, ""), t: t}
	r.plant(slices.Repeat([]store.Row{{Run: 1, Status: api.StatusExited, Generation: 1}}, api.MaxTerminals-1)...)
	r.StartHost()
	r.terminal("the last")
	if _, err := bt.Try(r.Client, api.OpNew, api.NewRequest{}); api.CodeOf(err) != api.CodeRefused || !strings.Contains(err.Error(), "1000") || r.size("terminals") != 1000 {
		t.Errorf("got %v", err)
	}
}

func TestACreateOrCloseThatACrashCutShortIsFinishedQuietly(t *testing.T) {
	r := &rig{Berth: bt.Prepare(t, ""), t: t}
	r.plant(
		store.Row{Status: api.StatusRunning, Generation: 1},
		store.Row{Status: api.StatusRunning, Generation: 1, Run: 1, ClosingAt: r.Clock.Now()},
	)
	r.StartHost()
	bt.Eventually(t, "the close is finished", func() bool { _, closed := r.entries(api.KindClosed); return closed > 0 })
	_, stopped := r.entries(api.KindStopped)
	if _, closed := r.entries(api.KindClosed); r.size("terminals") != 0 || stopped != 0 || closed != 1 || r.notice(api.NoticeRestored).Text != "" {
		t.Errorf("%d rows are left; %d stopped and %d closed", r.size("terminals"), stopped, closed)
	}
}

// plant stores rows before there is a host.
func (r *rig) plant(rows ...store.Row) {
	s, _, err := store.Open(r.Home.DB, r.Clock.Now())
	if err != nil {
		r.t.Fatal(err)
	}
	err = s.Update(func(tx *store.Tx) error {
		for _, row := range rows {
			row.Cols, row.Rows, row.CreatedAt = 2, 2, r.Clock.Now()
			if _, err := tx.SaveRow(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err = errors.Join(err, s.Close()); err != nil {
		r.t.Fatal(err)
	}
}
