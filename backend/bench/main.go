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
	"slices"
	"strings"
	"syscall"
	"time"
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

var rows = []struct {
	name    string
	measure func(*bench) error
}{
	{"throughput", func(b *bench) error { return b.throughput(false) }},
	{"viewed", func(b *bench) error { return b.throughput(true) }},
	{"echo", (*bench).echo},
	{"snapshot", (*bench).snapshot},
	{"fleet", (*bench).fleet},
	{"scale", (*bench).scale},
	{"spinners", (*bench).spinners},
	{"comeback", (*bench).comeback},
	{"remote", (*bench).remote},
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

func run() (err error) {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	var b bench
	wanted := flag.String("rows", strings.Join(names, ","), "the rows to measure")
	flag.IntVar(&b.repeat, "repeat", 3, "how many times to measure throughput and echo; the median is shown")
	flag.IntVar(&b.megabytes, "mib", 32, "the size of each throughput load")
	flag.DurationVar(&b.idle, "idle", 20*time.Second, "how long to watch idle terminals")
	flag.StringVar(&b.berth, "berth", "", "the berth binary to measure (default: build one)")
	flag.Parse()
	chosen := strings.Split(*wanted, ",")
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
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
	if b.ctx = ctx; b.berth == "" {
		b.berth = filepath.Join(b.dir, "berth")
		if out, err := exec.Command("go", "build", "-o", b.berth, "berth/backend/cmd/berth").CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build berth: %w\n%s", err, out)
		}
	}
	fmt.Printf("%s/%s, %d cores, %s, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), tmux)
	for _, row := range rows {
		if slices.Contains(chosen, row.name) {
			if err := row.measure(&b); err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
		}
	}
	return nil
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

// percentile sorts samples, and returns the one that share of them do not exceed.
func percentile(samples []float64, share float64) float64 {
	slices.Sort(samples)
	return samples[min(int(share*float64(len(samples))), len(samples)-1)]
}

func median(samples []float64) float64 { return percentile(samples, 0.5) }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }
