package launch

import "regexp"

// Fleeting reports whether a program is in a place that macOS takes away: Berth's disk image, or the
// copy from which it runs a download that has not been moved.
func Fleeting(path string) bool { return fleeting.MatchString(path) }

var fleeting = regexp.MustCompile(`^/Volumes/Berth( \d+)?/Berth\.app/|/AppTranslocation/[^/]+/d/`)
