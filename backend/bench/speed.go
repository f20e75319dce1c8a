//go:build unix

package main

import (
	"bytes"
	"errors"
	"io"
	"time"

	"berth/backend/bench/internal/measure"
	"berth/backend/internal/screen"
	"berth/backend/internal/testkit/loads"
)

// compare measures each subject in turn, repeatedly, and returns each one's
// median of each figure.
func (b *bench) compare(subjects []func(*bench) (subject, error), take func(subject) ([]float64, error)) (medians [][]float64, err error) {
	samples := make([][][]float64, len(subjects)) // by subject, figure and repeat
	for range b.repeat {
		for i, start := range subjects {
			err := b.with(start, func(s subject) error {
				figures, err := take(s)
				for f, v := range figures {
					if f == len(samples[i]) {
						samples[i] = append(samples[i], nil)
					}
					samples[i][f] = append(samples[i][f], v)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	medians = make([][]float64, len(samples[0]))
	for f := range medians {
		for i := range subjects {
			medians[f] = append(medians[f], median(samples[i][f]))
		}
	}
	return medians, nil
}

func compared(label string, v []float64, more ...any) {
	line(label, append([]any{v[0], v[1], v[2], v[0] / v[1], v[0] / v[2]}, more...)...)
}

func (b *bench) throughput(viewed bool) error {
	title := "Throughput, MiB/s"
	if viewed {
		title = "Throughput with a viewer, MiB/s"
	}
	heading(title, "Berth", "tmux", "bare PTY", "× tmux", "× bare", "CPU ms/MiB")
	for _, load := range loads.All {
		path, size, err := b.file(load, b.megabytes)
		if err != nil {
			return err
		}
		mib := float64(size) / (1 << 20)
		v, err := b.compare(subjects, func(s subject) ([]float64, error) {
			j, err := b.start(s, "print", path)
			if err == nil && viewed {
				_, err = j.attach(func([]byte) {})
			}
			if err != nil {
				return nil, err
			}
			before, err1 := measureUsage(s)
			took, err := b.finish(j)
			after, err2 := measureUsage(s)
			return []float64{mib / took.Seconds(), (after.cpu - before.cpu) * 1e3 / mib}, errors.Join(err, err1, err2)
		})
		if err != nil {
			return err
		}
		compared("  "+load.Name, v[0], v[1][0])
	}
	return nil
}

const (
	keys   = 1000
	keyGap = 3 * time.Millisecond
	key    = '~' // In no sequence that tmux draws with.
)

func (b *bench) echo() error {
	heading("Key to echo beside a flood, ms", "Berth", "tmux", "bare PTY", "× tmux", "× bare")
	path, _, err := b.file(loads.Plain, 8)
	if err != nil {
		return err
	}
	v, err := b.compare(subjects, func(s subject) ([]float64, error) { return b.echoBeside(s, path, false, keys) })
	if err == nil {
		compared("  median", v[0])
		compared("  p99", v[1])
		compared("  the flood meanwhile, MiB/s", v[2])
	}
	return err
}

// echoBeside returns the median and the p99 of key to echo, and the speed of a flood of the load at path meanwhile.
func (b *bench) echoBeside(s subject, path string, viewed bool, keys int) ([]float64, error) {
	cat, err := b.start(s, "echo")
	if err != nil {
		return nil, err
	}
	if _, err = b.finish(cat); err != nil {
		return nil, err
	}
	echoed := make(chan time.Time, 1)
	keyboard, err := cat.attach(func(p []byte) {
		if bytes.IndexByte(p, key) >= 0 {
			select {
			case echoed <- time.Now():
			default:
			}
		}
	})
	if err != nil {
		return nil, err
	}
	flood, err := b.start(s, "flood", path)
	if err != nil {
		return nil, err
	}
	defer flood.conn.Close()
	if viewed {
		if _, err := flood.attach(func([]byte) {}); err != nil {
			return nil, err
		}
	}
	if err := flood.begin(); err != nil {
		return nil, err
	}
	time.Sleep(time.Second)
	began := time.Now()
	before, err1 := flood.progress()
	figures, err := b.typeKeys(keyboard, echoed, keys)
	after, err2 := flood.progress()
	return append(figures, (after-before)/time.Since(began).Seconds()), errors.Join(err, err1, err2)
}

// when waits for the time at which something was shown.
func (b *bench) when(shown <-chan time.Time) (time.Time, error) {
	select {
	case at := <-shown:
		return at, nil
	case <-time.After(10 * time.Second):
		return time.Time{}, errors.New("what was typed is not shown")
	case <-b.ctx.Done():
		return time.Time{}, b.ctx.Err()
	}
}

func (b *bench) typeKeys(keyboard io.Writer, echoed <-chan time.Time, keys int) ([]float64, error) {
	var delays []float64
	for range keys {
		time.Sleep(keyGap)
		select {
		case <-echoed: // A redraw showed an earlier key.
		default:
		}
		began := time.Now()
		if _, err := keyboard.Write([]byte{key}); err != nil {
			return nil, err
		}
		at, err := b.when(echoed)
		if err != nil {
			return nil, err
		}
		delays = append(delays, milliseconds(at.Sub(began)))
	}
	return []float64{median(delays), measure.Percentile(delays, 0.99)}, nil
}

// timed returns the median time of f in milliseconds.
func timed(times int, f func() error) (float64, error) {
	var samples []float64
	for range times {
		began := time.Now()
		if err := f(); err != nil {
			return 0, err
		}
		samples = append(samples, milliseconds(time.Since(began)))
	}
	return median(samples), nil
}

func (b *bench) snapshot() error {
	heading("Snapshot of a full terminal, ms", "made", "delivered", "KiB")
	return b.with(startBerth, func(s subject) error {
		for seed, name := range []string{"plain", "colour"} {
			model := screen.New(loads.Cols, loads.Rows, scrollback)
			model.Write(fill(uint64(seed)), nil)
			model.Compact()
			size := 0
			made, _ := timed(31, func() error {
				size = len(model.Snapshot(nil, true))
				return nil
			})
			t, err := b.filled(s, seed)
			if err != nil {
				return err
			}
			time.Sleep(settle)
			delivered, err := timed(31, t.(berthTerminal).fetchSnapshot)
			if err != nil {
				return err
			}
			line("  "+name, made, delivered, size>>10)
		}
		return nil
	})
}
