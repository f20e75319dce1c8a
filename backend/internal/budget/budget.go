// Package budget holds the one rule that decides every recovery. It has no clock and no storage.
package budget

import (
	"slices"
	"time"

	"berth/backend/api"
)

// Verdict is the rule's answer. The zero Verdict admits.
type Verdict struct {
	Refusal api.Refusal
	RetryIn time.Duration // how long until the same request would be admitted
}

// Admitted reports whether the recovery may go ahead, and so must be charged.
func (v Verdict) Admitted() bool { return v.Refusal == "" }

// Decide judges one more attempt at now, given the earlier ones in any order.
func Decide(p api.Policy, attempts []time.Time, now time.Time) Verdict {
	if p.Max <= 0 {
		return Verdict{api.RefusalCap, time.Duration(p.Window)}
	}
	var ages []time.Duration
	for _, at := range attempts {
		ages = append(ages, max(now.Sub(at), 0))
	}
	slices.Sort(ages)
	var cooling time.Duration
	if len(ages) > 0 {
		cooling = time.Duration(p.Cooldown) - ages[0]
	}
	if len(ages) >= p.Max && ages[p.Max-1] < time.Duration(p.Window) {
		return Verdict{api.RefusalCap, max(time.Duration(p.Window)-ages[p.Max-1], cooling)}
	}
	if cooling > 0 {
		return Verdict{api.RefusalCooldown, cooling}
	}
	return Verdict{}
}

// State reports how much of p the attempts use at now.
func State(p api.Policy, attempts []time.Time, now time.Time) api.Budget {
	b := api.Budget{Max: p.Max}
	for _, at := range attempts {
		if now.Sub(at) < time.Duration(p.Window) {
			b.Used++
		}
	}
	return b
}

// Life is how long an attempt can affect a decision, and so how long it must be kept.
func Life(p api.Policy) time.Duration { return time.Duration(max(p.Window, p.Cooldown)) }

// Tidy drops the attempts that have outlived p, and moves those in the future to now. The owner
// must keep the result: an attempt that stayed in the future would never age.
func Tidy(p api.Policy, attempts []time.Time, now time.Time) []time.Time {
	var kept []time.Time
	for _, at := range attempts {
		if at.After(now) {
			at = now
		}
		if now.Sub(at) < Life(p) {
			kept = append(kept, at)
		}
	}
	return kept
}
