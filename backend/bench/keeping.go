//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"berth/backend/api"
	"berth/backend/client"
)

// diskWrites returns how many bytes a subject's processes have caused to go to a block device.
func diskWrites(s subject) (total float64, err error) {
	for _, pid := range s.pids() {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
		if err != nil {
			return 0, err
		}
		_, rest, _ := strings.Cut(string(text), "\nwrite_bytes:")
		var n float64
		if _, err := fmt.Sscan(rest, &n); err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

func (b *bench) startSpinners(s subject, count int) error {
	for range count {
		j, err := b.start(s, "spin")
		if err != nil {
			return err
		}
		if err := errors.Join(j.begin(), j.conn.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) spinners() error {
	heading("50 spinners at 10 Hz", "Berth")
	if runtime.GOOS != "linux" {
		line("  only Linux counts block writes")
		return nil
	}
	return b.with(startBerth, func(s subject) error {
		if err := b.startSpinners(s, 50); err != nil {
			return err
		}
		time.Sleep(settle)
		before, err := diskWrites(s)
		if err != nil {
			return err
		}
		select {
		case <-time.After(time.Minute):
		case <-b.ctx.Done():
			return b.ctx.Err()
		}
		after, err := diskWrites(s)
		if err == nil && after == before {
			err = fmt.Errorf("%s is on no disk: set TMPDIR to a folder that is", b.dir)
		}
		line("  written to disk in a minute, MB", (after-before)/1e6)
		return err
	})
}

func (b *bench) comeback() error {
	heading("After a kill, with 500 full terminals", "Berth")
	return b.with(startBerth, func(s subject) error {
		var last terminal
		for seed := range 500 {
			var err error
			if last, err = b.filled(s, seed); err != nil {
				return err
			}
		}
		var served, shown, loaded []float64
		for range min(b.repeat, 3) { // which is the host budget
			time.Sleep(settle)
			times, err := last.(berthTerminal).killHost()
			if err != nil {
				return err
			}
			served, shown, loaded = append(served, times[0]), append(shown, times[1]), append(loaded, times[2])
		}
		line("  until a host answers, ms", median(served))
		line("  until a view has its snapshot, ms", median(shown))
		line("  until all have been searched, ms", median(loaded))
		return nil
	})
}

// killHost returns the milliseconds until another host answers, shows t, and has read every terminal.
func (t berthTerminal) killHost() (times []float64, err error) {
	victim, began := t.status.PID, time.Now()
	if err := syscall.Kill(victim, syscall.SIGKILL); err != nil {
		return nil, err
	}
	for t.status.PID == victim {
		if t.status, err = client.Repeat(t.ctx, t.client, api.OpStatus, api.None{}); err != nil {
			return nil, err
		}
	}
	times = append(times, milliseconds(time.Since(began)))
	if err := t.fetchSnapshot(); err != nil {
		return nil, err
	}
	times = append(times, milliseconds(time.Since(began)))
	err = t.search(api.SearchRequest{Text: "no such text"})
	return append(times, milliseconds(time.Since(began))), err
}
