package host

import (
	"context"
	"hash/fnv"
	"strconv"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/screen"
)

const (
	tileRows     = 12
	tileRowBytes = 400
)

// Tiles returns the screens that differ from those the caller holds.
func (h *Host) Tiles(_ context.Context, r api.TilesRequest) ([]api.Tile, error) {
	var all []*terminal
	h.locked(func() { all = h.sorted() })
	tiles := []api.Tile{}
	for _, t := range all {
		held, wanted := r.Terminals[t.id()]
		if !wanted {
			continue
		}
		var rows []string
		t.term.Screen(func(s *screen.Screen) { rows = s.Rows() })
		rows = lastInUse(rows)
		sum := fnv.New64a()
		_, _ = sum.Write([]byte(strings.Join(rows, "\n")))
		if stamp := strconv.FormatUint(sum.Sum64(), 36); stamp != held {
			tiles = append(tiles, api.Tile{Terminal: t.id(), Stamp: stamp, Rows: rows})
		}
	}
	return tiles, nil
}

// lastInUse keeps one blank row of each gap, so that a status line far below the text doesn't push
// the text out of the tile.
func lastInUse(rows []string) []string {
	kept := []string{}
	for i, row := range rows {
		if row == "" {
			continue
		}
		if len(kept) > 0 && rows[i-1] == "" {
			kept = append(kept, "")
		}
		kept = append(kept, clip(row, tileRowBytes))
	}
	return kept[max(len(kept)-tileRows, 0):]
}
