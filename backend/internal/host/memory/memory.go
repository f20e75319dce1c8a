// Package memory owns the limit on each terminal's memory: it pauses a terminal that passes it, asks
// the person, and lets it go on. It also wakes a program that has stopped itself, with no shell to.
package memory

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/mem"

	"berth/backend/api"
	"berth/backend/internal/agent"
	"berth/backend/internal/clock"
	"berth/backend/internal/config"
	"berth/backend/internal/host/activity"
	"berth/backend/internal/host/journal"
	"berth/backend/internal/host/settings"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
)

const (
	// every is the time between two readings. No portable event tells of a process that grows.
	every = 4 * time.Second
	// warnAt is the limit where the user has set none. Nothing is paused for it.
	warnAt = "50%"
)

// Cards is where the person is asked.
type Cards interface {
	AskOfMemoryLocked(p *activity.Program, key, text string) error
	WithdrawLocked(p *activity.Program, key string)
	IsPendingLocked(p *activity.Program, key string) bool
	// StatusLocked is "" for a card that was never posted.
	StatusLocked(p *activity.Program, key string) api.ApprovalStatus
}

// Service keeps what it has done in each Program's record, before it does it. Whatever a crash cut
// short, the next host's first round finishes.
type Service struct {
	terminals.Unconcerned

	state    *state.State
	settings *settings.Service
	journal  *journal.Service
	programs *activity.Service
	cards    Cards

	alarm  *clock.Alarm
	nudge  chan struct{}
	asking []*activity.Program // those with a card up

	meter   pty.Meter // these two are the one goroutine's
	machine uint64
}

// New returns the Service.
func New(st *state.State, set *settings.Service, j *journal.Service, programs *activity.Service, cards Cards) *Service {
	s := &Service{state: st, settings: set, journal: j, programs: programs, cards: cards, nudge: make(chan struct{}, 1)}
	s.alarm = st.NewAlarm(s.wake)
	st.OnChange(func() {
		if !s.alarm.IsSet() && programs.AnyRunningLocked() {
			s.alarm.SetIn(every)
		}
		if slices.ContainsFunc(s.asking, func(p *activity.Program) bool { return !cards.IsPendingLocked(p, p.Memory.Card) }) {
			s.wake()
		}
	})
	return s
}

func (s *Service) wake() {
	select {
	case s.nudge <- struct{}{}:
	default:
	}
}

// Start begins the readings, which go on for as long as any program runs.
func (s *Service) Start() {
	s.state.Go(func() {
		if machine, err := mem.VirtualMemory(); err == nil {
			s.machine = machine.Total
		}
		for {
			s.round()
			select {
			case <-s.nudge:
			case <-s.state.Context().Done():
				return
			}
		}
	})
}

func (s *Service) round() {
	var running []*activity.Program
	var roots []int
	s.state.Do(func() {
		for _, p := range s.programs.AllLocked() {
			if p.Terminal.Running() {
				running, roots = append(running, p), append(roots, p.Terminal.PID)
			}
		}
		s.asking = nil
		if running != nil {
			s.alarm.SetIn(every)
		}
	})
	if running == nil {
		return
	}
	loads := s.meter.Read(roots)
	for i, p := range running {
		s.judge(p, roots[i], loads[roots[i]])
	}
}

// limit returns the bytes that a terminal may hold, or 0 for any, and whether it is paused beyond them.
func (s *Service) limit() (bytes uint64, pauses bool) {
	if set := s.settings.Now().Terminal.MaxMemory; set != "" {
		return config.Bytes(set, s.machine), pty.CanPause
	}
	return config.Bytes(warnAt, s.machine), false
}

// judge brings the processes under root into line with their Program's card, or posts one.
func (s *Service) judge(p *activity.Program, root int, load pty.Load) {
	var m activity.Memory
	var status api.ApprovalStatus
	current := false
	s.state.Do(func() {
		m, current = p.Memory, p.Terminal.Running() && p.Terminal.PID == root
		if current && m.Card != "" {
			status = s.cards.StatusLocked(p, m.Card)
		}
	})
	limit, pauses := s.limit()
	switch {
	case !current:
	case status == api.ApprovalPending && limit != m.Limit && (limit == 0 || load.Bytes <= limit): // it has been raised
		s.state.Do(func() { s.cards.WithdrawLocked(p, m.Card) })
		s.release(p, root, m, api.ApprovalWithdrawn)
	case status == api.ApprovalPending:
		s.hold(p, root, m)
	case m.Card != "":
		s.release(p, root, m, status)
	case limit != 0 && load.Bytes > max(limit, m.Allowed):
		s.ask(p, root, load, limit, pauses)
	case slices.Contains(load.Stopped, root):
		pty.Wake(root)
	case m.Allowed != 0 && load.Bytes <= limit:
		s.set(p, root, activity.Memory{})
	}
}

func (s *Service) set(p *activity.Program, root int, m activity.Memory) {
	s.state.Do(func() {
		if p.Terminal.PID == root {
			s.programs.ChangeLocked(p, func() { p.Memory = m })
		}
	})
}

// ask posts the card. Without one, as on a full disk, nothing is paused.
func (s *Service) ask(p *activity.Program, root int, load pty.Load, limit uint64, pauses bool) {
	// One that is let go on is asked about again when it has taken as much more.
	m := activity.Memory{Card: rand.Text(), Paused: pauses, Largest: load.Largest, Limit: limit, Allowed: load.Bytes + limit}
	m.Asleep = slices.DeleteFunc(load.Stopped, func(pid int) bool { return pid == root })
	text := wording(load, cmp.Or(s.settings.Now().Terminal.MaxMemory, "half of this machine's"), pauses)
	err := s.state.Try(func() error {
		if p.Terminal.PID != root {
			return errEnded
		}
		s.programs.ChangeLocked(p, func() { p.Memory = m })
		if err := s.cards.AskOfMemoryLocked(p, m.Card, text); err != nil {
			s.programs.ChangeLocked(p, func() { p.Memory = activity.Memory{} })
			return err
		}
		if pauses {
			s.journal.RecordLocked(store.Event{Kind: api.KindPaused, Terminal: p.Terminal.ID})
		}
		return nil
	})
	if err == nil {
		s.hold(p, root, m)
	}
}

var errEnded = errors.New("the run has ended")

func (s *Service) hold(p *activity.Program, root int, m activity.Memory) {
	if m.Paused && (!pty.Stopped(root) || !pty.Stopped(m.Largest)) {
		pty.Pause(root)
	}
	s.state.Do(func() {
		s.asking = append(s.asking, p)
		s.state.ChangedLocked() // in case it has been answered meanwhile
	})
}

// release acts on a card's end. Only a person's denial ends anything.
func (s *Service) release(p *activity.Program, root int, m activity.Memory, status api.ApprovalStatus) {
	if status == api.ApprovalDenied {
		pty.Kill(root, m.Largest)
	}
	if m.Paused {
		pty.Continue(root, m.Asleep)
	}
	if status == "" || status == api.ApprovalDenied { // it was never asked, or is to be asked afresh
		m.Allowed = 0
	}
	s.set(p, root, activity.Memory{Allowed: m.Allowed})
}

// Pulsed implements terminals.Observer. A program that stops itself mostly says so first.
func (s *Service) Pulsed(t *terminals.Terminal, quiet bool) {
	if !quiet || !pty.CanPause {
		return
	}
	var root int
	s.state.Do(func() { root = t.PID })
	if root != 0 && pty.Stopped(root) {
		s.wake()
	}
}

func wording(load pty.Load, limit string, pauses bool) string {
	process, _ := pty.Describe(load.Largest)
	name := cmp.Or(agent.ProgramName(process.Args), agent.Summary(process.Name))
	what := fmt.Sprintf("%s (pid %d) holds %s.", name, load.Largest, size(load.LargestBytes))
	if pauses {
		return fmt.Sprintf("Paused at %s of memory, over the limit of %s. %s", size(load.Bytes), limit, what)
	}
	return fmt.Sprintf("Still running with %s of memory, which is over %s. %s", size(load.Bytes), limit, what)
}

func size(bytes uint64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}
