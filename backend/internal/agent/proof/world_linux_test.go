package proof

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/mockmodel"
)

const (
	envInstalled = "BERTH_AGENTS"       // the folder that npm installed the agents in
	envBinary    = "BERTH_AGENTS_BERTH" // set only inside the namespace
	// patience has to cover an agent's start on a busy machine.
	patience = time.Minute
)

func TestMain(m *testing.M) { berthtest.Main(m) }

// isolated runs the calling test again where the only network is its own loopback, and reports
// whether this is that run.
func isolated(t *testing.T) bool {
	if os.Getenv(envInstalled) == "" {
		t.Skip("the real agents run under `make test-agents`")
	}
	if os.Getenv(envBinary) != "" {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		must(t, err)
		loopback, err := unix.NewIfreq("lo")
		must(t, err)
		loopback.SetUint16(unix.IFF_UP)
		must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback))
		must(t, unix.Close(socket))
		return true
	}
	_, steps, _ := strings.Cut(flag.Lookup("test.run").Value.String(), "/")
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$/"+steps)
	cmd.Env = append(os.Environ(), envBinary+"="+berthtest.Binary(t))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Start(); err != nil {
		t.Fatalf("cannot make a network namespace, which takes root or user namespaces: %v", err)
	}
	must(t, cmd.Wait())
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is one user's machine, with one agent installed.
type world struct {
	*testing.T
	subject
	model         *mockmodel.Model
	home, project string
	env           []string
	usersFiles    map[string]string
	reviewed      bool // the agent has been told to trust its hooks
}

func newWorld(t *testing.T, s subject) *world {
	root := t.TempDir()
	w := &world{T: t, subject: s, model: &mockmodel.Model{}, home: filepath.Join(root, "my home"), project: filepath.Join(root, "project")}
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)

	bin := filepath.Join(w.home, "bin")
	must(t, os.MkdirAll(bin, 0o700))
	must(t, os.MkdirAll(w.project, 0o700))
	node, err := exec.LookPath(filepath.Join(os.Getenv(envInstalled), "node", "bin", "node")) // there if the machine's is too old
	if err != nil {
		node, err = exec.LookPath("node")
	}
	must(t, err)
	must(t, os.Symlink(node, filepath.Join(bin, "node")))
	programs, _ := filepath.Glob(filepath.Join(os.Getenv(envInstalled), "node_modules", s.program))
	if len(programs) == 0 {
		t.Fatalf("%s is not installed", s.program)
	}
	must(t, os.Symlink(programs[0], filepath.Join(bin, s.name)))

	fill := strings.NewReplacer("{url}", server.URL, "{project}", w.project, "{key}", key, "{key's end}", key[len(key)-20:]).Replace
	// The shell's files put the agent back in front of any shim, and keep this machine's own off the PATH.
	path := `export PATH="$HOME/bin:/usr/bin:/bin"` + "\n"
	w.usersFiles = map[string]string{".bashrc": path + "PS1='shell> '\n", ".profile": path}
	for name, text := range s.settings {
		w.usersFiles[name] = fill(text)
	}
	for _, files := range []map[string]string{w.usersFiles, s.state} {
		for name, text := range files {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(w.home, name)), 0o700))
			must(t, os.WriteFile(filepath.Join(w.home, name), []byte(fill(text)), 0o600))
		}
	}
	must(t, os.Mkdir(filepath.Join(root, "tmp"), 0o700))
	w.env = append(strings.Fields(fill(s.env)), "HOME="+w.home, "PATH="+bin+":/usr/bin:/bin", "SHELL=/bin/bash",
		"BERTH_HOME="+filepath.Join(root, "berth"), "TMPDIR="+filepath.Join(root, "tmp"))
	t.Cleanup(func() {
		w.T = t
		_, _ = w.try("host", "stop")
	})
	return w
}

// step runs one part of the story. The parts build on each other, so the first failure ends it.
func (w *world) step(name string, f func()) {
	if !w.run(name, f) {
		w.FailNow()
	}
}

// aside runs a part that starts its own agent and needs no other part, and closes what that leaves.
func (w *world) aside(name string, f func()) {
	w.run(name, f)
	w.model.Release()
	for _, term := range ask[[]api.Terminal](w, "ls") {
		w.berth("close", term.ID)
	}
}

func (w *world) run(name string, f func()) (passed bool) {
	story := w.T
	defer func() { w.T = story }()
	return story.Run(name, func(t *testing.T) {
		w.T = t
		defer func() {
			if t.Failed() {
				w.dump()
			}
		}()
		f()
	})
}

func (w *world) dump() {
	for _, term := range ask[[]api.Terminal](w, "ls") {
		screen, _ := w.try("read", term.ID)
		drawn, _ := w.try("read", term.ID, "--ansi")
		w.Logf("terminal %s, %s: %+v\n%s\nmodes and cursor: %q", term.ID, term.Status, term.Activity, screen, drawn[max(len(drawn)-80, 0):])
	}
	w.Logf("turns: %+v", ask[[]api.Turn](w, "turns"))
	w.Logf("approvals: %+v", ask[[]api.Approval](w, "approvals", "--all"))
	w.Logf("messages: %+v", ask[[]api.Message](w, "messages"))
}

func (w *world) try(args ...string) (string, error) {
	cmd := exec.Command(os.Getenv(envBinary), args...)
	var stderr strings.Builder
	cmd.Env, cmd.Dir, cmd.Stderr = w.env, w.project, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("berth %.200q: %w: %s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (w *world) berth(args ...string) string {
	w.Helper()
	out, err := w.try(args...)
	must(w.T, err)
	return out
}

func ask[T any](w *world, args ...string) (v T) {
	w.Helper()
	must(w.T, json.Unmarshal([]byte(w.berth(append(args, "--json")...)), &v))
	return v
}

func (w *world) until(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(150 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("waited in vain for %s", what)
		}
	}
}

func (w *world) state(id string, want api.State) {
	w.Helper()
	w.berth("wait", id, "--state", string(want), "--timeout", patience.String())
}

func (w *world) shows(id, text string) {
	w.Helper()
	w.until(fmt.Sprintf("%q on the screen", text), func() bool { return strings.Contains(w.berth("read", id), text) })
}

func (w *world) cards() []api.Approval { return ask[[]api.Approval](w, "approvals") }

func (w *world) card() api.Approval {
	w.Helper()
	var cards []api.Approval
	w.until("a card", func() bool { cards = w.cards(); return len(cards) > 0 })
	if len(cards) != 1 {
		w.Fatalf("%d cards", len(cards))
	}
	return cards[0]
}

func (w *world) exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.project, name))
	return err == nil
}

// reply waits for the reply that is threaded under a delegation.
func (w *world) reply(id string) (text string) {
	w.Helper()
	w.until("the reply to "+id, func() bool {
		for _, m := range ask[[]api.Message](w, "messages") {
			if m.Thread != nil && *m.Thread == id {
				text = m.Text
				return true
			}
		}
		return false
	})
	return text
}

// reboot ends the keeper, the host and every program without warning.
func (w *world) reboot() {
	status := ask[api.HostStatus](w, "host", "status")
	pids := []int{status.KeeperPID, status.PID}
	for _, term := range ask[[]api.Terminal](w, "ls") {
		pids = append(pids, tree(term.PID)...)
	}
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal)
		}
	}
	w.until("the host to be gone", func() bool {
		out, _ := w.try("host", "status", "--json")
		var s api.HostStatus
		return json.Unmarshal([]byte(out), &s) == nil && !s.Running && s.KeeperPID == 0
	})
}

func tree(pid int) []int {
	if pid <= 0 {
		return nil
	}
	pids := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(text)) {
			child, _ := strconv.Atoi(word)
			pids = append(pids, tree(child)...)
		}
	}
	return pids
}
