//go:build unix

package doctor

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/home"
)

// machine is a healthy installation, alone on its PATH, for a test to break.
type machine struct {
	Installation
	t        *testing.T
	bin, dir string
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, bin: t.TempDir(), dir: t.TempDir()}
	m.Home = home.At(filepath.Join(m.dir, "data"))
	m.Binary = m.write(m.bin+"/berth", "")
	m.Agents = []Agent{{Name: "some-agent", Title: "Some Agent", Command: "some-agent"}}
	m.write(m.bin+"/berth-desktop", "#!/bin/sh\necho berth-desktop "+api.Version)
	m.write(m.bin+"/git", "#!/bin/sh\necho git version 2.50.0")
	m.write(m.bin+"/some-agent", "#!/bin/sh\necho >'"+m.dir+"/the agent ran'")
	t.Setenv("SHELL", m.write(m.bin+"/quiet-shell", "#!/bin/sh\n"))
	t.Setenv("PATH", m.bin)
	t.Setenv("DISPLAY", ":0")
	t.Setenv("WAYLAND_DISPLAY", "")
	return m
}

func (m *machine) write(path, text string) string {
	m.must(os.MkdirAll(filepath.Dir(path), 0o700))
	m.must(os.WriteFile(path, []byte(text), 0o700))
	return path
}

func (m *machine) must(err error) {
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) faults() (faults []Check) {
	for _, c := range Run(m.t.Context(), m.Installation) {
		if c.Status != OK {
			faults = append(faults, c)
		}
	}
	return faults
}

func TestAHealthyInstallationPassesUntouched(t *testing.T) {
	m := newMachine(t)
	if faults := m.faults(); faults != nil {
		t.Errorf("got %v", faults)
	}
	if left, _ := os.ReadDir(m.dir); len(left) > 0 {
		t.Errorf("the checks left %v", left)
	}
}

func TestEachFaultIsNamedWithItsRemedy(t *testing.T) {
	for _, c := range []struct {
		want  Check // with a part of each text
		cause func(m *machine)
	}{
		{Check{"berth", Warning, "on your PATH is", "Remove"}, func(m *machine) {
			m.t.Setenv("PATH", filepath.Dir(m.write(m.dir+"/berth", ""))+":"+m.bin)
		}},
		{Check{"window", Warning, "there is no", "berth web"}, func(m *machine) { m.must(os.Remove(m.bin + "/berth-desktop")) }},
		{Check{"window", Warning, "0.0.1, but", "Install Berth again"}, func(m *machine) { m.write(m.bin+"/berth-desktop", "#!/bin/sh\necho 0.0.1") }},
		{Check{"window", Failed, "run: broken", "install Berth again"}, func(m *machine) { m.write(m.bin+"/berth-desktop", "#!/bin/sh\necho broken >&2; exit 1") }},
		{Check{"host", Warning, "0.0.1, but", "host restart"}, func(m *machine) { m.Host = api.HostStatus{Running: true, Version: "0.0.1"} }},
		{Check{"host", Failed, "keeps failing", "host start"}, func(m *machine) { m.Host.Problem = "the host keeps failing" }},
		{Check{"host", Failed, "no answer", "host restart"}, func(m *machine) { m.HostErr = errors.New("no answer") }},
		{Check{"keeper", Warning, "0.0.1, but", "host stop"}, func(m *machine) { m.Host = api.HostStatus{KeeperPID: 7, KeeperVersion: "0.0.1"} }},
		{Check{"data folder", Failed, "is a file", "BERTH_HOME"}, func(m *machine) { m.Home.Dir = m.write(m.dir+"/file", "") }},
		{Check{"data folder", Failed, "not a directory", "BERTH_HOME"}, func(m *machine) { m.Home.Dir = m.write(m.dir+"/file", "") + "/data" }},
		{Check{"data folder", Warning, "open to other users", "closes it"}, func(m *machine) { m.Home.Dir = m.dir; m.must(os.Chmod(m.dir, 0o755)) }},
		{Check{"settings", Failed, "scrolback", "that line"}, func(m *machine) { m.write(m.Home.Config, "[terminal]\nscrolback = 1\n") }},
		{Check{"settings", Warning, "left out", "that agent"}, func(m *machine) { m.write(m.Home.Config, "[agents.mine]\ncomand = 1\n") }},
		{Check{"shell", Failed, "/gone/zsh", "quiet-shell"}, func(m *machine) { m.write(m.Home.Config, "[terminal]\nshell = '/gone/zsh'\n") }},
		{Check{"git", Warning, "not found", "nstall"}, func(m *machine) { m.must(os.Remove(m.bin + "/git")) }},
		{Check{"some-agent", Warning, "not found", "To use Some Agent, install"}, func(m *machine) { m.must(os.Remove(m.bin + "/some-agent")) }},
		{Check{"some-agent", Warning, "needs node,", "Install node"}, func(m *machine) { m.write(m.bin+"/some-agent", "#!/usr/bin/env -S node --flag\n") }},
	} {
		t.Run(c.want.Name, func(t *testing.T) {
			m := newMachine(t)
			c.cause(m)
			got := m.faults()
			if len(got) != 1 || got[0].Name != c.want.Name || got[0].Status != c.want.Status ||
				!strings.Contains(got[0].Detail, c.want.Detail) || !strings.Contains(got[0].Remedy, c.want.Remedy) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestAMissingWebviewLibraryIsNamed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the webview is a separate library only on Linux")
	}
	dir := t.TempDir()
	build := exec.Command("sh", "-ec", `echo 'int show(void) { return 0; }' | cc -shared -x c - -o libwebkit2gtk-0.0.so
		echo 'int show(void); int main(void) { return show(); }' | cc -x c - -o berth-desktop -L. -lwebkit2gtk-0.0
		rm libwebkit2gtk-0.0.so`)
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	got := webview(t.Context(), filepath.Join(dir, "berth-desktop"))
	if got.Status != Failed || got.Detail != "missing: libwebkit2gtk-0.0.so" || !strings.Contains(got.Remedy, "libwebkit2gtk-4.1-0") {
		t.Errorf("got %v", got)
	}
}
