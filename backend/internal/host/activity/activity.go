// Package activity owns what each terminal's program is doing: its state, its turns, its alerts, and the
// conversation that it can resume.
package activity

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/clock"
	"berth/backend/internal/home"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

// leaveTime is how long the conversation of an agent that has left its shell is kept, in case that
// was the start of a shutdown.
const leaveTime = 10 * time.Second

// Cards is the floor that holds approvals.
type Cards interface {
	// AskLocked posts an agent's card, and lets go of the lock for as long as the card can answer.
	AskLocked(context.Context, *Program, agent.Card) (api.ApprovalStatus, error)
	// AnsweredLocked ends the card that an agent's later event names.
	AnsweredLocked(*Program, agent.Card)
	// PromptEndedLocked ends the cards that an Ending takes with it.
	PromptEndedLocked(*Program, agent.Ending)
	// VisitedLocked says that a person has turned to the terminal.
	VisitedLocked(*Program)
	// ExpireLocked ends the cards that have outlived their deadline or their run.
	ExpireLocked()
	PendingLocked(terminal int64) bool
	// AlertsLocked returns the alerts of cards that no window has taken, without their titles.
	AlertsLocked() []api.Alert
	DropAlertsLocked(terminal int64)
}

// Mail is the floor that holds messages.
type Mail interface {
	// FinishedLocked brings the final message of the turn that a delegation began.
	FinishedLocked(p *Program, delegation int64, final string)
	// CutShortLocked says that a turn has not ended well, or that its program has gone. delegation may be 0.
	CutShortLocked(p *Program, outcome api.Outcome, delegation int64)
	// QueueFirstLocked has a new agent's first prompt typed once it is ready.
	QueueFirstLocked(p *Program, prompt string)
	// SettledLocked follows every change of a Program, and its output.
	SettledLocked(*Program)
}

// Checkpoints is the floor that keeps a checkout's files at each end of a turn.
type Checkpoints interface {
	TurnBeganLocked(t *terminals.Terminal, turn int64)
	TurnEndedLocked(t *terminals.Terminal, turn int64)
	// Await waits, for 2 s at most, for those that are being taken of a terminal, or with 0 of any.
	Await(ctx context.Context, terminal int64)
}

// A Notifier is told of every alert, whether or not a window takes it.
type Notifier interface {
	NotifyLocked(api.Alert)
}

// Service follows every terminal's program. The higher floor fills in its exported fields before Start.
type Service struct {
	Cards       Cards
	Mail        Mail
	Notifier    Notifier
	Checkpoints Checkpoints

	state     *state.State
	feed      *feed.Feed
	settings  *settings.Service
	terminals *terminals.Service
	env       *environment.Environment
	secret    home.Secret
	kit       agent.Kit
	alerts    feed.Topic
	programs  map[int64]*Program // one for each terminal
	settingUp sync.Mutex         // orders changes to agents' own folders

	turns        feed.Topic
	revision     int64 // of the turns
	lastTurn     int64
	unsavedTurns int
}

// New returns the Service.
func New(st *state.State, f *feed.Feed, set *settings.Service, t *terminals.Service, env *environment.Environment, secret home.Secret) *Service {
	s := &Service{
		state: st, feed: f, settings: set, terminals: t, env: env, secret: secret,
		kit: agent.KitIn(st.Home.Dir, env.Berth), programs: map[int64]*Program{}, revision: st.Clock.Now().UnixMicro(),
	}
	s.alerts = feed.Offer(f, api.TopicAlerts, func() (int, error) { return len(s.alertsLocked()), nil })
	s.turns = feed.Offer(f, api.TopicTurns, s.countTurnsLocked)
	set.OnChange(func(*api.Settings) {
		st.Do(func() {
			for _, p := range s.programs {
				p.Agents = set.Agents()
			}
		})
	})
	st.OnSweep(s.sweepLocked)
	st.OnMeasure(func(c state.Collections) {
		c["alerts"] = api.Collection{Size: len(s.alertsLocked()), Bound: api.MaxTerminals + api.MaxPendingApprovals}
	})
	return s
}

const unsavedRecord state.Handover[map[int64][]byte] = "activity"

// Start loads the records. It runs after the rows are restored, before any output is taken.
func (s *Service) Start() error {
	var records map[int64][]byte
	err := s.state.Read(func(tx *store.Tx) (err error) {
		if s.lastTurn, err = tx.LastTurnID(); err == nil {
			records, err = tx.Activities()
		}
		return err
	})
	if err != nil {
		return err
	}
	stored := maps.Clone(records)
	for _, unsaved := range unsavedRecord.Take(s.state) {
		maps.Copy(records, unsaved)
	}
	return s.state.Try(func() error {
		s.inheritTurnsLocked()
		for _, t := range s.terminals.AllLocked() {
			p := s.addLocked(t)
			p.saved = stored[t.ID]
			if json.Unmarshal(records[t.ID], &p.Record) != nil || p.Run != t.Run {
				p.begin(agent.Start{}, s.state.Clock.Now())
			}
			if !t.Running() {
				p.end(s.state.Clock.Now())
			}
		}
		s.Cards.ExpireLocked()
		for _, p := range s.programs {
			s.ChangeLocked(p, func() {
				if !p.Terminal.Running() {
					s.Mail.CutShortLocked(p, api.OutcomeInterrupted, 0)
				}
			})
		}
		return nil
	})
}

// ReviveLocked gives a reopened terminal the record and the turns of the one that was closed.
func (s *Service) ReviveLocked(t *terminals.Terminal, last agent.Tracker, turns []store.Turn) {
	p := s.addLocked(t)
	s.ChangeLocked(p, func() {
		p.Tracker = last
		p.Run, p.Agents, p.Own, p.Shown, p.Until = t.Run, s.settings.Agents(), "", "", time.Time{}
		for _, turn := range turns {
			s.lastTurn++
			old := turn.ID
			turn.ID, turn.Terminal = s.lastTurn, t.ID
			s.saveTurnLocked(turn)
			s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.MoveCheckpoint(old, turn) }})
		}
	})
}

func (s *Service) addLocked(t *terminals.Terminal) *Program {
	p := &Program{Terminal: t}
	p.Agents = s.settings.Agents()
	s.programs[t.ID] = p
	return p
}

// AllLocked returns every Program, oldest first.
func (s *Service) AllLocked() (all []*Program) {
	for _, t := range s.terminals.AllLocked() {
		all = append(all, s.programs[t.ID])
	}
	return all
}

// AnyRunningLocked reports whether any program runs.
func (s *Service) AnyRunningLocked() bool {
	for _, p := range s.programs {
		if p.Terminal.Running() {
			return true
		}
	}
	return false
}

// OfLocked returns a terminal's Program, or nil if there is no such terminal.
func (s *Service) OfLocked(terminal int64) *Program { return s.programs[terminal] }

// FindLocked returns the Program of the terminal with that id or name.
func (s *Service) FindLocked(ref string) (*Program, error) {
	t, err := s.terminals.FindLocked(ref)
	if err != nil {
		return nil, err
	}
	return s.programs[t.ID], nil
}

// SpeakerLocked returns the Program that a request speaks as, or nil for a caller without a terminal.
func (s *Service) SpeakerLocked(ctx context.Context, from string) (*Program, error) {
	t, err := s.terminals.SpeakerLocked(ctx, from)
	if t == nil || err != nil {
		return nil, err
	}
	return s.programs[t.ID], nil
}

// OwnLocked is SpeakerLocked for what only a terminal can say.
func (s *Service) OwnLocked(ctx context.Context, from string) (*Program, error) {
	p, err := s.SpeakerLocked(ctx, from)
	if p == nil && err == nil {
		err = terminals.ErrNoTerminal
	}
	return p, err
}

// ActivityLocked implements terminals.Agents.
func (s *Service) ActivityLocked(t *terminals.Terminal) api.Activity {
	p := s.programs[t.ID]
	if p == nil {
		return api.Activity{State: api.StateIdle}
	}
	d := p.Activity()
	if p.Job != 0 && t.Running() {
		d.Foreground = p.job
	}
	if !p.resumeBy.IsZero() {
		d.Resumable = ""
	}
	if p.OfTurn && d.Outcome != "" && !p.EndedAt.IsZero() {
		d.TurnEndedAt = new(p.EndedAt)
	}
	d.Unseen, d.Question, d.OverMemory = p.Unseen, p.Question, p.Memory.Paused && t.Running()
	d.Queued, d.QueuePaused, d.Continuable = p.Queued, p.QueuePaused(), p.Continuable()
	if p.Queued > 0 {
		d.Obstacle = p.Obstacle()
	}
	return d
}

// ChangeLocked runs change, and then all that follows from it: cards, replies, alerts, the stored
// record and the feed. change must not let go of the lock.
func (s *Service) ChangeLocked(p *Program, change func()) {
	if p.changing { // the outer call will see to it
		change()
		return
	}
	p.changing = true
	doubt := p.Doubt
	change()
	if p.Doubt != doubt {
		p.watch.doubtAt = time.Now()
	}
	if s.programs[p.Terminal.ID] == p {
		s.settleLocked(p)
		s.saveLocked(p)
		s.Mail.SettledLocked(p)
	}
	p.changing = false
}

func (s *Service) settleLocked(p *Program) {
	t, now := p.Terminal, s.state.Clock.Now()
	ended := p.Ended()
	if ended.Over || ended.Answered {
		s.Cards.PromptEndedLocked(p, ended)
	}
	if ended.Reply != 0 {
		s.Mail.FinishedLocked(p, ended.Reply, ended.Final)
	}
	for _, e := range ended.Turns {
		s.turnedLocked(p, e)
	}
	if ended.Over && p.Agent == "" {
		s.Mail.CutShortLocked(p, api.OutcomeInterrupted, 0)
	}
	s.judgeTrialLocked(p)
	p.Cards = s.Cards.PendingLocked(t.ID)
	if news, changed := p.Settle(now); changed {
		p.Alert, p.untold, p.Question = nil, nil, ""
		if news.State == api.StateWaiting {
			p.Question = news.Text
		}
		if news.State != "" && !p.Cards { // a card is its own alert
			p.Alert, p.untold = &news, &news
		}
		s.alerts.ChangedLocked()
	}
	if p.untold != nil && p.Doubt == "" { // by when it is known how the turn ended
		if p.untold.State == api.StateDone && p.goesOn() {
			p.Alert = nil
		} else {
			s.NotifyLocked(p, *p.untold)
		}
		p.untold = nil
	}
	turnBegan := p.Entered && !p.Resting()
	if !p.TakesPrompts() || !t.Running() || turnBegan {
		p.Unsent = false
	}
	p.Entered = p.Entered && p.Unsent
	p.Unheard = p.Unheard && p.Prompt != "" && p.TakesPrompts()

	leftItsShell := p.Agent == "" && !p.Lost && p.Conversation.Agent != ""
	switch {
	case !leftItsShell:
		p.forgetAt = time.Time{}
	case p.forgetAt.IsZero():
		p.forgetAt = now.Add(leaveTime)
		s.state.SweepByLocked(p.forgetAt)
	}
}

func (s *Service) saveLocked(p *Program) {
	record, _ := json.Marshal(p.Record)
	if bytes.Equal(record, p.saved) {
		return
	}
	p.saved = record
	id := p.Terminal.ID
	s.state.SaveLocked(state.Fact{
		Key: p, Parcel: unsavedRecord.Of(func() map[int64][]byte { return map[int64][]byte{id: record} }),
		Write: func(tx *store.Tx) error { return tx.SetActivity(id, record) },
	})
	s.feed.TerminalChangedLocked(id)
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	due := func(at time.Time) bool { return !at.IsZero() && !at.After(now) }
	for _, p := range s.programs {
		if due(p.forgetAt) {
			s.ChangeLocked(p, func() { p.Conversation = agent.Conversation{} })
		}
		if due(p.resumeBy) {
			p.resumeBy = time.Time{}
			s.feed.TerminalChangedLocked(p.Terminal.ID)
		}
		next = clock.Earliest(next, p.forgetAt, p.resumeBy)
	}
	return next
}
