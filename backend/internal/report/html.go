package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
)

//go:embed report.html
var pageSource string

var page = template.Must(template.New(reportFile).Funcs(template.FuncMap{
	"number": number, "stamp": stamp, "counted": counted,
}).Parse(pageSource))

// The timeline's geometry, in SVG units.
const (
	plotLeft   = 140
	plotWidth  = 720
	laneHeight = 30
)

type section struct {
	From     time.Time
	Verdicts []*verdict
	More     int
	Plot     plot
}

type plot struct {
	Height     int // of the lanes
	FullHeight int // with the axis
	Lanes      []lane
	Ticks      []tick
}

type lane struct {
	Label            string
	Y                int
	Refused          []mark
	Admitted, Faults []mark
	Requested        []mark
}

// mark stands for the events that fall on one stretch of a lane.
type mark struct{ X, Width, Count int }

type tick struct {
	X     int
	Label string
}

func (b *Bundle) writeHTML(w io.Writer) error {
	incidents, older := b.incidents()
	var sections []section
	for _, in := range incidents {
		verdicts, more := in.verdicts()
		sections = append(sections, section{in.from, verdicts, more, in.plot(verdicts)})
	}
	crashes := slices.Clone(b.crashes)
	slices.Reverse(crashes)
	return page.Execute(w, map[string]any{
		"Heading": b.heading(), "Manifest": b.manifest, "Totals": b.totals(), "Summary": b.summary(),
		"Sections": sections, "Older": older, "Crashes": crashes, "Settings": b.settings,
		"Entries": len(b.journal), "Logs": slices.Sorted(maps.Keys(b.logs)),
	})
}

// plot gives a lane to the subject of each verdict. Marks that touch are merged, so its size
// doesn't depend on the length of the journal.
func (in incident) plot(verdicts []*verdict) plot {
	var labels []string
	for _, v := range verdicts {
		labels = append(labels, v.subject)
	}
	slices.SortFunc(labels, func(x, y string) int {
		a, aNumbered := strings.CutPrefix(x, "terminal ")
		b, bNumbered := strings.CutPrefix(y, "terminal ")
		if aNumbered && bNumbered {
			return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		}
		return cmp.Compare(x, y)
	})
	labels = slices.Compact(labels)

	margin := max(in.to.Sub(in.from)/40, time.Second)
	from, to := in.from.Add(-margin), in.to.Add(margin)
	x := func(t time.Time) int { return plotLeft + int(plotWidth*t.Sub(from).Seconds()/to.Sub(from).Seconds()) }

	p := plot{Height: len(labels) * laneHeight, FullHeight: (len(labels) + 1) * laneHeight}
	for i, label := range labels {
		p.Lanes = append(p.Lanes, lane{Label: label, Y: i*laneHeight + laneHeight/2})
	}
	for _, e := range in.entries {
		i := slices.Index(labels, subject(e))
		if i < 0 {
			continue
		}
		l := &p.Lanes[i]
		m := mark{X: x(e.At), Width: 2, Count: e.Count}
		switch trouble[e.Kind].outcome {
		case admitted:
			l.Admitted = merge(l.Admitted, m)
		case refused:
			m.Width = max(x(e.LastAt)-m.X, 3)
			l.Refused = merge(l.Refused, m)
		case requested:
			l.Requested = merge(l.Requested, m)
		case fault:
			l.Faults = merge(l.Faults, m)
		}
	}

	step, layout := tickStep(to.Sub(from))
	for t := from.Truncate(step).Add(step); t.Before(to); t = t.Add(step) {
		p.Ticks = append(p.Ticks, tick{x(t), t.Format(layout)})
	}
	return p
}

func merge(marks []mark, m mark) []mark {
	if n := len(marks) - 1; n >= 0 && m.X <= marks[n].X+marks[n].Width+1 {
		marks[n].Width = max(marks[n].Width, m.X+m.Width-marks[n].X)
		marks[n].Count += m.Count
		return marks
	}
	return append(marks, m)
}

// tickStep picks a round step that gives at most eight ticks.
func tickStep(length time.Duration) (step time.Duration, layout string) {
	const s, m, h = time.Second, time.Minute, time.Hour
	for _, step := range []time.Duration{s, 2 * s, 5 * s, 15 * s, 30 * s, m, 2 * m, 5 * m, 15 * m, 30 * m, h, 3 * h, 6 * h} {
		if length/step < 8 {
			return step, "15:04:05"
		}
	}
	return (length/(8*24*h) + 1) * 24 * h, "Jan 2"
}
