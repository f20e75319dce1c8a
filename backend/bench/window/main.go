//go:build linux

// Command window measures berth-desktop beside Alacritty, on an X server of its own.
// docs/performance.md gives the method of each row.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"berth/backend/bench/internal/measure"
)

// A bench is one run of the program. Everything it makes is under dir.
type bench struct {
	ctx   context.Context
	dir   string
	self  string // this program, which is also what runs in the terminals
	bin   string // the folder of berth and berth-desktop
	watch time.Duration
	*display
}

var rows = measure.Rows[*bench]{
	{Name: "keys", Measure: (*bench).keys},
	{Name: "busy", Measure: (*bench).busy},
	{Name: "many", Measure: (*bench).many},
	{Name: "machines", Measure: (*bench).machines},
	{Name: "long", Measure: (*bench).long},
}

func main() {
	var err error
	if len(os.Args) > 1 && os.Args[1] == programVerb {
		err = program(os.Args[2:])
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var b bench
	wanted := rows.Flag()
	flag.StringVar(&b.bin, "bin", "build/bin", "the folder that holds berth and berth-desktop")
	flag.DurationVar(&b.watch, "watch", 10*time.Second, "how long to watch the CPU")
	flag.Parse()
	chosen, err := rows.Choose(*wanted)
	if err != nil {
		return err
	}
	if b.bin, err = filepath.Abs(b.bin); err != nil {
		return err
	}
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "berth-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx = ctx
	if b.display, err = openDisplay(ctx, b.dir); err != nil {
		return err
	}
	defer b.close()
	return chosen.Run(&b)
}

func report(label, format string, figures ...any) {
	fmt.Printf("%-52s"+format+"\n", append([]any{label}, figures...)...)
}

func reportTimes(label string, ms []float64) (median float64) {
	median = measure.Percentile(ms, 0.5)
	report(label, "%.1f ms (p95 %.1f, of %d)", median, measure.Percentile(ms, 0.95), len(ms))
	return median
}
