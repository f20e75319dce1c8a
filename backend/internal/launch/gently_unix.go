//go:build unix

package launch

import (
	"os/exec"
	"syscall"
)

// Gently is for a command with a context, which must clear up after itself. It gets no terminal to ask
// on, and when the context ends, it and its children are asked to stop. It is killed after its WaitDelay.
func Gently(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
