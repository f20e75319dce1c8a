// Package frontend holds the built page, for both binaries.
package frontend

import (
	"embed"
	"io/fs"
)

// dist/.gitkeep keeps this pattern valid before the first build, and each build copies it back
// from public/.
//
//go:embed all:dist
var dist embed.FS

// Page returns the page's files, and whether the page was built before this binary.
func Page() (fs.FS, bool) {
	page, err := fs.Sub(dist, "dist")
	if err != nil {
		return dist, false
	}
	_, err = fs.Stat(page, "index.html")
	return page, err == nil
}
