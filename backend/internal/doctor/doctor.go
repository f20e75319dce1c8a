// Package doctor checks an installation and says how to mend it. It starts no
// host and no agent, and changes nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/config"
	"berth/backend/internal/home"
	"berth/backend/internal/launch"
)

// Status is how a check came out.
type Status string

// A warning costs a feature. A failure keeps Berth from working.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Check is one finding. Remedy is set unless the status is OK.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Agent is a coding agent to look for.
type Agent struct {
	Name    string
	Title   string
	Command string // its program, by name or by path
	Path    string // the PATH that its profile sets, if any
}

// Installation is what is to be checked.
type Installation struct {
	Home    home.Home
	Binary  string // this berth
	Host    api.HostStatus
	HostErr error // why Host could not be read
	Agents  []Agent
}

// Run makes every check.
func Run(ctx context.Context, in Installation) []Check {
	cfg, cfgErr := config.Load(in.Home.Config)
	// Programs are looked for where the host looks.
	path := os.Getenv("PATH") + string(os.PathListSeparator) + launch.LoginPath(ctx, cfg.Terminal.Shell)
	env := append(os.Environ(), "PATH="+path)
	desktop := windowBeside(in.Binary)

	checks := []Check{
		command(in.Binary),
		window(ctx, desktop),
		webview(ctx, desktop),
		host(in.Host, in.HostErr),
		keeper(in.Host, runtime.GOOS),
		folder(in.Home.Dir),
	}
	checks = append(checks, settings(in.Home.Config, cfg.BadProfiles, cfgErr)...)
	checks = append(checks, shell(cfg.Terminal.Shell, in.Home.Config, env), git(ctx, env))
	checks = append(checks, systemChecks()...)
	for _, a := range in.Agents {
		checks = append(checks, agent(a, env))
	}
	return checks
}

func ok(name, detail string) Check { return Check{Name: name, Status: OK, Detail: detail} }

// bySystem picks the wording for this system.
func bySystem(linux, darwin, windows string) string {
	return cmp.Or(map[string]string{"darwin": darwin, "windows": windows}[runtime.GOOS], linux)
}

func output(ctx context.Context, path string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.WaitDelay = time.Second
	launch.Hide(cmd)
	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && len(exit.Stderr) > 0 {
		line, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		err = errors.New(line)
	}
	return strings.TrimSpace(string(out)), err
}

func host(s api.HostStatus, err error) Check {
	const name = "host"
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Check{name, Failed, "it does not answer", "Run `berth host restart`. Your programs go on."}
	case err != nil:
		return Check{name, Failed, err.Error(), "Run `berth host restart`. Your programs go on."}
	case !s.Running && s.Problem != "":
		return Check{name, Failed, s.Problem, "Run `berth host start`. If it fails again, `berth diagnostics export -o berth.zip` saves why."}
	case !s.Running:
		return ok(name, "not running; it starts when needed")
	case s.Version != api.Version:
		return Check{name, Warning, fmt.Sprintf("%s, but this is %s", s.Version, api.Version), "Run `berth host restart`. Your programs go on."}
	}
	return ok(name, fmt.Sprintf("%s, pid %d", s.Version, s.PID))
}

func keeper(s api.HostStatus, system string) Check {
	const name = "keeper"
	switch {
	case s.KeeperPID == 0:
		return ok(name, "not running; it starts when needed")
	case s.KeeperVersion != api.Version:
		remedy := "This is usual after an upgrade. Once your programs may end, `berth host stop` lets a new keeper start."
		if system == "darwin" {
			remedy += " Until then macOS may refuse them Documents, Desktop, Downloads or the local network without asking: " +
				"they then say \"Operation not permitted\" or \"No route to host\"."
		}
		return Check{name, Warning, fmt.Sprintf("%s, but this is %s", s.KeeperVersion, api.Version), remedy}
	}
	return ok(name, fmt.Sprintf("%s, pid %d", s.KeeperVersion, s.KeeperPID))
}

func folder(dir string) Check {
	const name = "data folder"
	const elsewhere = ", or set BERTH_HOME to another folder."
	existing := dir
	info, err := os.Stat(existing)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	if err == nil && !info.IsDir() {
		return Check{name, Failed, existing + " is a file", "Move it away" + elsewhere}
	}
	if err == nil {
		err = tryWriting(existing)
	}
	if err != nil {
		if pathErr, is := errors.AsType[*fs.PathError](err); is {
			err = pathErr.Err
		}
		return Check{name, Failed, fmt.Sprintf("cannot write to %s: %v", existing, err), "Make it a writable folder of yours with free space" + elsewhere}
	}
	if existing != dir {
		return ok(name, dir+", to be made at the first start")
	}
	if private, err := launch.IsPrivate(dir); err == nil && !private {
		return Check{name, Warning, dir + " is open to other users", "Berth closes it whenever the keeper starts. " + bySystem("Or run `chmod 700` on it.", "Or run `chmod 700` on it.", "A FAT drive cannot be closed.")}
	}
	return ok(name, dir)
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".doctor-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(make([]byte, 1<<20))
	return cmp.Or(err, file.Close())
}

func settings(path string, bad []api.BadProfile, loadErr error) (checks []Check) {
	const name = "settings"
	if loadErr != nil {
		return []Check{{name, Failed, loadErr.Error(), "Mend that line, or delete it: every key is optional."}}
	}
	for _, profile := range bad {
		checks = append(checks, Check{name, Warning, config.Warning(path, profile), "Mend that agent's table, or delete it."})
	}
	if checks != nil {
		return checks
	}
	if _, err := os.Stat(path); err != nil {
		return []Check{ok(name, "the defaults; "+path+" can change them")}
	}
	return []Check{ok(name, path)}
}
