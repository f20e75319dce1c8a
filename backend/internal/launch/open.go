package launch

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
)

// Open shows a web address, a mail address or a file in the user's default
// program. Other schemes are refused, as links come from untrusted output.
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
	if _, err := os.Stat(target); err != nil {
		if isURL {
			return "", fmt.Errorf("%s: links are not opened, only http, https and mailto", u.Scheme)
		}
		return "", errMissing
	}
	return filepath.Abs(target)
}
