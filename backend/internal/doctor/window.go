package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"berth/backend/api"
)

func windowBeside(binary string) string {
	if target, err := filepath.EvalSymlinks(binary); err == nil {
		binary = target
	}
	return filepath.Join(filepath.Dir(binary), bySystem("berth-desktop", "berth-desktop", "berth-desktop.exe"))
}

func window(ctx context.Context, desktop string) Check {
	const name, reinstall = "window", "Install Berth again: berth and berth-desktop belong together."
	if _, err := os.Stat(desktop); err != nil {
		return Check{name, Warning, "there is no " + desktop, "Use `berth web` with a browser, or install all of Berth."}
	}
	said, err := output(ctx, desktop, "--version")
	if err != nil {
		return Check{name, Failed, fmt.Sprintf("%s does not run: %v", desktop, err), "Mend the webview if it is at fault. Otherwise, install Berth again."}
	}
	version := said[strings.LastIndexByte(said, ' ')+1:]
	if version != api.Version {
		return Check{name, Warning, fmt.Sprintf("%s, but this is %s", version, api.Version), reinstall}
	}
	return ok(name, version+", "+desktop)
}
