// Package mail owns delegations and their replies, the queue of a person's own prompts, and the
// typing of both into an agent.
package mail

import (
	"context"
	"time"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/budgets"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/machines"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
)

const (
	// MaxPending bounds the delegations that wait for a reply. None is evicted to make room.
	MaxPending = 10_000
	// maxSettled bounds the other messages. The oldest makes way.
	maxSettled = 10_000
	// MaxMessages bounds all messages.
	MaxMessages = MaxPending + maxSettled
	// maxQueued leaves delivered messages to evict, however many mailboxes are full.
	maxQueued   = maxSettled / 2
	messageLife = 30 * 24 * time.Hour
)

// Programs is where senders and targets are.
type Programs interface {
	SpeakerLocked(ctx context.Context, from string) (*activity.Program, error)
	FindLocked(ref string) (*activity.Program, error)
	OfLocked(terminal int64) *activity.Program
	AllLocked() []*activity.Program
	ChangeLocked(*activity.Program, func())
	SubmittedLocked(*activity.Program)
	Look(*activity.Program)
}

// Keyboard types into terminals.
type Keyboard interface {
	Type(*terminals.Terminal, api.Keys) error
}

// Service keeps messages and prompts in the database alone.
type Service struct {
	terminals.Unconcerned

	state         *state.State
	settings      *settings.Service
	budgets       *budgets.Service
	journal       *journal.Service
	feed          *feed.Feed
	programs      Programs
	keyboard      Keyboard
	machines      *machines.Service
	fetching      map[string]context.CancelFunc // by errand
	topic, queues feed.Topic
	revision      int64
	boxes         map[int64]*mailbox // by terminal
	continueAt    time.Time          // before which no further agent is continued after its limit
}

// New returns the Service.
func New(
	st *state.State, f *feed.Feed, set *settings.Service, j *journal.Service, b *budgets.Service, programs Programs, keyboard Keyboard,
	others *machines.Service,
) *Service {
	s := &Service{
		state: st, feed: f, settings: set, journal: j, budgets: b, programs: programs, keyboard: keyboard,
		machines: others, fetching: map[string]context.CancelFunc{},
		revision: st.Clock.Now().UnixMicro(), boxes: map[int64]*mailbox{},
	}
	s.topic = feed.Offer(f, api.TopicMessages, func() (int64, error) { return s.revision, nil })
	s.queues = feed.Offer(f, api.TopicQueues, func() (int64, error) { return s.revision, nil })
	st.OnSweep(s.sweepLocked)
	st.OnSweep(s.continueLocked)
	return s
}

func (s *Service) changedLocked() {
	s.revision++
	s.topic.ChangedLocked()
}

// staleAfter is how long a delegation is pending, which is never longer than its text is kept.
func (s *Service) staleAfter() time.Duration {
	return min(time.Duration(s.settings.Now().Delegations.StaleAfter), messageLife)
}

// List gives messages, oldest first, a few at a time.
func (s *Service) List(_ context.Context, r api.MessagesRequest, give func([]api.Message) error) error {
	var terminal, after int64
	var err error
	if r.Terminal != "" {
		err = s.state.Try(func() error {
			p, err := s.programs.FindLocked(r.Terminal)
			if err == nil {
				terminal = p.Terminal.ID
			}
			return err
		})
	}
	if err == nil && r.Limit > 0 {
		err = s.state.Read(func(tx *store.Tx) (err error) {
			after, err = tx.BeforeNewestMessages(terminal, r.Limit)
			return err
		})
	}
	after = max(after, store.ParseID(r.After))
	left := MaxMessages // so that a list ends, however fast messages come
	if r.First > 0 {
		left = r.First
	}
	for err == nil && left > 0 {
		var batch []api.Message
		err = s.state.Read(func(tx *store.Tx) error {
			kept, err := tx.MessagesAfter(terminal, after)
			for _, m := range kept[:min(len(kept), left)] {
				batch, after = append(batch, m.Describe()), m.ID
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

// ClosedLocked implements terminals.Observer.
func (s *Service) ClosedLocked(t *terminals.Terminal) {
	delete(s.boxes, t.ID)
	s.dropOrphansLocked()
}

// DeletedLocked implements terminals.Observer.
func (s *Service) DeletedLocked(*terminals.Terminal) {
	s.dropOrphansLocked()
	if len(s.fetching) > 0 {
		s.state.SaveLocked(state.Fact{Write: func(*store.Tx) error { return nil }, Stored: s.runErrandsLocked})
	}
}

// Start saves what the last host could not, and drops the messages of terminals whose close a crash cut short.
func (s *Service) Start() {
	s.state.Do(func() {
		for _, id := range unsavedDelivery.Take(s.state) {
			s.unqueueLocked(id)
		}
		for _, reply := range unsavedReply.Take(s.state) {
			s.saveReplyLocked(reply)
		}
		for _, id := range unsavedTyping.Take(s.state) {
			s.dropPromptLocked(nil, id)
		}
		s.dropOrphansLocked()
		for _, p := range s.programs.AllLocked() {
			s.recountLocked(p)
		}
		s.runErrandsLocked()
	})
}

func (s *Service) dropOrphansLocked() {
	now := s.state.Clock.Now()
	s.state.SaveLocked(state.Fact{Write: func(tx *store.Tx) error { return tx.DropOrphanMessages(now) }, Stored: s.changedLocked})
	s.changedLocked()
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	_ = s.state.UpdateLocked(func(tx *store.Tx) error {
		stale, staleAt, err := tx.EvictDelegations(s.staleAfter(), now)
		if err != nil {
			return err
		}
		old, oldAt, err := tx.EvictMessages(messageLife, now)
		if stale+old > 0 {
			s.changedLocked()
		}
		next = clock.Earliest(staleAt, oldAt)
		return err
	})
	return next
}
