package host

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"berth/backend/api"
)

// maxSubscribers bounds the open events sockets.
const maxSubscribers = 64

type eventState struct {
	topics          map[string]func() (any, error)
	subscribers     map[*Subscription]struct{}
	moved           chan struct{} // closed, for waiters, at the next change
	journalRevision int64
}

// Subscription is one reader of changes. It holds which things changed, not how, so a slow reader
// costs no more than a fast one.
type Subscription struct {
	host      *Host
	full      bool
	terminals map[int64]struct{}
	topics    map[string]struct{}
}

func (h *Host) startEvents() {
	h.events.topics = map[string]func() (any, error){}
	h.events.subscribers = map[*Subscription]struct{}{}
	h.events.journalRevision = h.clock.Now().UnixMicro() // unlike any that an earlier host gave
	offer(h, api.TopicSettings, func() (api.Settings, error) { return h.settings, nil })
	offer(h, api.TopicJournal, func() (int64, error) { return h.events.journalRevision, nil })
	offer(h, api.TopicNotices, func() ([]api.Notice, error) { return h.shownNotices(), nil })
	offer(h, api.TopicLayout, h.layout)
}

// offer declares a topic. Its value is read under the mutex, after each publish.
func offer[V any](h *Host, topic api.Topic[V], value func() (V, error)) {
	h.events.topics[string(topic)] = func() (any, error) { return value() }
}

// publish says that a topic's value has changed.
func (h *Host) publish(topic string) {
	for s := range h.events.subscribers {
		s.topics[topic] = struct{}{}
	}
	h.wakeWaiters()
}

// changed says that what describe gives for t has changed, or that t is gone.
func (h *Host) changed(t *terminal) {
	for s := range h.events.subscribers {
		if s.terminals[t.ID] = struct{}{}; len(s.terminals) > 2*api.MaxTerminals {
			s.full = true
			clear(s.terminals)
		}
	}
	h.wakeWaiters()
	h.considerIdle()
}

func (h *Host) wakeWaiters() {
	if h.events.moved != nil {
		close(h.events.moved)
		h.events.moved = nil
	}
}

// await lets go of the mutex until holds is true or fails. It asks again after every change.
func (h *Host) await(ctx context.Context, holds func() (bool, error)) error {
	for {
		if h.closed {
			return errLeaving
		}
		if ok, err := holds(); ok || err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if h.events.moved == nil {
			h.events.moved = make(chan struct{})
		}
		moved := h.events.moved
		h.mu.Unlock()
		select {
		case <-moved:
		case <-ctx.Done():
		}
		h.mu.Lock()
	}
}

// Subscribe starts a Subscription, whose first Event is full.
func (h *Host) Subscribe() (*Subscription, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.events.subscribers) >= maxSubscribers {
		return nil, api.Errorf(api.CodeRefused, "%d windows and pages are open, which is the limit", maxSubscribers)
	}
	s := &Subscription{host: h, full: true, terminals: map[int64]struct{}{}, topics: map[string]struct{}{}}
	h.events.subscribers[s] = struct{}{}
	h.workspaceWatched()
	return s, nil
}

// Close ends the Subscription.
func (s *Subscription) Close() {
	s.host.locked(func() { delete(s.host.events.subscribers, s) })
}

// Next waits for a change, and returns all that changed since the last call.
func (s *Subscription) Next(ctx context.Context) (api.Event, error) {
	h := s.host
	h.mu.Lock()
	defer h.mu.Unlock()
	err := h.await(ctx, func() (bool, error) { return s.full || len(s.terminals)+len(s.topics) > 0, nil })
	if err != nil {
		return api.Event{}, err
	}
	e := api.Event{Full: s.full, Topics: map[string]json.RawMessage{}}
	ids, topics := slices.Sorted(maps.Keys(s.terminals)), slices.Collect(maps.Keys(s.topics))
	if s.full {
		ids, topics = slices.Sorted(maps.Keys(h.terminals)), slices.Collect(maps.Keys(h.events.topics))
	}
	s.full = false
	clear(s.terminals)
	clear(s.topics)
	for _, id := range ids {
		if t := h.terminals[id]; t != nil {
			e.Terminals = append(e.Terminals, h.describe(t))
		} else {
			e.Removed = append(e.Removed, formatID(id))
		}
	}
	for _, name := range topics {
		// A value that can't be read is left as the reader has it.
		if value, err := h.events.topics[name](); err == nil {
			if data, err := json.Marshal(value); err == nil {
				e.Topics[name] = data
			}
		}
	}
	return e, nil
}
