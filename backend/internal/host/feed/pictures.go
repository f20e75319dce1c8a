package feed

import (
	"encoding/json"
	"maps"
	"slices"

	"berth/backend/api"
)

// A picture is what was last heard of another machine.
type picture struct {
	terminals map[string]api.Terminal
	topics    map[string]json.RawMessage
}

// news is which parts of a picture a subscriber has yet to be told.
type news struct {
	full              bool
	terminals, topics map[string]struct{}
}

// FollowedAbroadLocked reports whether any subscriber follows the other machines.
func (f *Feed) FollowedAbroadLocked() bool {
	for s := range f.subscribers {
		if s.abroad != nil {
			return true
		}
	}
	return false
}

// SeenLocked returns a machine's terminals by id, which the caller must not change.
func (f *Feed) SeenLocked(machine string) map[string]api.Terminal {
	if p := f.pictures[machine]; p != nil {
		return p.terminals
	}
	return nil
}

// HeardLocked takes an event of another machine into its picture.
func (f *Feed) HeardLocked(machine string, e api.Event) {
	p := f.pictures[machine]
	if p == nil || e.Full {
		p = &picture{map[string]api.Terminal{}, map[string]json.RawMessage{}}
		f.pictures[machine] = p
	}
	changed := slices.Clone(e.Removed)
	for _, id := range e.Removed {
		delete(p.terminals, id)
	}
	for _, t := range e.Terminals {
		p.terminals[t.ID], changed = t, append(changed, t.ID)
	}
	maps.Copy(p.topics, e.Topics)
	f.tellLocked(machine, func(n *news) {
		for _, id := range changed {
			n.terminals[id] = struct{}{}
		}
		for name := range e.Topics {
			n.topics[name] = struct{}{}
		}
		n.full = n.full || e.Full || len(n.terminals) > 2*api.MaxTerminals
		if n.full {
			clear(n.terminals)
		}
	})
}

// ForgetLocked drops the picture of a machine.
func (f *Feed) ForgetLocked(machine string) {
	delete(f.pictures, machine)
	f.tellLocked(machine, func(n *news) { n.full = true })
}

func (f *Feed) tellLocked(machine string, note func(*news)) {
	for s := range f.subscribers {
		if s.abroad == nil {
			continue
		}
		if s.abroad[machine] == nil {
			s.abroad[machine] = &news{terminals: map[string]struct{}{}, topics: map[string]struct{}{}}
		}
		note(s.abroad[machine])
		if len(s.abroad) > 2*api.MaxMachines {
			s.full = true
			clear(s.abroad)
		}
	}
	f.state.ChangedLocked()
}

func (s *Subscription) takeAbroadLocked() map[string]api.Event {
	if s.abroad == nil {
		return nil
	}
	if s.full {
		for machine := range s.feed.pictures {
			s.abroad[machine] = &news{full: true}
		}
	}
	events := map[string]api.Event{}
	for machine, n := range s.abroad {
		events[machine] = s.feed.pictures[machine].tell(n)
	}
	clear(s.abroad)
	return events
}

func (p *picture) tell(n *news) api.Event {
	switch {
	case p == nil:
		return api.Event{Full: true}
	case n.full:
		return api.Event{Full: true, Terminals: slices.Collect(maps.Values(p.terminals)), Topics: maps.Clone(p.topics)}
	}
	e := api.Event{Topics: map[string]json.RawMessage{}}
	for id := range n.terminals {
		if t, exists := p.terminals[id]; exists {
			e.Terminals = append(e.Terminals, t)
		} else {
			e.Removed = append(e.Removed, id)
		}
	}
	for name := range n.topics {
		e.Topics[name] = p.topics[name]
	}
	return e
}
