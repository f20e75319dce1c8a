package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestWatchSeesEveryWayOfSaving(t *testing.T) { seesEveryWayOfSaving(t, Watch) }

func TestPollingSeesEveryWayOfSaving(t *testing.T) { seesEveryWayOfSaving(t, poll) }

func seesEveryWayOfSaving(t *testing.T, watch func(string, func()) (func(), error)) {
	defer goleak.VerifyNone(t)
	path := filepath.Join(t.TempDir(), "not", "yet", "config.toml")
	seen := make(chan int, 100)
	stop, err := watch(path, func() {
		c, _ := Load(path)
		seen <- c.Terminal.Scrollback
	})
	check(t, err)
	defer stop()
	expect := func(want int) {
		t.Helper()
		for deadline := time.After(30 * time.Second); ; {
			select {
			case got := <-seen:
				if got == want {
					return
				}
			case <-deadline:
				t.Fatalf("never saw %d", want)
			}
		}
	}
	write := func(path, n string) { check(t, os.WriteFile(path, []byte("terminal.scrollback = "+n), 0o600)) }

	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	write(path, "1")
	expect(1)
	write(path+".tmp", "2")
	check(t, os.Rename(path+".tmp", path))
	expect(2)
	write(path, "3")
	expect(3)
	check(t, os.Remove(path))
	expect(Default().Terminal.Scrollback)

	target := file(t, "terminal.scrollback = 4")
	link(t, target, path)
	expect(4)
	check(t, os.Rename(target, target+"~"))
	write(target, "5")
	expect(5)
}
