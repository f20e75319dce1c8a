package launch

import "os/exec"

// Gently is for a command with a context, which must clear up after itself. Windows can't ask a
// program to stop, so it has its WaitDelay to finish, and is then killed.
func Gently(cmd *exec.Cmd) {
	Hide(cmd)
	cmd.Cancel = func() error { return nil }
}
