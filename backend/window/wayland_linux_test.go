package window_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// onWayland opens a compositor on the rig's X server, and a window that knows only of that.
func (r *rig) onWayland(env ...string) *app {
	if _, err := exec.LookPath("weston"); err != nil {
		r.Skip("this test needs weston, which `make test` installs")
	}
	r.env = append(r.env, "XDG_RUNTIME_DIR="+r.dir)
	r.write(filepath.Join(r.dir, "weston.ini"), "[keyboard]\nrepeat-rate=0\n")
	weston := r.command("weston", "--backend=x11-backend.so", "--use-pixman", "--width=1280", "--height=780", "--socket=wayland", "--config="+filepath.Join(r.dir, "weston.ini"))
	r.must(weston.Start())
	r.Cleanup(func() {
		_ = weston.Process.Signal(syscall.SIGTERM)
		_ = weston.Wait()
	})
	r.focused("Weston")
	r.until("the compositor's socket", func() bool {
		_, err := os.Stat(filepath.Join(r.dir, "wayland"))
		return err == nil
	})
	withX := r.env
	defer func() { r.env = withX }()
	r.env = slices.DeleteFunc(slices.Concat(withX, env, []string{"WAYLAND_DISPLAY=wayland"}), func(pair string) bool { return strings.HasPrefix(pair, "DISPLAY=") })
	return r.launch()
}

func TestWindowRunsATypedCommandOnWayland(t *testing.T) {
	for _, session := range []string{"wayland", ""} {
		t.Run("XDG_SESSION_TYPE="+session, func(t *testing.T) {
			r := newRig(t, "")
			shell := r.berth("new")
			r.onWayland("XDG_SESSION_TYPE=" + session)
			r.works(shell)
			r.keys("ctrl+shift+t")
			r.until("a second terminal", func() bool { return strings.Count(r.berth("ls", "--json"), `"pid"`) == 2 })
			r.works("2")
			r.enter(`echo "[$GDK_BACKEND] $WAYLAND_DISPLAY"`)
			r.berth("wait", "2", "--text", "[] wayland", "--timeout", patience.String())
		})
	}
}
