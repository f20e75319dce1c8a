package agent

import (
	_ "embed"
	"path/filepath"
)

// piExtension turns Pi's events into the payloads that commonHook reads.
//
//go:embed pi.js
var piExtension string

// Pi asks for no permissions, and has no MCP.
var pi = &integration{
	greets: true,

	wire: func(w *wiring) { w.args = []string{"--extension", filepath.Join(w.kit, "berth.js")} },
	kit:  func(string) map[string]string { return map[string]string{"berth.js": piExtension} },

	hook: commonHook,
	// The prompt is one row between two rules.
	empty: func(s Screen) bool {
		x, y := s.Cursor()
		row := func(dy int) string { return cells(s.Rows(), y+dy, 0, 1000) }
		return x <= 3 && row(0) == "" && first(row(-1)) == '─' && first(row(1)) == '─'
	},
}
