package scrollback

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

// maxFoundBytes bounds the text of one search's matches, as a line can be as long as the scrollback.
const maxFoundBytes = 32 << 20

// Search looks through the terminals that are not closing, several at a time.
func (s *Service) Search(ctx context.Context, r api.SearchRequest) (api.SearchResult, error) {
	pattern, err := NewPattern(r)
	if err != nil {
		return api.SearchResult{}, err
	}
	all, err := state.Get(s.state, func() ([]*terminals.Terminal, error) {
		return slices.DeleteFunc(s.terminals.AllLocked(), (*terminals.Terminal).Closing), nil
	})
	if err != nil {
		return api.SearchResult{}, err
	}

	found := make([][]api.Match, len(all))
	var next, count, size atomic.Int64
	var skipped atomic.Bool
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(all)) {
		workers.Go(func() {
			// Terminals are taken in order, so past a bound only those that would be cut off are left.
			for count.Load() <= api.MaxSearchMatches && size.Load() <= maxFoundBytes && ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= len(all) {
					return
				}
				lines := all[i].Term.Frozen().Search(pattern.Matcher, 0)
				if r.Newest > 0 && len(lines) > r.Newest {
					lines = lines[len(lines)-r.Newest:]
					skipped.Store(true)
				}
				id := store.FormatID(all[i].ID)
				for _, line := range lines {
					m := pattern.Locate(api.Match{Terminal: id, Line: line.Line, Number: line.Number, Row: line.Row, Text: line.Text})
					found[i] = append(found[i], m)
					size.Add(int64(len(m.Text)))
				}
				count.Add(int64(len(lines)))
			}
		})
	}
	workers.Wait()

	result := api.SearchResult{Matches: append([]api.Match{}, slices.Concat(found...)...), More: skipped.Load()}
	room := maxFoundBytes
	for i, m := range result.Matches {
		room -= len(m.Text)
		if room < 0 || i == api.MaxSearchMatches {
			result.Matches, result.More = result.Matches[:i], true
			break
		}
	}
	return result, ctx.Err()
}
