package window_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/frontend"
)

const patience = 90 * time.Second

var bin string // holds both binaries

func TestMain(m *testing.M) {
	code := m.Run()
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

func goBuild(output, pkg string, flags ...string) error {
	args := append(append([]string{"build", "-o", output}, flags...), pkg)
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

var buildBoth = sync.OnceValue(func() (err error) {
	if bin, err = os.MkdirTemp("", "berth-window"); err != nil {
		return err
	}
	if err = goBuild(filepath.Join(bin, "berth"), "berth/backend/cmd/berth"); err != nil {
		return err
	}
	return goBuild(filepath.Join(bin, "berth-desktop"), "berth", "-tags", "desktop,production,webkit2_41")
})

// rig is a desktop of its own: an X server, a window manager, a home and a data folder.
type rig struct {
	*testing.T
	dir    string
	env    []string
	paints int
}

func newRig(t *testing.T, config string) *rig {
	for _, tool := range []string{"Xvfb", "openbox", "xdotool", "pkg-config", "pgrep"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the real window's tests need %s, which `make test` installs", tool)
		}
	}
	if exec.Command("pkg-config", "--exists", "webkit2gtk-4.1").Run() != nil {
		t.Skip("the real window's tests need WebKitGTK, which `make test` installs")
	}
	if _, built := frontend.Page(); !built {
		t.Skip("the real window's tests need the page, which `make page` builds")
	}
	if err := buildBoth(); err != nil {
		t.Fatal(err)
	}
	r := &rig{T: t, dir: t.TempDir()}
	r.env = []string{
		"HOME=" + r.dir, "BERTH_HOME=" + r.dir, "PATH=/usr/bin:/bin", "SHELL=/bin/sh", "LANG=C.UTF-8",
		"NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory", "GTK_USE_PORTAL=0",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(r.dir, "bus"),
	}
	r.write(filepath.Join(r.dir, "config.toml"), config)
	// Without -r, a key whose release is late on a busy machine would repeat.
	display := r.serve("Xvfb", "-r", "-displayfd", "1", "-screen", "0", "1280x800x24", "-fbdir", r.dir, "-nolisten", "tcp", "-noreset")
	r.env = append(r.env, "DISPLAY=:"+display)
	r.serve("openbox", "--sm-disable", "--startup", "echo ready")
	t.Cleanup(func() { _, _ = r.try(filepath.Join(bin, "berth"), "host", "stop") })
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(path, text string) { r.must(os.WriteFile(path, []byte(text), 0o600)) }

func (r *rig) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Dir = r.env, r.dir
	return cmd
}

// serve starts a server for the length of the test, and returns the first line that it prints.
func (r *rig) serve(name string, args ...string) string {
	cmd := r.command(name, args...)
	out, err := cmd.StdoutPipe()
	r.must(err)
	r.must(cmd.Start())
	r.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		r.Fatalf("%s did not start: %v", name, err)
	}
	return strings.TrimSpace(line)
}

func (r *rig) try(name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := r.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %q: %w: %s", name, args, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (r *rig) run(name string, args ...string) string {
	r.Helper()
	out, err := r.try(name, args...)
	r.must(err)
	return out
}

func (r *rig) berth(args ...string) string {
	r.Helper()
	return r.run(filepath.Join(bin, "berth"), args...)
}

func ask[T any](r *rig, args ...string) (value T) {
	r.Helper()
	r.must(json.Unmarshal([]byte(r.berth(append(args, "--json")...)), &value))
	return value
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s", what)
		}
	}
}

// journal returns the details of each event of a kind.
func (r *rig) journal(kind api.Kind) (events []api.Detail) {
	for _, entry := range ask[[]api.Entry](r, "journal") {
		for i := 0; entry.Kind == kind && i < entry.Count; i++ {
			events = append(events, entry.Detail)
		}
	}
	return events
}

func (r *rig) keys(keys ...string) { r.run("xdotool", append([]string{"key"}, keys...)...) }

func (r *rig) enter(line string) {
	r.run("xdotool", "type", "--", line)
	r.keys("Return")
}

// focused waits until the window in front has this in its title, and returns its id.
func (r *rig) focused(title string) (id string) {
	r.Helper()
	r.until("the window "+strconv.Quote(title), func() bool {
		id, _ = r.try("xdotool", "getactivewindow")
		name, _ := r.try("xdotool", "getwindowname", id)
		return strings.Contains(name, title)
	})
	return id
}

// shows reports whether the screen has a patch of the colour 0xRRGGBB.
func (r *rig) shows(colour uint32) bool {
	screen, err := os.ReadFile(filepath.Join(r.dir, "Xvfb_screen0"))
	r.must(err)
	// An XWD file: a header, a colour map, and the pixels as blue, green, red and a spare byte.
	pixels := screen[binary.BigEndian.Uint32(screen)+12*binary.BigEndian.Uint32(screen[76:]):]
	for _, spare := range []uint32{0, 0xff << 24} {
		if bytes.Contains(pixels, bytes.Repeat(binary.LittleEndian.AppendUint32(nil, colour|spare), 40)) {
			return true
		}
	}
	return false
}

// paint returns a shell command that prints a patch of a colour that no earlier one had.
func (r *rig) paint() (command string, colour uint32) {
	r.paints++
	return fmt.Sprintf(`printf '\033[48;2;201;17;%dm%%12s\033[m\n'`, r.paints), uint32(201<<16 | 17<<8 | r.paints)
}

// draws checks that the window draws a shell's new output, and returns its colour.
func (r *rig) draws(terminal string) uint32 {
	r.Helper()
	command, colour := r.paint()
	r.berth("send", terminal, "--enter", command)
	r.until("the window to draw the terminal", func() bool { return r.shows(colour) })
	return colour
}

// works checks that the window shows a shell, takes a typed command, and draws its output.
func (r *rig) works(terminal string) {
	r.Helper()
	r.draws(terminal)
	command, colour := r.paint()
	r.enter(command)
	r.until("the typed command's output", func() bool { return r.shows(colour) })
}

// app is one launch of berth-desktop.
type app struct {
	*rig
	cmd   *exec.Cmd
	ended chan struct{}
}

func (r *rig) launch() *app {
	a := &app{rig: r, cmd: r.command(filepath.Join(bin, "berth-desktop")), ended: make(chan struct{})}
	log, err := os.CreateTemp(r.dir, "window-*.log")
	r.must(err)
	defer log.Close()
	a.cmd.Stdout, a.cmd.Stderr = log, log
	a.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	r.must(a.cmd.Start())
	go func() {
		_ = a.cmd.Wait()
		close(a.ended)
	}()
	r.Cleanup(func() {
		_ = syscall.Kill(-a.cmd.Process.Pid, syscall.SIGKILL) // with its renderers
		<-a.ended
		if said, _ := os.ReadFile(log.Name()); r.Failed() {
			r.Logf("the window said:\n%s", said)
		}
	})
	return a
}

// open starts a shell, and a window in which that shell works.
func (r *rig) open() (*app, api.Terminal) {
	r.Helper()
	shell := ask[api.Terminal](r, "show", r.berth("new"))
	a := r.launch()
	r.works(shell.ID)
	return a, shell
}

func (a *app) exitCode() int {
	a.Helper()
	select {
	case <-a.ended:
	case <-time.After(patience):
		a.Fatal("the window did not exit")
	}
	return a.cmd.ProcessState.ExitCode()
}

// signalRenderer signals this window's own WebKit process.
func (a *app) signalRenderer(signal syscall.Signal) {
	a.Helper()
	pid, err := strconv.Atoi(a.run("pgrep", "--newest", "--parent", strconv.Itoa(a.cmd.Process.Pid), "WebKitWebProc"))
	a.must(err)
	a.must(syscall.Kill(pid, signal))
}

// stillRuns checks that a terminal has the program that it had.
func (r *rig) stillRuns(before api.Terminal) {
	r.Helper()
	if now := ask[api.Terminal](r, "show", before.ID); now.Status != api.StatusRunning || now.PID != before.PID {
		r.Errorf("the shell was pid %d, and is %s with pid %d", before.PID, now.Status, now.PID)
	}
}
