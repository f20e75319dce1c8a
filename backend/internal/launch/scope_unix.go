//go:build unix

package launch

import (
	"context"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// leaveScope runs cmd in a systemd scope of its own. Desktops put each
// application in a unit and kill all that is left in it when they stop it,
// whatever its session. Where no user manager answers, cmd stays as it is.
// So it does in a login's own scope, as over ssh: that one outlasts a logout,
// and the user manager does not.
func leaveScope(cmd *exec.Cmd, cgroup string) {
	if cmd.Err != nil || !strings.Contains(cgroup, "/user@") {
		return
	}
	run, err := exec.LookPath("systemd-run")
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	scope := []string{"--user", "--scope", "--quiet", "--collect", "--description=Berth terminals"}
	// Newer versions need more options, which older ones refuse: one so that $
	// in an argument stays text, one so that a program that runs out of memory
	// does not take the whole scope with it.
	literal, survive := "--expand-environment=no", "--property=OOMPolicy=continue"
	for _, extra := range [][]string{{literal, survive}, {survive}, nil} {
		options := slices.Concat(scope, extra, []string{"--"})
		probe := exec.CommandContext(ctx, run, append(options, "/bin/sh", "-c", ":")...)
		probe.Env = cmd.Env
		if probe.Run() == nil {
			cmd.Args = slices.Concat([]string{run}, options, []string{cmd.Path}, cmd.Args[1:])
			cmd.Path = run
			return
		}
	}
}
