//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

// exportBundle returns the files of a new bundle, and what `diagnostics show` says of it.
func exportBundle(t *testing.T, b *berthtest.Installed) (files map[string]string, shown string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bundle.zip")
	b.Must("diagnostics", "export", "-o", path)
	return berthtest.Unzip(t, path), b.Must("diagnostics", "show", path)
}

func TestBundleHoldsNoneOfTheUsersText(t *testing.T) {
	// Plain lower-case letters, which is what a check of a value's shape would let through.
	const secret = "swordfish"
	root := filepath.Join(t.TempDir(), secret)
	work := filepath.Join(root, "work")
	if err := os.MkdirAll(work, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("/bin/sh", filepath.Join(root, secret)); err != nil {
		t.Fatal(err)
	}
	b := berthtest.InstallAt(t, filepath.Join(root, "data"), fmt.Sprintf(`# %[1]s
terminal.shell = %[2]q
appearance.font_family = %[1]q
editor.command = %[1]q
worktrees = { copy = [%[1]q], folder = %[3]q }
keys.%[1]s = "Ctrl+Shift+Y"
`, secret, filepath.Join(root, secret), root))
	b.Env = append(b.Env, "USER="+secret, "TZ=Asia/Kathmandu")

	id := b.Must("new", "--name", secret, "--cwd", work, "--env", secret+"="+secret, "--", "sh", "-c",
		`printf '\033]2;%s\a\033]9;%s\a%s\n' $0 $0 $0; echo "token $BERTH_TOKEN end"; cat`, secret)
	b.Must("wait", id, "--text", " end")
	token := strings.Fields(strings.SplitN(b.Must("read", id, "--all"), "token ", 2)[1])[0]
	shell := b.Must("new")
	b.Must("send", id, "--enter", secret)
	b.Must("rename", shell, secret+" too")
	b.Pipe(`{"`+secret+`":1}`, "layout", "set", "-")
	for range 20 {
		b.Run("remount", id, "--generation", "1", "--reason", secret)
	}
	for _, args := range [][]string{
		{"remount", secret + "gone", "--generation", "1", "--reason", secret},
		{"new", "--", secret}, {"new", "--cwd", "/" + secret}, {"show", secret + "?"}, {"search", secret},
		{"delegate", shell, secret, "--from", id}, {"reply", secret, "--from", shell},
	} {
		b.Run(args...)
	}
	_, _ = berthtest.Try(b.Client, api.OpAsk, api.AskRequest{From: id, Text: secret, Key: secret})
	berthtest.Do(t, b.Client, api.OpReload, api.ReloadRequest{Reason: secret})
	berthtest.Do(t, b.Client, api.OpPageError, api.PageError{
		Name: secret, Message: secret + "\n" + secret + " @ a.js:1",
		Stack: strings.ReplaceAll("S: S\nS @ a.js:1\n    at S (/S/S.js:1:1)\n    at f (http://127.0.0.1:1/assets/i.js?S:1:2)", "S", secret),
	})
	// A restart that fails has the folder's name in its error.
	doomed := filepath.Join(root, "doomed")
	_ = os.Mkdir(doomed, 0o700)
	b.Must("wait", b.Must("new", "--restart", "--cwd", doomed, "--", "sh", "-c", `rmdir "$PWD"; exit 1`), "--exit")

	endpoint, err := b.Client.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// SIGABRT has the Go runtime write every stack, as at a fatal error.
	before := berthtest.JSON[api.HostStatus](b, "host", "status")
	berthtest.Signal(t, before.PID, syscall.SIGABRT)
	berthtest.Eventually(t, "the crash is in the journal", func() bool { return strings.Contains(b.Run("journal", "--json").Stdout, "SIGABRT") })
	if journal := b.Must("journal", "--json"); strings.Count(journal, secret) < 4 {
		t.Fatalf("the secret was not planted in the journal:\n%s", journal)
	}

	check := func(when string, wants ...string) {
		t.Helper()
		files, shown := exportBundle(t, b)
		for name, text := range files {
			for _, private := range []string{secret, token, endpoint.Token, os.TempDir() + "/", "+05:45"} {
				if at := strings.Index(name+text, private); at >= 0 {
					t.Errorf("%s: %s holds %q: %.200s", when, name, private, (name + text)[max(at-100, 0):])
				}
			}
		}
		for _, want := range wants {
			if !strings.Contains(shown, want) || !strings.Contains(files["report.html"], want) {
				t.Errorf("%s: %q is missing from the report, or from:\n%s", when, want, shown)
			}
		}
		for _, name := range []string{"logs/host.log", "logs/keeper.log"} {
			if first, _, _ := strings.Cut(files[name], "\n"); !json.Valid([]byte(first)) {
				t.Errorf("%s: %s starts %q", when, name, first)
			}
		}
	}
	verdicts := []string{"terminal " + id + " asked for 20 remounts", "reason other; 1 was admitted",
		"the host crashed (SIGABRT)", "the page crashed (Error)", "could not be restarted", "main.main @ main.go:"}
	check("with a host", append(verdicts, "with the host running")...)

	b.Must("host", "stop")
	check("without a host", append(verdicts, "with the host down")...)

	garbage := strings.Repeat(secret, 1000)
	for _, path := range []string{b.Home.DB, b.Home.Config} {
		if err := os.WriteFile(path, []byte(garbage), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check("with garbage", "the database could not be read", "config.toml could not be read")
	if db, _ := os.ReadFile(b.Home.DB); string(db) != garbage || berthtest.JSON[api.HostStatus](b, "host", "status").KeeperPID != 0 {
		t.Error("exporting changed the database, or started Berth")
	}
}

func TestBundleHasAKeepersCrashThatNoHostHasSeen(t *testing.T) {
	b := berthtest.Install(t, "")
	b.Must("host", "start")
	berthtest.Signal(t, berthtest.JSON[api.HostStatus](b, "host", "status").KeeperPID, syscall.SIGABRT)
	berthtest.Eventually(t, "both have ended", func() bool {
		var status api.HostStatus
		return json.Unmarshal([]byte(b.Run("host", "status", "--json").Stdout), &status) == nil && status.Collections != nil && status.KeeperPID == 0 && !status.Running
	})
	for _, journaled := range []string{"false", "true"} {
		files, shown := exportBundle(t, b)
		if crashes := files["crashes.json"]; !strings.Contains(shown, "the keeper crashed (SIGABRT)") || strings.Count(crashes, `"part"`) != 1 ||
			!strings.Contains(crashes, "main.main @ main.go:") || !strings.Contains(crashes, `"journaled": `+journaled) {
			t.Errorf("%s\n%s", shown, crashes)
		}
		b.Must("host", "start")
	}
}

func TestDiagnosticsNameWhatIsWrong(t *testing.T) {
	b := berthtest.Install(t, "")
	if name := b.Must("diagnostics", "export"); !strings.Contains(b.Must("diagnostics", "show", name), "No recovery was asked for") {
		t.Errorf("%s does not say that all is well", name)
	}
	for want, args := range map[string][]string{
		"cannot write the bundle absent/b.zip: no such file": {"export", "-o", "absent/b.zip"},
		"cannot write the bundle .: is a directory":          {"export", "-o", "."},
		"cannot read the bundle absent.zip: no such file":    {"show", "absent.zip"},
		"it is not a file":           {"show", "."},
		"it is not a whole zip file": {"show", "/etc/passwd"},
	} {
		if r := b.Run(append([]string{"diagnostics"}, args...)...); r.Code != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("%v: %+v", args, r)
		}
	}
}
