package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
)

const (
	// quiet is how long nothing must go wrong for the next trouble to be a new incident.
	quiet        = 10 * time.Minute
	maxIncidents = 20
	maxVerdicts  = 50 // of one incident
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
	var entries []api.Entry
	for _, e := range withChoices(b.journal) {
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
	for _, e := range entries {
		if len(all) == 0 || e.At.Sub(all[len(all)-1].to) > quiet {
			all = append(all, incident{from: e.At, to: e.LastAt})
		}
		last := &all[len(all)-1]
		last.entries = append(last.entries, e)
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
func withChoices(journal []api.Entry) (kept []api.Entry) {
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
		kept = append(kept, e)
	}
	return kept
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

// verdict is all that one subject did of one thing in one incident.
type verdict struct {
	subject, noun     string
	Outcome           outcome // the worst
	from, to          time.Time
	count, admitted   int
	reasons, refusals map[string]int
}

// A person's request needs no mention.
var requesters = map[api.Actor]string{api.ActorAgent: " of an agent"}

var participles = map[api.Reason]string{api.ReasonStart: "started", api.ReasonRestart: "restarted", api.ReasonStop: "stopped"}

// verdicts returns the gravest first, and how many more there are.
func (in incident) verdicts() (gravest []*verdict, more int) {
	var all []*verdict
	byKey := map[[2]string]*verdict{}
	stopped := map[string]bool{}
	for _, e := range in.entries {
		if e.Kind == api.KindStopped {
			stopped[e.Terminal] = true
		}
	}
	for _, e := range in.entries {
		t := trouble[e.Kind]
		key := [2]string{subject(e), t.noun}
		// One reboot ends them all, and is one line.
		if e.Kind == api.KindStopped && len(stopped) > 1 {
			key[0] = counted(len(stopped), "terminal")
			if byKey[key] != nil {
				continue
			}
		}
		if t.outcome == requested {
			key[1] = "was " + cmp.Or(participles[e.Detail.Reason], "called for") + " " + t.noun + requesters[e.Detail.By]
			e.Detail = api.Detail{}
		}
		v := byKey[key]
		if v == nil {
			v = &verdict{subject: key[0], noun: key[1], Outcome: t.outcome, from: e.At, reasons: map[string]int{}, refusals: map[string]int{}}
			byKey[key], all = v, append(all, v)
		}
		v.count += e.Count
		if e.LastAt.After(v.to) {
			v.to = e.LastAt
		}
		if why := cmp.Or(string(e.Detail.Reason), e.Detail.Cause, e.Detail.Message); why != "" {
			v.reasons[why] += e.Count
		}
		switch t.outcome {
		case admitted:
			v.admitted += e.Count
		case refused:
			v.Outcome = refused
			v.refusals[cmp.Or(string(e.Detail.Refusal), other)] += e.Count
		}
	}
	gravity := map[outcome]int{fault: 2, refused: 1, requested: -1}
	slices.SortStableFunc(all, func(x, y *verdict) int {
		return cmp.Or(cmp.Compare(gravity[y.Outcome], gravity[x.Outcome]), cmp.Compare(y.count, x.count))
	})
	n := min(len(all), maxVerdicts)
	return all[:n], len(all) - n
}

// Sentence is the verdict in plain words.
func (v *verdict) Sentence() string {
	var during string
	if v.count > 1 {
		during = " in " + span(v.to.Sub(v.from))
	}
	why := commonest(v.reasons)
	for i, reason := range why {
		if reason == crash.DatabaseLocked {
			why[i] = "another program had locked the database"
		}
		if len(why) > 1 {
			why[i] += " ×" + number(v.reasons[reason])
		}
	}
	if v.Outcome == fault || v.Outcome == requested {
		s := v.subject + " " + v.noun
		if v.count > 1 {
			s += " " + number(v.count) + " times" + during
		}
		if len(why) == 1 && why[0] == crash.Unknown {
			return s + " without a word, as after a kill or a power cut"
		} else if len(why) > 0 {
			s += " (" + strings.Join(why, ", ") + ")"
		}
		return s
	}
	asked := " asked for "
	if v.subject == "the host" {
		asked = " needed " // the keeper does the asking
	}
	s := v.subject + asked + counted(v.count, v.noun) + during
	if len(why) == 1 {
		s += ", reason " + why[0]
	} else if len(why) > 1 {
		s += ", reasons " + strings.Join(why, ", ")
	}
	switch v.admitted {
	case 0:
		s += "; none was admitted"
	case 1:
		s += "; 1 was admitted"
	default:
		s += "; " + number(v.admitted) + " were admitted"
	}
	if v.subject == "the host" && v.refusals[string(api.RefusalCap)] > 0 {
		s += ", and then Berth gave up"
	}
	return s
}

// Refusals breaks down what was not admitted, as in "refused: 837 cap, 270 cooldown".
func (v *verdict) Refusals() string {
	var items []string
	for _, refusal := range commonest(v.refusals) {
		items = append(items, number(v.refusals[refusal])+" "+refusal)
	}
	if items == nil {
		return ""
	}
	return "refused: " + strings.Join(items, ", ")
}

func commonest(counts map[string]int) []string {
	keys := slices.SortedFunc(maps.Keys(counts), func(x, y string) int {
		return cmp.Or(cmp.Compare(counts[y], counts[x]), cmp.Compare(x, y))
	})
	return keys[:min(len(keys), 8)]
}

// totals adds up the whole bundle.
type totals struct{ Admitted, Refused, Crashes, OtherFaults int }

func (b *Bundle) totals() (t totals) {
	for _, e := range withChoices(b.journal) {
		switch outcome := trouble[e.Kind].outcome; {
		case outcome == admitted:
			t.Admitted += e.Count
		case outcome == refused:
			t.Refused += e.Count
		case e.Kind == api.KindCrash:
			t.Crashes += e.Count
		case outcome == fault:
			t.OtherFaults += e.Count
		}
	}
	for _, c := range b.crashes {
		if !c.Journaled {
			t.Crashes += c.Count
		}
	}
	return t
}

// summary is the whole bundle in a line.
func (b *Bundle) summary() string {
	t := b.totals()
	switch {
	case t != totals{}:
		return fmt.Sprintf("Recoveries: %s admitted, %s refused. Crashes: %s. Other faults: %s.",
			number(t.Admitted), number(t.Refused), number(t.Crashes), number(t.OtherFaults))
	case slices.ContainsFunc(b.manifest.Gaps, func(g gap) bool { return g.What == gapJournal }):
		return "What could be read shows no recovery and no crash."
	}
	return "No recovery was asked for, and no crash is recorded."
}

// Explain says in plain text what the bundle shows.
func (b *Bundle) Explain() string {
	var s strings.Builder
	line := func(indent int, text string) { s.WriteString(strings.Repeat(" ", indent) + text + "\n") }
	line(0, b.heading())
	for _, g := range b.manifest.Gaps {
		line(0, "Note: "+g.Sentence())
	}
	incidents, older := b.incidents()
	line(0, "\n"+b.summary())
	for _, in := range incidents {
		line(0, "\n"+stamp(in.from))
		verdicts, more := in.verdicts()
		for _, v := range verdicts {
			line(2, v.Sentence())
			if r := v.Refusals(); r != "" {
				line(4, r)
			}
		}
		if more > 0 {
			line(2, "and "+number(more)+" more")
		}
	}
	if older > 0 {
		line(0, "\nThe journal has "+counted(older, "older incident")+".")
	}
	for _, c := range slices.Backward(b.crashes) {
		if c.Stack != "" {
			line(0, fmt.Sprintf("\nNewest stack, from the %s at %s (%s)", c.Part, stamp(c.At), c.Cause))
			line(2, strings.ReplaceAll(c.Stack, "\n", "\n  "))
			break
		}
	}
	return s.String()
}

func (b *Bundle) heading() string {
	m, host := b.manifest, "down"
	if m.HostRunning {
		host = "running"
	}
	return fmt.Sprintf("Berth %s on %s, exported %s with the host %s", m.Versions["berth"], m.Versions["system"], stamp(m.CreatedAt), host)
}

// Sentence says what is missing, and why.
func (g gap) Sentence() string {
	if g.Error == "" || g.Error == other {
		return gapSentences[g.What]
	}
	return gapSentences[g.What] + " (" + g.Error + ")"
}

func stamp(t time.Time) string { return t.Format("2006-01-02 15:04:05 UTC") }

func span(d time.Duration) string {
	switch {
	case d < time.Second:
		return "under 1 s"
	case d < 10*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 3*time.Hour:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f h", d.Hours())
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// number groups digits: 1,110.
func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}
