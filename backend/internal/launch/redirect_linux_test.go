package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASnapBrowserIsGivenAPageThatItCanRead(t *testing.T) {
	home, bin, run := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin)
	snaps := filepath.Join(home, "snap", "firefox", "common")
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.MkdirAll(snaps, 0o700))
	must(os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$1\" >~/opened"), 0o700))
	for entry, dir := range map[string]string{"firefox_firefox.desktop": snaps, "firefox.desktop": run, "my_browser.desktop": run, "": run} {
		must(os.WriteFile(filepath.Join(bin, "xdg-mime"), []byte("#!/bin/sh\necho "+entry), 0o700))
		must(OpenSecret("http://127.0.0.1:1/#token=secret", run))
		opened, _ := os.ReadFile(filepath.Join(home, "opened"))
		page, _ := os.ReadFile(string(opened))
		if filepath.Dir(string(opened)) != dir || !strings.Contains(string(page), "#token=secret") {
			t.Errorf("%q was given %s, which has %q", entry, opened, page)
		}
	}
}
