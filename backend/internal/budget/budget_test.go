package budget

import (
	"math/rand/v2"
	"testing"
	"time"

	"berth/backend/api"
)

var (
	view  = api.Policy{Max: 3, Window: api.Duration(5 * time.Minute), Cooldown: api.Duration(15 * time.Second)}
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

func TestEdgesOfCapAndCooldown(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		past []time.Duration
		now  time.Duration
		want Verdict
	}{
		"first":                     {nil, 0, Verdict{}},
		"just inside the cooldown":  {[]time.Duration{0}, 15*s - 1, Verdict{api.RefusalCooldown, 1}},
		"exactly the cooldown":      {[]time.Duration{0}, 15 * s, Verdict{}},
		"the cap before cooldown":   {[]time.Duration{32 * s, 0, 16 * s}, 33 * s, Verdict{api.RefusalCap, 267 * s}},
		"just inside the window":    {[]time.Duration{0, 16 * s, 32 * s}, 300*s - 1, Verdict{api.RefusalCap, 1}},
		"exactly the window":        {[]time.Duration{0, 16 * s, 32 * s}, 300 * s, Verdict{}},
		"cooldown outlasts the cap": {[]time.Duration{0, 16 * s, 295 * s}, 299 * s, Verdict{api.RefusalCap, 11 * s}},
		"an attempt in the future":  {[]time.Duration{time.Hour}, 0, Verdict{api.RefusalCooldown, 15 * s}},
	} {
		var past []time.Time
		for _, d := range c.past {
			past = append(past, epoch.Add(d))
		}
		if got := Decide(view, past, epoch.Add(c.now)); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestMaxOfZeroAdmitsNothing(t *testing.T) {
	if v := Decide(api.Policy{Window: view.Window}, nil, epoch); v.Refusal != api.RefusalCap {
		t.Fatalf("got %+v", v)
	}
}

func TestNoWindowHoldsMoreThanMaxAndRetryTimeIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		p := api.Policy{Max: 1 + random.IntN(4), Window: api.Duration(1 + random.IntN(50)), Cooldown: api.Duration(random.IntN(60))}
		var all, kept []time.Time
		now := epoch
		for range 100 {
			now = now.Add(time.Duration(random.IntN(12)))
			kept = Tidy(p, kept, now)
			v := Decide(p, kept, now)
			if v != Decide(p, all, now) {
				t.Fatalf("%+v: eviction changed a decision", p)
			}
			if v.Admitted() {
				all, kept = append(all, now), append(kept, now)
			} else if !Decide(p, all, now.Add(v.RetryIn)).Admitted() || Decide(p, all, now.Add(v.RetryIn-1)).Admitted() {
				t.Fatalf("%+v: %+v is not the first moment of admission", p, v)
			}
			if used := State(p, all, now).Used; used > p.Max {
				t.Fatalf("%+v: %d attempts in one window", p, used)
			}
		}
	}
}
