//go:build unix

package main

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"berth/backend/api"
	"berth/backend/internal/testkit/loads"
)

// settle is how long a subject is left alone before it counts as idle.
const settle = 5 * time.Second

// usage is the sum over a subject's own processes.
type usage struct {
	cpu      float64 // seconds so far
	resident float64 // MB
}

func measureUsage(s subject) (u usage, err error) {
	for _, pid := range s.pids() {
		p := process.Process{Pid: int32(pid)}
		times, err1 := p.Times()
		memory, err2 := p.MemoryInfo()
		if err := errors.Join(err1, err2); err != nil {
			return u, err
		}
		u.cpu += times.User + times.System
		u.resident += float64(memory.RSS) / 1e6
	}
	return u, nil
}

func (b *bench) filled(s subject, seed int) (terminal, error) {
	j, err := b.start(s, "fill", strconv.Itoa(seed))
	if err != nil {
		return nil, err
	}
	_, err = b.finish(j)
	return j.terminal, err
}

// A crowd is what a subject costs with many full terminals.
type crowd struct {
	usage            // once they are idle
	highest  float64 // MB resident, while they were filled
	idleCPU  float64 // percent of a core
	rewrites int     // files of Berth's that changed while it was idle
}

func (b *bench) crowd(s subject, terminals int) (c crowd, err error) {
	for seed := range terminals {
		if _, err = b.filled(s, seed); err == nil {
			c.usage, err = measureUsage(s)
		}
		if err != nil {
			return c, err
		}
		c.highest = max(c.highest, c.resident)
	}
	time.Sleep(settle)
	if c.usage, err = measureUsage(s); err != nil {
		return c, err
	}
	began := time.Now()
	select {
	case <-time.After(b.idle):
	case <-b.ctx.Done():
		return c, b.ctx.Err()
	}
	after, err := measureUsage(s)
	c.idleCPU = (after.cpu - c.cpu) / b.idle.Seconds() * 100
	if s, ok := s.(*berth); ok {
		eachFile(s.home, func(info fs.FileInfo) {
			if info.ModTime().After(began) {
				c.rewrites++
			}
		})
	}
	return c, err
}

// eachFile skips the files that go while it looks.
func eachFile(dir string, f func(fs.FileInfo)) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			f(info)
		}
		return nil
	})
}

func (b *bench) fleet() error {
	heading("50 terminals of 10,000 lines", "Berth", "tmux", "× tmux")
	var theirs crowd
	err := b.with(startTmux, func(s subject) (err error) {
		theirs, err = b.crowd(s, 50)
		return err
	})
	if err != nil {
		return err
	}
	return b.with(startBerth, func(s subject) error {
		ours, err := b.crowd(s, 50)
		if err != nil {
			return err
		}
		line("  resident when idle, MB", ours.resident, theirs.resident, ours.resident/theirs.resident)
		line("  highest while filling, MB", ours.highest, theirs.highest, ours.highest/theirs.highest)
		line("  idle CPU, % of a core", ours.idleCPU, theirs.idleCPU)
		line("  files written while idle", ours.rewrites)
		for _, request := range []struct {
			label string
			api.SearchRequest
		}{
			{"  search, ms", api.SearchRequest{Text: "socket closed retry"}},
			{"  search in any case, ms", api.SearchRequest{Text: "Socket Closed Retry", IgnoreCase: true}},
			{"  search by expression, ms", api.SearchRequest{Text: `id=dead\w+ (timeout|retry)`, Regex: true}},
		} {
			took, err := timed(9, func() error { return s.(*berth).search(request.SearchRequest) })
			if err != nil {
				return err
			}
			line(request.label, took)
		}
		return b.floodedFile(s.(*berth))
	})
}

// floodedFile reports how far the data folder grows in five seconds of one flood.
func (b *bench) floodedFile(s *berth) error {
	size := func() (total int64) {
		eachFile(s.home, func(info fs.FileInfo) { total += info.Size() })
		return total
	}
	path, _, err := b.file(loads.Plain, 8)
	if err != nil {
		return err
	}
	flood, err := b.start(s, "flood", path)
	if err != nil {
		return err
	}
	defer flood.conn.Close()
	before, most := size(), int64(0)
	if err := flood.begin(); err != nil {
		return err
	}
	for end := time.Now().Add(5 * time.Second); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		most = max(most, size()-before)
	}
	line("  most on disk for a flood, MiB", float64(most)/(1<<20))
	return nil
}

func (b *bench) scale() error {
	heading("Berth's cost for each full terminal", "of 50", "of 500", "ratio")
	var each [2]usage
	var idle [2]float64
	for i, terminals := range []int{50, 500} {
		err := b.with(startBerth, func(s subject) error {
			c, err := b.crowd(s, terminals)
			each[i], idle[i] = usage{c.cpu * 1e3 / float64(terminals), c.resident / float64(terminals)}, c.idleCPU
			return err
		})
		if err != nil {
			return err
		}
	}
	line("  resident, MB", each[0].resident, each[1].resident, each[1].resident/each[0].resident)
	line("  CPU to start and fill it, ms", each[0].cpu, each[1].cpu, each[1].cpu/each[0].cpu)
	line("  idle CPU of all, % of a core", idle[0], idle[1])
	return nil
}
