package activity

import (
	"cmp"
	"context"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/clip"
	"berth/backend/internal/folder"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// transcriptLag is how long after a turn's end its agent may still be writing it down.
const transcriptLag = 500 * time.Millisecond

// maxUnsavedTurns bounds the beginnings and ends that wait in memory for a full disk.
const maxUnsavedTurns = 4096

const unsavedTurn state.Handover[store.Turn] = "turn"

// turnedLocked stores the beginning or the end of a turn.
func (s *Service) turnedLocked(p *Program, e agent.TurnEvent) {
	t, now, text := p.Terminal, s.state.Clock.Now(), clip.Marked(e.Text, api.MaxTextBytes)
	if e.Outcome == "" {
		s.lastTurn++
		p.LastTurn = s.lastTurn
		s.saveTurnLocked(store.Turn{ID: p.LastTurn, Terminal: t.ID, BeganAt: now, Line: t.Term.Line(), Prompt: text})
		s.Checkpoints.TurnBeganLocked(t, p.LastTurn)
		return
	}
	p.Unseen, p.EndedAt = true, now
	s.saveTurnLocked(store.Turn{ID: p.LastTurn, EndedAt: now, Outcome: e.Outcome, Tokens: e.Tokens, Unseen: true, Final: text})
	s.Checkpoints.TurnEndedLocked(t, p.LastTurn)
	if a := p.Agents.Find(p.Conversation.Agent); a != nil && p.Transcript.Path != "" {
		turn, from := p.LastTurn, p.Transcript
		s.state.Go(func() { s.countTokens(a, turn, from) })
	}
	p.Transcript = agent.Transcript{}
	if e.Outcome != api.OutcomeOK {
		s.Mail.CutShortLocked(p, e.Outcome, e.Delegation)
	}
}

// saveTurnLocked adds a turn, or ends the one of its id if it has no beginning.
func (s *Service) saveTurnLocked(turn store.Turn) {
	if s.state.FailingLocked() && s.unsavedTurns >= maxUnsavedTurns {
		return
	}
	s.unsavedTurns++
	s.state.SaveLocked(state.Fact{
		Parcel: unsavedTurn.Of(func() store.Turn { return turn }),
		Write: func(tx *store.Tx) error {
			if turn.BeganAt.IsZero() {
				return tx.EndTurn(turn)
			}
			return tx.AddTurn(turn)
		},
		Stored: func() {
			s.unsavedTurns--
			s.TurnsChangedLocked()
		},
	})
}

func (s *Service) inheritTurnsLocked() {
	for _, turn := range unsavedTurn.Take(s.state) {
		s.lastTurn = max(s.lastTurn, turn.ID)
		s.saveTurnLocked(turn)
	}
}

func (s *Service) countTokens(a *agent.Adapter, turn int64, from agent.Transcript) {
	if !s.pause(transcriptLag) {
		return
	}
	used, _ := folder.Ask(from.Path, func() (api.Tokens, error) { return a.Count(from), nil })
	s.state.Do(func() {
		if used != (api.Tokens{}) && s.state.UpdateLocked(func(tx *store.Tx) error { return tx.SetTokens(turn, used) }) == nil {
			s.TurnsChangedLocked()
		}
	})
}

// TurnsChangedLocked says that what is stored of a turn has changed.
func (s *Service) TurnsChangedLocked() {
	s.revision++
	s.turns.ChangedLocked()
}

func (s *Service) countTurnsLocked() (api.TurnCount, error) {
	count := api.TurnCount{Revision: s.revision}
	err := s.state.ViewLocked(func(tx *store.Tx) (err error) {
		count.Unseen, err = tx.UnseenTurns()
		return err
	})
	return count, err
}

// seeTurnsLocked marks a terminal's turns as seen.
func (s *Service) seeTurnsLocked(p *Program) {
	type seenKey int64
	if id, upTo := p.Terminal.ID, p.LastTurn; p.Unseen {
		p.Unseen = false
		s.state.SaveLocked(state.Fact{
			Key: seenKey(id), Write: func(tx *store.Tx) error { return tx.SeeTurns(id, upTo) }, Stored: s.TurnsChangedLocked,
		})
	}
}

// SeeTurns marks all that have ended, up to one, as seen.
func (s *Service) SeeTurns(_ context.Context, r api.TurnRef) (api.None, error) {
	return api.None{}, s.state.Try(func() error {
		defer s.TurnsChangedLocked()
		return s.state.UpdateLocked(func(tx *store.Tx) error { return tx.SeeTurns(0, store.ParseID(r.ID)) })
	})
}

// Turns gives turns, oldest first, a few at a time.
func (s *Service) Turns(ctx context.Context, r api.TurnsRequest, give func([]api.Turn) error) error {
	var terminal, after int64
	if r.Terminal != "" {
		t, err := s.terminals.Find(r.Terminal)
		if err != nil {
			return err
		}
		terminal = t.ID
	}
	s.Checkpoints.Await(ctx, terminal)
	err := s.state.Read(func(tx *store.Tx) (err error) {
		after, err = tx.BeforeNewestTurns(terminal, cmp.Or(max(r.Limit, 0), api.MaxTurns))
		return err
	})
	for left := api.MaxTurns; err == nil && left > 0; { // so that a list ends, however fast turns come
		var batch []api.Turn
		err = s.state.Read(func(tx *store.Tx) error {
			kept, err := tx.TurnsAfter(terminal, after)
			for _, turn := range kept {
				batch, after = append(batch, turn.Describe()), turn.ID
			}
			return err
		})
		if err != nil || batch == nil {
			break
		}
		left -= len(batch)
		err = give(batch)
	}
	return err
}
