package launch

import (
	"context"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"berth/backend/internal/atomicfile"
)

// OpenSecret shows a web address that has a token, which other users could read on a browser's command
// line. The browser is given a private page that leads to it, in dir if it can read that.
func OpenSecret(url, dir string) error {
	if own := snapFolder(); own != "" {
		dir = own
	}
	path := filepath.Join(dir, "berth-open.html")
	page := `<!doctype html><title>Berth</title><meta http-equiv="refresh" content="0;url=` + html.EscapeString(url) + `">`
	if err := atomicfile.Write(path, []byte(page), 0o600); err != nil {
		return err
	}
	return Open(path)
}

// snapFolder returns the browser's own folder if that is a Snap, which can read no hidden one.
// A Snap's desktop entry is named SNAP_APP.desktop.
func snapFolder() string {
	if runtime.GOOS != "linux" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	entry, _ := exec.CommandContext(ctx, "xdg-mime", "query", "default", "text/html").Output()
	snap, _, named := strings.Cut(string(entry), "_")
	home, _ := os.UserHomeDir()
	dir := filepath.Join(home, "snap", snap, "common")
	if _, err := os.Stat(dir); err != nil || !named {
		return ""
	}
	return dir
}
