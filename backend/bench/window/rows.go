//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"time"

	"github.com/jezek/xgb/xproto"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/testkit/sshd"
)

const (
	// settling is for a window to finish starting, and for its memory and CPU to level.
	settling   = 4 * time.Second
	scrollback = 10_000
	keyPresses = 100
)

// pause keeps presses out of step with the frames.
func pause() { time.Sleep(time.Duration(60+rand.IntN(50)) * time.Millisecond) }

func (b *bench) typeKeys(label string) (median float64, err error) {
	x, err := b.find(colourOf(0))
	if err != nil {
		return 0, err
	}
	time.Sleep(settling / 2)
	samples := make([]float64, keyPresses)
	for i := range samples {
		pause()
		if samples[i], err = b.timeUntil(b.press('a'), x, colourOf(i+1)); err != nil {
			return 0, err
		}
	}
	return reportTimes(label, samples), nil
}

func (b *bench) keys() error {
	alacritty, err := b.alacritty("keys")
	if err != nil {
		return err
	}
	theirs, err := b.typeKeys("Key to pixel, Alacritty")
	alacritty.close()
	if err != nil {
		return err
	}
	s, err := b.berth("")
	if err != nil {
		return err
	}
	defer s.close()
	if _, err := s.open("keys"); err != nil {
		return err
	}
	ours, err := b.typeKeys("Key to pixel, Berth")
	if err == nil {
		report("  against Alacritty", "%.2f×", ours/theirs)
	}
	return err
}

// visit goes through all tabs twice, from the first, and reports the time to each and the most memory.
func (b *bench) visit(s *berth, empty float64) (err error) {
	x, err := b.find(colourOf(0))
	if err != nil {
		return err
	}
	samples, peak := make([]float64, 2*s.opened), 0.0
	for i := range samples {
		pause()
		if samples[i], err = b.timeUntil(b.press(keyControl, keyPageDown), x, colourOf((i+1)%s.opened)); err != nil {
			return err
		}
		if (i+1)%(s.opened/50) == 0 {
			peak = max(peak, s.memory())
		}
	}
	reportTimes(fmt.Sprintf("Switching among %d, key to pixel", s.opened), samples)
	report("  peak memory", "%.0f MiB, %.2f× the empty window's %.0f", peak, peak/empty, empty)
	return nil
}

func (b *bench) busy() error {
	alacritty, err := b.alacritty("busy", "0", strconv.Itoa(scrollback))
	if err != nil {
		return err
	}
	if _, err = b.find(colourOf(0)); err == nil {
		report("One busy terminal, Alacritty", "%.1f%% of a core, %.0f MiB", alacritty.cpu(b.watch), alacritty.memory())
	}
	alacritty.close()
	if err != nil {
		return err
	}

	s, err := b.berth("")
	if err != nil {
		return err
	}
	defer s.close()
	empty := s.memory()
	if err := s.fill(1, "busy", scrollback); err != nil {
		return err
	}
	if _, err := b.find(colourOf(0)); err != nil {
		return err
	}
	one := s.cpu(b.watch)
	report("One busy terminal, Berth", "%.1f%% of a core, %.0f MiB", one, s.memory())
	if err := s.fill(49, "busy", scrollback); err != nil {
		return err
	}
	if err := b.visit(s, empty); err != nil {
		return err
	}
	all := s.cpu(b.watch)
	report("  CPU afterwards", "%.1f%% of a core, %.2f× one alone", all, all/one)
	return nil
}

func (b *bench) many() error {
	s, err := b.berth("")
	if err != nil {
		return err
	}
	defer s.close()
	empty := s.memory()
	if err := s.fill(50, "busy", scrollback); err != nil {
		return err
	}
	if err := s.fill(450, "quiet", scrollback); err != nil {
		return err
	}
	report("500 terminals here", "%.1f%% of a core", s.cpu(b.watch))
	return b.visit(s, empty)
}

// machines is many, with the terminals spread over ten machines, which are data folders behind one sshd.
func (b *bench) machines() error {
	server, err := sshd.Start(b.dir, "sh")
	if err != nil {
		return err
	}
	defer server.Close()
	s, err := b.berth("")
	if err != nil {
		return err
	}
	var homes []string
	defer func() {
		s.close()
		for _, home := range homes {
			if there, err := client.New(client.Options{Dir: home, NoStart: true}); err == nil {
				_ = there.Stop(context.Background())
			}
		}
	}()
	empty := s.memory()
	for i := range 10 {
		s.on = fmt.Sprint("far", i)
		homes = append(homes, filepath.Join(server.Home, s.on))
		if _, err := client.Call(b.ctx, s.client, api.OpAddMachine, api.AddMachineRequest{MachineRef: api.MachineRef{Name: s.on}, Args: server.Args(), Home: homes[i]}); err != nil {
			return err
		}
		if err := errors.Join(s.fill(5, "busy", scrollback), s.fill(45, "quiet", scrollback)); err != nil {
			return err
		}
	}
	report("500 terminals on ten machines", "%.1f%% of a core", s.cpu(b.watch))
	return b.visit(s, empty)
}

func (b *bench) long() error {
	const lines = 1_000_000
	s, err := b.berth(fmt.Sprintf("[terminal]\nscrollback = %d\n", lines))
	if err != nil {
		return err
	}
	defer s.close()
	empty := s.memory()
	if err := s.fill(1, "quiet", lines); err != nil {
		return err
	}
	x, err := b.find(colourOf(0))
	if err != nil {
		return err
	}
	frame, err := b.front()
	if err != nil {
		return err
	}

	peak := 0.0
	steps := func(count int, step func(i int)) {
		for i := range count {
			step(i)
			if time.Sleep(16 * time.Millisecond); i%20 == 0 {
				peak = max(peak, s.memory())
			}
		}
	}
	thumb := frame.Max.Sub(image.Pt(8, 30))
	b.move(thumb.Sub(image.Pt(200, 200)))
	steps(300, func(int) {
		b.button(wheelUp, true)
		b.button(wheelUp, false)
	})
	b.move(thumb)
	b.button(leftButton, true)
	steps(300, func(i int) { b.move(image.Pt(thumb.X, thumb.Y-(i+1)*(thumb.Y-frame.Min.Y)/300)) })
	if _, err := b.timeUntil(time.Now(), x, firstColour); err != nil {
		return fmt.Errorf("the scrollbar did not reach the first line: %w", err)
	}
	b.move(image.Pt(thumb.X, frame.Max.Y-1))
	b.button(leftButton, false)

	b.press(keyControl, keyShift, 'f')
	time.Sleep(time.Second)
	if b.columnHas(x, firstColour) {
		return errors.New("the scrollbar did not go back from the first line")
	}
	b.press(xproto.Keysym(needle[0]))
	took, err := b.timeUntil(b.press(xproto.Keysym(needle[1])), x, firstColour)
	if err != nil {
		return err
	}
	peak = max(peak, s.memory())
	report("Finding the first of 1,000,000 lines, key to pixel", "%.0f ms", took)
	report("  peak memory, with the wheel and the scrollbar", "%.0f MiB, %.2f× the empty window's %.0f", peak, peak/empty, empty)
	return nil
}
