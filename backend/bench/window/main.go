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
	"slices"
	"strings"
	"syscall"
	"time"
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

var rows = []struct {
	name    string
	measure func(*bench) error
}{
	{"keys", (*bench).keys},
	{"busy", (*bench).busy},
	{"many", (*bench).many},
	{"machines", (*bench).machines},
	{"long", (*bench).long},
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

func run() (err error) {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	var b bench
	wanted := flag.String("rows", strings.Join(names, ","), "the rows to measure")
	flag.StringVar(&b.bin, "bin", "build/bin", "the folder that holds berth and berth-desktop")
	flag.DurationVar(&b.watch, "watch", 10*time.Second, "how long to watch the CPU")
	flag.Parse()
	chosen := strings.Split(*wanted, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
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
	for _, row := range rows {
		if slices.Contains(chosen, row.name) {
			if err := row.measure(&b); err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
		}
	}
	return nil
}

func report(label, format string, figures ...any) {
	fmt.Printf("%-52s"+format+"\n", append([]any{label}, figures...)...)
}

// percentile sorts samples, and returns the one that share of them do not exceed.
func percentile(samples []float64, share float64) float64 {
	slices.Sort(samples)
	return samples[min(int(share*float64(len(samples))), len(samples)-1)]
}

func reportTimes(label string, ms []float64) (median float64) {
	median = percentile(ms, 0.5)
	report(label, "%.1f ms (p95 %.1f, of %d)", median, percentile(ms, 0.95), len(ms))
	return median
}
