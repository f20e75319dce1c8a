package keeper_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"berth/backend/internal/keeper"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestAStartOnAHungMountHoldsUpNothingElse(t *testing.T) {
	k := keeper.New()
	defer k.Close()
	fromHost, toKeeper := io.Pipe()
	fromKeeper, toHost := io.Pipe()
	go func() {
		k.Serve(fromHost, toHost)
		_ = toHost.Close()
	}()
	l, err := keeper.Dial(fromKeeper, toKeeper)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = toKeeper.Close()
		<-l.Done()
	}()
	hung := t.TempDir()
	defer bt.Hang(t, hung)()
	spawn := func(id int64, path, dir string) error {
		_, err := l.Spawn(id, keeper.Spawn{Run: 1, Path: path, Dir: dir, Env: os.Environ(), Cols: 80, Rows: 24})
		return err
	}
	var starts sync.WaitGroup
	for id, where := range [][2]string{{"/bin/sh", hung}, {filepath.Join(hung, "program"), "/"}} {
		starts.Go(func() {
			if err := spawn(int64(id+1), where[0], where[1]); err == nil || !strings.Contains(err.Error(), "may be hung") {
				t.Errorf("%s in %s: %v", where[0], where[1], err)
			}
		})
	}
	for range 20 {
		runtime.GC() // It would never end while a fork waits.
		if err := spawn(3, "/bin/sh", "/"); err != nil {
			t.Error(err)
		}
	}
	starts.Wait()
}
