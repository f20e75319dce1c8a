package scrollback

import (
	"context"
	"hash/fnv"
	"strconv"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/clip"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

const (
	tileRows     = 12
	tileRowBytes = 400
)

// Tiles returns the screens that differ from those the caller holds.
func (s *Service) Tiles(_ context.Context, r api.TilesRequest) ([]api.Tile, error) {
	var all []*terminals.Terminal
	s.state.Do(func() { all = s.terminals.AllLocked() })
	tiles := []api.Tile{}
	for _, t := range all {
		id := store.FormatID(t.ID)
		held, wanted := r.Terminals[id]
		if !wanted {
			continue
		}
		var rows []string
		t.Term.Screen(func(screen *screen.Screen) { rows = screen.Rows() })
		rows = lastInUse(rows)
		sum := fnv.New64a()
		_, _ = sum.Write([]byte(strings.Join(rows, "\n")))
		if stamp := strconv.FormatUint(sum.Sum64(), 36); stamp != held {
			tiles = append(tiles, api.Tile{Terminal: id, Stamp: stamp, Rows: rows})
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
		kept = append(kept, clip.To(row, tileRowBytes))
	}
	return kept[max(len(kept)-tileRows, 0):]
}
