package keeper

import (
	"testing"
	"time"

	"berth/backend/internal/clock"
	"berth/backend/internal/testkit/fakeclock"
)

// watched is a host that the test plays, under a real Supervisor's watch.
type watched struct {
	*fakeclock.Clock
	s      *Supervisor
	h      *hostProcess
	killed bool
}

func watch(abilities ...Ability) *watched {
	w := &watched{Clock: fakeclock.New(time.Unix(1e9, 0))}
	w.s = &Supervisor{Clock: w.Clock}
	w.h = &hostProcess{dismissed: make(chan Leave, 1), ping: make(chan struct{}, 1), kill: func() { w.killed = true }}
	w.h.look = clock.NewAlarm(w.Clock, &w.s.mu, func() { w.s.lookLocked(w.h) })
	w.s.host = w.h
	w.s.pingLocked(w.h)
	w.s.heed(w.h, 1, frame{kind: kindReady, n: Protocol, payload: encode(abilities)})
	return w
}

// seconds lets time pass in which the host sends a frame of this kind each second, or none for 0.
func (w *watched) seconds(n int, sign kind) {
	for range n {
		w.Advance(time.Second)
		w.s.heed(w.h, 1, frame{kind: sign})
	}
}

func TestAHostIsKilledWithinThirtySecondsOfHangingAndNotForSleeping(t *testing.T) {
	w := watch(CanPing)
	w.seconds(100, kindPong)
	w.Sleep(8 * time.Hour)
	w.seconds(15, 0) // It is slow to wake.
	w.seconds(100, kindPong)
	if w.killed {
		t.Fatal("a host that answered was killed")
	}
	w.seconds(25, kindMeta)
	if !w.killed || !w.h.hung {
		t.Errorf("killed %v, taken for hung %v", w.killed, w.h.hung)
	}
}

func TestAHostThatKnowsNoPingsIsLeftAlone(t *testing.T) {
	w := watch()
	if w.seconds(100, 0); w.killed {
		t.Error("it was killed")
	}
}

func TestAHostHasFiveSecondsToLeaveOrThirtyWhileItHandsOver(t *testing.T) {
	for sign, limit := range map[kind]int{kindPong: 5, kindMeta: 30} {
		w := watch(CanPing)
		w.s.ReplaceHost()
		w.seconds(limit-1, sign)
		early := w.killed
		if w.seconds(1, sign); early || !w.killed {
			t.Errorf("around %d s: killed before %v, and after %v", limit, early, w.killed)
		}
	}
}
