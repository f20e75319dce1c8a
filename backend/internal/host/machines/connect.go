package machines

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"time"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/clock"
	"berth/backend/internal/environ"
	"berth/backend/internal/home"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/link"
	"berth/backend/internal/store"
)

const (
	// The pause after a failure doubles from the first to the usual. Most outages are short, so it
	// becomes the longest only after some minutes of failures.
	firstPause, usualPause, longestPause = 250 * time.Millisecond, 5 * time.Second, 15 * time.Second
	usualFailures                        = 60
	// answerTime is how long a question of ssh's waits. A server would not wait much longer.
	answerTime = 2 * time.Minute
	// networkGlance is the time between two looks for a change of network, while a machine is unreachable.
	networkGlance = 2 * time.Second
)

// An attempt is one ssh.
type attempt struct {
	asked   bool // by a person, who is there to answer
	by      caller.Caller
	cancel  context.CancelFunc
	prompt  *api.LoginPrompt
	answer  chan *string // nil gives up
	failure *link.Failure
}

// connectLocked begins an attempt for a person, unless one is under way, and waits for it.
func (s *Service) connectLocked(ctx context.Context, m *machine, env []string) (api.Machine, error) {
	if env != nil {
		m.env = env
	}
	if m.route == nil && (m.attempt == nil || !m.attempt.asked) {
		s.beginLocked(m, &attempt{asked: true, by: caller.Of(ctx)})
	}
	return s.awaitLocked(ctx, m)
}

// awaitLocked returns when a machine's attempt has connected, failed, or come to a question.
func (s *Service) awaitLocked(ctx context.Context, m *machine) (api.Machine, error) {
	a := m.attempt
	err := s.state.AwaitLocked(ctx, func() (bool, error) {
		if a.failure != nil {
			return false, api.Errorf(api.CodeUnreachable, "cannot connect to %s: %s", m.Name, a.failure.Text)
		}
		return m.route != nil || a.prompt != nil, nil
	})
	return s.describeLocked(m), err
}

// Answer passes an answer to ssh, and waits for what follows.
func (s *Service) Answer(ctx context.Context, r api.AnswerRequest) (api.Machine, error) {
	return state.Get(s.state, func() (api.Machine, error) {
		m := s.all[r.Name]
		if m == nil || m.attempt == nil || m.attempt.prompt == nil || m.attempt.prompt.ID != r.ID {
			return api.Machine{}, api.Errorf(api.CodeNotFound, "ssh no longer waits for that answer: connect again")
		}
		answer := &r.Text
		if r.Cancel {
			answer = nil
		}
		m.attempt.prompt = nil
		m.attempt.answer <- answer
		s.topic.ChangedLocked()
		return s.awaitLocked(ctx, m)
	})
}

// beginLocked starts an attempt, in the place of any other.
func (s *Service) beginLocked(m *machine, a *attempt) {
	if m.attempt != nil {
		m.attempt.cancel()
	}
	ctx, cancel := context.WithCancel(s.state.Context())
	a.cancel, m.attempt, m.retryAt = cancel, a, time.Time{}
	target, env := m.Target, m.env
	d := link.Dialer{Binaries: s.binaries, Unshared: m.failure != nil && m.failure.Reason == api.ReasonSilent}
	if a.asked {
		d.Ask = func(ctx context.Context, text string, secret bool) (string, error) {
			return s.ask(ctx, a, text, secret)
		}
	}
	s.topic.ChangedLocked()
	s.state.Go(func() {
		defer cancel()
		if env == nil {
			env = s.env.Plain()
		}
		d.Env = environ.Unset(env, home.EnvToken)
		d.From = link.Place(s.state.Home.Dir)
		l, err := d.Dial(ctx, target)
		failure, _ := errors.AsType[*link.Failure](err)
		if err == nil {
			route := newRoute(m.Name, l)
			s.state.Do(func() { failure = s.connectedLocked(m, a, route) })
			if failure != nil {
				cancel()
			}
			s.state.Go(func() { s.follow(ctx, m, route) })
			failure = cmp.Or(failure, l.Wait(ctx))
		}
		s.state.Do(func() { s.endedLocked(m, a, failure) })
	})
}

func (s *Service) ask(ctx context.Context, a *attempt, text string, secret bool) (string, error) {
	answer := make(chan *string, 1)
	s.state.Do(func() {
		a.prompt, a.answer = &api.LoginPrompt{ID: rand.Text(), Text: text, Secret: secret}, answer
		s.topic.ChangedLocked()
	})
	select {
	case given := <-answer:
		if given != nil {
			return *given, nil
		}
	case <-ctx.Done():
	case <-time.After(answerTime):
	}
	return "", errors.New("it was not answered")
}

func (s *Service) currentLocked(m *machine, a *attempt) bool {
	return s.all[m.Name] == m && m.attempt == a
}

// twinLocked returns the name under which a link's data folder is connected already, if it is.
func (s *Service) twinLocked(l *link.Link) string {
	for _, other := range s.sortedLocked() {
		if l.Place != "" && other.route != nil && other.route.link.Place == l.Place {
			return other.Name
		}
	}
	return ""
}

// connectedLocked takes a link into use, or says why a new machine is not added.
func (s *Service) connectedLocked(m *machine, a *attempt, route *Route) *link.Failure {
	if !s.currentLocked(m, a) {
		return nil
	}
	warning := route.link.Warning
	if twin := s.twinLocked(route.link); twin != "" {
		if !m.kept {
			return &link.Failure{Reason: api.ReasonInstall, Text: "it is the same machine as " + twin + ", whose terminals are here already"}
		}
		warning = "It is the same machine as " + twin + ", so each terminal shows twice. Remove one of the two."
	}
	if !m.kept {
		s.lastNumber++
		m.Number, m.kept = s.lastNumber, true
	}
	m.route, m.Version, m.warning = route, route.link.Version, warning
	m.failure, m.Barred, m.failures = nil, nil, 0
	detail := api.Detail{Machine: m.Number}
	if a.asked {
		detail = a.by.Sign(detail)
	}
	s.journal.RecordLocked(store.Event{Kind: api.KindLinkConnected, Fold: fmt.Sprint(m.Number), Detail: detail})
	s.saveLocked()
	return nil
}

func (s *Service) endedLocked(m *machine, a *attempt, failure *link.Failure) {
	a.failure, a.prompt = failure, nil
	s.state.ChangedLocked()
	switch {
	case !s.currentLocked(m, a):
		return
	case !m.kept:
		s.dropLocked(m)
		return
	}
	kind, pause := api.KindLinkLost, time.Duration(0)
	if m.route == nil {
		kind, pause = api.KindLinkFailed, pauseAfter(m.failures)
		m.failures++
	}
	if kind == api.KindLinkLost {
		for id := range s.feed.SeenLocked(m.Name) {
			s.saveSightingLocked(m, id)
		}
	}
	m.attempt, m.route, m.failure, m.away = nil, nil, failure, ""
	s.recordLocked(m, kind, api.Detail{Reason: failure.Reason})
	switch {
	// What barred it may still hold, so an outage does not lift that.
	case kind == api.KindLinkLost || failure.Passing() && m.Barred == nil:
		s.retryAtLocked(m, s.state.Clock.Now().Add(pause))
	case !failure.Passing():
		m.Barred = failure
	}
	s.saveLocked()
}

func pauseAfter(failures int) time.Duration {
	if failures >= usualFailures {
		return longestPause
	}
	return min(firstPause<<min(failures, 16), usualPause)
}

// recordLocked journals an event, folded with its like, so that a long outage takes few entries.
func (s *Service) recordLocked(m *machine, kind api.Kind, detail api.Detail) {
	detail.Machine = m.Number
	s.journal.RecordLocked(store.Event{Kind: kind, Fold: fmt.Sprint(m.Number, detail.Reason, detail.Refusal), Detail: detail})
}

func (s *Service) retryAtLocked(m *machine, at time.Time) {
	m.retryAt = at
	s.state.SweepByLocked(at)
	if !s.watching {
		s.watching = true
		s.state.Go(s.watchNetwork)
	}
}

func (s *Service) sweepLocked(now time.Time) (next time.Time) {
	policy := s.settings.Now().Recovery.Link
	for _, m := range s.all {
		// One that is further off than it could have been set is from before the clock was set back.
		if !m.retryAt.IsZero() && (!m.retryAt.After(now) || m.retryAt.Sub(now) > max(longestPause, budget.Life(policy))) {
			s.retryLocked(m, policy, now)
		}
		next = clock.Earliest(next, m.retryAt)
	}
	return next
}

// retryLocked asks the budget. At its cap it waits for room, and so never gives up on an outage.
func (s *Service) retryLocked(m *machine, policy api.Policy, now time.Time) {
	m.Attempts = budget.Tidy(policy, m.Attempts, now)
	v := budget.Decide(policy, m.Attempts, now)
	if v.Admitted() && s.updateLocked(m, func() { m.Attempts = append(m.Attempts, now) }) != nil {
		v = budget.Verdict{Refusal: api.RefusalStorage, RetryIn: longestPause}
	}
	if v.Admitted() {
		s.beginLocked(m, &attempt{})
		return
	}
	m.retryAt = now.Add(v.RetryIn)
	s.recordLocked(m, api.KindLinkRefused, api.Detail{Refusal: v.Refusal})
	s.topic.ChangedLocked()
}

// watchNetwork cuts the pauses short when this machine's addresses change. It runs while any machine waits.
func (s *Service) watchNetwork() {
	addresses := func() string {
		all, _ := net.InterfaceAddrs()
		return fmt.Sprint(all)
	}
	for last, waiting := addresses(), true; waiting; {
		select {
		case <-time.After(networkGlance):
		case <-s.state.Context().Done():
			return
		}
		now := addresses()
		s.state.Do(func() {
			waiting = false
			for _, m := range s.all {
				waiting = waiting || m.route == nil && m.Barred == nil
				if now != last && !m.retryAt.IsZero() {
					m.failures = min(m.failures, 1)
					s.retryAtLocked(m, s.state.Clock.Now())
				}
			}
			s.watching = waiting
		})
		last = now
	}
}
