package machines

import (
	"context"
	"encoding/json"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/qualified"
	"berth/backend/internal/store"
)

// MaxSightings bounds the terminals of all other machines.
const MaxSightings = api.MaxMachines * api.MaxTerminals

// heardLocked takes in an event. Only this says that a machine's terminal is gone.
func (s *Service) heardLocked(m *machine, route *Route, e api.Event) {
	if m.route != route || s.all[m.Name] != m {
		return
	}
	if m.away != "" {
		m.away = ""
		s.topic.ChangedLocked()
	}
	if !e.Full && len(e.Terminals)+len(e.Removed)+len(e.Topics) == 0 {
		return
	}
	seen := s.feed.SeenLocked(m.Name)
	room := api.MaxTerminals
	if !e.Full {
		room += len(e.Removed) - len(seen)
	}
	e.Removed = slices.DeleteFunc(e.Removed, func(id string) bool { return seen[id].ID == "" })
	var stale []string
	e.Terminals = slices.DeleteFunc(e.Terminals, func(t api.Terminal) bool {
		if e.Full || seen[t.ID].ID == "" {
			room--
		}
		return t.ID == "" || room < 0 // which no host says
	})
	for _, t := range e.Terminals {
		if tabOf(t) != tabOf(seen[t.ID]) {
			stale = append(stale, t.ID)
		}
	}
	s.feed.HeardLocked(m.Name, e)
	if e.Full {
		for id := range seen {
			if s.feed.SeenLocked(m.Name)[id].ID == "" {
				stale = append(stale, id)
			}
		}
	}
	for _, id := range append(stale, e.Removed...) {
		s.saveSightingLocked(m, id)
	}
}

// tab is what of a terminal is stored as soon as it changes. The rest, such as a title, is when the link ends.
type tab struct {
	id, name, project, worktree, agent string
	status                             api.Status
	state                              api.State
	closing                            bool
}

func tabOf(t api.Terminal) tab {
	state := t.State
	if t.OfCommand {
		state = ""
	}
	return tab{t.ID, t.Name, t.Project, t.Worktree, t.Agent, t.Status, state, t.ClosingAt != nil}
}

func (s *Service) saveSightingLocked(m *machine, id string) {
	type sighting string
	s.state.SaveLocked(state.Fact{Key: sighting(id), Write: func(tx *store.Tx) error {
		if t, exists := s.feed.SeenLocked(m.Name)[id]; exists && s.all[m.Name] == m {
			return tx.SetSighting(m.Number, t)
		}
		return tx.DropSightings(m.Number, id)
	}})
}

// KeepScreen stores what the person last saw of a terminal, unless no output is to be on disk.
func (s *Service) KeepScreen(_ context.Context, r api.LastScreen) (api.None, error) {
	r.At = s.state.Clock.Now()
	data, _ := json.Marshal(r)
	if len(data) > api.MaxScreenBytes {
		data = nil // an older one would mislead
	}
	name, _ := qualified.Split(r.Terminal)
	return api.None{}, s.state.Try(func() error {
		m, err := s.findLocked(name)
		if err != nil || !s.settings.Now().Terminal.PersistOutput {
			return err
		}
		return s.state.UpdateLocked(func(tx *store.Tx) error { return tx.SetLastScreen(m.Number, r.Terminal, data) })
	})
}

// LastScreen gives back what KeepScreen stored, which may be no rows.
func (s *Service) LastScreen(_ context.Context, r api.LastScreen) (api.LastScreen, error) {
	name, _ := qualified.Split(r.Terminal)
	last := api.LastScreen{Terminal: r.Terminal}
	var data string
	err := s.state.Try(func() error {
		m, err := s.findLocked(name)
		if err != nil {
			return err
		}
		return s.state.ViewLocked(func(tx *store.Tx) (err error) {
			data, err = tx.LastScreen(m.Number, r.Terminal)
			return err
		})
	})
	_ = json.Unmarshal([]byte(data), &last) // there may be none
	return last, err
}

// dropScreensLocked follows terminal.persist_output.
func (s *Service) dropScreensLocked(set *api.Settings) {
	if !set.Terminal.PersistOutput && len(s.all) > 0 {
		s.state.SaveLocked(state.Fact{Write: (*store.Tx).DropLastScreens})
	}
}
