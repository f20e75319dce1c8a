// Package host wires the host's services together, and starts and stops them in order.
//
// The services stand on floors, each in a package below this one. A floor imports only those below
// it, and tells those above through an interface that it declares. docs/architecture.md has the plan.
package host

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/clock"
	"berth/backend/internal/home"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/approvals"
	"berth/backend/internal/host/budgets"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/checkouts"
	"berth/backend/internal/host/checkpoints"
	"berth/backend/internal/host/environment"
	"berth/backend/internal/host/feed"
	"berth/backend/internal/host/files"
	"berth/backend/internal/host/history"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/landing"
	"berth/backend/internal/host/layout"
	"berth/backend/internal/host/machines"
	"berth/backend/internal/host/mail"
	"berth/backend/internal/host/memory"
	"berth/backend/internal/host/notifier"
	"berth/backend/internal/host/projects"
	"berth/backend/internal/host/repos"
	"berth/backend/internal/host/review"
	"berth/backend/internal/host/scrollback"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/keeper"
	"berth/backend/internal/launch"
	"berth/backend/internal/store"
)

// announceTime is how long after an announcement a stop or restart is taken for the one announced.
const announceTime = 10 * time.Second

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

// Host is the services of one data folder, from the lowest floor up.
type Host struct {
	Feed        *feed.Feed
	Settings    *settings.Service
	Journal     *journal.Service
	Budgets     *budgets.Service
	Layout      *layout.Service
	Checkouts   *checkouts.Service
	Machines    *machines.Service
	Terminals   *terminals.Service
	Activity    *activity.Service
	Scrollback  *scrollback.Service
	Projects    *projects.Service
	Approvals   *approvals.Service
	Mail        *mail.Service
	Repos       *repos.Service
	Files       *files.Service
	History     *history.Service
	Memory      *memory.Service
	Checkpoints *checkpoints.Service
	Review      *review.Service
	Landing     *landing.Service

	state *state.State
	link  *keeper.Link
	done  chan error

	clients     int
	idleExit    time.Duration
	idle        *clock.Alarm
	leaving     bool // no further client is let in
	announcer   caller.Caller
	announcedAt time.Time
}

// Open opens the data folder, and takes over the keeper's programs.
func Open(o Options) (*Host, error) {
	for _, dir := range []string{o.Home.Dir, o.Home.Run(), o.Home.Output} {
		if err := launch.PrivateDir(dir); err != nil {
			return nil, fmt.Errorf("cannot create the data folder: %w", err)
		}
	}
	secret, err := o.Home.Secret()
	if err != nil {
		return nil, err
	}
	db, setAside, err := store.Open(o.Home.DB, o.Clock.Now())
	if err != nil {
		return nil, err
	}
	h := &Host{state: state.New(o.Home, db, o.Clock, o.Log), link: o.Link, done: make(chan error, 1), idleExit: o.IdleExit}
	env := environment.New(o.Home, o.Binary, o.Env, func() string { return h.Settings.Now().Terminal.Shell })
	h.state.Inherit(o.Link.Note)
	h.wire(env, secret, o.Binary)
	if err := h.start(env, setAside); err != nil {
		h.Close(keeper.LeaveRestart)
		return nil, fmt.Errorf("cannot read %s: %w", o.Home.DB, err)
	}
	return h, nil
}

func (h *Host) wire(env *environment.Environment, secret home.Secret, binary string) {
	st := h.state
	h.Feed = feed.New(st)
	h.Settings = settings.New(st, h.Feed)
	h.Journal = journal.New(st, h.Feed, h.Settings)
	h.Budgets = budgets.New(st, h.Feed, h.Settings, h.Journal)
	h.Layout = layout.New(st, h.Feed)
	h.Machines = machines.New(st, h.Feed, h.Settings, h.Journal, env, binary)
	h.Checkouts = checkouts.New(st, env)
	h.Terminals = terminals.New(terminals.Needs{
		State: st, Feed: h.Feed, Settings: h.Settings, Journal: h.Journal, Budgets: h.Budgets, Env: env, Link: h.link, Secret: secret,
	})
	h.Activity = activity.New(st, h.Feed, h.Settings, h.Terminals, env, secret)
	h.Scrollback = scrollback.New(st, h.Terminals)
	h.Projects = projects.New(projects.Needs{
		State: st, Feed: h.Feed, Settings: h.Settings, Journal: h.Journal, Env: env, Terminals: h.Terminals, Checkouts: h.Checkouts,
	})
	h.Approvals = approvals.New(st, h.Feed, h.Settings, h.Activity)
	h.Mail = mail.New(st, h.Feed, h.Settings, h.Journal, h.Budgets, h.Activity, h.Terminals, h.Machines)
	h.Repos = repos.New(repos.Needs{
		State: st, Feed: h.Feed, Settings: h.Settings, Journal: h.Journal, Env: env, Terminals: h.Terminals,
		Checkouts: h.Checkouts, Activity: h.Activity, Projects: h.Projects,
	})
	h.Files = files.New(st, h.Settings, env, h.Terminals)
	h.History = history.New(st, h.Feed, h.Settings, h.Journal, h.Terminals, h.Activity)
	h.Memory = memory.New(st, h.Settings, h.Journal, h.Activity, h.Approvals)
	h.Checkpoints = checkpoints.New(checkpoints.Needs{
		State: st, Feed: h.Feed, Journal: h.Journal, Checkouts: h.Checkouts, Activity: h.Activity, History: h.History,
		Changed: h.Repos.Changed,
	})
	h.Review = review.New(review.Needs{
		State: st, Terminals: h.Terminals, Checkouts: h.Checkouts, Checkpoints: h.Checkpoints, Repos: h.Repos, Mail: h.Mail,
	})
	h.Landing = landing.New(landing.Needs{
		State: st, Feed: h.Feed, Journal: h.Journal, Env: env, Terminals: h.Terminals,
		Checkouts: h.Checkouts, Activity: h.Activity, Projects: h.Projects, Repos: h.Repos,
	})

	h.Activity.Cards, h.Activity.Mail, h.Activity.Notifier = h.Approvals, h.Mail, notifier.New(st, h.Settings, h.Journal, env)
	h.Activity.Checkpoints, h.History.ChangedLocked = h.Checkpoints, h.Checkpoints.TidyLocked
	h.Terminals.Agents, h.Terminals.Placer, h.Terminals.Archivist = h.Activity, h.Repos, h.History
	h.Terminals.Observers = []terminals.Observer{h.Activity, h.Projects, h.Mail, h.Repos, h.Memory, h.Checkpoints}
	h.Settings.OnChange(func(s *api.Settings) { h.link.SetPolicy(s.Recovery.Host) })
	h.idle = st.NewAlarm(func() { h.finishLocked(nil) })
	st.OnChange(h.considerIdleLocked)
	st.OnStorage(state.StorageHooks{DamagedLocked: h.finishLocked}) // the next host sets the database aside
}

func (h *Host) start(env *environment.Environment, setAside string) error {
	h.Settings.Start(h.Journal, env)
	h.Journal.Start()
	h.state.Do(func() {
		h.Journal.RecordLocked(store.Event{Kind: api.KindHostStarted, Detail: api.Detail{Version: api.Version, Terminals: len(h.link.Programs)}})
	})
	if err := h.Checkouts.Start(); err != nil {
		return err
	}
	follow, err := h.Terminals.Restore(setAside)
	if err != nil {
		return err
	}
	if err := h.Approvals.Start(); err != nil {
		return err
	}
	if err := h.Activity.Start(); err != nil {
		return err
	}
	if err := h.Checkpoints.Start(); err != nil {
		return err
	}
	h.Projects.Start()
	h.Machines.Start()
	h.Mail.Start()
	h.Repos.Start()
	h.Files.Start()
	h.History.Start()
	h.Memory.Start()
	follow()
	h.state.StartSweeps()
	h.state.Do(h.considerIdleLocked)
	return nil
}

// Close saves everything and lets go of the programs. A host that never gets to it loses nothing
// that it has acknowledged.
func (h *Host) Close(why keeper.Leave) {
	h.state.Do(func() { h.leaving = true })
	h.Terminals.Leave(why)
	h.state.Do(func() {
		detail := api.Detail{Reason: api.Reason(why)}
		if h.state.Clock.Now().Sub(h.announcedAt).Abs() < announceTime {
			detail = h.announcer.Sign(detail)
		}
		h.Journal.RecordLocked(store.Event{Kind: api.KindHostStopped, Detail: detail})
	})
	if unsaved := h.state.Close(); unsaved != nil && why == keeper.LeaveRestart {
		if err := h.link.LeaveNote(unsaved); err != nil {
			h.state.Log.Warn("cannot hand over what the disk refused", zap.Error(err))
		}
	}
}

// Announce notes who is about to have the keeper stop or replace this host.
func (h *Host) Announce(ctx context.Context, _ api.None) (api.None, error) {
	h.state.Do(func() { h.announcer, h.announcedAt = caller.Of(ctx), h.state.Clock.Now() })
	return api.None{}, nil
}

// IsAbroad reports whether ref, which begins with a name and a colon, is on another machine. A terminal
// here that has that very name wins.
func (h *Host) IsAbroad(machine, ref string) (abroad bool) {
	h.state.Do(func() {
		abroad = h.Machines.KnowsLocked(machine) &&
			!slices.ContainsFunc(h.Terminals.AllLocked(), func(t *terminals.Terminal) bool { return t.Name == ref })
	})
	return abroad
}

// Alive returns once the state lock has been had, which a hung host's never is.
func (h *Host) Alive() { h.state.Do(func() {}) }

// Done delivers nil when the host has been idle long enough to exit, or an error if it must make
// way for another.
func (h *Host) Done() <-chan error { return h.done }

func (h *Host) finishLocked(err error) {
	if !h.leaving {
		h.leaving = true
		h.done <- err
	}
}

// Enter counts a client for as long as it is being served. A host with a client is not idle.
func (h *Host) Enter() (leave func(), err error) {
	count := func(n int) {
		h.clients += n
		h.considerIdleLocked()
	}
	err = h.state.Try(func() error {
		if h.leaving {
			return state.ErrLeaving
		}
		count(1)
		return nil
	})
	return func() { h.state.Do(func() { count(-1) }) }, err
}

func (h *Host) considerIdleLocked() {
	switch {
	case h.idleExit == 0:
	case h.clients > 0 || h.state.UnsavedLocked() || h.Terminals.BusyLocked() || h.Machines.BusyLocked():
		h.idle.Stop()
	case !h.idle.IsSet():
		h.idle.SetIn(h.idleExit)
	}
}
