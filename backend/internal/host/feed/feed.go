// Package feed owns the topics, and the subscribers that follow them and the terminals.
package feed

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// maxSubscribers bounds the open events sockets.
const maxSubscribers = 64

// Terminals is where the feed reads terminals from.
type Terminals interface {
	ListLocked() []api.Terminal
	DescribeIDLocked(id int64) (d api.Terminal, exists bool)
}

// Feed tells subscribers what has changed.
type Feed struct {
	Terminals Terminals

	state       *state.State
	topics      map[string]func() (any, error)
	subscribers map[*Subscription]struct{}
	onSubscribe []func()
	pictures    map[string]*picture // by machine
}

// New returns a Feed without topics.
func New(s *state.State) *Feed {
	f := &Feed{state: s, topics: map[string]func() (any, error){}, subscribers: map[*Subscription]struct{}{}, pictures: map[string]*picture{}}
	s.OnMeasure(func(c state.Collections) {
		c["subscribers"] = api.Collection{Size: len(f.subscribers), Bound: maxSubscribers}
	})
	return f
}

// Topic is the handle of a declared topic.
type Topic struct {
	feed *Feed
	name string
}

// Offer declares a topic. value runs under the lock, and what it returns must not change afterwards.
func Offer[V any](f *Feed, name api.Topic[V], value func() (V, error)) Topic {
	f.topics[string(name)] = func() (any, error) { return value() }
	return Topic{f, string(name)}
}

// ChangedLocked says that the topic has a new value.
func (t Topic) ChangedLocked() {
	for s := range t.feed.subscribers {
		s.topics[t.name] = struct{}{}
	}
	t.feed.state.ChangedLocked()
}

// TerminalChangedLocked says that a terminal has a new description, or is gone.
func (f *Feed) TerminalChangedLocked(id int64) {
	for s := range f.subscribers {
		s.terminals[id] = struct{}{}
		if len(s.terminals) > 2*api.MaxTerminals {
			s.full = true
			clear(s.terminals)
		}
	}
	f.state.ChangedLocked()
}

// WatchedLocked reports whether any window or page is open.
func (f *Feed) WatchedLocked() bool { return len(f.subscribers) > 0 }

// OnSubscribe has run called, under the lock, for each new subscriber.
func (f *Feed) OnSubscribe(run func()) { f.onSubscribe = append(f.onSubscribe, run) }

// Subscription is one reader of changes. It holds which things changed, not how, so a slow reader
// costs no more than a fast one.
type Subscription struct {
	feed      *Feed
	full      bool
	terminals map[int64]struct{}
	topics    map[string]struct{}
	abroad    map[string]*news // by machine; nil unless it follows the other machines too
}

// Subscribe starts a Subscription, whose first Event is full. With machines, it follows those too.
func (f *Feed) Subscribe(machines bool) (*Subscription, error) {
	return state.Get(f.state, func() (*Subscription, error) {
		if len(f.subscribers) >= maxSubscribers {
			return nil, api.Errorf(api.CodeRefused, "%d windows and pages are open, which is the limit", maxSubscribers)
		}
		s := &Subscription{feed: f, full: true, terminals: map[int64]struct{}{}, topics: map[string]struct{}{}}
		if machines {
			s.abroad = map[string]*news{}
		}
		f.subscribers[s] = struct{}{}
		f.state.ChangedLocked()
		for _, run := range f.onSubscribe {
			run()
		}
		return s, nil
	})
}

// Close ends the Subscription.
func (s *Subscription) Close() {
	s.feed.state.Do(func() {
		delete(s.feed.subscribers, s)
		s.feed.state.ChangedLocked()
	})
}

// Next waits for a change, and returns all that changed since the last call.
func (s *Subscription) Next(ctx context.Context) (e api.Event, err error) {
	var values map[string]any
	err = s.feed.state.Await(ctx, func() (bool, error) {
		if !s.full && len(s.terminals)+len(s.topics)+len(s.abroad) == 0 {
			return false, nil
		}
		e, values = s.takeLocked()
		return true, nil
	})
	e.Topics = map[string]json.RawMessage{}
	for name, value := range values {
		if data, err := json.Marshal(value); err == nil {
			e.Topics[name] = data
		}
	}
	return e, err
}

func (s *Subscription) takeLocked() (e api.Event, values map[string]any) {
	f := s.feed
	if s.full {
		e.Full, e.Terminals = true, f.Terminals.ListLocked()
		clear(s.terminals)
	}
	for _, id := range slices.Sorted(maps.Keys(s.terminals)) {
		if d, exists := f.Terminals.DescribeIDLocked(id); exists {
			e.Terminals = append(e.Terminals, d)
		} else {
			e.Removed = append(e.Removed, store.FormatID(id))
		}
	}
	values = map[string]any{}
	for name, read := range f.topics {
		if _, changed := s.topics[name]; !changed && !s.full {
			continue
		}
		// A value that can't be read is left as the reader has it.
		if value, err := read(); err == nil {
			values[name] = value
		}
	}
	e.Machines = s.takeAbroadLocked()
	s.full = false
	clear(s.terminals)
	clear(s.topics)
	return e, values
}
