// Package projects owns the commands of berth.toml: trusting them, and running setup, run, check and
// teardown in a checkout, with its ports.
package projects

import (
	"slices"
	"sync"

	"berth/backend/api"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pathname"
	"berth/backend/internal/store"
)

// Needs is what the Service stands on.
type Needs struct {
	State     *state.State
	Feed      *feed.Feed
	Settings  *settings.Service
	Journal   *journal.Service
	Env       *environment.Environment
	Terminals *terminals.Service
	Checkouts *checkouts.Service
}

// Service runs projects' commands.
type Service struct {
	terminals.Unconcerned
	Needs

	topic    feed.Topic
	revision int64
	starting map[api.Duty]bool   // one caller at a time looks for a duty's terminal, or makes it
	chores   map[api.Duty]*chore // the checks and teardowns that run
	porting  sync.Mutex          // orders the choice of ports, and is taken before the state lock
}

// New returns the Service, and makes it the terminals' Projects.
func New(n Needs) *Service {
	s := &Service{Needs: n, revision: n.State.Clock.Now().UnixMicro(), starting: map[api.Duty]bool{}, chores: map[api.Duty]*chore{}}
	n.Terminals.Projects = s
	s.topic = feed.Offer(n.Feed, api.TopicProjects, s.describeLocked)
	n.State.OnSweep(s.sweepLocked)
	n.State.OnMeasure(func(c state.Collections) {
		c["running_checks"] = api.Collection{Size: len(s.chores), Bound: api.MaxTerminals}
	})
	n.Checkouts.OnForget(func(store.Checkout) { s.changedLocked() })
	return s
}

// Start takes up what the last host left. It runs after the rows are restored, before any output is taken.
func (s *Service) Start() { s.State.Do(s.resumeChoresLocked) }

func (s *Service) describeLocked() (api.Projects, error) {
	d := api.Projects{Revision: s.revision, Unprepared: []string{}}
	for root := range unprepared.AllLocked(s.Checkouts) {
		d.Unprepared = append(d.Unprepared, pathname.Text(root))
	}
	slices.Sort(d.Unprepared)
	return d, nil
}

func (s *Service) changedLocked() {
	s.revision++
	s.topic.ChangedLocked()
}
