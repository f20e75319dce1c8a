package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// OwnScope moves a terminal's program, which has just started, into a systemd scope of its own, so
// that systemd-oomd ends one terminal and not all. It does nothing outside a user manager.
func OwnScope(terminal int64, pid int) error {
	cgroup, _ := os.ReadFile("/proc/self/cgroup")
	return ownScope(terminal, pid, string(cgroup))
}

func ownScope(terminal int64, pid int, cgroup string) error {
	if !strings.Contains(cgroup, "/user@") {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	// See StartTransientUnit in org.freedesktop.systemd1(5). Each list begins with its length.
	start := func(properties ...[]string) ([]byte, error) {
		args := []string{
			"--user", "call", "org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager",
			"StartTransientUnit", "ssa(sv)a(sa(sv))", fmt.Sprintf("berth-terminal-%d-%d.scope", terminal, pid), "fail",
			strconv.Itoa(len(properties)),
		}
		for _, p := range properties {
			args = append(args, p...)
		}
		return exec.CommandContext(ctx, "busctl", append(args, "0")...).CombinedOutput()
	}
	program := []string{"PIDs", "au", "1", strconv.Itoa(pid)}
	name := []string{"Description", "s", fmt.Sprintf("Berth terminal %d", terminal)}
	collect := []string{"CollectMode", "s", "inactive-or-failed"}
	// A command that runs out of memory must not take its shell along. Older versions refuse this.
	out, err := start(program, name, collect, []string{"OOMPolicy", "s", "continue"})
	if err != nil {
		out, err = start(program, name, collect)
	}
	if err != nil {
		return fmt.Errorf("busctl: %w: %s", err, strings.TrimSpace(string(out)))
	}
	return nil
}
