package host_test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/keeper"
	bt "berth/backend/internal/testkit/berthtest"
)

// storm asks n times, gap apart, and returns how many were admitted.
func (r *rig) storm(id string, n int, gap time.Duration, dispose bool) (admitted int) {
	for range n {
		if r.remount(id).Admitted {
			admitted++
		}
		if dispose {
			r.dispose(id)
		}
		r.Clock.Advance(gap)
	}
	return admitted
}

// eraseHistoryOfMissingTabs is the fault that the budget is built against: cleanup asks the layout,
// and not the rows, whether a terminal exists.
func (r *rig) eraseHistoryOfMissingTabs() {
	db, err := sql.Open("sqlite3", r.Home.DB)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = db.Close() })
	r.afterDispose = func(id string) {
		if !strings.Contains(string(bt.Do(r.t, r.Client, api.OpGetLayout, api.None{})), `"`+id+`"`) {
			if _, err := db.Exec("DELETE FROM attempts WHERE terminal = ?", id); err != nil {
				r.t.Fatal(err)
			}
		}
	}
}

func TestStormsAdmitWhatTheBudgetAllows(t *testing.T) {
	for _, c := range []struct {
		name            string
		requests        int
		gap             time.Duration
		missing, faulty bool
		want            int
	}{
		{"row and tab agree", 200, 10 * time.Millisecond, false, false, 1},
		{"tab missing", 200, 10 * time.Millisecond, true, false, 1},
		{"tab missing, slowly", 10, 16 * time.Second, true, false, 3},
		{"faulty cleanup, row and tab agree", 200, 10 * time.Millisecond, false, true, 1},
		{"faulty cleanup, tab missing", 200, 10 * time.Millisecond, true, true, 200},
		{"faulty cleanup, tab missing, slowly", 10, 16 * time.Second, true, true, 10},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, "")
			id := r.terminal("")
			if r.layout(id); c.missing {
				r.layout()
			}
			if c.faulty {
				r.eraseHistoryOfMissingTabs()
			}
			if got := r.storm(id, c.requests, c.gap, c.missing || c.faulty); got != c.want {
				t.Errorf("%d requests gave %d remounts, want %d", c.requests, got, c.want)
			}
		})
	}
}

func TestANewTerminalOfTheSameNameHasItsOwnBudget(t *testing.T) {
	r := newRig(t, "")
	first := r.terminal("work")
	before := r.remount("work")
	bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: "work"})
	second := r.terminal("work")
	if after := r.remount("work"); !before.Admitted || !after.Admitted || first == second {
		t.Errorf("ids %s and %s, decisions %+v and %+v", first, second, before, after)
	}
	if d := bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: first, Generation: 2}); d.Refusal != api.RefusalGone {
		t.Errorf("the closed terminal gave %+v", d)
	}
}

func TestTheWindowSlides(t *testing.T) {
	r := newRig(t, "")
	id, start := r.terminal(""), r.Clock.Now()
	var got []api.Decision
	for _, ms := range []time.Duration{0, 16_000, 32_000, 48_000, 300_001} {
		r.Clock.Advance(start.Add(ms * time.Millisecond).Sub(r.Clock.Now()))
		got = append(got, r.remount(id))
	}
	want := []api.Decision{
		{Admitted: true, Generation: 2}, {Admitted: true, Generation: 3}, {Admitted: true, Generation: 4},
		{Refusal: api.RefusalCap, Generation: 4, RetryInMS: 252_000}, {Admitted: true, Generation: 5},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnOldGenerationIsStale(t *testing.T) {
	r := newRig(t, "")
	request := api.RemountRequest{Terminal: r.terminal(""), Generation: 1}
	first := bt.Do(t, r.Client, api.OpRemount, request)
	r.Clock.Advance(time.Hour)
	if again := bt.Do(t, r.Client, api.OpRemount, request); !first.Admitted || again != (api.Decision{Refusal: api.RefusalStale, Generation: 2}) {
		t.Errorf("got %+v, then %+v", first, again)
	}
}

func TestAStormOfEightTerminalsIsBoundedAndAddsUp(t *testing.T) {
	r := newRig(t, "")
	const requests = 8878
	var ids []string
	generations := map[string]int{}
	for range 8 {
		id := r.terminal("")
		ids, generations[id] = append(ids, id), 1
	}
	admitted := 0
	for i := range requests {
		id := ids[i%8]
		d := bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: generations[id], Reason: api.ReasonWriteStalled})
		if generations[id] = d.Generation; d.Admitted {
			admitted++
		}
		r.Clock.Advance(122_400 * time.Millisecond / (requests - 1))
	}
	_, journalled := r.entries(api.KindRemountAdmitted)
	entries, refused := r.entries(api.KindRemountRefused)
	t.Logf("%d refusals in %d entries", refused, len(entries))
	if admitted != 24 || journalled != 24 || refused != 8854 || len(entries) >= 200 {
		t.Errorf("admitted %d (journal %d), refused %d in %d entries", admitted, journalled, refused, len(entries))
	}
}

func TestADayOfVariedRefusalsKeepsItsCause(t *testing.T) {
	r := newRig(t, "[journal]\nmax_events = 100\n")
	id := r.terminal("")
	r.remount(id)
	for i := range 1440 {
		bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: 1, Reason: api.Reason(fmt.Sprint("error ", i))})
		r.Clock.Advance(time.Minute)
	}
	_, admitted := r.entries(api.KindRemountAdmitted)
	if _, refused := r.entries(api.KindRemountRefused); admitted != 1 || refused != 1440 {
		t.Errorf("the journal has %d admitted and %d refused", admitted, refused)
	}
}

func TestConcurrentRequestsAdmitOne(t *testing.T) {
	r := newRig(t, "[recovery.view]\ncooldown = \"0s\"\n")
	id := r.terminal("")
	decisions := make([]api.Decision, 50)
	var all sync.WaitGroup
	for i := range decisions {
		all.Go(func() {
			decisions[i], _ = bt.Try(r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: 1})
		})
	}
	all.Wait()
	counts := map[api.Refusal]int{}
	for _, d := range decisions {
		counts[d.Refusal]++
	}
	if counts[""] != 1 || counts[api.RefusalStale] != 49 || r.show(id).Budgets.View.Used != 1 {
		t.Errorf("got %v", counts)
	}
}

// disturbances are all the things, short of close, that could be mistaken for a terminal's end.
var disturbances = []struct {
	name string
	do   func(r *rig, id string)
}{
	{"view disposal", (*rig).dispose},
	{"an emptied layout", func(r *rig, _ string) { r.layout() }},
	{"a page reload", func(r *rig, id string) {
		events, err := r.Client.Events(context.Background())
		if err != nil {
			r.t.Fatal(err)
		}
		v, _ := r.attach(id, client.ViewOptions{Page: fmt.Sprint(rand.Uint64())})
		v.Close()
		events.Close()
		bt.Do(r.t, r.Client, api.OpReload, api.ReloadRequest{})
	}},
	{"a second window", func(r *rig, id string) { r.attach(id, client.ViewOptions{Page: fmt.Sprint(rand.Uint64())}) }},
	{"the safe view", func(r *rig, id string) { r.attach(id, client.ViewOptions{Page: "page", Safe: true}) }},
	{"rename", func(r *rig, id string) {
		bt.Do(r.t, r.Client, api.OpRename, api.RenameRequest{Terminal: id, Name: "other"})
	}},
	{"program exit", func(r *rig, id string) {
		if r.show(id).Status == api.StatusRunning {
			bt.Do(r.t, r.Client, api.OpSend, api.SendRequest{Terminal: id, Text: "\x04"})
			r.exit(id)
		}
	}},
	{"restart", func(r *rig, id string) { bt.Do(r.t, r.Client, api.OpRestart, api.Ref{Terminal: id}) }},
	{"close and undo", func(r *rig, id string) {
		bt.Do(r.t, r.Client, api.OpClose, api.CloseRequest{Terminal: id, Undoable: true})
		bt.Do(r.t, r.Client, api.OpReopen, api.Ref{Terminal: id})
	}},
	{"host restart", func(r *rig, _ string) { r.RestartHost() }},
	{"host stop", func(r *rig, _ string) { r.Shutdown(keeper.LeaveStop); r.StartHost() }},
}

func TestOnlyCloseRemovesHistory(t *testing.T) {
	bt.NeedUnix(t)
	for _, d := range disturbances {
		t.Run(d.name, func(t *testing.T) {
			r := newRig(t, "")
			id := r.terminal("")
			r.storm(id, 3, 16*time.Second, false)
			d.do(r, id)
			if got := r.remount(id); got.Refusal != api.RefusalCap || got.Generation != 4 || r.show(id).Budgets.View.Used != 3 {
				t.Errorf("the budget did not hold: %+v", got)
			}
			before := r.size("attempts")
			bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: id})
			if gone := before - r.size("attempts"); gone != 3 {
				t.Errorf("close removed %d attempts, want 3", gone)
			}
		})
	}
}

func TestNoInterleavingResetsABudget(t *testing.T) {
	bt.NeedUnix(t)
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, random := newRig(t, ""), rand.New(rand.NewPCG(seed, 0))
			ids := []string{r.terminal(""), r.terminal("")}
			admitted := map[string][]time.Time{}
			for step := range 120 {
				i, now := random.IntN(2), r.Clock.Now()
				id, past := ids[i], admitted[ids[i]]
				switch n := random.IntN(30); {
				case n < 12:
					capped := len(past) >= 3 && now.Sub(past[len(past)-3]) < 5*time.Minute
					cooling := len(past) >= 1 && now.Sub(past[len(past)-1]) < 15*time.Second
					d := r.remount(id)
					if d.Admitted {
						admitted[id] = append(past, now)
					}
					if d.Admitted == (capped || cooling) || d.Generation != 1+len(admitted[id]) {
						t.Fatalf("step %d: %+v after %v at %v", step, d, past, now)
					}
				case n < 20:
					r.Clock.Advance(time.Duration(random.IntN(12)) * 5 * time.Second)
				case n < 29:
					disturbances[random.IntN(len(disturbances))].do(r, id)
				default:
					bt.Do(t, r.Client, api.OpClose, api.CloseRequest{Terminal: id})
					ids[i] = r.terminal("")
				}
			}
		})
	}
}

func TestRetrySkipsTheCooldownButNotTheCap(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	var got []api.Refusal
	for range 4 {
		got = append(got, bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: r.show(id).Generation, Manual: true}).Refusal)
	}
	if !slices.Equal(got, []api.Refusal{"", "", "", api.RefusalCap}) {
		t.Errorf("got %q", got)
	}
}

func TestAClockSetBackLocksRecoveryForOneWindowAtMost(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	r.storm(id, 3, 16*time.Second, false)
	r.Clock.Advance(-10 * time.Hour)
	d := r.remount(id)
	r.Clock.Advance(5 * time.Minute)
	if later := r.remount(id); d.RetryInMS != 300_000 || !later.Admitted {
		t.Errorf("got %+v, then %+v", d, later)
	}
}

func TestAPageCannotGoRoundTheBudgetByAttaching(t *testing.T) {
	r := newRig(t, "")
	id := r.terminal("")
	page := client.ViewOptions{Page: "one"}
	expect := func(what string, o client.ViewOptions, want api.ViewType, used int) {
		t.Helper()
		v, m := r.attach(id, o)
		v.Close()
		if got := r.show(id).Budgets.View.Used; m.Type != want || got != used {
			t.Fatalf("%s: got %s with %d used, want %s with %d", what, m.Type, got, want, used)
		}
	}
	expect("the first attach", page, api.ViewSnapshot, 0)
	expect("the second", page, api.ViewSnapshot, 1)
	expect("the third", page, api.ViewRefused, 1)
	expect("the safe view", client.ViewOptions{Page: "one", Safe: true}, api.ViewText, 1)
	expect("another page", client.ViewOptions{Page: "two"}, api.ViewSnapshot, 1)
	r.RestartHost()
	expect("after a host restart", page, api.ViewSnapshot, 1)
	r.Clock.Advance(15 * time.Second)
	bt.Do(t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: 2, Page: "one"})
	expect("after an admitted remount", page, api.ViewSnapshot, 2)
	expect("twice after it", page, api.ViewRefused, 2)
	r.Clock.Advance(time.Minute)
	if n := r.size("page_loads"); n != 0 {
		t.Errorf("%d page loads are remembered after a minute", n)
	}
	expect("a minute later", page, api.ViewSnapshot, 2)
}

func TestTheWindowBudgetOutlivesTheHost(t *testing.T) {
	r := newRig(t, "")
	var got []api.Refusal
	for range 4 {
		got = append(got, bt.Do(t, r.Client, api.OpReload, api.ReloadRequest{}).Refusal)
		r.RestartHost()
	}
	r.Clock.Advance(time.Minute)
	got = append(got, bt.Do(t, r.Client, api.OpReload, api.ReloadRequest{}).Refusal)
	if !slices.Equal(got, []api.Refusal{"", "", "", api.RefusalCap, ""}) {
		t.Errorf("got %q", got)
	}
}

func TestRecordsExpireWithoutTraffic(t *testing.T) {
	r := newRig(t, "[journal]\nmax_events = 20\n")
	id := r.terminal("")
	r.storm(id, 30, 101*time.Second, false)
	if attempts, journal := r.size("attempts"), r.size("journal"); attempts != 2 || journal != 20 {
		t.Errorf("%d attempts and %d entries, want 2 and 20", attempts, journal)
	}
	r.Clock.Advance(720 * time.Hour)
	if attempts, journal := r.size("attempts"), r.size("journal"); attempts != 0 || journal != 0 {
		t.Errorf("%d attempts and %d entries are left", attempts, journal)
	}
}
