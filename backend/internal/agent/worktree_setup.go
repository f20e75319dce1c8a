package agent

import (
	"time"

	"berth/backend/api"
)

// BeginSetup records that the run is a project's setup, which works but makes no turn.
func (t *Tracker) BeginSetup(now time.Time) {
	t.Own, t.Source, t.ownAt = api.StateWorking, bySetup, now
}

// SettingUp reports whether a setup has begun, and its end has not been recorded.
func (t *Tracker) SettingUp() bool { return t.Source == bySetup }

// EndSetup records an end of a setup that is no news.
func (t *Tracker) EndSetup(status api.Status, exitCode int, now time.Time) {
	t.Own = ""
	t.End(status, exitCode, false, now)
}

// FailSetup records that a setup needs the person, until they have seen it.
func (t *Tracker) FailSetup(why string, now time.Time) {
	t.EndSetup(api.StatusExited, 1, now)
	t.Call, t.text = bySetup, why
}
