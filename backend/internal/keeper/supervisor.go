package keeper

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/clock"
	"berth/backend/internal/crash"
)

// IdleExit is how long a host, or a keeper without one, stays with nothing to do.
const IdleExit = time.Minute

// Supervisor keeps one host over a Keeper, and holds the host budget, because it outlives hosts.
type Supervisor struct {
	Keeper  *Keeper
	Binary  string // run as "Binary host serve"
	Crashes string // the folder of crash records
	Policy  api.Policy
	Clock   clock.Clock
	Log     *zap.Logger
	// HangLimit, unless 0, takes the place of the package's.
	HangLimit time.Duration

	records *crash.Spool // for the journal

	mu       sync.Mutex
	host     *hostProcess
	attempts []time.Time
	problem  string        // how the last host ended
	reason   api.Reason    // the same, as a code
	capped   bool          // only a person starts the next host
	waiters  []chan error  // clients that wait for a host
	cooldown *clock.Alarm  // ends the wait that the budget asks for
	idle     *clock.Alarm  // ends the wait for a person
	leaving  chan struct{} // closed when no further host will start
	hosts    sync.WaitGroup
}

// Run starts a host and answers clients on l until it is told to stop, falls idle, or ctx ends.
// Then it ends every program.
func (s *Supervisor) Run(ctx context.Context, l net.Listener, token string) {
	s.records = crash.NewSpool(s.Crashes)
	defer s.records.Close()
	s.mu.Lock()
	s.cooldown = clock.NewAlarm(s.Clock, &s.mu, s.recoverLocked)
	s.idle = clock.NewAlarm(s.Clock, &s.mu, func() {
		if !s.Keeper.needed() {
			s.leaveLocked("idle")
		}
	})
	s.leaving = make(chan struct{})
	s.startLocked()
	s.mu.Unlock()
	stopped := make(chan struct{})
	var clients sync.WaitGroup
	clients.Go(func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				select {
				case <-stopped:
					return
				case <-time.After(50 * time.Millisecond): // out of descriptors, for now
					continue
				}
			}
			clients.Go(func() { s.answer(conn, token, stopped) })
		}
	})
	select {
	case <-s.leaving:
	case <-ctx.Done():
		s.mu.Lock()
		s.leaveLocked(LeaveShutdown)
		s.mu.Unlock()
	}
	// The host goes first, so that it never takes these programs for ones that exited.
	s.hosts.Wait()
	s.Keeper.Close()
	close(stopped)
	_ = l.Close()
	clients.Wait()
}

var errLeaving = &api.Error{Code: api.CodeUnavailable, Message: "the keeper is exiting"}

func (s *Supervisor) isLeaving() bool {
	select {
	case <-s.leaving:
		return true
	default:
		return false
	}
}

func (s *Supervisor) leaveLocked(why Leave) {
	if s.isLeaving() {
		return
	}
	s.Log.Info("keeper leaving", zap.String("why", string(why)))
	if why == LeaveStop {
		s.records.Add(api.KindHostRequested, api.Detail{Reason: api.ReasonStop})
	}
	close(s.leaving)
	s.stopAlarmsLocked()
	s.wakeLocked(errLeaving)
	if s.host != nil {
		s.host.dismissLocked(why)
	}
}

func (s *Supervisor) stopAlarmsLocked() {
	s.cooldown.Stop()
	s.idle.Stop()
}

// ReplaceHost has the present host, if any, make way for another, and charges nothing.
func (s *Supervisor) ReplaceHost() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.host != nil {
		s.host.dismissLocked(LeaveRestart)
	}
}

func (s *Supervisor) wakeLocked(err error) {
	for _, w := range s.waiters {
		w <- err
	}
	s.waiters = nil
}

// startLocked starts a host and charges nothing.
func (s *Supervisor) startLocked() {
	s.stopAlarmsLocked()
	s.capped = false
	h := &hostProcess{binary: s.Binary, dismissed: make(chan Leave, 1), ping: make(chan struct{}, 1), kill: func() {}}
	h.look = clock.NewAlarm(s.Clock, &s.mu, func() { s.lookLocked(h) })
	s.host = h
	s.hosts.Go(func() {
		cause := s.runHost(h)
		s.mu.Lock()
		defer s.mu.Unlock()
		h.look.Stop()
		s.host = nil
		s.endedLocked(h, cause)
	})
}

func (s *Supervisor) endedLocked(h *hostProcess, cause string) {
	if h.asked && h.hung { // or the next host would take it for a crash without a cause
		s.records.Collect("host", crash.Hung)
	}
	switch {
	case s.isLeaving():
	case h.asked:
		s.startLocked()
	case h.quit:
		s.leaveLocked("idle")
	case h.failure != "":
		// It said why it can't start, so its clients hear that at once. Trying again unasked is
		// worth a charge only if programs are waiting for it.
		s.Log.Warn("host cannot start", zap.String("error", h.failure))
		s.problem, s.reason = h.failure, api.ReasonFailedStart
		s.wakeLocked(&api.Error{Code: api.CodeFailed, Message: h.failure})
		if s.Keeper.needed() {
			s.recoverLocked()
		} else {
			s.lingerLocked()
		}
	case h.unrun:
		s.problem, s.reason = cause, api.ReasonFailedStart
		s.recoverLocked()
	default:
		cause, s.reason = blame(h, cause)
		s.Log.Error("host crashed", zap.String("cause", cause))
		s.records.Collect("host", cause)
		s.problem = cause
		if said := h.stderr.firstLine(); said != "" {
			s.problem += ": " + said
		}
		s.recoverLocked()
	}
}

// blame names the end of a host that nobody asked to leave, given its exit status.
func blame(h *hostProcess, status string) (cause string, reason api.Reason) {
	switch {
	case h.hung:
		return crash.Hung, api.ReasonHung
	case status == crash.Killed:
		return status, api.ReasonKilled
	case status == crash.Terminated, status == "exit status 0": // it catches the signal once it has started
		return crash.Terminated, api.ReasonTerminated
	}
	return status, api.ReasonCrashed
}

// recoverLocked starts a host if the budget allows.
func (s *Supervisor) recoverLocked() {
	now := s.Clock.Now()
	s.attempts = budget.Tidy(s.Policy, s.attempts, now)
	v := budget.Decide(s.Policy, s.attempts, now)
	kind := api.KindHostRefused
	if v.Admitted() {
		kind = api.KindHostAdmitted
	}
	s.records.Add(kind, api.Detail{Reason: s.reason, Refusal: v.Refusal})
	switch v.Refusal {
	case "":
		s.attempts = append(s.attempts, now)
		s.startLocked()
	case api.RefusalCooldown:
		s.idle.Stop()
		s.cooldown.SetIn(v.RetryIn)
	default:
		s.Log.Error("host budget spent", zap.Int("attempts", len(s.attempts)))
		s.capped = true
		s.wakeLocked(s.refusalLocked())
		s.lingerLocked()
	}
}

// lingerLocked waits for a person. It outlasts the attempts, or a new keeper would reset the budget.
func (s *Supervisor) lingerLocked() {
	s.idle.SetIn(max(IdleExit, budget.Life(s.Policy)))
}

func (s *Supervisor) refusalLocked() error {
	return api.Errorf(api.CodeRefused, "the host keeps failing (%s), and has had its %d restarts in %s; "+
		"your programs are still running: `berth host start` tries again, and "+
		"`berth diagnostics export -o berth.zip` saves what happened", s.problem, s.Policy.Max, s.Policy.Window)
}

// await acts on a client's request for a host, and returns where its answer will come.
func (s *Supervisor) await(r Request) <-chan error {
	answer := make(chan error, 1)
	s.mu.Lock()
	defer s.mu.Unlock()
	byPerson := r.Op != OpEnsure
	if byPerson && r.Binary != "" {
		s.Binary = r.Binary
	}
	switch {
	case s.isLeaving():
		answer <- errLeaving
	case s.host != nil && s.host.ready && !s.host.asked && r.Op != OpRestart:
		answer <- nil
	case s.capped && !byPerson:
		answer <- s.refusalLocked()
	default:
		s.waiters = append(s.waiters, answer)
		switch {
		case s.host != nil && r.Op == OpRestart:
			s.records.Add(api.KindHostRequested, api.Detail{Reason: api.ReasonRestart})
			s.host.dismissLocked(LeaveRestart)
		case s.host == nil && byPerson:
			s.records.Add(api.KindHostRequested, api.Detail{Reason: api.Reason(r.Op)})
			s.startLocked()
		case s.host == nil && !s.cooldown.IsSet():
			s.recoverLocked()
		}
	}
	return answer
}

func (s *Supervisor) status() Status {
	status := s.Keeper.status()
	s.mu.Lock()
	defer s.mu.Unlock()
	status.Attempts = budget.Tidy(s.Policy, s.attempts, s.Clock.Now())
	switch {
	case s.host != nil && s.host.ready:
		status.HostPID = s.host.pid
	case s.capped:
		status.Problem = s.refusalLocked().Error()
	case s.problem != "":
		status.Problem = fmt.Sprintf("the last host failed (%s)", s.problem)
	}
	return status
}
