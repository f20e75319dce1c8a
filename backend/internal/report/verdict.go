package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
)

// maxVerdicts bounds those of one incident.
const maxVerdicts = 50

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
