//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestSoakHostAndKeeperEndAfterAnIdleMinute(t *testing.T) {
	bt.NeedSoak(t)
	idle, busy := bt.Install(t, ""), bt.Install(t, "")
	idle.Must("wait", idle.Must("new", "--", "true"), "--exit")
	busy.Must("new", "--", "cat")
	s := hostStatus(idle)
	time.Sleep(45 * time.Second)
	if !hostStatus(idle).Running {
		t.Fatal("the host left early")
	}
	bt.Eventually(t, "both have ended", func() bool { return !lives(s.PID) && !lives(s.KeeperPID) })
	if d := row(idle, "1"); d.Status != api.StatusExited || !hostStatus(busy).Running || len(journalOf(idle, api.KindCrash)) != 0 {
		t.Errorf("afterwards: %+v", d)
	}
}

var gauges = []string{"host KiB", "keeper KiB", "goroutines", "host fds", "keeper fds", "database KiB", "disk KiB"}

func gauge(t *testing.T, b *bt.Installed) []int {
	s := hostStatus(b)
	for name, c := range s.Collections {
		if c.Size > c.Bound {
			t.Errorf("%s holds %d, over its bound of %d", name, c.Size, c.Bound)
		}
	}
	var memory, fds [2]int
	for i, pid := range []int{s.PID, s.KeeperPID} {
		p := &process.Process{Pid: int32(pid)}
		info, err := p.MemoryInfo()
		if err != nil {
			t.Fatal(err)
		}
		n, _ := p.NumFDs()
		memory[i], fds[i] = int(info.RSS>>10), int(n)
	}
	var database, disk int64
	_ = filepath.WalkDir(b.Home.Dir, func(path string, d fs.DirEntry, _ error) error {
		// The logs have a bound of their own, by rotation, that this run does not reach.
		if info, err := d.Info(); err == nil && !strings.HasPrefix(path, b.Home.Logs) {
			if disk += info.Size(); strings.HasPrefix(path, b.Home.DB) {
				database += info.Size()
			}
		}
		return nil
	})
	return []int{memory[0], memory[1], s.Goroutines, fds[0], fds[1], int(database >> 10), int(disk >> 10)}
}

func TestSoakChurnLevelsOff(t *testing.T) {
	bt.NeedSoak(t)
	// 10,000 terminals would not fill the default journal, and so could not show it level off.
	b := bt.Install(t, "[journal]\nmax_events = 5000\n")
	stormy := b.Must("new", "--", "cat")
	const rounds, workers = 10, 4
	var samples [][]int
	t.Logf("%9s %9s  %s", "terminals", "refusals", strings.Join(gauges, "  "))
	for round := 1; round <= rounds; round++ {
		var all sync.WaitGroup
		for range workers {
			all.Go(func() {
				for range 1000 / workers {
					if err := churnOne(t, b.Client, stormy); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		all.Wait()
		time.Sleep(4 * time.Second) // until both have returned what the burst took: see daemon/memory.go
		samples = append(samples, gauge(t, b))
		line := fmt.Sprintf("%9d %9d", round*1000, round*100_000)
		for i, n := range samples[round-1] {
			line += fmt.Sprintf("  %*d", len(gauges[i]), n)
		}
		t.Log(line)
	}
	for i, name := range gauges {
		middle := max(samples[3][i], samples[4][i], samples[5][i])
		if end := samples[rounds-1][i]; end > middle+middle/8+4 {
			t.Errorf("%s went on growing, from %d to %d", name, middle, end)
		}
	}
}

// churnOne takes one terminal through its life, and has 100 remounts of another refused.
func churnOne(t *testing.T, c *client.Client, stormy string) error {
	d, err := bt.Try(c, api.OpNew, api.NewRequest{Command: []string{"sh", "-c", "seq 200; exec cat"}, Cwd: "/"})
	if err != nil {
		return err
	}
	v, err := c.Attach(t.Context(), d.ID, client.ViewOptions{Page: d.ID})
	if err != nil {
		return err
	}
	defer v.Close()
	if _, err := bt.Try(c, api.OpRemount, api.RemountRequest{Terminal: d.ID, Generation: 1}); err != nil {
		return err
	}
	for range 100 {
		if answer, err := bt.Try(c, api.OpRemount, api.RemountRequest{Terminal: stormy}); err != nil || answer.Refusal != api.RefusalStale {
			return fmt.Errorf("a stale remount gave %+v, %w", answer, err)
		}
	}
	_, err = bt.Try(c, api.OpClose, api.CloseRequest{Terminal: d.ID})
	return err
}
