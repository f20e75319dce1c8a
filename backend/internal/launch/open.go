package launch

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Open shows a web address, a mail address or a file in the user's default
// program. Links come from untrusted output, so other schemes are refused, and
// for a file that the system would run, its folder is shown.
func Open(target string) error {
	resolved, err := openable(target)
	if err == nil {
		err = open(resolved)
	}
	if err != nil {
		return fmt.Errorf("cannot open %q: %w", target, err)
	}
	return nil
}

// openable never returns what an opener could take for an option.
func openable(target string) (string, error) {
	u, err := url.Parse(target)
	isURL := err == nil && len(u.Scheme) > 1 // one letter is a drive
	if isURL && (u.Scheme == "http" || u.Scheme == "https" || u.Scheme == "mailto") {
		return target, nil
	}
	info, err := os.Stat(target)
	if err != nil {
		if isURL {
			return "", fmt.Errorf("%s: links are not opened, only http, https and mailto", u.Scheme)
		}
		return "", errMissing
	}
	path, err := filepath.Abs(target)
	if err != nil {
		return "", err
	}
	if !info.IsDir() && info.Mode()&0o111 != 0 {
		path = filepath.Dir(path)
	}
	for runsWhenOpened(path) { // a folder can, as an application of macOS does
		path = filepath.Dir(path)
	}
	return path, nil
}

// runsWhenOpened knows programs, scripts, installers and shortcuts by name.
func runsWhenOpened(path string) bool {
	kinds := map[string]string{
		"windows": ".exe .com .bat .cmd .scr .pif .cpl .msc .msi .msp .hta .js .jse .vbs .vbe .wsf .wsh .lnk .url .reg .jar .py .pyw .sh",
		"darwin":  ".app .command .tool .terminal .workflow .pkg .jar .fileloc .inetloc .webloc",
		"linux":   ".desktop .jar",
	}
	return slices.Contains(strings.Fields(kinds[runtime.GOOS]), strings.ToLower(filepath.Ext(path)))
}
