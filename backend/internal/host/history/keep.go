package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/archive"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

// keeping bounds the archives that are being made, each of which is whole in memory.
const keeping = 2

// maxMessages is how many of a terminal's newest messages are kept with it.
const maxMessages = 1000

// Archive implements terminals.Archivist. A close goes ahead without it, as that is how room is made.
func (s *Service) Archive(row store.Row, last *screen.Screen) {
	id := store.FormatID(row.ID)
	<-s.listed
	if _, err := os.Stat(s.path(id)); err == nil || s.room() == 0 {
		return
	}
	s.turn <- struct{}{}
	e, err := s.write(row, last)
	<-s.turn
	if err == nil && e.size > s.room() { // or it would push all the others out, and then go itself
		err = cmp.Or(s.remove(id), errors.New("it alone is larger than history.max_size"))
	}
	s.state.Do(func() {
		if err != nil {
			s.journal.TellLocked(api.NoticeHistory, fmt.Sprintf("Terminal %s was closed, but is not in the history: %v.", id, err))
			return
		}
		s.addLocked(e)
	})
}

func (s *Service) write(row store.Row, last *screen.Screen) (e entry, err error) {
	row.Caller, row.FromPage = nil, false
	talk := archive.Talk{Row: row}
	talk.Cols, talk.Rows = last.Size()
	if err := s.gather(&talk); err != nil {
		return e, err
	}
	now := s.state.Clock.Now()
	tracker := agent.Tracker{Agents: s.settings.Agents()}
	_ = json.Unmarshal(talk.Record, &tracker) // without one, it was no agent
	tracker.End(api.StatusStopped, 0, !row.Shell && tracker.Agent != "" && tracker.Job == 0, now)
	talk.Record, _ = json.Marshal(tracker)
	for i, turn := range talk.Turns {
		if turn.EndedAt.IsZero() {
			talk.Turns[i].EndedAt, talk.Turns[i].Outcome = now, api.OutcomeInterrupted
		}
	}
	e.Closed = api.Closed{
		ID: store.FormatID(row.ID), Name: row.Name, Project: row.Project, Agent: tracker.Conversation.Agent, ClosedAt: now,
		Cwd: row.Cwd, Program: agent.ProgramName(row.Command), LastMessage: tracker.Last, Resumable: tracker.Lost,
		Profile: tracker.Conversation.Profile,
	}
	if tracker.OfTurn {
		e.Outcome = tracker.Result
	}
	if err = os.MkdirAll(s.state.Home.History, 0o700); err == nil {
		e.size, err = archive.Write(s.path(e.ID), e.Closed, talk, last.Text(true), term.FileOf(last))
	}
	return e, err
}

// gather reads what the database has of a terminal.
func (s *Service) gather(talk *archive.Talk) error {
	id := talk.Row.ID
	return s.state.Read(func(tx *store.Tx) (err error) {
		talk.Record, err = tx.Activity(id)
		for after, more := int64(0), true; more && err == nil; {
			var turns []store.Turn
			turns, err = tx.TurnsAfter(id, after)
			if more = len(turns) > 0; more {
				talk.Turns, after = append(talk.Turns, turns...), turns[len(turns)-1].ID
			}
		}
		if err != nil {
			return err
		}
		after, err := tx.BeforeNewestMessages(id, maxMessages)
		for more := true; more && err == nil; {
			var messages []store.Message
			messages, err = tx.MessagesAfter(id, after)
			if more = len(messages) > 0; more {
				talk.Messages, after = append(talk.Messages, messages...), messages[len(messages)-1].ID
			}
		}
		return err
	})
}
