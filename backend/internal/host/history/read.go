package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/archive"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

// open returns a closed terminal's archive, for its caller to close.
func (s *Service) open(ctx context.Context, ref string) (closed api.Closed, f *archive.File, talk archive.Talk, err error) {
	if closed, err = s.Find(ctx, ref); err != nil {
		return closed, nil, talk, err
	}
	if f, err = archive.Open(s.path(closed.ID)); err != nil {
		return closed, nil, talk, err
	}
	if talk, err = f.Talk(); err != nil {
		f.Close()
	}
	return closed, f, talk, err
}

// Read gives what is kept of a closed terminal.
func (s *Service) Read(ctx context.Context, r api.HistoryRequest) (api.ClosedText, error) {
	closed, f, talk, err := s.open(ctx, r.Terminal)
	if err != nil {
		return api.ClosedText{}, err
	}
	defer f.Close()
	kept := api.ClosedText{Closed: closed, Turns: []api.Turn{}, Messages: []api.Message{}}
	for _, turn := range talk.Turns {
		kept.Turns = append(kept.Turns, turn.Describe())
	}
	for _, m := range talk.Messages {
		m.Queued, m.Pending = false, false
		kept.Messages = append(kept.Messages, m.Describe())
	}
	var lines []string
	err = f.EachLine(func(line []byte) { lines = append(lines, string(line)+"\n") })
	from, to := 0, len(lines)
	if r.Lines > 0 && r.Lines < len(lines) {
		from = len(lines) - r.Lines
		if r.Around > 0 {
			from = min(from, max(r.Around-1-r.Lines/2, 0))
		}
		to = from + r.Lines
	}
	kept.Text, kept.FirstLine, kept.Lines = strings.Join(lines[from:to], ""), from+1, len(lines)
	return kept, err
}

var errNotRun = errors.New("reopening does not run a command again")

// Reopen moves a closed terminal back among the open ones. An agent is resumed and a shell is started.
// Any other command is left stopped, as running it again may do harm.
func (s *Service) Reopen(ctx context.Context, r api.ReopenRequest) (api.Terminal, error) {
	closed, f, talk, err := s.open(ctx, r.Terminal)
	if err != nil {
		return api.Terminal{}, err
	}
	output, err := f.Output()
	f.Close()
	if err != nil {
		return api.Terminal{}, err
	}
	row := talk.Row
	row.Cols, row.Rows, row.Caller = talk.Cols, talk.Rows, r.Caller
	var last agent.Tracker
	_ = json.Unmarshal(talk.Record, &last)
	if last.Lost && !row.Shell { // an agent finds its conversation by its folder
		if err := folder.Check(row.Dir); err != nil {
			return api.Terminal{}, api.Errorf(api.CodeRefused, "%v. It stays in the history: make that folder or worktree again to resume it", err)
		}
	}
	made := false
	t, err := s.terminals.Revive(ctx, row, output, func(t *terminals.Terminal) {
		made = true
		s.programs.ReviveLocked(t, last, talk.Turns)
		s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.RestoreMessages(talk.Messages, row.ID, t.ID) }})
	})
	if err == nil {
		err = s.drop(closed.ID)
	}
	if err != nil {
		return api.Terminal{}, err
	}
	switch ref := (api.Ref{Terminal: store.FormatID(t.ID)}); {
	case made && last.Lost:
		_, err = s.programs.Resume(ctx, ref)
	case made && row.Shell:
		_, err = s.terminals.Restart(ctx, ref)
	case made:
		err = cmp.Or(folder.Check(row.Dir), errNotRun)
	}
	if err != nil {
		s.state.Do(func() { s.terminals.NotStartedLocked(t, err) })
	}
	return s.terminals.Describe(t)
}
