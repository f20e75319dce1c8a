package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/archive"
	"berth/backend/internal/host/scrollback"
	"berth/backend/internal/store"
)

const (
	// A part of a search ends after partTime, if it has hits to show, or with partHits of them.
	partTime = 100 * time.Millisecond
	partHits = 1000
	// maxHitBytes bounds one terminal's hits.
	maxHitBytes = 4 << 20
)

// hits gathers one terminal's.
type hits struct {
	scrollback.Pattern
	newest int
	found  []api.Match
	bytes  int
	more   bool
}

// try adds m, a line, if that matches.
func (h *hits) try(m api.Match, line []byte) {
	if len(line) == 0 || !h.Matches(line) {
		return
	}
	m.Text = string(line)
	h.found, h.bytes = append(h.found, h.Locate(m)), h.bytes+len(line)
	for len(h.found) > 1 && (h.bytes > maxHitBytes || len(h.found) > h.newest) {
		h.found, h.bytes, h.more = h.found[1:], h.bytes-len(h.found[0].Text), true
	}
}

func (h *hits) tryText(m api.Match, texts ...string) {
	for line := range strings.SplitSeq(strings.Join(texts, "\n"), "\n") {
		h.try(m, []byte(strings.TrimRight(line, "\r")))
	}
}

func (h *hits) tryTurn(turn store.Turn, closed bool) {
	m := api.Match{Terminal: store.FormatID(turn.Terminal), Turn: store.FormatID(turn.ID), Number: turn.Line, Closed: closed}
	h.tryText(m, turn.Prompt, turn.Final)
}

// Search gives one part of the hits. It takes no lock but for a moment, and one core at most.
func (s *Service) Search(ctx context.Context, r api.HistorySearchRequest) (api.HistoryHits, error) {
	began, part := time.Now(), api.HistoryHits{Matches: []api.Match{}}
	pattern, err := scrollback.NewPattern(r.SearchRequest)
	if err != nil {
		return part, err
	}
	begin := func() *hits { return &hits{Pattern: pattern, newest: cmp.Or(max(r.Newest, 0), api.MaxSearchMatches)} }
	keep := func(h *hits) { part.Matches, part.More = append(part.Matches, h.found...), part.More || h.more }
	if r.From == "" {
		open, err := s.searchTurns(ctx, begin)
		if err != nil {
			return part, err
		}
		for _, id := range slices.Sorted(maps.Keys(open)) {
			keep(open[id])
		}
	}
	all, err := s.List(ctx, api.None{})
	if r.From != "" { // if that one has gone since, so have all older ones, unless it was forgotten just now
		at := slices.IndexFunc(all, func(c api.Closed) bool { return c.ID == r.From })
		if at < 0 {
			at, part.More = len(all), true
		}
		all = all[at:]
	}
	for i, closed := range all {
		if (i > 0 || r.From == "") && (len(part.Matches) >= partHits || len(part.Matches) > 0 && time.Since(began) > partTime) {
			part.Next = closed.ID
			break
		}
		if ctx.Err() != nil {
			return part, ctx.Err()
		}
		h := begin()
		s.searchArchive(closed.ID, h)
		keep(h)
	}
	return part, err
}

// searchTurns looks in the turns of the open terminals.
func (s *Service) searchTurns(ctx context.Context, begin func() *hits) (byTerminal map[int64]*hits, err error) {
	byTerminal = map[int64]*hits{}
	for after, more := int64(0), true; more && err == nil && ctx.Err() == nil; {
		var turns []store.Turn
		err = s.state.Read(func(tx *store.Tx) (err error) {
			turns, err = tx.TurnsAfter(0, after)
			return err
		})
		more = len(turns) > 0
		for _, turn := range turns {
			after = turn.ID
			if byTerminal[turn.Terminal] == nil {
				byTerminal[turn.Terminal] = begin()
			}
			byTerminal[turn.Terminal].tryTurn(turn, false)
		}
	}
	return byTerminal, err
}

// searchArchive finds what it can: a file may have been evicted meanwhile, or be damaged.
func (s *Service) searchArchive(id string, h *hits) {
	f, err := archive.Open(s.path(id))
	if err != nil {
		return
	}
	defer f.Close()
	if !f.MayHold(h.Literals()) {
		return
	}
	number := 0
	_ = f.EachLine(func(line []byte) {
		number++
		h.try(api.Match{Terminal: id, Line: number, Closed: true}, line)
	})
	talk, _ := f.Talk()
	for _, m := range talk.Messages {
		h.tryText(api.Match{Terminal: id, Message: store.FormatID(m.ID), Closed: true}, m.Text)
	}
	for _, turn := range talk.Turns {
		h.tryTurn(turn, true)
	}
}
