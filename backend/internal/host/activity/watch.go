package activity

import (
	"time"

	"berth/backend/internal/agent"
	"berth/backend/internal/screen"
)

// settleTime is how long a screen must stand still to be at rest, and how late a hook can be. It
// keeps pace with real programs, so it goes by the machine's clock.
const settleTime = 1500 * time.Millisecond

// watch is what it takes to judge a Program by its screen.
type watch struct {
	outputAt, promptAt, doubtAt time.Time
	again                       bool  // another look is on its way
	firstLine                   int64 // output before it is not the present agent's
}

// SubmittedLocked says that Berth has pressed Enter on a prompt.
func (s *Service) SubmittedLocked(p *Program) {
	p.watch.promptAt = time.Now()
	p.Submitted(s.state.Clock.Now())
}

// read shows a Program its screen, if it has anything to learn there.
func (s *Service) read(p *Program) {
	p.looking.Lock()
	defer p.looking.Unlock()
	t, run, began := p.Terminal, 0, time.Now()
	var firstLine int64
	s.state.Do(func() {
		if t.Running() && p.Watches() {
			run, firstLine = t.Run, p.watch.firstLine
		}
	})
	if run == 0 {
		return
	}
	var sight agent.Sight
	t.Term.Screen(func(s *screen.Screen) { sight.Rows, sight.Old = s.Rows(), s.RowsBefore(firstLine) })
	s.state.Do(func() {
		w := &p.watch
		if !t.Running() || t.Run != run || w.promptAt.After(began) {
			return
		}
		still := time.Since(w.outputAt) >= settleTime
		sight.Quiet, sight.Late = still && w.outputAt.After(w.promptAt), time.Since(w.doubtAt) >= settleTime
		again := false
		s.ChangeLocked(p, func() { again = p.See(sight, s.state.Clock.Now()) })
		if again && !w.again && (!still || p.Doubt != "") {
			w.again = true
			s.state.Go(func() { s.readAgain(p) })
		}
	})
}

func (s *Service) readAgain(p *Program) {
	if s.pause(settleTime / 2) {
		s.state.Do(func() { p.watch.again = false })
		s.read(p)
	}
}

// pause waits by the machine's clock, and reports whether the host goes on.
func (s *Service) pause(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.state.Context().Done():
		return false
	}
}
