package machines

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAMachineIsAddedWhateverItsLoginAndItsConfig(t *testing.T) {
	for _, shell := range []string{"bash", "fish"} {
		t.Run(shell, func(t *testing.T) {
			p := newPair(t, shell, "")
			p.write(filepath.Join(p.server.Home, ".bashrc"), "printf 'Welcome\\n\\033[1mno end of line'; seq 30000; echo warning >&2\n")
			p.write(filepath.Join(p.server.Home, ".config/fish/config.fish"), "printf Welcome\n")
			p.write(p.server.Config, p.read(p.server.Config)+"RemoteCommand tmux attach\nRequestTTY force\nExitOnForwardFailure yes\nLocalForward "+p.server.Address()+" localhost:1\n")
			p.Env = append(p.Env, "LOCAL_SECRET=stays")
			p.Must(p.addArgs()...)
			p.Must(p.addArgs()...)
			if m := p.machine(); m.Status != api.LinkConnected || m.Version == "" || p.server.Logins() != 1 {
				t.Errorf("after %d logins: %+v", p.server.Logins(), m)
			}
			id := p.Must("--on", "far", "new", "--env", "GIVEN=crosses", "--", "sh", "-c", `echo "[$LOCAL_SECRET$GIVEN in $PWD]"; cat`)
			p.Must("wait", "far:"+id, "--text", "[crosses in ")
			bt.WaitText(t, p.there, id, "/home]")
			if here := bt.JSON[[]api.Terminal](p.Installed, "ls"); len(here) != 0 {
				t.Errorf("ls lists %+v", here)
			}

			namesake := p.Must("new", "--name", "far:"+id, "--", "cat")
			if got := bt.JSON[api.Terminal](p.Installed, "show", "far:"+id); got.ID != namesake || got.Name == "" {
				t.Errorf("a terminal here of that very name lost to %+v", got)
			}
			p.Must("machine", "remove", "far")
			if r := p.Run("--on", "far", "ls"); r.Code != 1 || bt.Do(t, p.there, api.OpShow, api.Ref{Terminal: id}).Status != api.StatusRunning {
				t.Errorf("after its removal: %+v, or its program has ended", r)
			}
		})
	}
}

func TestADataFolderIsNotAddedUnderASecondName(t *testing.T) {
	p := connected(t, "")
	add := func(name, home string) bt.Result {
		return p.Run(append([]string{"machine", "add", name, "--home", home, "--"}, p.server.Args()...)...)
	}
	if err := os.Symlink(p.data, filepath.Join(p.server.Home, "alias")); err != nil {
		t.Fatal(err)
	}
	for home, want := range map[string]string{"alias": "the same machine as far", p.Home.Dir: "this very machine"} {
		if r := add("twin", home); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
	p.await(api.LinkConnected)
	if all := bt.JSON[[]api.Machine](p.Installed, "machine", "ls"); len(all) != 1 || all[0].Warning != "" {
		t.Errorf("the machines are %+v", all)
	}
}

func TestEachFailureNamesItsCauseAndAddsNothing(t *testing.T) {
	p := newPair(t, "bash", "")
	fails := func(want string, args ...string) {
		t.Helper()
		if r := p.Run(args...); r.Code != 1 || !strings.Contains(r.Stderr, want) || p.Must("machine", "ls", "--json") != "[]" {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
	p.server.Cut()
	fails("the connection failed: ", p.addArgs()...)
	p.server.Mend()
	fails("Bad configuration option: nonsense", append([]string{"machine", "add", "far", "--", "-o", "Nonsense=1"}, p.server.Args()...)...)
	p.write(filepath.Join(p.server.Home, "file"), "")
	fails("cannot write in", append([]string{"machine", "add", "far", "--home", "file", "--"}, p.server.Args()...)...)
	p.write(filepath.Join(p.server.Home, ".bashrc"), "exec sleep 8\n")
	fails("nor its login shell answered", p.addArgs()...)
	p.write(filepath.Join(p.server.Dir, "key.pub"), "")
	fails("Permission denied (publickey)", p.addArgs()...)
	p.write(filepath.Join(p.server.Dir, "known_hosts"), "")
	fails("Are you sure you want to continue connecting", p.addArgs()...)
	if p.read(filepath.Join(p.server.Dir, "known_hosts")) != "" {
		t.Error("a host key was accepted unasked")
	}
}

// awaitNoEcho waits until a process's terminal no longer shows what is typed.
func awaitNoEcho(t *testing.T, pid int) {
	t.Helper()
	tty, err := os.OpenFile(fmt.Sprintf("/proc/%d/fd/0", pid), os.O_RDONLY|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	bt.Eventually(t, "the echo is off", func() bool {
		modes, err := unix.IoctlGetTermios(int(tty.Fd()), unix.TCGETS)
		return err == nil && modes.Lflag&unix.ECHO == 0
	})
}

func TestALoginIsAskedForOnceAndNeverRetriedUnasked(t *testing.T) {
	p := newPair(t, "bash", "")
	p.write(filepath.Join(p.server.Dir, "known_hosts"), "")
	if out, err := exec.Command("ssh-keygen", "-p", "-P", "", "-N", "open sesame", "-f", filepath.Join(p.server.Dir, "key")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	id := p.Must(append([]string{"new", "--", "berth"}, p.addArgs()...)...)
	bt.WaitText(t, p.Client, id, "(yes/no")
	p.Must("send", id, "--enter", "yes")
	bt.WaitText(t, p.Client, id, "passphrase")
	awaitNoEcho(t, bt.JSON[api.Terminal](p.Installed, "show", id).PID)
	p.Must("send", id, "--enter", "open sesame")
	bt.WaitText(t, p.Client, id, "far is connected")
	if found, _ := exec.Command("grep", "-rl", "open sesame", p.Home.Dir).Output(); len(found) > 0 {
		t.Errorf("the passphrase is in %s", found)
	}

	p.server.Cut()
	p.server.Mend()
	bt.Eventually(t, "it waits for the person", func() bool { return p.machine().Reason == api.ReasonAsks })
	logins := p.server.Logins()
	p.Must("host", "restart")
	time.Sleep(time.Second)
	if m := p.machine(); m.Status != api.LinkUnreachable || m.RetryAt != nil || p.server.Logins() > logins+1 {
		t.Errorf("after %d more logins: %+v", p.server.Logins()-logins, m)
	}
	m := bt.Do(t, p.Client, api.OpConnectMachine, api.MachineRef{Name: "far"})
	if m.Prompt == nil || !m.Prompt.Secret {
		t.Fatalf("%+v", m)
	}
	if m = bt.Do(t, p.Client, api.OpAnswer, api.AnswerRequest{Name: "far", ID: m.Prompt.ID, Text: "open sesame"}); m.Status != api.LinkConnected {
		t.Errorf("%+v", m)
	}
}

func TestItsHostIsUpgradedUnderItsPrograms(t *testing.T) {
	p := connected(t, "")
	before := bt.JSON[api.Terminal](p.Installed, "--on", "far", "show", p.Must("--on", "far", "new", "cat"))
	old := bt.JSON[api.HostStatus](p.Installed, "--on", "far", "host", "status")
	reconnect := func() api.HostStatus {
		p.server.Cut()
		p.await(api.LinkUnreachable)
		p.server.Mend()
		p.Must("machine", "connect", "far")
		return bt.Do(t, p.far, api.OpStatus, api.None{})
	}
	if same := reconnect(); same.PID != old.PID {
		t.Error("a reconnect replaced its host")
	}
	p.write(filepath.Join(p.data, "bin", "berth.sha256"), "that of another build\n")
	if now := reconnect(); now.PID == old.PID || now.KeeperPID != old.KeeperPID || bt.Do(t, p.far, api.OpShow, api.Ref{Terminal: before.ID}).PID != before.PID {
		t.Errorf("its host was %+v, and is %+v", old, now)
	}
}

func TestAnOutageSpendsItsBudgetAndIsNeverGivenUpOn(t *testing.T) {
	p := connected(t, "[recovery.link]\nmax = 2\nwindow = \"4s\"\n")
	id := p.Must("--on", "far", "new", "cat")
	p.server.Cut()
	refused := func() bool { return strings.Contains(p.Must("journal", "--json"), string(api.KindLinkRefused)) }
	bt.Eventually(t, "the budget refuses", refused)
	p.Must("host", "restart")
	if m := p.machine(); m.Budget.Used == 0 || m.Status == api.LinkConnected {
		t.Errorf("after a new host: %+v", m)
	}
	if r := p.Run("send", "far:"+id, "typed"); r.Code != 1 || !strings.Contains(r.Stderr, "far is unreachable, so nothing was done") {
		t.Errorf("typing gave %+v", r)
	}
	p.server.Mend()
	p.await(api.LinkConnected)

	bundle := filepath.Join(t.TempDir(), "bundle.zip")
	p.Must("diagnostics", "export", "-o", bundle)
	for name, text := range bt.Unzip(t, bundle) {
		for _, private := range []string{`"far"`, "127.0.0.1", p.server.Dir} {
			if strings.Contains(text, private) {
				t.Errorf("%s has %s", name, private)
			}
		}
	}
	if shown := p.Must("diagnostics", "show", bundle); !strings.Contains(shown, "machine 1") {
		t.Errorf("the bundle says:\n%s", shown)
	}
}

func TestRightsCrossTheLink(t *testing.T) {
	p := connected(t, "")
	target := p.Must("--on", "far", "new", "cat")
	card := bt.Do(t, p.there, api.OpAsk, api.AskRequest{From: target, Text: "Deploy?"})
	bin := t.TempDir()
	p.write(filepath.Join(bin, "claude"), "#!/bin/sh\nwhile read -r line; do eval \"$line\"; done\n")
	agent := bt.Do(t, p.Client, api.OpNew, api.NewRequest{Agent: "claude", Path: bin, Cwd: bin}).ID
	shell := p.Must("new", "sh")
	step := 0
	gives := func(terminal, command string, code int, meanwhile func()) {
		t.Helper()
		step++
		p.Must("send", terminal, "--enter", fmt.Sprintf("berth %s; echo step %d gave $?.", command, step))
		meanwhile()
		bt.WaitText(t, p.Client, terminal, fmt.Sprintf("step %d gave %d.", step, code))
	}
	nothing := func() {}
	gives(shell, "--on far ls", 0, nothing)
	gives(shell, "--on far approve "+card.ID, 3, nothing)
	gives(agent, "--on far ls", 3, nothing)
	p.Must("machine", "allow", "far")
	gives(agent, "--on far ls", 0, nothing)
	gives(agent, "--on far approve "+card.ID, 3, nothing)
	gives(agent, "--on far host stop", 3, nothing)
	gives(agent, "queue add far:"+target+" Next", 0, func() {
		var cards []api.Approval
		bt.Eventually(t, "a card is up here", func() bool {
			cards = bt.Do(t, p.Client, api.OpApprovals, api.ApprovalsRequest{})
			return len(cards) == 1 && strings.HasPrefix(cards[0].Text, "On far: Queue this")
		})
		p.Must("approve", cards[0].ID)
	})
	gives(agent, "--on far new cat", 0, nothing)
	if entries := bt.Do(t, p.there, api.OpJournal, api.JournalRequest{Limit: 1}); entries[0].Detail.By != api.ActorAgent {
		t.Errorf("its journal has %+v", entries)
	}
	p.Must("--on", "far", "approve", card.ID)
}

func TestATaskIsLandedThere(t *testing.T) {
	p := connected(t, "")
	repository := filepath.Join(p.server.Home, "shop")
	if err := os.Rename(bt.Repository(t), repository); err != nil {
		t.Fatal(err)
	}
	p.write(filepath.Join(p.server.Home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n")
	id := p.Must("--on", "far", "new", "--cwd", "shop", "--worktree", "fix", "--", "sh", "-c", "berth state working; echo fixed >file; berth state done; cat")
	p.Must("wait", "far:"+id, "--state", "done")
	if patch := p.Must("--on", "far", "turn", "diff", "1"); !strings.Contains(patch, "+fixed") {
		t.Errorf("the turn's diff is %q", patch)
	}
	last := bt.Do(t, p.Client, api.OpChanges, api.ChangesRequest{Terminal: "far:" + id, Turn: "last"})
	if last.Turn == nil || last.Turn.ID != "far:1" || last.Total != 1 {
		t.Errorf("its last turn's changes are %+v", last)
	}
	if _, err := bt.Try(p.Client, api.OpChanges, api.ChangesRequest{Terminal: "far:" + id, Turn: "1"}); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a turn of this machine gave %v", err)
	}
	fromHome, _ := filepath.Rel(p.server.Home, bt.JSON[api.Terminal](p.Installed, "show", "far:"+id).Cwd)
	p.Must("--on", "far", "-C", fromHome, "worktree", "update", ".")
	p.Must("--on", "far", "-C", "shop", "worktree", "land", "fix", "-m", "Fix")
	if got := p.read(filepath.Join(repository, "file")); got != "fixed\n" {
		t.Errorf("the base has %q", got)
	}
}
