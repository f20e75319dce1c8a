package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/backend/api"
)

// totals adds up the whole bundle.
type totals struct{ Admitted, Refused, Crashes, OtherFaults int }

func (b *Bundle) totals() (t totals) {
	for e := range withChoices(b.journal) {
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
