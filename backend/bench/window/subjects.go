//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/testkit/loads"
)

// filledTitle is the title that a program takes once its scrollback is full.
const filledTitle = "filled"

// A window is berth-desktop or Alacritty.
type window struct{ cmd *exec.Cmd }

func (b *bench) launch(env []string, name string, args ...string) (window, error) {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.SysProcAttr = slices.Concat(b.env, env), &syscall.SysProcAttr{Setpgid: true}
	return window{cmd}, cmd.Start()
}

func (b *bench) alacritty(program ...string) (window, error) {
	size := []string{"-o", fmt.Sprint("window.dimensions.columns=", loads.Cols), "-o", fmt.Sprint("window.dimensions.lines=", loads.Rows)}
	return b.launch(nil, "alacritty", slices.Concat(size, []string{"-o", "font.size=9.75", "-e", b.self, programVerb}, program)...)
}

func (w window) close() {
	_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL)
	_ = w.cmd.Wait()
}

// A berth is a keeper, a host and a window, in a data folder of their own.
type berth struct {
	window
	bench  *bench
	client *client.Client
	opened int
	on     string // the machine that terminals are opened on, or "" for this one
}

func (b *bench) berth(config string) (*berth, error) {
	home, err := os.MkdirTemp(b.dir, "berth")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(config), 0o600); err != nil {
		return nil, err
	}
	s := &berth{bench: b}
	if s.client, err = client.New(client.Options{Dir: home, Binary: filepath.Join(b.bin, "berth")}); err != nil {
		return nil, err
	}
	// The host is there before the window, and so is none of its processes.
	if _, err = client.Call(b.ctx, s.client, api.OpStatus, api.None{}); err == nil {
		s.window, err = b.launch([]string{"BERTH_HOME=" + home}, filepath.Join(b.bin, "berth-desktop"))
	}
	if err != nil {
		_ = s.client.Stop(context.Background())
		return nil, err
	}
	time.Sleep(settling)
	return s, nil
}

func (s *berth) close() {
	s.window.close()
	_ = s.client.Stop(context.Background())
	s.client.Close()
}

func (s *berth) open(program ...string) (api.Terminal, error) {
	argv := append([]string{s.bench.self, programVerb}, program...)
	return client.Call(s.bench.ctx, s.client, api.OpNew.On(s.on), api.NewRequest{Command: argv, Cwd: "/", Cols: loads.Cols, Rows: loads.Rows})
}

// fill opens terminals, each with the next colour, and waits until they have printed their lines.
func (s *berth) fill(terminals int, kind string, lines int) error {
	for range terminals {
		if _, err := s.open(kind, strconv.Itoa(s.opened), strconv.Itoa(lines)); err != nil {
			return err
		}
		s.opened++
	}
	for began := time.Now(); time.Since(began) < 5*patience; time.Sleep(200 * time.Millisecond) {
		all, err := client.Call(s.bench.ctx, s.client, api.OpList.On(s.on), api.None{})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(all, func(t api.Terminal) bool { return t.Title != filledTitle }) {
			return nil
		}
	}
	return fmt.Errorf("%d terminals did not fill", terminals)
}
