//go:build unix

package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"berth/backend/internal/environ"

	"golang.org/x/sys/unix"
)

func TestALocaleIsAddedOnlyWhereThereIsNone(t *testing.T) {
	if lang := environ.Get(Environ([]string{"LANG="}), "LANG"); !strings.HasSuffix(lang, "UTF-8") {
		t.Errorf("LANG = %q", lang)
	}
	if lang := environ.Get(Environ([]string{"LC_ALL=C"}), "LANG"); lang != "" {
		t.Errorf("LANG = %q beside the user's LC_ALL", lang)
	}
}

func TestAgentsOnTheLoginPathAreFoundFromABareOne(t *testing.T) {
	home := t.TempDir()
	agent := program(t, home, "my tools/some-agent", "#!/bin/sh\n")
	program(t, home, ".bash_profile", "printf 'no newline'; . ~/.bashrc\n")
	program(t, home, ".bashrc", "case $- in *i*) ;; *) return;; esac\nread answer\nPATH=\"$HOME/my tools:$PATH\"\n")
	t.Setenv("HOME", home)
	t.Setenv("PATH", "/usr/bin:/bin")
	path, _, err := Resolve([]string{"some-agent"}, "/", []string{"PATH=" + LoginPath(t.Context(), "/bin/bash")})
	if err != nil || path != agent {
		t.Errorf("got %q, %v", path, err)
	}
}

func TestLoginPathSurvivesAShellThatReplacesItself(t *testing.T) {
	home := t.TempDir()
	program(t, home, ".bash_profile", "PATH=/mine:$PATH; case $- in *i*) exec true;; esac\n")
	t.Setenv("HOME", home)
	if path := LoginPath(t.Context(), "/bin/bash"); !strings.HasPrefix(path, "/mine:") {
		t.Errorf("got %q", path)
	}
}

func TestLoginPathGivesUpOnAShellThatHangs(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if path := LoginPath(ctx, program(t, t.TempDir(), "slow", "#!/bin/sh\nsleep 3600\n")); path != "" {
		t.Errorf("a shell that hangs gave %q", path)
	}
	if path := LoginPath(t.Context(), "/missing"); path != "" {
		t.Errorf("a missing shell gave %q", path)
	}
}

func TestResolveNamesAFileThatIsNotExecutable(t *testing.T) {
	path := program(t, t.TempDir(), "script", "")
	if err := os.Chmod(path, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, _, err := Resolve([]string{path}, "", nil); err == nil || !strings.Contains(err.Error(), "not executable") {
		t.Errorf("got %v", err)
	}
}

func TestDetachedProgramLeadsItsOwnSession(t *testing.T) {
	cmd := exec.Command("cat")
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	Detach(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if session, err := unix.Getsid(cmd.Process.Pid); err != nil || session != cmd.Process.Pid {
		t.Errorf("session %d, pid %d, %v", session, cmd.Process.Pid, err)
	}
	_ = in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestScopeIsLeftOnlyWhereSystemdAgrees(t *testing.T) {
	const inApp = "0::/user.slice/user-1000.slice/user@1000.service/app.slice/app-berth-1.scope\n"
	for _, c := range []struct {
		name, cgroup, script string
		wrapped              bool
	}{
		{"desktop", inApp, "exit 0", true},
		{"older systemd", inApp, `case "$*" in *expand*|*OOM*) exit 1;; esac`, true},
		{"no user manager", inApp, "exit 1", false},
		{"ssh", "0::/user.slice/user-1000.slice/session-4.scope\n", "exit 0", false},
		{"container", "0::/\n", "exit 0", false},
	} {
		run := program(t, t.TempDir(), "systemd-run", "#!/bin/sh\n"+c.script+"\n")
		t.Setenv("PATH", filepath.Dir(run))
		cmd := exec.Command("/bin/echo", "a b")
		leaveScope(cmd, c.cgroup)
		if (cmd.Path == run) != c.wrapped || !slices.Equal(cmd.Args[len(cmd.Args)-2:], []string{"/bin/echo", "a b"}) {
			t.Errorf("%s: %s %q", c.name, cmd.Path, cmd.Args)
		}
	}
}

func TestPrivateDirClosesAnOpenFolder(t *testing.T) {
	open := filepath.Dir(program(t, t.TempDir(), "open/file", ""))
	for _, dir := range []string{open, filepath.Join(t.TempDir(), "new", "deep")} {
		if err := PrivateDir(dir); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(dir); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v", dir, info.Mode(), err)
		}
	}
}

func TestPrivateDirLeavesASharedFolderAlone(t *testing.T) {
	dir := t.TempDir()
	if err := os.Chmod(dir, 0o777|os.ModeSticky); err != nil {
		t.Fatal(err)
	}
	err := PrivateDir(dir)
	if private, _ := IsPrivate(dir); err == nil || private {
		t.Errorf("private %v, error %v", private, err)
	}
}
