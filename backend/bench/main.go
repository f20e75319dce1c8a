//go:build unix

// Command bench measures Berth, tmux and a bare PTY side by side.
// docs/performance.md gives the method of each row.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"berth/backend/bench/internal/measure"
)

// A bench is one run of the program. Everything it makes is under dir.
type bench struct {
	ctx       context.Context
	dir       string
	self      string // this program, which is also what runs in the terminals
	berth     string
	repeat    int
	megabytes int
	idle      time.Duration
}

var rows = measure.Rows[*bench]{
	{Name: "throughput", Measure: func(b *bench) error { return b.throughput(false) }},
	{Name: "viewed", Measure: func(b *bench) error { return b.throughput(true) }},
	{Name: "echo", Measure: (*bench).echo},
	{Name: "snapshot", Measure: (*bench).snapshot},
	{Name: "fleet", Measure: (*bench).fleet},
	{Name: "scale", Measure: (*bench).scale},
	{Name: "spinners", Measure: (*bench).spinners},
	{Name: "comeback", Measure: (*bench).comeback},
	{Name: "remote", Measure: (*bench).remote},
}

func main() {
	var err error
	if len(os.Args) > 1 && os.Args[1] == programVerb {
		err = program(os.Args[2], os.Args[3:])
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
	flag.IntVar(&b.repeat, "repeat", 3, "how many times to measure throughput and echo; the median is shown")
	flag.IntVar(&b.megabytes, "mib", 32, "the size of each throughput load")
	flag.DurationVar(&b.idle, "idle", 20*time.Second, "how long to watch idle terminals")
	flag.StringVar(&b.berth, "berth", "", "the berth binary to measure (default: build one)")
	flag.Parse()
	chosen, err := rows.Choose(*wanted)
	if err != nil {
		return err
	}
	if b.repeat < 1 || b.megabytes < 1 || b.idle <= 0 {
		return errors.New("-repeat, -mib and -idle must be above zero")
	}
	tmux, err := exec.Command("tmux", "-V").Output()
	if err != nil {
		return fmt.Errorf("cannot run tmux, which the figures are compared with: %w", err)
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
	if b.berth == "" {
		b.berth = filepath.Join(b.dir, "berth")
		if out, err := exec.Command("go", "build", "-o", b.berth, "berth/backend/cmd/berth").CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build berth: %w\n%s", err, out)
		}
	}
	fmt.Printf("%s/%s, %d cores, %s, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), tmux)
	return chosen.Run(&b)
}

func heading(title string, columns ...any) {
	fmt.Println()
	line(title, columns...)
}

// line prints a row of a table. Numbers get three or four figures.
func line(label string, cells ...any) {
	fmt.Printf("%-38s", label)
	for _, cell := range cells {
		if v, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.2f", v)
			if v >= 100 {
				cell = fmt.Sprintf("%.0f", v)
			}
		}
		fmt.Printf(" %11v", cell)
	}
	fmt.Println()
}

func median(samples []float64) float64 { return measure.Percentile(samples, 0.5) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }
