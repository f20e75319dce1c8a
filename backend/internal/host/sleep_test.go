package host_test

import (
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestATabClosedAfterASleepEndsInTenSeconds(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	r.remount(id) // so that a sweep is due while the machine sleeps
	r.Clock.Sleep(15 * time.Hour)
	bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: id, Undoable: true})
	r.Clock.Advance(10*time.Second - time.Millisecond)
	r.show(id)
	r.Clock.Advance(time.Millisecond)
	bt.Eventually(t, "its program has ended", func() bool { return r.size("keeper_programs") == 0 })
}

func TestARestartAfterASleepWaitsOnlyForItsCooldown(t *testing.T) {
	bt.NeedUnix(t)
	r := newRig(t, "")
	r.remount(r.terminal(""))
	r.Clock.Sleep(15 * time.Hour)
	id := bt.Do(t, r.Client, api.OpNew, api.NewRequest{Command: []string{"false"}, Restart: true}).ID
	r.untilRunEnds(id, 2)
	r.Clock.Advance(time.Second)
	r.untilRunEnds(id, 3)
}
