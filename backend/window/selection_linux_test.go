package window_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestMiddleClickPastesTheSelectionAndNotTheClipboard(t *testing.T) {
	if _, err := exec.LookPath("xclip"); err != nil {
		t.Skip("this test needs xclip, which `make test` installs")
	}
	r := newRig(t, "")
	_, shell := r.open()
	offer := func(selection, text string) {
		cmd := r.command("xclip", "-selection", selection) // It stays, until the X server ends.
		cmd.Stdin = strings.NewReader(text)
		r.must(cmd.Run())
	}
	offer("clipboard", "clipboard")
	offer("primary", "primary")
	r.enter(`stty raw -echo; yes word | head -n 9999 | tr '\n' ' '; printf '<%s' ready; cat`)
	r.berth("wait", shell.ID, "--text", "<ready", "--timeout", patience.String())
	r.run("xdotool", "mousemove", "640", "400", "click", "2")
	r.berth("wait", shell.ID, "--text", "primary", "--timeout", patience.String())
	r.keys("x")
	r.berth("wait", shell.ID, "--text", "<readyprimaryx", "--timeout", patience.String())

	r.run("xdotool", "mousedown", "1", "mousemove", "640", "500", "mouseup", "1")
	r.until("the selection to be offered", func() bool {
		text, _ := r.try("xclip", "-o", "-selection", "primary")
		return strings.Contains(text, "word word")
	})
	if text := r.run("xclip", "-o", "-selection", "clipboard"); text != "clipboard" {
		t.Errorf("selecting changed the clipboard to %.20q", text)
	}
}
