package activity

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// Seen records that a person is looking at a terminal.
func (s *Service) Seen(ctx context.Context, r api.Ref) (api.None, error) {
	return api.None{}, s.state.Try(func() error {
		p, err := s.FindLocked(r.Terminal)
		if err != nil {
			return err
		}
		if c := caller.Of(ctx); c.Agent && c.Terminal != p.Terminal.ID {
			return api.Errorf(api.CodeForbidden, "an agent cannot mark %s as seen: only the user sees a tab", p.Terminal.Label())
		}
		s.ChangeLocked(p, func() {
			s.dropAlertsLocked(p)
			s.Cards.VisitedLocked(p)
			p.Seen()
			s.seeTurnsLocked(p)
		})
		return nil
	})
}

// AlertsChangedLocked says that Cards has other alerts than it had.
func (s *Service) AlertsChangedLocked() { s.alerts.ChangedLocked() }

// NotifyLocked passes one of a Program's alerts to the Notifier.
func (s *Service) NotifyLocked(p *Program, a api.Alert) {
	if !p.Terminal.Closing() {
		s.Notifier.NotifyLocked(p.announce(a))
	}
}

// alertsLocked returns those that no window has taken, oldest first.
func (s *Service) alertsLocked() []api.Alert {
	all := []api.Alert{}
	for _, p := range s.programs {
		if p.Alert != nil {
			all = append(all, p.announce(*p.Alert))
		}
	}
	for _, a := range s.Cards.AlertsLocked() {
		all = append(all, s.programs[store.ParseID(a.Terminal)].announce(a))
	}
	slices.SortStableFunc(all, func(a, b api.Alert) int { return a.At.Compare(b.At) })
	return all
}

var endings = map[api.Outcome]string{
	api.OutcomeFailed: " has failed", api.OutcomeInterrupted: " was interrupted", api.OutcomeLimited: " has reached its usage limit",
}

// announce fills in whose alert it is.
func (p *Program) announce(a api.Alert) api.Alert {
	t := p.Terminal
	name, project := t.Name, filepath.Base(t.Project)
	if adapter := p.Adapter(); adapter != nil {
		name = cmp.Or(name, adapter.Title)
	} else if len(t.Command) > 0 {
		name = cmp.Or(name, filepath.Base(t.Command[0]))
	}
	// A worktree's folder tells it from the other tabs of its project.
	if dir := filepath.Base(t.Dir); dir != project {
		project += " (" + dir + ")"
	}
	name = agent.Summary(cmp.Or(name, t.Label()) + " in " + project)
	a.Terminal, a.Title = store.FormatID(t.ID), name+" needs you"
	if a.State == api.StateDone {
		a.Outcome = p.Activity().Outcome
		a.Title, a.Text = name+cmp.Or(endings[a.Outcome], " is done"), cmp.Or(p.Activity().LastMessage, a.Text)
	}
	a.Text = cmp.Or(a.Text, agent.Summary(t.Title))
	return a
}

func (s *Service) dropAlertsLocked(p *Program) {
	s.Cards.DropAlertsLocked(p.Terminal.ID)
	if p.Alert != nil {
		s.ChangeLocked(p, func() { p.Alert = nil })
		s.alerts.ChangedLocked()
	}
}

// ClaimAlerts hands out each alert once.
func (s *Service) ClaimAlerts(_ context.Context, r api.ClaimRequest) ([]api.Alert, error) {
	return state.Get(s.state, func() ([]api.Alert, error) {
		wanted := []api.Alert{}
		for _, a := range s.alertsLocked() {
			p := s.programs[store.ParseID(a.Terminal)]
			s.dropAlertsLocked(p)
			if !slices.Contains(r.InView, a.Terminal) && !p.Terminal.Closing() {
				wanted = append(wanted, a)
			}
		}
		return wanted, nil
	})
}
