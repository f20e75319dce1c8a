package window

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"berth/backend/internal/config"
)

// silence ticks n times without a beat, and reports whether the page was ever called hung.
func silence(d *watchdog, now *time.Time, n int, hidden bool) (hung bool) {
	for range n {
		*now = now.Add(pingEvery)
		hung = d.tick(*now, hidden) || hung
	}
	return hung
}

func TestSilenceBecomesAHang(t *testing.T) {
	for name, c := range map[string]struct {
		start func(*watchdog)
		pings int
	}{"running": {(*watchdog).beat, hungAfter}, "loading": {(*watchdog).loading, loadingHungAfter}} {
		var d watchdog
		now := time.Unix(1e9, 0)
		c.start(&d)
		if silence(&d, &now, c.pings, false) {
			t.Errorf("%s: hung before %d pings had passed", name, c.pings)
		}
		if !silence(&d, &now, 1, false) {
			t.Errorf("%s: not hung after %d pings had passed", name, c.pings)
		}
	}
}

func TestExcusedSilenceIsNoHang(t *testing.T) {
	for name, pause := range map[string]func(*watchdog, *time.Time) bool{
		"sleep":      func(_ *watchdog, now *time.Time) bool { *now = now.Add(8 * time.Hour); return false },
		"clock back": func(_ *watchdog, now *time.Time) bool { *now = now.Add(-time.Hour); return false },
		"minimised":  func(d *watchdog, now *time.Time) bool { return silence(d, now, 1000, true) },
		"a dialog": func(d *watchdog, now *time.Time) bool {
			defer d.excuse()()
			return silence(d, now, 1000, false)
		},
	} {
		var d watchdog
		now := time.Unix(1e9, 0)
		d.beat()
		silence(&d, &now, hungAfter-1, false)
		if pause(&d, &now) || silence(&d, &now, hungAfter-1, false) {
			t.Errorf("%s was taken for a hang", name)
		}
		if !silence(&d, &now, 2, false) {
			t.Errorf("a hang after %s went unnoticed", name)
		}
	}
}

// Reloads spaced wider than the budget's window would never be refused.
func TestPageThatNeverLoadsReachesTheCap(t *testing.T) {
	const relaunch = 2 * time.Second
	policy := config.Default().Recovery.Window
	period := (loadingHungAfter+1)*pingEvery + relaunch
	if span := time.Duration(policy.Max) * period; span >= time.Duration(policy.Window) {
		t.Errorf("%d reloads take %v, which a window of %v never caps", policy.Max, span, policy.Window)
	}
}

func TestOnlyWebAndMailAddressesOpen(t *testing.T) {
	for _, address := range []string{"https://example.com/a_(b)?c=d&e#f", "http://localhost:3000", "mailto:a@example.com"} {
		if got, err := webAddress(address); got != address || err != nil {
			t.Errorf("webAddress(%q) = %q, %v", address, got, err)
		}
	}
	for _, address := range []string{
		"", "/bin/sh", `C:\a.exe`, "file:///etc/hosts", "javascript:alert(1)", "ms-msdt:x", "-a", "http:", "http:///a",
		" https://example.com", "https://example.com/\n",
	} {
		if got, err := webAddress(address); err == nil {
			t.Errorf("webAddress(%q) = %q", address, got)
		}
	}
}

func TestOneWindowPerFolder(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "home", "window")
	first, err := claim(folder)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	raised, done := make(chan string, 16), make(chan struct{})
	go func() {
		defer close(done)
		first.answer(ctx, func(token string) { raised <- token })
	}()
	defer func() { cancel(); <-done }()
	t.Setenv("DESKTOP_STARTUP_ID", "")
	for _, token := range []string{"a token", ""} {
		t.Setenv("XDG_ACTIVATION_TOKEN", token)
		if _, err := claim(folder); !errors.Is(err, ErrOpen) {
			t.Fatalf("second claim: %v", err)
		}
		select {
		case got := <-raised:
			if got != token {
				t.Errorf("it was raised with %q, not %q", got, token)
			}
		case <-time.After(time.Minute):
			t.Fatal("the first window was not raised")
		}
	}

	first.release()
	next, err := claim(folder)
	if err != nil {
		t.Fatalf("claim after release: %v", err)
	}
	next.release()
}

func TestLookSurvivesAndNonsenseDoesNot(t *testing.T) {
	folder := t.TempDir()
	usual, own := loadLook(folder), Look{Width: 900, Height: 500, Maximised: true}
	own.save(folder)
	if got := loadLook(folder); got != own {
		t.Errorf("loaded %+v, want %+v", got, own)
	}
	for _, text := range []string{"", "{", `{"width":1,"height":1}`, `{"width":900,"height":99999999}`} {
		if err := os.WriteFile(filepath.Join(folder, lookFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := loadLook(folder); got != usual {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}
