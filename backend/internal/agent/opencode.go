package agent

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"berth/backend/internal/environ"
)

// openCodePlugin turns OpenCode's events into the payloads that commonHook reads.
//
//go:embed opencode.js
var openCodePlugin string

var openCode = &integration{
	wire: func(w *wiring) {
		const variable = "OPENCODE_CONFIG_CONTENT"
		var config object
		if json.Unmarshal([]byte(cmp.Or(environ.Get(w.env, variable), "{}")), &config) != nil || config == nil {
			w.unwired = unwiredOwnConfig
			return
		}
		path := "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Join(w.kit, "berth.js")), "/")
		plugin := (&url.URL{Scheme: "file", Path: path}).String()
		if plugins, _ := config["plugin"].([]any); !slices.Contains(plugins, any(plugin)) {
			config["plugin"] = append(plugins, plugin)
		}
		servers, ok := config["mcp"].(object)
		if !ok {
			servers = object{}
		}
		servers["berth"] = object{"type": "local", "command": []string{w.berth, "mcp"}}
		config["mcp"] = servers
		w.env = environ.Set(w.env, variable+"="+document(config))
	},
	kit: func(string) map[string]string { return map[string]string{"berth.js": openCodePlugin} },

	hook: commonHook,
	// The prompt is a bar beside a blank row, the text, a blank row and the mode.
	empty: func(s Screen) bool {
		x, y := s.Cursor()
		rows := s.Rows()
		row := func(dy int) string { return cells(rows, y+dy, x-3, 30) }
		return x >= 3 && first(row(-2)) != '┃' && row(-1) == "┃" && row(1) == "┃" &&
			(row(0) == "┃" || strings.HasPrefix(row(0), "┃  Ask anything…")) &&
			strings.HasPrefix(row(2), "┃  ") && !strings.HasPrefix(row(2), "┃  Shell") && first(row(3)) == '╹'
	},
}
