package scrollback

import (
	"context"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
)

// maxFoundBytes bounds the text of one search's matches, as a line can be as long as the scrollback.
const maxFoundBytes = 32 << 20

// Search looks through the terminals that are not closing, several at a time.
func (s *Service) Search(ctx context.Context, r api.SearchRequest) (api.SearchResult, error) {
	re, err := searchPattern(r)
	if err != nil {
		return api.SearchResult{}, err
	}
	matcher, locate := screen.Regexp(re), re.FindStringIndex
	if !r.Regex && !r.IgnoreCase {
		matcher, locate = screen.Literal(r.Text), func(line string) []int {
			at := strings.Index(line, r.Text)
			return []int{at, at + len(r.Text)}
		}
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
				lines := all[i].Term.Frozen().Search(matcher, 0)
				if r.Newest > 0 && len(lines) > r.Newest {
					lines = lines[len(lines)-r.Newest:]
					skipped.Store(true)
				}
				id := store.FormatID(all[i].ID)
				for _, line := range lines {
					m := api.Match{Terminal: id, Line: line.Line, Number: line.Number, Row: line.Row, Text: line.Text}
					if at := locate(line.Text); at != nil {
						m.Start, m.End = utf16Length(line.Text[:at[0]]), utf16Length(line.Text[:at[1]])
					}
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

func searchPattern(r api.SearchRequest) (*regexp.Regexp, error) {
	switch {
	case r.Text == "":
		return nil, api.Errorf(api.CodeInvalid, "there is no text to search for")
	case len(r.Text) > api.MaxSearchBytes:
		return nil, api.Errorf(api.CodeInvalid, "a search text of %d bytes is over the limit of %d", len(r.Text), api.MaxSearchBytes)
	}
	pattern := r.Text
	if !r.Regex {
		pattern = regexp.QuoteMeta(pattern)
	}
	re, err := regexp.Compile(pattern) // as it was written, so that an error quotes that
	if err == nil && r.IgnoreCase {
		re, err = regexp.Compile("(?i)" + pattern)
	}
	if err != nil {
		return nil, api.Errorf(api.CodeInvalid, "not a regular expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re, nil
}

func utf16Length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}
