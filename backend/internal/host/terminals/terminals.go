// Package terminals owns the rows and all that lives with them: runs, viewers, and the view and
// process budgets. It is the one place where the store meets live terminals.
package terminals

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"berth/backend/api"
	"berth/backend/internal/home"
	"berth/backend/internal/host/budgets"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/keeper"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

// Terminal is a row and all that lives with it. It is made and dropped with the row, and nowhere
// else. The state lock guards it, but for ID, Term and the last group.
type Terminal struct {
	store.Row
	Term  *term.Term
	Modes screen.Modes
	// FirstPrompt is that of a program which the last host started after its setup, and had no time to record.
	FirstPrompt string

	worktree   string // the root of the linked one that it is in
	cutShort   bool   // its last run was ended by a restart or a stop
	stopping   bool   // its run is being ended, and no other is to follow
	closed     bool
	closedBy   api.Detail
	changing   bool     // its run is being ended or started, and nothing else may do either
	meta       []byte   // the keeper's copy of the row
	retitled   bool     // Title is ahead of the database, which is not worth a write until output stops
	lastFolder string   // where the system last said that the program was
	nextFolder string   // where it says that it has gone, until that has been looked at
	following  bool     // followFolder is running
	knownCell  pty.Cell // cell, for a run that starts
	pages      map[string]*pageLoad

	latestRun atomic.Int64 // Run, for keys
	spawning  atomic.Bool  // the keeper has been asked for the next run, and has not answered
	resizing  sync.Mutex   // taken before the state lock
	size      size         // of the screen; resizing guards it and cell
	cell      pty.Cell
}

// Label names the terminal in a message.
func (t *Terminal) Label() string {
	if t.Name == "" {
		return fmt.Sprintf("terminal %d", t.ID)
	}
	return fmt.Sprintf("terminal %d (%s)", t.ID, t.Name)
}

// Running reports whether it has a live program.
func (t *Terminal) Running() bool { return t.Status == api.StatusRunning && !t.closed }

// Over reports whether its program has ended, and no other is on its way.
func (t *Terminal) Over() bool {
	return t.Status != api.StatusRunning && t.RestartAt.IsZero() && !t.changing
}

// Closing reports whether its tab is closed, whether or not that can still be undone.
func (t *Terminal) Closing() bool { return !t.ClosingAt.IsZero() }

// Needs is what the Service stands on.
type Needs struct {
	State    *state.State
	Feed     *feed.Feed
	Settings *settings.Service
	Journal  *journal.Service
	Budgets  *budgets.Service
	Env      *environment.Environment
	Link     *keeper.Link
	Secret   home.Secret
}

// Service holds the terminals. The higher floors fill in its exported fields before Restore.
type Service struct {
	Agents    Agents
	Placer    Placer
	Projects  Projects
	Archivist Archivist
	Observers []Observer

	state    *state.State
	feed     *feed.Feed
	settings *settings.Service
	journal  *journal.Service
	budgets  *budgets.Service
	env      *environment.Environment
	link     *keeper.Link
	secret   home.Secret

	all        map[int64]*Terminal // also those whose first run has not begun, which nobody is shown
	creating   map[string]bool     // the keys of the requests that are making a terminal
	placing    map[placing]bool
	unfinished []*Terminal // closed, with a file that the disk would not delete
	viewers    int
	colors     *api.Colors
	coloring   sync.Mutex // orders changes of colors, and is taken before the state lock
	leaving    bool
}

// New returns a Service without terminals.
func New(n Needs) *Service {
	s := &Service{
		state: n.State, feed: n.Feed, settings: n.Settings, journal: n.Journal, budgets: n.Budgets,
		env: n.Env, link: n.Link, secret: n.Secret, all: map[int64]*Terminal{}, creating: map[string]bool{},
		placing: map[placing]bool{},
	}
	s.feed.Terminals = s
	s.settings.OnChange(s.configure)
	s.state.OnSweep(s.sweepRowsLocked)
	s.state.OnSweep(s.sweepPagesLocked)
	s.state.OnStorage(state.StorageHooks{Repair: s.repairOutput})
	s.state.OnStorage(state.StorageHooks{Repair: s.repairCloses})
	s.state.OnMeasure(s.measureLocked)
	return s
}

func (s *Service) measureLocked(c state.Collections) {
	pages := 0
	for _, t := range s.all {
		pages += len(t.pages)
	}
	c["terminals"] = api.Collection{Size: len(s.all) + len(s.unfinished), Bound: api.MaxTerminals}
	c["viewers"] = api.Collection{Size: s.viewers, Bound: maxViewers}
	c["page_loads"] = api.Collection{Size: pages, Bound: api.MaxTerminals * maxPages}
}

// AllLocked returns the terminals, oldest first.
func (s *Service) AllLocked() []*Terminal {
	all := slices.SortedFunc(maps.Values(s.all), func(a, b *Terminal) int { return cmp.Compare(a.ID, b.ID) })
	return slices.DeleteFunc(all, func(t *Terminal) bool { return t.Run == 0 })
}

// everyTerm returns the Terms, those of terminals that are being made too.
func (s *Service) everyTerm() (all []*term.Term) {
	s.state.Do(func() {
		for _, t := range s.all {
			all = append(all, t.Term)
		}
	})
	return all
}

// BusyLocked reports whether any program runs, or anything is due to happen to one.
func (s *Service) BusyLocked() bool {
	for _, t := range s.all {
		if t.Running() || t.changing || t.Closing() || !t.RestartAt.IsZero() {
			return true
		}
	}
	return false
}

// PIDs returns those of the running programs.
func (s *Service) PIDs() (pids []int) {
	s.state.Do(func() {
		for _, t := range s.all {
			if t.PID != 0 {
				pids = append(pids, t.PID)
			}
		}
	})
	return pids
}

// rowKey is the key of a row's state.Fact.
type rowKey int64

const (
	unsavedRow   state.Handover[store.Row] = "row"
	undeletedRow state.Handover[int64]     = "deleted row"
)

// saveLocked stores what has already happened to a terminal, with its journal entries.
func (s *Service) saveLocked(t *Terminal, events ...store.Event) {
	if t.closed {
		return
	}
	s.state.SaveLocked(state.Fact{
		Key: rowKey(t.ID), Parcel: unsavedRow.Of(func() store.Row { return t.Row }),
		Write: func(tx *store.Tx) error {
			_, err := tx.SaveRow(t.Row)
			return err
		},
		Stored: func() {
			if t.Status != api.StatusRunning && !t.spawning.Load() {
				s.link.Recorded(t.ID)
			}
		},
	})
	for _, e := range events {
		e.Terminal = t.ID
		s.journal.RecordLocked(e)
	}
	s.shareRowLocked(t)
	s.feed.TerminalChangedLocked(t.ID)
}

// shareRowLocked keeps the keeper's copy of a row up to date.
func (s *Service) shareRowLocked(t *Terminal) {
	if meta, _ := json.Marshal(t.Row); !bytes.Equal(meta, t.meta) {
		t.meta = meta
		s.link.SetMeta(t.ID, meta)
	}
}

// Leave stops taking output and saves what there is. The programs are the keeper's to end or keep.
func (s *Service) Leave(why keeper.Leave) {
	s.state.Do(func() { s.leaving = true })
	var closing sync.WaitGroup
	var lost atomic.Bool
	for _, t := range s.everyTerm() {
		closing.Go(func() {
			if t.Leave(why == keeper.LeaveRestart) != nil {
				lost.Store(true)
			}
			t.Wait()
		})
	}
	closing.Wait()
	s.state.Do(func() {
		if lost.Load() {
			s.tellOutputLostLocked()
		}
		for _, t := range s.all {
			if why == keeper.LeaveStop && !t.SettlesAt.IsZero() {
				t.SettlesAt = time.Time{} // no shutdown killed it
				s.saveLocked(t)
			} else if t.retitled {
				s.saveLocked(t)
			}
		}
	})
}
