//go:build unix

package client_test

import (
	"errors"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/pty"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

func TestCallsToAFrozenBerthEndWithTheCause(t *testing.T) {
	b := bt.Install(t, "")
	id := b.Must("new", "--", "cat")
	s := bt.JSON[api.HostStatus](b, "host", "status")
	client.Hurry(t)
	_, err := b.Client.Wait(t.Context(), api.WaitRequest{Terminal: id, Exit: true, Timeout: api.Duration(4 * time.Second)})
	if err == nil || !strings.Contains(err.Error(), "timed out after 4s") {
		t.Errorf("a long call to a healthy host gave %v", err)
	}

	for _, pid := range []int{s.KeeperPID, s.PID} {
		bt.Signal(t, pid, syscall.SIGSTOP)
		defer bt.Signal(t, pid, syscall.SIGCONT)
		bt.Eventually(t, "it has stopped", func() bool { return pty.Stopped(pid) }) // until then it may answer
	}
	var listing, waiting, attaching, restarting error
	var calls sync.WaitGroup
	calls.Go(func() { _, listing = bt.Try(b.Client, api.OpList, api.None{}) })
	calls.Go(func() { _, waiting = b.Client.Wait(t.Context(), api.WaitRequest{Terminal: id, Exit: true}) })
	calls.Go(func() { _, attaching = b.Client.Attach(t.Context(), id, client.ViewOptions{}) })
	calls.Go(func() { restarting = b.Client.Restart(t.Context()) })
	calls.Wait()
	for _, err := range []error{listing, waiting, attaching} {
		if api.CodeOf(err) != api.CodeTimeout || !strings.Contains(err.Error(), "the host does not answer") {
			t.Errorf("a call gave %v", err)
		}
	}
	if api.CodeOf(restarting) != api.CodeTimeout || !strings.Contains(restarting.Error(), "keeper") {
		t.Errorf("a restart gave %v", restarting)
	}
}

func TestAClientThatHonoursAStopStartsOnlyAfterACrash(t *testing.T) {
	b := bt.Install(t, "")
	c, err := client.New(client.Options{Dir: b.Home.Dir, Binary: b.Binary, StayStopped: true})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	first := bt.Do(t, c, api.OpStatus, api.None{})
	bt.Signal(t, first.KeeperPID, syscall.SIGKILL)
	bt.Eventually(t, "a killed keeper is replaced", func() bool {
		s, err := bt.Try(c, api.OpStatus, api.None{})
		return err == nil && s.KeeperPID != first.KeeperPID
	})

	b.Must("host", "stop")
	if _, err := c.Connect(t.Context()); !errors.Is(err, client.ErrNotRunning) {
		t.Fatalf("after a stop, Connect gave %v", err)
	}
	if err := c.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	bt.Do(t, c, api.OpList, api.None{})
}
