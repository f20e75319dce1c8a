package window_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
)

// counts prints numbered lines, ten a second, until there is a file named "enough".
const counts = `i=0; until [ -e enough ]; do i=$((i+1)); echo $i; sleep 0.1; done; echo printed $i lines`

func TestTypingGoesOnWhileTheHostIsRestartedTerminatedKilledAndFrozen(t *testing.T) {
	r := newRig(t, "[recovery.host]\nwindow = \"1h\"\n")
	r.env = append(r.env, "BERTH_HANG_LIMIT=10s")
	_, shell := r.open()
	terminals := []string{shell.ID}
	for range 19 {
		terminals = append(terminals, r.berth("new", "--", "sh", "-c", counts+"; exec cat"))
	}
	// The terminal that is typed into prints too, and saves the keys in place of showing them.
	r.write(filepath.Join(r.dir, "typist"), `stty -icanon -echo; printf '\033[H\033[2J\033[3J'; (`+counts+`) & exec cat >typed`)
	r.enter("sh typist")
	r.until("the typist to start", func() bool { _, err := os.Stat(filepath.Join(r.dir, "typed")); return err == nil })
	typed := func() string {
		text, _ := os.ReadFile(filepath.Join(r.dir, "typed"))
		return string(text)
	}

	var sent strings.Builder
	words := 0
	typeWhile := func(fault func()) {
		var line strings.Builder
		for range 15 {
			words++
			fmt.Fprintf(&line, "w%d ", words)
		}
		before := len(typed())
		typing := r.command("xdotool", "type", "--delay", "60", "--", line.String())
		r.must(typing.Start())
		r.until("the first keys", func() bool { return len(typed()) > before })
		fault()
		r.must(typing.Wait())
		sent.WriteString(line.String())
		r.until("the last keys", func() bool { return strings.HasSuffix(typed(), fmt.Sprintf("%d ", words)) })
	}
	typeWhile(func() { r.berth("host", "restart") })
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGSTOP} {
		host := ask[api.HostStatus](r, "host", "status").PID
		if host <= 1 {
			t.Fatal("no host runs")
		}
		typeWhile(func() { r.must(syscall.Kill(host, signal)) })
		r.until("another host", func() bool { s := ask[api.HostStatus](r, "host", "status"); return s.Running && s.PID != host })
	}
	if typed() != sent.String() {
		t.Errorf("typed\n%s\nand the program got\n%s", sent.String(), typed())
	}

	r.write(filepath.Join(r.dir, "enough"), "")
	for _, id := range terminals {
		r.berth("wait", id, "--text", " lines", "--timeout", patience.String())
		text := r.berth("read", id, "--all")
		lines := strings.Split(text[strings.Index(text, "1\n2\n"):], "\n")
		for i, line := range lines {
			if line != fmt.Sprint(i+1) && line != fmt.Sprintf("printed %d lines", i) {
				t.Fatalf("line %d of terminal %s is %q", i+1, id, line)
			}
		}
	}
	r.keys("ctrl+c")
	r.berth("send", shell.ID, "--enter", "stty sane")
	r.works(shell.ID)

	shown := r.berth("diagnostics", "show", r.berth("diagnostics", "export"))
	for _, want := range []string{
		"Recoveries: 3 admitted, 0 refused. Crashes: 3. Other faults: 0.",
		"the host was restarted on request",
		"reasons hung ×1, killed ×1, terminated ×1; 3 were admitted",
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is not in the report:\n%s", want, shown)
		}
	}
}

func TestHostStopStaysStoppedUntilStartIsPressed(t *testing.T) {
	r := newRig(t, "")
	window, shell := r.open()
	colour := r.draws(shell.ID)
	r.berth("host", "stop")
	r.until("the page to say that Berth is stopped", func() bool { return !r.shows(colour) })
	r.enter("a sentence that goes on")
	if s := ask[api.HostStatus](r, "host", "status"); s.KeeperPID != 0 {
		t.Fatalf("the window started Berth again: %+v", s)
	}
	r.keys("Tab", "Return") // Start
	r.until("the terminal to be back", func() bool { return r.shows(colour) })
	r.until("its shell to start", func() bool { return ask[api.Terminal](r, "show", shell.ID).Status == api.StatusRunning })
	r.works(shell.ID)

	colour = r.draws(shell.ID)
	r.berth("host", "stop")
	r.until("the page to say so again", func() bool { return !r.shows(colour) })
	r.keys("ctrl+shift+q")
	if code := window.exitCode(); code != 0 {
		t.Errorf("the Quit key ended the window with %d", code)
	}
}
