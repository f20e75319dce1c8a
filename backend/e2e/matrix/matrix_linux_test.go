package matrix

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

var (
	first = flag.Int("seed", 0, "the seed of the first case")
	cases = flag.Int("cases", 0, "how many cases to run (default: a sample, or 2,000 with BERTH_SOAK)")
)

const (
	soakCases = 2000
	// atOnce is more than the cores, because a case mostly waits.
	atOnce = 4
)

// deck has each fault as often as its weight. Seeds go round it, with other moments at each turn.
func deck() (all []fault) {
	for _, f := range faults {
		for range f.weight {
			all = append(all, f)
		}
	}
	return all
}

func draw(seed int) (fault, moment) {
	all := deck()
	place, turn := seed%len(all), seed/len(all)
	return all[place], moments[(place+turn)%len(moments)]
}

func TestThePromiseHoldsUnderEachFaultAtEachMoment(t *testing.T) {
	count := *cases
	if count == 0 {
		count = len(deck())
		if os.Getenv("BERTH_SOAK") != "" {
			count = soakCases
		}
	}
	var mu sync.Mutex
	passed := map[string]int{}
	var running sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for seed := *first; seed < *first+count; seed++ {
		f, m := draw(seed)
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(fmt.Sprintf("%d %s during %s", seed, f.name, m.name), func(t *testing.T) {
				t.Cleanup(func() {
					if t.Failed() {
						t.Logf("to replay: go test ./backend/e2e/matrix -seed %d -cases 1", seed)
					} else if !t.Skipped() {
						mu.Lock()
						defer mu.Unlock()
						passed[f.name]++
					}
				})
				runCase(t, f, m, rand.New(rand.NewPCG(uint64(seed), 1)), rand.New(rand.NewPCG(uint64(seed), 2)))
			})
		})
	}
	running.Wait()
	for _, name := range slices.Sorted(maps.Keys(passed)) {
		t.Logf("%5d passed: %s", passed[name], name)
	}
}

func TestASoakHasEveryFaultAtEveryMoment(t *testing.T) {
	pairs := map[[2]string]bool{}
	for seed := range soakCases {
		f, m := draw(seed)
		pairs[[2]string{f.name, m.name}] = true
	}
	if len(pairs) != len(faults)*len(moments) {
		t.Errorf("%d of %d pairs are drawn", len(pairs), len(faults)*len(moments))
	}
}
