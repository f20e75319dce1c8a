package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATerminalGetsAScopeOnlyUnderAUserManager(t *testing.T) {
	const inApp = "0::/user.slice/user-1000.slice/user@1000.service/app.slice/run-1.scope\n"
	const unit = "berth-terminal-7-42.scope fail "
	for _, c := range []struct {
		name, cgroup, script, want string
		fails                      bool
	}{
		{"desktop", inApp, "", unit + "4 PIDs au 1 42 ", false},
		{"older systemd", inApp, `case "$*" in *OOM*) exit 1;; esac`, unit + "3 PIDs au 1 42 ", false},
		{"no user manager", inApp, "exit 1", "", true},
		{"ssh", "0::/user.slice/user-1000.slice/session-4.scope\n", "", "", false},
	} {
		dir := t.TempDir()
		program(t, dir, "busctl", "#!/bin/sh\n"+c.script+"\necho \"$*\" >\"$0.asked\"\n")
		t.Setenv("PATH", dir)
		err := ownScope(7, 42, c.cgroup)
		asked, _ := os.ReadFile(filepath.Join(dir, "busctl.asked"))
		if (err != nil) != c.fails || !strings.Contains(string(asked), c.want) || (c.want == "") != (asked == nil) {
			t.Errorf("%s: asked %q: %v", c.name, asked, err)
		}
	}
}
