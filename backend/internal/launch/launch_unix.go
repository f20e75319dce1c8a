//go:build unix

package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func executable(path string) (string, error) {
	if err := regular(path); err != nil {
		return "", err
	}
	if unix.Access(path, unix.X_OK) != nil {
		return "", errors.New("it is not executable (chmod +x makes it so)")
	}
	return path, nil
}

func commandName(file string) string { return file }

func interpret(path string, argv, _ []string) (string, []string, error) { return path, argv, nil }

// Detach makes cmd outlive its parent, its terminal and the launcher's systemd
// scope. Call it last before Start: it may rewrite the path and arguments. The
// pid and the pipes are still the program's own.
func Detach(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid = true
	cgroup, _ := os.ReadFile("/proc/self/cgroup")
	leaveScope(cmd, string(cgroup))
}

// Umask returns this process's. It errs on the private side for the moment that reading it takes.
var Umask = sync.OnceValue(func() int {
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return mask
})

// Hide keeps cmd from opening a console window, which only Windows would do.
func Hide(*exec.Cmd) {}

// PrivateDir creates the folder if need be and closes it to other users.
func PrivateDir(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	if info.Mode()&os.ModeSticky != 0 {
		return fmt.Errorf("%s is shared by all users: choose a folder inside it", path)
	}
	// A read-only disk cannot be changed, and must not stop terminals.
	if err := os.Chmod(path, info.Mode()&^0o077); !errors.Is(err, unix.EROFS) {
		return err
	}
	return nil
}

// IsPrivate reports whether the folder is closed to other users.
func IsPrivate(path string) (bool, error) {
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o077 == 0, err
}

func open(target string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "/usr/bin/open"
	}
	cmd := exec.Command(opener, target)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		return errors.New("xdg-open is missing: install xdg-utils")
	} else if err != nil {
		return err
	}
	// xdg-open fails at once, or may last as long as the program it started.
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		if err != nil {
			return fmt.Errorf("no program is set to open it (%s: %w)", opener, err)
		}
	case <-time.After(time.Second):
	}
	return nil
}
