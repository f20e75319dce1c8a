// Package lowerfloors is the host up to its first floor, on a real database, with programs that are
// only records. The services of the fourth floor are tested on it, without a keeper or a PTY.
package lowerfloors

import (
	"context"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/home"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/budgets"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
	"berth/backend/internal/testkit/fakeclock"
)

// Floors are the services that a test builds on. It stands in for the activity service too.
type Floors struct {
	Clock    *fakeclock.Clock
	State    *state.State
	Feed     *feed.Feed
	Settings *settings.Service
	Journal  *journal.Service
	Budgets  *budgets.Service

	t        testing.TB
	home     home.Home
	programs map[int64]*activity.Program
}

// Start opens a new data folder in dir until the test ends.
func Start(t testing.TB, dir string) *Floors {
	f := &Floors{
		Clock: fakeclock.New(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)),
		t:     t, home: home.At(dir), programs: map[int64]*activity.Program{},
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	f.open()
	t.Cleanup(func() { f.State.Close() })
	return f
}

func (f *Floors) open() {
	db, _, err := store.Open(f.home.DB, f.Clock.Now())
	if err != nil {
		f.t.Fatal(err)
	}
	f.State = state.New(f.home, db, f.Clock, zap.NewNop())
	f.Feed = feed.New(f.State)
	f.Settings = settings.New(f.State, f.Feed)
	f.Journal = journal.New(f.State, f.Feed, f.Settings)
	f.Budgets = budgets.New(f.State, f.Feed, f.Settings, f.Journal)
	f.Settings.Start(f.Journal, nil)
}

// Restart replaces the floors, as a new host would. The programs stay.
func (f *Floors) Restart() {
	unsaved := f.State.Close()
	f.open()
	f.State.Inherit(unsaved)
}

// Add stores a running terminal. agent names its agent, if it has one.
func (f *Floors) Add(agent string) *activity.Program {
	t := &terminals.Terminal{Row: store.Row{Status: api.StatusRunning, Run: 1, CreatedAt: f.Clock.Now()}}
	t.Term = term.New(term.Options{Cols: 80, Rows: 24})
	p := &activity.Program{Terminal: t}
	p.Run, p.Agent = 1, agent
	err := f.State.Try(func() error {
		return f.State.UpdateLocked(func(tx *store.Tx) (err error) {
			t.ID, err = tx.SaveRow(t.Row)
			f.programs[t.ID] = p
			return err
		})
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return p
}

// OfLocked returns a program, or nil.
func (f *Floors) OfLocked(terminal int64) *activity.Program { return f.programs[terminal] }

// FindLocked returns the program with an id.
func (f *Floors) FindLocked(ref string) (*activity.Program, error) {
	if p := f.programs[store.ParseID(ref)]; p != nil {
		return p, nil
	}
	return nil, api.Errorf(api.CodeNotFound, "no terminal has the id %q", ref)
}

// SpeakerLocked returns the program that is named, if one is.
func (f *Floors) SpeakerLocked(_ context.Context, from string) (*activity.Program, error) {
	if from == "" {
		return nil, nil
	}
	return f.FindLocked(from)
}

// OwnLocked returns the program that is named.
func (f *Floors) OwnLocked(_ context.Context, from string) (*activity.Program, error) {
	return f.FindLocked(from)
}

// ChangeLocked runs change, from which nothing follows here.
func (f *Floors) ChangeLocked(_ *activity.Program, change func()) { change() }

// Look finds no process.
func (f *Floors) Look(*activity.Program) {}

// AlertsChangedLocked has nobody to tell.
func (f *Floors) AlertsChangedLocked() {}

// NotifyLocked has nobody to tell.
func (f *Floors) NotifyLocked(*activity.Program, api.Alert) {}

// SubmittedLocked begins no turn.
func (f *Floors) SubmittedLocked(*activity.Program) {}

// AllLocked returns the programs, oldest first.
func (f *Floors) AllLocked() (all []*activity.Program) {
	for _, id := range slices.Sorted(maps.Keys(f.programs)) {
		all = append(all, f.programs[id])
	}
	return all
}
