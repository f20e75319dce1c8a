//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
	"berth/backend/internal/testkit/berthtest"
)

// outerTerminal is a PTY and a screen, as a terminal emulator has, in which a shell runs `berth attach`.
type outerTerminal struct {
	t       *testing.T
	process *pty.Process
	mu      sync.Mutex
	screen  *screen.Screen
}

// attachIn prints enough to fill some scrollback, attaches, and reports on the tty afterwards.
func attachIn(t *testing.T, b *berthtest.Installed, args ...string) *outerTerminal {
	t.Helper()
	const script = `seq 40; before=$(stty -g); sh -c 'echo $$ >pid; exec "$@"' sh "$0" attach "$@"
		echo "code $?"; [ "$before" = "$(stty -g)" ] && echo tty kept; cat`
	p, err := pty.Start(pty.Spec{Path: "/bin/sh", Args: append([]string{"sh", "-c", script, b.Binary}, args...), Env: b.Env, Dir: b.Dir, Cols: 90, Rows: 20})
	if err != nil {
		t.Fatal(err)
	}
	o := &outerTerminal{t: t, process: p, screen: screen.New(90, 20, 1000)}
	var reading sync.WaitGroup
	reading.Go(func() {
		buf := make([]byte, 32<<10)
		for n, err := 0, error(nil); err == nil; {
			n, err = p.Read(buf)
			o.look(func(s *screen.Screen) { s.Write(buf[:n], nil) })
		}
	})
	t.Cleanup(func() {
		p.End(time.Second)
		p.Wait()
		_ = p.Close()
		reading.Wait()
	})
	return o
}

func (o *outerTerminal) look(f func(*screen.Screen)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	f(o.screen)
}

func (o *outerTerminal) text() (text string) {
	o.look(func(s *screen.Screen) { text = s.Text(false) })
	return text
}

func (o *outerTerminal) press(keys string) { _, _ = o.process.Write([]byte(keys)) }

func (o *outerTerminal) await(what string, holds func(text string) bool) {
	o.t.Helper()
	for deadline := time.Now().Add(berthtest.Patience); !holds(o.text()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.t.Fatalf("waiting for %s; the outer screen is:\n%s", what, o.text())
		}
	}
}

func (o *outerTerminal) shows(want string) {
	o.t.Helper()
	o.await(strconv.Quote(want), func(text string) bool { return strings.Contains(text, want) })
}

// isAsFound compares text, scrollback, colours, cursor and modes with those of a terminal that only printed.
func (o *outerTerminal) isAsFound(id, key, end string) {
	o.t.Helper()
	o.shows("tty kept")
	want := screen.New(90, 20, 1000)
	for i := range 40 {
		want.Write(fmt.Appendf(nil, "%d\r\n", i+1), nil)
	}
	want.Write(fmt.Appendf(nil, "[attaching to terminal %s; %s detaches]\r\n\x1b[?1049h\x1b[?1049l[%s]\r\ncode 0\r\ntty kept\r\n", id, key, end), nil)
	o.look(func(s *screen.Screen) {
		// Tab stops and blinking are put back by setting them, which a snapshot tells from a default,
		// and any program may leave a saved cursor on the alternate screen.
		for _, each := range []*screen.Screen{s, want} {
			each.Write([]byte("\t\tx\x1b[3g\x1b[?12l\x1b[?47h\x1b7\x1b[?47l"), nil)
		}
		if got, want := s.Checkpoint(nil), want.Checkpoint(nil); string(got) != string(want) {
			o.t.Errorf("the outer terminal is\n%q, not\n%q", got, want)
		}
	})
}

func TestAttachLeavesTheOuterTerminalAsItFoundIt(t *testing.T) {
	b := berthtest.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", `echo before; while read -r line; do printf "$line"; done`)
	o := attachIn(t, b, id)
	o.shows("before")
	for i, output := range []string{
		`\033[?1049h\033[Hfull screen`, `\033[?1049l`, `\033[3J\033c`, `\033[?47h`,
		`\033]2;title\a\033]11;#ff0000\a\033[?1;1002;1006;1004;2004h\033[?25;7l\033=\033[3g\033[5 q\033[3;9r\033[?6h\033[4h\033[1;41m\033)0`,
	} {
		o.press(fmt.Sprintf("%sstep %%d%d\r", output, i))
		o.shows(fmt.Sprint("step 0", i))
		o.await("the same screen", func(text string) bool { return strings.TrimSpace(text) == strings.TrimSpace(b.Run("read", id).Stdout) })
	}
	o.look(func(s *screen.Screen) {
		if m := s.Modes(); !m.BracketedPaste || !m.AppCursor {
			t.Errorf("the program's modes did not reach the outer terminal: %+v", m)
		}
	})
	o.press("last %d\r\x1c")
	o.isAsFound(id, `ctrl-\`, "detached from terminal "+id)
	b.Must("wait", id, "--text", "last 0")
	if got := berthtest.JSON[api.Terminal](b, "show", id); got.Status != api.StatusRunning || got.Budgets.View.Used != 0 {
		t.Errorf("after detaching: %+v", got)
	}
}

func TestAttachFollowsSizesAndHosts(t *testing.T) {
	b := berthtest.Install(t, "")
	id := b.Must("new", "--", "sh", "-c", `echo ready; while read -r line; do echo "$line is $(stty size)"; done`)
	o := attachIn(t, b, id, "--detach-key", "ctrl-]")
	o.shows("ready")
	o.press("first\r")
	o.shows("first is 20 90")

	o.look(func(s *screen.Screen) { s.Resize(70, 15) })
	_ = o.process.Resize(70, 15, pty.Cell{})
	berthtest.Eventually(t, "the size follows", func() bool { return berthtest.JSON[api.Terminal](b, "show", id).Cols == 70 })

	// Another viewer takes the size, and typing here takes it back.
	b.Must("resize", id, "200x50")
	b.Must("send", id, "--enter", "elsewhere")
	o.shows("elsewhere is 50 200")
	o.press("here\r")
	o.shows("here is 15 70")

	b.Must("host", "restart")
	b.Must("send", id, "--enter", "restarted")
	o.shows("restarted is")
	berthtest.Signal(t, berthtest.JSON[api.HostStatus](b, "host", "status").PID, syscall.SIGKILL)
	berthtest.Eventually(t, "a host takes input", func() bool { return b.Run("send", id, "--enter", "killed").Code == 0 })
	o.shows("killed is")
	o.press("\x1b[200~\x1d\x1b[201~\x15pasted\r")
	o.shows("pasted is 15 70")
	o.await("the same screen", func(text string) bool { return strings.TrimSpace(text) == strings.TrimSpace(b.Run("read", id).Stdout) })
	o.press("\x1d")
	o.shows("code 0\ntty kept")
}

func TestAttachSaysHowItEnded(t *testing.T) {
	b := berthtest.Install(t, "")
	for _, c := range []struct {
		end string
		act func(o *outerTerminal, id string)
	}{
		{"terminal ID exited with code 7", func(o *outerTerminal, _ string) { o.press("\r") }},
		{"terminal ID was closed", func(_ *outerTerminal, id string) { b.Must("close", id) }},
		{"detached from terminal ID", func(*outerTerminal, string) {
			text, _ := os.ReadFile(b.Dir + "/pid")
			if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}},
		{"Berth was stopped", func(*outerTerminal, string) { b.Must("host", "stop") }},
	} {
		id := b.Must("new", "--", "sh", "-c", `printf '\033[?1003h\033[31mready'; read line; exit 7`)
		o := attachIn(t, b, id)
		o.shows("ready")
		c.act(o, id)
		o.isAsFound(id, `ctrl-\`, strings.ReplaceAll(c.end, "ID", id))
	}
	if status := berthtest.JSON[api.HostStatus](b, "host", "status"); status.KeeperPID != 0 {
		t.Error("attach started Berth again")
	}
}

func TestAttachRestartsAStoppedShell(t *testing.T) {
	b := berthtest.Install(t, "")
	id := b.Must("new")
	b.Must("host", "stop")
	o := attachIn(t, b, id)
	o.await("the alternate screen", func(string) (alternate bool) {
		o.look(func(s *screen.Screen) { alternate = s.Modes().AltScreen })
		return alternate
	})
	o.press("echo $((6*7))x\r")
	o.shows("42x")
}

func TestAttachRefusesWhatCannotWork(t *testing.T) {
	b := berthtest.Install(t, "")
	id := b.Must("new", "--name", "me", "--", "sh", "-c", `berth attach me; echo "code $?"; env -u BERTH_TERMINAL -u BERTH_TOKEN berth attach me; echo "code $?"`)
	b.Must("wait", id, "--exit")
	if got := b.Must("read", id); strings.Count(got, "to itself") != 2 || strings.Count(got, "code 3") != 2 {
		t.Errorf("from inside:\n%s", got)
	}
	attachIn(t, b, id).shows("has exited")
	for want, args := range map[string][]string{
		"needs a terminal": {id}, "no terminal has": {"absent"}, "no detach key": {id, "--detach-key", "q"},
	} {
		if r := b.Run(append([]string{"attach"}, args...)...); r.Code == 0 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%v: %+v", args, r)
		}
	}
}
