package window_test

import (
	"archive/zip"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
)

const (
	capDialog  = "has stopped working"
	quitDialog = "Quit Berth?"
)

func TestWindowRunsATypedCommand(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	r.enter("echo $((6 * 7))-berth")
	r.berth("wait", shell.ID, "--text", "42-berth", "--timeout", patience.String())
}

func TestWindowLeavesProgramsTheirKeys(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	r.enter(`stty raw -echo; echo rea''dy; cat -v`)
	r.berth("wait", shell.ID, "--text", "ready", "--timeout", patience.String())
	r.keys("ctrl+c", "ctrl+w", "ctrl+r", "ctrl+q", "ctrl+t", "Escape", "alt+f", "F10")
	r.berth("wait", shell.ID, "--text", "^C^W^R^Q^T^[^[f^[[21~", "--timeout", patience.String())

	// A shortcut that the menu shows acts once.
	r.keys("ctrl+shift+t")
	r.until("a second terminal", func() bool { return len(ask[[]api.Terminal](r, "ls")) > 1 })
	r.works(ask[[]api.Terminal](r, "ls")[1].ID)
	if n := len(ask[[]api.Terminal](r, "ls")); n != 2 {
		t.Errorf("one shortcut made %d terminals", n-1)
	}
}

func TestShiftTabReachesAProgramThatAsksForEveryKey(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	r.enter(`stty raw -echo; printf '\033[>1u'; echo rea''dy; cat -v`)
	r.berth("wait", shell.ID, "--text", "ready", "--timeout", patience.String())
	r.until("the page to know of the protocol", func() bool {
		r.keys("Escape")
		return strings.Contains(r.berth("read", shell.ID), "^[[27u")
	})
	r.keys("shift+Tab", "x")
	r.berth("wait", shell.ID, "--text", "^[[9;2ux", "--timeout", patience.String())
}

func TestAProxyIsLeftToTheTerminals(t *testing.T) {
	r := newRig(t, "")
	gone := httptest.NewServer(nil)
	gone.Close()
	r.env = append(r.env, "http_proxy="+gone.URL, "no_proxy=")
	_, shell := r.open()
	r.enter(`echo "$http_proxy/[$no_proxy]"`)
	r.berth("wait", shell.ID, "--text", gone.URL+"/[]", "--timeout", patience.String())
}

func TestDeadKeysTypeEachLetterOnce(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	r.enter(`clear; echo rea''dy; cat >/dev/null`)
	r.berth("wait", shell.ID, "--text", "ready", "--timeout", patience.String())
	r.run("setxkbmap", "de")
	const oUmlaut, acute = "47", "21" // key codes
	r.keys(oUmlaut, "space", acute, "e", "space", acute, "a", "x", "Return")
	r.berth("wait", shell.ID, "--text", "x", "--timeout", patience.String())
	if got := r.berth("read", shell.ID); got != "ready\nö é áx" {
		t.Errorf("the program got %q", got)
	}
}

func TestControlKeysWorkOnACyrillicLayout(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	r.enter(`stty raw -echo; echo rea''dy; cat -v`)
	r.berth("wait", shell.ID, "--text", "ready", "--timeout", patience.String())
	r.run("setxkbmap", "ru")
	const control, alt, c, b = "37", "64", "54", "56" // key codes
	r.run("xdotool", "keydown", control, "key", c, "keyup", control, "keydown", alt, "key", b, "keyup", alt)
	r.berth("wait", shell.ID, "--text", "^C^[b", "--timeout", patience.String())
}

// WebKit, unlike Chromium, follows an Esc with a keypress, by when the terminal has the focus again.
func TestEscThatClosesSomethingReachesNoProgram(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	r.enter(`stty raw -echo; echo rea''dy; cat -v`)
	r.berth("wait", shell.ID, "--text", "ready", "--timeout", patience.String())
	for _, opens := range []string{"ctrl+shift+f", "ctrl+shift+i"} { // Find, and a panel
		r.keys(opens, "Escape")
	}
	r.until("the terminal to have the keys again", func() bool {
		r.keys("x")
		return strings.Contains(r.berth("read", shell.ID), "xx")
	})
	if screen := r.berth("read", shell.ID); strings.Contains(screen, "^[") {
		t.Errorf("the program got an Esc:\n%s", screen)
	}
}

func TestKeysTypedAtOnceGoToTheNewTerminal(t *testing.T) {
	r := newRig(t, "")
	_, first := r.open()
	r.keys("--delay", "0", "ctrl+shift+t", "a", "ctrl+shift+d", "b", "ctrl+shift+p", "x", "Escape", "c", "ctrl+shift+f", "y", "Escape", "d")
	r.until("three terminals", func() bool { return len(ask[[]api.Terminal](r, "ls")) == 3 })
	r.berth("wait", "3", "--text", "bcd", "--timeout", patience.String())
	// What is typed before the prompt is echoed before it.
	for id, want := range map[string]string{first.ID: "", "2": "a", "3": "bcd"} {
		lines := strings.Split(r.berth("read", id), "\n")
		if got := strings.Trim(lines[len(lines)-1], "$# "); got != want {
			t.Errorf("terminal %s got %q, not %q", id, got, want)
		}
	}
}

func TestAMaximisedWindowComesBackSoAfterALogout(t *testing.T) {
	r := newRig(t, "")
	window, shell := r.open()
	fillsScreen := func() bool {
		return strings.Contains(r.run("xdotool", "getwindowgeometry", r.focused("Berth")), "1280x")
	}
	// A double click on the title bar, just above the menus.
	r.run("xdotool", "mousemove", "--window", r.focused("Berth"), "--", "600", "-8", "click", "--repeat", "2", "--delay", "50", "1")
	r.until("the window to keep that it is maximised", func() bool {
		look, _ := os.ReadFile(filepath.Join(r.dir, "window", "look.json"))
		return strings.Contains(string(look), `"maximised":true`)
	})
	r.must(window.cmd.Process.Signal(syscall.SIGTERM))
	window.exitCode()

	r.launch()
	r.draws(shell.ID)
	r.until("the new window to be maximised", fillsScreen)
}

func TestFailedRendererComesBack(t *testing.T) {
	for reason, signal := range map[api.Reason]syscall.Signal{
		api.ReasonRendererKilled: syscall.SIGKILL,
		api.ReasonRendererHung:   syscall.SIGSTOP,
	} {
		t.Run(string(reason), func(t *testing.T) {
			r := newRig(t, "")
			window, shell := r.open()
			window.signalRenderer(signal)
			r.works(shell.ID)
			r.stillRuns(shell)
			if got := r.journal(api.KindReloadAdmitted); len(got) != 1 || got[0].Reason != reason {
				t.Errorf("admitted reloads: %+v", got)
			}
			if used := ask[api.Terminal](r, "show", shell.ID).Budgets.View.Used; used != 0 {
				t.Errorf("the reload cost the view %d remounts", used)
			}
		})
	}
}

func TestSuspendedPageIsNoHang(t *testing.T) {
	const longerThanAHang = 13 * time.Second
	r := newRig(t, "")
	window, shell := r.open()
	id := r.focused("Berth")

	r.run("xdotool", "windowminimize", "--sync", id)
	window.signalRenderer(syscall.SIGSTOP)
	time.Sleep(longerThanAHang)
	window.signalRenderer(syscall.SIGCONT)
	r.run("xdotool", "windowactivate", "--sync", id)
	r.works(shell.ID)

	// To a program, a laptop's sleep is being stopped together with its renderer.
	r.must(syscall.Kill(-window.cmd.Process.Pid, syscall.SIGSTOP))
	time.Sleep(longerThanAHang)
	r.must(syscall.Kill(-window.cmd.Process.Pid, syscall.SIGCONT))
	r.works(shell.ID)

	if got := r.journal(api.KindReloadAdmitted); len(got) != 0 {
		t.Errorf("admitted reloads: %+v", got)
	}
}

func TestCapOffersExportAndOutlivesTheWindow(t *testing.T) {
	r := newRig(t, "[recovery.window]\nwindow = \"1h\"\n")
	window, shell := r.open()
	for range 3 {
		window.signalRenderer(syscall.SIGKILL)
		r.works(shell.ID)
	}
	window.signalRenderer(syscall.SIGKILL)
	r.focused(capDialog)

	r.keys("Return")
	r.saveBundle()
	r.focused(capDialog)

	r.keys("Left", "space") // Reload, which a person may always do
	r.works(shell.ID)

	r.must(window.cmd.Process.Signal(syscall.SIGTERM))
	window.exitCode()
	window = r.launch()
	r.works(shell.ID)
	window.signalRenderer(syscall.SIGKILL)
	r.focused(capDialog)
	if admitted, refused := len(r.journal(api.KindReloadAdmitted)), len(r.journal(api.KindReloadRefused)); admitted != 3 || refused != 2 {
		t.Errorf("%d reloads were admitted and %d refused, want 3 and 2", admitted, refused)
	}
	r.stillRuns(shell)
}

// saveBundle answers the save dialog, and waits for the bundle.
func (r *rig) saveBundle() {
	r.Helper()
	r.focused("Export diagnostics")
	bundle := filepath.Join(r.dir, "a b.zip")
	r.keys("ctrl+a")
	r.enter(bundle)
	r.until("a bundle with a report", func() bool {
		archive, err := zip.OpenReader(bundle)
		if err != nil {
			return false
		}
		defer archive.Close()
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "report.html" })
	})
}

func TestHostAtItsCapOffersExportAndTryAgain(t *testing.T) {
	r := newRig(t, "[recovery.host]\nmax = 1\nwindow = \"1h\"\n")
	_, shell := r.open()
	id := r.focused("Berth")
	killHost := func() {
		pid := ask[api.HostStatus](r, "host", "status").PID
		if pid <= 0 {
			t.Fatal("no host runs")
		}
		r.must(syscall.Kill(pid, syscall.SIGKILL))
	}
	killHost()
	r.works(shell.ID)
	r.keys("ctrl+shift+i", "ctrl+1") // a panel is open, and the terminal has the keys
	colour := r.draws(shell.ID)
	killHost()
	r.until("the page to say that the host is down", func() bool { return !r.shows(colour) })

	r.enter("a sentence that goes on")
	r.keys("Tab", "Tab", "Return") // Export
	r.saveBundle()
	if ask[api.HostStatus](r, "host", "status").Running {
		t.Error("the window went round the host budget")
	}
	r.run("xdotool", "windowactivate", "--sync", id)
	r.keys("shift+Tab", "Return") // Try again
	r.until("the terminal to be back", func() bool { return r.shows(colour) })
	r.works(shell.ID)
	r.stillRuns(shell)
}

func TestKilledWindowLosesNothing(t *testing.T) {
	r := newRig(t, "")
	window, shell := r.open()
	earlier := r.draws(shell.ID)
	r.must(window.cmd.Process.Kill())
	r.until("the window to go", func() bool { return !r.shows(earlier) })

	r.launch()
	r.works(shell.ID)
	r.stillRuns(shell)
	if !r.shows(earlier) {
		t.Error("the output from before is gone")
	}
	r.until("the crash in the journal", func() bool {
		return slices.ContainsFunc(r.journal(api.KindCrash), func(d api.Detail) bool { return d.Part == "window" })
	})
}

func TestQuitKeepsTerminalsAndStopEndsThem(t *testing.T) {
	r := newRig(t, "")
	window, shell := r.open()
	// The page answers the Alt only once the dialog is open, which must cost no later key.
	window.signalRenderer(syscall.SIGSTOP)
	r.keys("alt+F4")
	r.focused(quitDialog)
	window.signalRenderer(syscall.SIGCONT)
	r.draws(shell.ID)
	r.keys("Escape")
	r.until("the dialog to go", func() bool {
		name, err := r.try("xdotool", "getactivewindow", "getwindowname")
		return err == nil && name != quitDialog
	})
	r.works(shell.ID)

	r.keys("alt+F4")
	r.focused(quitDialog)
	r.keys("Return")
	if code := window.exitCode(); code != 0 {
		t.Errorf("Quit exited with %d", code)
	}
	window = r.launch()
	r.works(shell.ID)
	r.stillRuns(shell)

	r.keys("alt+F4")
	r.focused(quitDialog)
	r.keys("Left", "space") // Quit and stop all
	if code := window.exitCode(); code != 0 {
		t.Errorf("Quit and stop all exited with %d", code)
	}
	if status := ask[api.HostStatus](r, "host", "status"); status.Running || status.KeeperPID != 0 {
		t.Errorf("something still runs: %+v", status)
	}
	if now := ask[api.Terminal](r, "show", shell.ID); now.Status != api.StatusStopped {
		t.Errorf("the shell is %s", now.Status)
	}
	if crashes := r.journal(api.KindCrash); len(crashes) != 0 {
		t.Errorf("quitting counted as a crash: %+v", crashes)
	}
}

func TestSecondLaunchRaisesTheFirst(t *testing.T) {
	r := newRig(t, "")
	_, shell := r.open()
	first := r.focused("Berth")
	r.run("xdotool", "windowminimize", "--sync", first)
	if code := r.launch().exitCode(); code != 0 {
		t.Errorf("the second launch exited with %d", code)
	}
	if front := r.focused("Berth"); front != first {
		t.Errorf("window %s is in front, not %s", front, first)
	}
	r.works(shell.ID)
}

func TestLaunchReplacesAHostOfAnotherVersion(t *testing.T) {
	r := newRig(t, "")
	old := filepath.Join(r.dir, "berth")
	r.must(goBuild(old, "berth/backend/cmd/berth", "-ldflags", "-X berth/backend/api.Version=0.0.1"))
	shell := ask[api.Terminal](r, "show", r.run(old, "new"))
	if version := ask[api.HostStatus](r, "host", "status").Version; version != "0.0.1" {
		t.Fatalf("the first host is of version %q", version)
	}
	r.launch()
	r.until("a host of the window's version", func() bool {
		return ask[api.HostStatus](r, "host", "status").Version == api.Version
	})
	r.works(shell.ID)
	r.stillRuns(shell)
}

func TestToolkitsEnvironmentStaysOutOfTerminals(t *testing.T) {
	r := newRig(t, "")
	r.launch()
	r.until("the window to start a host", func() bool { return ask[api.HostStatus](r, "host", "status").Running })
	r.berth("wait", r.berth("new", "--", "sh", "-c", "env >env"), "--exit")
	env, err := os.ReadFile(filepath.Join(r.dir, "env"))
	r.must(err)
	if strings.Contains(string(env), "GDK_BACKEND=") {
		t.Errorf("a terminal's environment is:\n%s", env)
	}
}
