package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAHungFolderAffectsOnlyItsOwnTabs(t *testing.T) {
	t.Parallel()
	b := bt.Install(t, "")
	mount, repository := bt.Repository(t), bt.Repository(t)
	leaver, restarted := b.Must("new", "--cwd", mount), b.Must("new", "--cwd", mount)
	command := b.Must("new", "--cwd", mount, "--", "cat")
	other := b.Must("new", "--cwd", repository)
	pid, host := row(b, command).PID, hostStatus(b).PID
	events, err := b.Client.Events(t.Context()) // a window, so that git looks at every checkout
	if err != nil {
		t.Fatal(err)
	}
	defer events.Close()
	bt.Hang(t, mount)

	b.Must("send", leaver, "--enter", "cd /")
	var stuck sync.WaitGroup
	for _, args := range [][]string{{"restart", command}, {"new", "--cwd", mount}, {"new", "--env", "PATH=" + mount + "/bin:/bin", "--", "cat"}} {
		stuck.Go(func() {
			if r := b.Run(args...); r.Code != 1 || !strings.Contains(r.Stderr, "does not answer") {
				t.Errorf("%s gave %+v", args[0], r)
			}
		})
	}
	stuck.Go(func() {
		if r := b.Run("restart", restarted); r.Code != 0 {
			t.Errorf("a shell's restart gave %+v", r)
		}
	})
	if err := os.WriteFile(filepath.Join(repository, "file"), []byte("changed\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	b.Must("send", other, "--enter", "echo goes-$((1+1))-on")
	b.Must("wait", other, "--text", "goes-2-on", "--timeout", "60s")
	stuck.Wait()

	bt.Do(t, b.Client, api.OpWorktrees, api.FolderRef{Folder: repository})
	if _, err := bt.Try(b.Client, api.OpChanges, api.ChangesRequest{Terminal: command}); err == nil || !strings.Contains(err.Error(), "does not answer") {
		t.Errorf("its changes gave %v", err)
	}
	bt.Eventually(t, "the shell that left is known to have", func() bool { return row(b, leaver).Cwd == "/" })
	if d := row(b, restarted); d.Run != 2 || d.Cwd == mount {
		t.Errorf("the restarted shell is %+v", d)
	}
	if row(b, command).PID != pid || hostStatus(b).PID != host {
		t.Error("the command was ended though it could not come back, or the host was replaced")
	}
	b.Must("close", command)
}
