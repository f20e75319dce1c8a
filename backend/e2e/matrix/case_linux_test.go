package matrix

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

// config keeps every attempt for the whole case, and refuses none.
const config = `
[recovery]
host = { max = 1000, window = "24h" }
view = { max = 1000, window = "24h", cooldown = "0s" }
delegation = { max = 10000 }
`

// trial is one case: a Berth of its own, one fault, and one kind of work.
type trial struct {
	*testing.T
	berth  *bt.Installed
	fault  fault
	dice   *mathrand.Rand // the fault's
	keeper int
	disk   string // the data folder's filesystem, if it has its own
	// oldKeeper is set under the released keeper, which records no decision and numbers no input.
	oldKeeper bool

	bystander, printer api.Terminal
	echoes             int
	steps              atomic.Int64
	// troubles is odd while the fault is in force.
	troubles atomic.Int64
	// did is what the report must count.
	did struct {
		crashes  map[string]int // by cause
		restarts int
	}
}

func runCase(t *testing.T, f fault, m moment, faultDice, workDice *mathrand.Rand) {
	c := &trial{T: t, fault: f, dice: faultDice}
	c.did.crashes = map[string]int{}
	f.install(c)
	c.keeper = c.status().KeeperPID
	c.bystander = c.start("stty -echo; exec cat")
	must(c, api.OpRemount, api.RemountRequest{Terminal: c.bystander.ID, Generation: 1})
	c.printer = c.start(`i=0; while :; do i=$((i+1)); echo $i; [ $((i % 10)) = 0 ] && sleep 0.2; done`)
	step, check := m.begin(c, workDice)

	var over atomic.Bool
	var working sync.WaitGroup
	defer working.Wait()
	defer over.Store(true)
	working.Go(func() {
		for n := 1; !over.Load() && !t.Failed(); n++ {
			step(n)
			c.steps.Add(1)
			time.Sleep(time.Duration(workDice.IntN(5000)) * time.Microsecond)
		}
	})
	c.workGoesOn()
	c.pause(60 * time.Millisecond)
	c.troubles.Add(1)
	f.strike(c)
	c.troubles.Add(1)
	c.workGoesOn()
	over.Store(true)
	working.Wait()
	if t.Failed() {
		return
	}
	check()
	c.checkOthers()
	c.checkReport()
}

// pause waits for a drawn part of limit.
func (c *trial) pause(limit time.Duration) { time.Sleep(time.Duration(c.dice.Int64N(int64(limit)))) }

// workGoesOn waits until the moment has made a whole step.
func (c *trial) workGoesOn() {
	c.Helper()
	before := c.steps.Load()
	bt.Eventually(c, "the work goes on", func() bool { return c.steps.Load() >= before+2 || c.Failed() })
}

// attempt runs an operation that is safe to repeat. Where the fault gives Berth the right to say no,
// it asks again until the fault is over.
func attempt[Request, Response any](c *trial, op api.Op[Request, Response], r Request) (Response, error) {
	ctx, cancel := context.WithTimeout(c.Context(), 2*bt.Patience)
	defer cancel()
	for {
		began := c.troubles.Load()
		response, err := client.Repeat(ctx, c.berth.Client, op, r)
		troubled := began%2 == 1 || c.troubles.Load() != began
		if ctx.Err() != nil || !troubled || !slices.Contains(c.fault.excuses, api.CodeOf(err)) {
			return response, err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// must ends the goroutine that calls it if the operation fails.
func must[Request, Response any](c *trial, op api.Op[Request, Response], r Request) Response {
	c.Helper()
	response, err := attempt(c, op, r)
	if err != nil {
		c.Fatalf("%s %+v: %s: %v", op, r, api.CodeOf(err), err)
	}
	return response
}

func (c *trial) start(script string) api.Terminal {
	c.Helper()
	return must(c, api.OpNew, api.NewRequest{Command: []string{"sh", "-c", script}, Cwd: c.berth.Dir, Key: rand.Text()})
}

func (c *trial) show(id string) api.Terminal {
	c.Helper()
	return must(c, api.OpShow, api.Ref{Terminal: id})
}

func (c *trial) status() api.HostStatus { return must(c, api.OpStatus, api.None{}) }

func (c *trial) lines(id string) []string {
	return strings.Split(strings.TrimSuffix(must(c, api.OpRead, api.ReadRequest{Terminal: id, All: true}).Text, "\n"), "\n")
}

func (c *trial) waitText(id, text string) {
	c.Helper()
	must(c, api.OpWait, api.WaitRequest{Terminal: id, Text: text, Timeout: api.Duration(bt.Patience)})
}

// close takes "not found" for done, since the first try may have lost only its answer.
func (c *trial) close(id string) {
	if _, err := attempt(c, api.OpClose, api.CloseRequest{Terminal: id}); err != nil && api.CodeOf(err) != api.CodeNotFound {
		c.Fatalf("close %s: %v", id, err)
	}
}

// bystanderAnswers checks that a terminal which has no part in the trouble takes keys and prints.
func (c *trial) bystanderAnswers() {
	c.Helper()
	c.echoes++
	text := fmt.Sprintf("echo %d.", c.echoes)
	bt.Do(c, c.berth.Client, api.OpSend, api.SendRequest{Terminal: c.bystander.ID, Text: text, Enter: true})
	c.waitText(c.bystander.ID, text)
}

// checkOthers checks the terminals that only stood by, the budgets, and that programs and rows match.
func (c *trial) checkOthers() {
	c.bystanderAnswers()
	if now := c.show(c.bystander.ID); now.PID != c.bystander.PID || now.Generation != 2 || now.Budgets.View.Used != 1 {
		c.Errorf("the bystander was %+v, and is %+v", c.bystander, now)
	}
	printed := len(c.lines(c.printer.ID))
	c.waitText(c.printer.ID, fmt.Sprint(printed+2))
	lines := c.lines(c.printer.ID)
	for i, line := range lines[:len(lines)-1] {
		if line != fmt.Sprint(i+1) {
			c.Errorf("the printer's line %d is %q", i+1, line)
			break
		}
	}
	if s := c.status(); s.KeeperPID != c.keeper || s.Budgets["host"].Used != c.crashes() {
		c.Errorf("after %d crashes under keeper %d: keeper %d, %+v", c.crashes(), c.keeper, s.KeeperPID, s.Budgets)
	}
	bt.Eventually(c, "each program has a row, and each running row a program", func() bool {
		var pids []int
		for _, d := range must(c, api.OpList, api.None{}) {
			if d.Status == api.StatusRunning {
				pids = append(pids, d.PID)
			}
		}
		slices.Sort(pids)
		_, programs := bt.Children(c.keeper)
		return slices.Equal(pids, programs)
	})
}

func (c *trial) crashes() (n int) {
	for _, count := range c.did.crashes {
		n += count
	}
	return n
}

// checkReport compares the journal and an exported bundle with what the case did.
func (c *trial) checkReport() {
	kinds, causes := map[api.Kind]int{}, map[string]int{}
	for _, e := range must(c, api.OpJournal, api.JournalRequest{}) {
		if kinds[e.Kind] += e.Count; e.Kind == api.KindCrash {
			causes[e.Detail.Cause] += e.Count
		}
	}
	restarts := c.did.restarts
	if c.oldKeeper {
		restarts = 0
	}
	if fmt.Sprint(causes) != fmt.Sprint(c.did.crashes) || kinds[api.KindHostRequested] != restarts {
		c.Errorf("the case did %+v, and the journal has %v and %v", c.did, causes, kinds)
	}
	otherFaults := 0
	if c.disk != "" {
		otherFaults = kinds[api.KindStorageFailed] // if anything was written while it was full
	}
	// One more is admitted than crashed: the bystander's remount.
	want := fmt.Sprintf("Recoveries: %d admitted, 0 refused. Crashes: %d. Other faults: %d.", c.crashes()+1, c.crashes(), otherFaults)
	bundle := filepath.Join(c.berth.Dir, "bundle.zip")
	c.berth.Must("diagnostics", "export", "-o", bundle)
	if shown := c.berth.Must("diagnostics", "show", bundle); !strings.Contains(shown, want) || kinds[api.KindAdopted] > 0 {
		c.Errorf("the report should say %q, and no row be adopted (%d were):\n%s", want, kinds[api.KindAdopted], shown)
	}
}

func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
