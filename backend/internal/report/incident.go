package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
)

const (
	// quiet is how long nothing must go wrong for the next trouble to be a new incident.
	quiet        = 10 * time.Minute
	maxIncidents = 20
)

// outcome is how an entry is drawn.
type outcome string

const (
	admitted outcome = "admitted"
	refused  outcome = "refused"
	fault    outcome = "fault"
	// requested is what someone chose to do, which is neither a fault nor a recovery.
	requested outcome = "requested"
)

// trouble says what a kind of entry is about and how it ended. Other kinds are routine.
var trouble = map[api.Kind]struct {
	noun    string
	outcome outcome
}{
	api.KindRemountAdmitted:  {"remount", admitted},
	api.KindRemountRefused:   {"remount", refused},
	api.KindRestartAdmitted:  {"restart", admitted},
	api.KindRestartRefused:   {"restart", refused},
	api.KindReloadAdmitted:   {"reload", admitted},
	api.KindReloadRefused:    {"reload", refused},
	api.KindHostAdmitted:     {"restart", admitted},
	api.KindHostRefused:      {"restart", refused},
	api.KindContinueAdmitted: {"continuation", admitted},
	api.KindContinueRefused:  {"continuation", refused},
	api.KindLinkLost:         {"was lost", fault},
	api.KindLinkFailed:       {"could not be made", fault},
	api.KindLinkRefused:      {"was held back by its budget", fault},
	api.KindPaused:           {"was paused for its memory", fault},
	api.KindHostRequested:    {"on request", requested},
	api.KindHostFailed:       {"failed to start", fault},
	api.KindRestartFailed:    {"could not be restarted", fault},
	api.KindCrash:            {"crashed", fault},
	api.KindStorageFailed:    {"could not be written to", fault},
	api.KindDatabaseDamaged:  {"was found damaged and set aside", fault},
	api.KindOutputDamaged:    {"had a damaged output file", fault},
	api.KindStopped:          {"ended with the machine or the keeper", fault},
}

// incident is a stretch of trouble with quiet on both sides.
type incident struct {
	from, to time.Time
	entries  []api.Entry // by time
}

// incidents returns the newest incidents, newest first, and how many older ones there are.
func (b *Bundle) incidents() (newest []incident, older int) {
	entries := make([]api.Entry, 0, len(b.journal)+len(b.crashes))
	for e := range withChoices(b.journal) {
		if _, ok := trouble[e.Kind]; ok {
			entries = append(entries, e)
		}
	}
	for _, c := range b.crashes {
		if !c.Journaled {
			entries = append(entries, api.Entry{At: c.At, LastAt: c.At, Kind: api.KindCrash, Count: c.Count, Detail: api.Detail{Part: c.Part, Cause: c.Cause}})
		}
	}
	slices.SortStableFunc(entries, func(x, y api.Entry) int { return x.At.Compare(y.At) })
	var all []incident
	first := 0
	for i, e := range entries {
		if len(all) == 0 || e.At.Sub(all[len(all)-1].to) > quiet {
			all, first = append(all, incident{from: e.At, to: e.LastAt}), i
		}
		last := &all[len(all)-1]
		last.entries = entries[first : i+1]
		if e.LastAt.After(last.to) {
			last.to = e.LastAt
		}
	}
	slices.Reverse(all)
	n := min(len(all), maxIncidents)
	return all[:n], len(all) - n
}

// withChoices marks what was chosen. A request gets the caller that the leaving host knew, and the
// programs that ended because Berth was told to stop, which the next host journals, are left out.
func withChoices(journal []api.Entry) iter.Seq[api.Entry] {
	return func(yield func(api.Entry) bool) {
		var stopping, afterStop bool
		var by api.Actor
		for _, e := range journal {
			switch e.Kind {
			case api.KindHostStopped:
				stopping, by = stopping || e.Detail.Reason == api.ReasonStop, e.Detail.By
			case api.KindHostRequested:
				stopping = stopping || e.Detail.Reason == api.ReasonStop
				e.Detail.By, by = by, ""
			case api.KindHostStarted:
				afterStop, stopping = stopping, false
			case api.KindStopped:
				if afterStop {
					continue
				}
			}
			if !yield(e) {
				return
			}
		}
	}
}

// subject is who an entry is about.
func subject(e api.Entry) string {
	switch {
	case e.Kind == api.KindCrash:
		return "the " + cmp.Or(strings.TrimPrefix(e.Detail.Part, other), "app")
	case strings.HasPrefix(string(e.Kind), "host."):
		return "the host"
	case strings.HasPrefix(string(e.Kind), "link."):
		return fmt.Sprint("the link to machine ", e.Detail.Machine)
	case e.Kind == api.KindStorageFailed:
		return "the data folder"
	case e.Kind == api.KindDatabaseDamaged:
		return "the database"
	case trouble[e.Kind].noun == "reload":
		return "the window"
	case e.Terminal == "" && e.Kind == api.KindStopped:
		return "running programs"
	case e.Terminal == "" || e.Terminal == other:
		return "an unknown terminal"
	}
	return "terminal " + e.Terminal
}
