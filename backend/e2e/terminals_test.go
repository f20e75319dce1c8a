package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestTheCommandLineKeepsItsContract(t *testing.T) {
	bt.NeedUnix(t)
	b := bt.InstallAt(t, filepath.Join(t.TempDir(), strings.Repeat("a long name?#%", 12), "home"), "")
	if s := bt.JSON[api.HostStatus](b, "host", "status"); s.Running || s.KeeperPID != 0 {
		t.Fatalf("status started something: %+v", s)
	}
	if got := b.Must("ls", "--json"); got != "[]" {
		t.Errorf("an empty list is %q", got)
	}
	const name = `<img onerror="x">'; DROP TABLE terminals;--`
	id := b.Must("new", "--name", name, "--size", "30x4", "--env", "GREETING=a b", "--",
		"sh", "-c", `echo "$GREETING $(berth ls | grep -c ^$BERTH_TERMINAL)"; read line; echo "$line$line"; exit 5`)
	b.Must("wait", name, "--text", "a b 1")
	if got := b.Run("read", id).Stdout; got != "a b 1\n\n\n\n" {
		t.Errorf("the screen is %q", got)
	}
	if r := b.Run("wait", id, "--exit", "--timeout", "50ms"); r.Code != 4 {
		t.Errorf("a timeout gave %+v", r)
	}
	line := strings.Repeat("x", 25)
	b.Pipe(line, "send", id, "--enter", "-")
	b.Must("wait", id, "--exit")
	if got := b.Must("read", id, "--all"); got != "a b 1\n"+line+"\n"+line+line {
		t.Errorf("all of it is %q", got)
	}
	shown := bt.JSON[map[string]any](b, "show", id)
	for _, key := range strings.Fields("id name project cwd command pid run status exit_code generation cols rows title agent state budgets") {
		if _, ok := shown[key]; !ok {
			t.Errorf("show lacks %q", key)
		}
	}
	if shown["name"] != name || shown["status"] != "exited" || shown["exit_code"] != 5.0 || shown["cwd"] != b.Dir {
		t.Errorf("show gave %v", shown)
	}

	b.Must("rename", id, "new name")
	b.Must("resize", "new name", "100x30")
	b.Must("restart", id)
	if d := bt.JSON[api.Terminal](b, "show", id); d.Run != 2 || d.Cols != 100 || d.Status != api.StatusRunning || d.ExitCode != nil {
		t.Errorf("after a restart: %+v", d)
	}
	b.Must("remount", id, "--generation", "1")
	r := b.Run("remount", id, "--generation", "2", "--json")
	var d api.Decision
	if err := json.Unmarshal([]byte(r.Stdout), &d); err != nil || r.Code != 3 || d.Refusal != api.RefusalCooldown || d.RetryInMS == 0 {
		t.Errorf("a refusal gave %+v", r)
	}
	b.Pipe(`{"any": [1]}`, "layout", "set", "-")
	b.Must("host", "stop")
	if layout, d := b.Must("layout", "get"), bt.JSON[api.Terminal](b, "show", id); layout != `{"any": [1]}` || d.Status != api.StatusStopped || d.Budgets.View.Used != 1 {
		t.Errorf("after a stop: %s, %+v", layout, d)
	}
	b.Must("close", id)
	if !slices.ContainsFunc(bt.JSON[[]api.Entry](b, "journal", "--terminal", id), func(e api.Entry) bool { return e.Kind == api.KindRemountRefused }) {
		t.Error("the journal forgot a closed terminal")
	}
}

func TestMistakesGetAnExitCodeAndACause(t *testing.T) {
	bt.NeedUnix(t)
	b := bt.Install(t, "")
	b.Must("new", "--name", "twin", "--", "cat")
	b.Must("new", "--name", "twin", "--", "cat")
	for _, c := range []struct {
		args, stdin string
		code        int
		says        string
	}{
		{"show 99", "", 1, `"99"`},
		{"close twin", "", 1, "use an id (1, 2)"},
		{"new -- no-such-command", "", 1, `"no-such-command": not on PATH`},
		{"new --cwd no-such-folder", "", 1, "does not exist"},
		{"new --size 1x1", "", 2, "2x2"},
		{"resize 1 99999999999999999999x5", "", 2, "1000x1000"},
		{"layout set -", "{", 1, "not JSON"},
		{"layout set -", strings.Repeat(" ", 1<<20) + "1", 1, "1 MiB"},
		{"send 1 -", strings.Repeat("x", 4<<20+1), 1, "4 MiB"},
		{"remount 99 --generation 1", "", 3, "gone"},
		{"remount 1", "", 2, "generation"},
		{"wait 1", "", 2, "exit text state"},
		{"wait 1 --state sleepy", "", 2, "sleepy"},
		{"wait 1 --exit --timeout soon", "", 2, "soon"},
		{"host", "", 2, "status"},
		{"host dance", "", 2, "dance"},
		{"lss", "", 2, "ls"},
		{"show", "", 2, "show T"},
	} {
		if r := b.Pipe(c.stdin, strings.Fields(c.args)...); r.Code != c.code || !strings.Contains(r.Stderr, c.says) || r.Stdout != "" {
			t.Errorf("berth %s: %+v, want %d and %q", c.args, r, c.code, c.says)
		}
	}
	if rows := bt.JSON[[]api.Terminal](b, "ls"); len(rows) != 2 || rows[0].Cols != 120 || b.Must("layout", "get") != "null" {
		t.Errorf("something changed: %+v", rows)
	}
	b.Env = append(b.Env, "BERTH_TOKEN=wrong")
	if r := b.Run("ls"); r.Code != 3 || !strings.Contains(r.Stderr, "token") {
		t.Errorf("a wrong token gave %+v", r)
	}
}

func TestManyFirstClientsShareOneHost(t *testing.T) {
	bt.NeedUnix(t)
	b := bt.Install(t, "")
	results := make([]bt.Result, 12)
	var all sync.WaitGroup
	for i := range results {
		all.Go(func() { results[i] = b.Run("new", "--", "cat") })
	}
	all.Wait()
	if rows, starts := len(bt.JSON[[]api.Terminal](b, "ls")), len(journalOf(b, api.KindHostStarted)); rows != len(results) || starts != 1 {
		t.Errorf("%d rows and %d hosts from %+v", rows, starts, results)
	}
}

func TestACommandOnTheLoginPathIsFoundFromABarePath(t *testing.T) {
	bt.NeedUnix(t)
	b := bt.Install(t, "")
	user := filepath.Join(b.Dir, "user")
	for name, text := range map[string]string{".profile": `PATH="$HOME:$PATH"`, "my-tool": "#!/bin/sh\necho found"} {
		if err := os.WriteFile(filepath.Join(user, name), []byte(text+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	b.Env = append(b.Env, "PATH=/usr/bin:/bin")
	b.Must("wait", b.Must("new", "--", "my-tool"), "--text", "found")
}

func TestConfigPrintsTheSettingsInForce(t *testing.T) {
	s := shop{bt.Install(t, "\ufeff[terminal]\r\nscrollback = 123\r\n"), t}
	s.expect(0, "# "+s.Home.Config+"\n\n[terminal]\nscrollback = 123\n", "config")
	if err := os.WriteFile(s.Home.Config, []byte("[terminal]\nscrolback = 5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r := s.expect(1, `line 2: unknown key "terminal.scrolback" (did you mean "terminal.scrollback"?)`, "config", "--json")
	var file api.SettingsFile
	if err := json.Unmarshal([]byte(r.Stdout), &file); err != nil || file.Settings.Terminal.Scrollback != 123 || file.Problem == "" {
		t.Errorf("%+v, %v", file, err)
	}
	if bt.JSON[api.HostStatus](s.Installed, "host", "status").Running {
		t.Error("config started a host")
	}
	s.expect(0, "line 2", "ls")
}

func journalOf(b *bt.Installed, kind api.Kind) []api.Entry {
	return slices.DeleteFunc(bt.JSON[[]api.Entry](b, "journal"), func(e api.Entry) bool { return e.Kind != kind })
}
