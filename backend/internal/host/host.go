// Package host holds every operation, and is the one place where the store meets live terminals.
//
// One mutex orders the operations. Exported methods take it; unexported ones expect it held unless
// they say otherwise. Terminal output never needs it.
package host

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/home"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
	"berth/backend/internal/store"
)

// Options are what a Host is made from.
type Options struct {
	Home   home.Home
	Link   *keeper.Link
	Clock  clock.Clock
	Log    *zap.Logger
	Binary string   // the berth that terminals get on their PATH
	Env    []string // what terminals' environment is made from
	// IdleExit is how long the host has nothing to do before Done says so. 0 is for ever.
	IdleExit time.Duration
}

// Host is the owner of rows, budgets and the journal.
type Host struct {
	home   home.Home
	link   *keeper.Link
	clock  clock.Clock
	log    *zap.Logger
	store  *store.Store
	secret home.Secret
	env    *environment
	done   chan error
	work   sync.WaitGroup

	mu        sync.Mutex
	settings  api.Settings
	colors    *api.Colors
	terminals map[int64]*terminal // one per row
	notices   []notice
	viewers   int
	storage   storageState
	sweeps    sweepState
	events    eventState
	clients   int
	idleExit  time.Duration
	idle      clock.Timer
	leaving   bool // no further client is let in
	closed    bool

	agents    agentsState
	workspace workspaceState
	panels    panelsState
}

// Open opens the data folder, and takes over the keeper's programs.
func Open(o Options) (*Host, error) {
	h := &Host{
		home: o.Home, link: o.Link, clock: o.Clock, log: o.Log, idleExit: o.IdleExit,
		done: make(chan error, 1), terminals: map[int64]*terminal{},
	}
	for _, dir := range []string{h.home.Dir, h.home.Run(), h.home.Output} {
		if err := launch.PrivateDir(dir); err != nil {
			return nil, fmt.Errorf("cannot create the data folder: %w", err)
		}
	}
	var setAside string
	var err error
	if h.secret, err = h.home.Secret(); err != nil {
		return nil, err
	}
	if h.store, setAside, err = store.Open(h.home.DB, h.clock.Now()); err != nil {
		return nil, err
	}
	h.env = newEnvironment(o)
	h.mu.Lock()
	err = h.start(setAside)
	h.mu.Unlock()
	if err != nil {
		h.Close(keeper.LeaveRestart)
		return nil, err
	}
	return h, nil
}

func (h *Host) start(setAside string) error {
	h.startEvents()
	h.loadNotices()
	h.loadColors()
	h.loadSettings()
	h.recordCrashes()
	h.record(store.Event{Kind: api.KindHostStarted, Detail: api.Detail{Version: api.Version, Terminals: len(h.link.Programs)}})
	if err := h.restore(setAside); err != nil {
		return fmt.Errorf("cannot read %s: %w", h.home.DB, err)
	}
	h.onSweep(h.sweepRows)
	h.onSweep(h.sweepRecords)
	h.onSweep(h.sweepPages)
	for _, start := range []func() error{h.startAgents, h.startWorkspace, h.startPanels} {
		if err := start(); err != nil {
			return err
		}
	}
	h.sweep()
	h.considerIdle()
	return nil
}

// Done delivers nil when the host has been idle long enough to exit, or an error if it must make
// way for another.
func (h *Host) Done() <-chan error { return h.done }

func (h *Host) finish(err error) {
	if !h.leaving {
		h.leaving = true
		h.done <- err
	}
}

// Close saves everything and lets go of the programs, which are the keeper's to end or keep.
func (h *Host) Close(why keeper.Leave) {
	h.mu.Lock()
	h.leaving, h.closed = true, true
	h.stopTimers()
	all := h.sorted()
	for _, t := range all {
		if why == keeper.LeaveStop && !t.SettlesAt.IsZero() {
			t.SettlesAt, t.unsaved = time.Time{}, true // no shutdown killed it
		}
		t.term.Close(why != keeper.LeaveRestart)
	}
	h.record(store.Event{Kind: api.KindHostStopped, Detail: api.Detail{Reason: api.Reason(why)}})
	_ = h.flush()
	h.wakeWaiters()
	h.mu.Unlock()
	h.stopAgents()
	h.stopWorkspace()
	for _, t := range all {
		t.term.Wait()
	}
	h.work.Wait()
	if err := h.store.Close(); err != nil {
		h.log.Warn("cannot close the database", zap.Error(err))
	}
}

// locked runs f under the mutex, unless the host has closed. It is how timers and terminals call in.
func (h *Host) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		f()
	}
}

var errLeaving = &api.Error{Code: api.CodeUnavailable, Message: "the host is exiting"}

// Enter counts a client for as long as it is being served. A host with a client is not idle.
func (h *Host) Enter() (leave func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.leaving {
		return nil, errLeaving
	}
	h.clients++
	h.considerIdle()
	return func() {
		h.locked(func() {
			h.clients--
			h.considerIdle()
		})
	}, nil
}

func (h *Host) busy() bool {
	if h.clients > 0 {
		return true
	}
	for _, t := range h.terminals {
		if t.Status == api.StatusRunning || t.unsaved || !t.RestartAt.IsZero() || !t.ClosingAt.IsZero() {
			return true
		}
	}
	return false
}

func (h *Host) considerIdle() {
	switch {
	case h.idleExit == 0:
	case h.busy():
		stop(&h.idle)
	case h.idle == nil:
		h.after(&h.idle, h.idleExit, func() { h.finish(nil) })
	}
}

// Caller is who asked for an operation. The zero Caller is a person.
type Caller struct {
	Program  bool  // it has a terminal's token, and so fewer rights
	Terminal int64 // the one that it speaks as, or 0
}

type callerKey struct{}

// WithCaller returns a context for operations that c asks for.
func WithCaller(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

func callerOf(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// Identify returns the Caller that a terminal's token stands for.
func (h *Host) Identify(token string) (Caller, bool) {
	id, ok := h.secret.Verify(token)
	return Caller{Program: true, Terminal: id}, ok
}

// sorted returns the terminals, oldest first.
func (h *Host) sorted() []*terminal {
	all := make([]*terminal, 0, len(h.terminals))
	for _, t := range h.terminals {
		all = append(all, t)
	}
	slices.SortFunc(all, func(a, b *terminal) int { return int(a.ID - b.ID) })
	return all
}

// setSettings puts settings in force.
func (h *Host) setSettings(s api.Settings) {
	h.settings = s
	h.link.SetPolicy(s.Recovery.Host)
	for _, t := range h.terminals {
		t.term.Configure(s.Terminal)
		h.changed(t)
	}
	h.publish(string(api.TopicSettings))
	h.sweepAt(h.clock.Now())
}
