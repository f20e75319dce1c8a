package doctor

import (
	"context"
	"os"
	"strings"
)

func webview(ctx context.Context, desktop string) Check {
	const name = "webview"
	if _, err := os.Stat(desktop); err != nil {
		return ok(name, "not needed without the window")
	}
	libraries, _ := output(ctx, "ldd", desktop)
	detail := "WebKitGTK"
	var missing []string
	for line := range strings.Lines(libraries) {
		switch library, where, _ := strings.Cut(strings.TrimSpace(line), " => "); {
		case where == "not found":
			missing = append(missing, library)
		case strings.HasPrefix(library, "libwebkit2gtk"):
			path, _, _ := strings.Cut(where, " (")
			detail += ", " + path
		}
	}
	switch {
	case len(missing) > 0:
		return Check{name, Failed, "missing: " + strings.Join(missing, ", "),
			"Install WebKitGTK 4.1: libwebkit2gtk-4.1-0 on Debian and Ubuntu, webkit2gtk4.1 on Fedora, webkit2gtk-4.1 on Arch."}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
		return Check{name, Warning, "there is no display here", "Start Berth from a desktop session, or use `berth web` with a browser."}
	}
	return ok(name, detail)
}
