//go:build unix

package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

const crashConfig = `
[recovery.host]
max = 100000
[recovery.view]
max = 100000
window = "24h"
cooldown = "0s"
`

// numbered prints line numbers between colours and wide characters, for a kill to land within.
const numbered = `awk 'BEGIN { for (i = 1; i != %d; i++) printf "\033[3%%dm%%d\033[m 漢字 %%070d\n", i %% 8, i, 0 }'`

// checkNumbered returns the first and last of the lines, which must follow each other exactly.
func checkNumbered(lines []string) (first, last int, err error) {
	for i, line := range lines {
		n, _ := strconv.Atoi(strings.SplitN(line, " ", 2)[0])
		if i == 0 {
			first, last = n, n-1
		}
		if last++; line != fmt.Sprintf("%d 漢字 %070d", last, 0) {
			return first, last, fmt.Errorf("line %d is %q", last, line)
		}
	}
	return first, last, nil
}

type crashTest struct {
	*testing.T
	c *client.Client
}

// repeat runs an operation through any number of crashes.
func repeat[Request, Response any](c *crashTest, op api.Op[Request, Response], r Request) Response {
	response, err := client.Repeat(context.Background(), c.c, op, r)
	if err != nil {
		c.Errorf("%s %+v: %v", op, r, err)
	}
	return response
}

func (c *crashTest) start(script string) api.Terminal {
	return repeat(c, api.OpNew, api.NewRequest{Command: []string{"sh", "-c", script}, Cwd: "/", Key: rand.Text()})
}

func (c *crashTest) lines(id string) []string {
	return strings.Split(strings.TrimSuffix(repeat(c, api.OpRead, api.ReadRequest{Terminal: id, All: true}).Text, "\n"), "\n")
}

// close checks that a close that was acknowledged stays done.
func (c *crashTest) close(id string) {
	if _, err := client.Repeat(context.Background(), c.c, api.OpClose, api.CloseRequest{Terminal: id}); err != nil && api.CodeOf(err) != api.CodeNotFound {
		c.Errorf("close %s: %v", id, err)
	}
	if _, err := client.Repeat(context.Background(), c.c, api.OpShow, api.Ref{Terminal: id}); api.CodeOf(err) != api.CodeNotFound {
		c.Errorf("terminal %s is back after its close: %v", id, err)
	}
}

// print checks one whole run: every byte once, and the exit code.
func (c *crashTest) print() {
	d := c.start(fmt.Sprintf(numbered, 9001) + "; exit 17")
	ended := repeat(c, api.OpWait, api.WaitRequest{Terminal: d.ID, Exit: true})
	if first, last, err := checkNumbered(c.lines(d.ID)); err != nil || first != 1 || last != 9000 || ended.Run != 1 || ended.ExitCode == nil || *ended.ExitCode != 17 {
		c.Errorf("terminal %s printed %d to %d (%v), and ended as %+v", d.ID, first, last, err, ended)
	}
	c.close(d.ID)
}

// churn checks that each acknowledged change is there, and that a charge and its generation are one.
func (c *crashTest) churn() {
	d := c.start("exec sleep 3600")
	for i := range 10 {
		name := fmt.Sprint("name ", i)
		repeat(c, api.OpRename, api.RenameRequest{Terminal: d.ID, Name: name})
		repeat(c, api.OpRemount, api.RemountRequest{Terminal: d.ID, Generation: i + 1})
		if now := repeat(c, api.OpShow, api.Ref{Terminal: d.ID}); now.PID != d.PID || now.Name != name || now.Generation != i+2 || now.Budgets.View.Used != i+1 {
			c.Errorf("after %d remounts, %+v is %+v", i+1, d, now)
		}
	}
	c.close(d.ID)
}

// The matrix gives each case a new Berth. This has one Berth live through many kills under mixed work.
func TestTwentyKillsLoseNothing(t *testing.T) {
	const kills = 20
	b := bt.Install(t, crashConfig)
	b.Must("host", "start")
	keeper := hostStatus(b).KeeperPID
	c := &crashTest{T: t, c: b.Client}
	flood := c.start("exec " + fmt.Sprintf(numbered, 0))
	var over atomic.Bool
	var workers sync.WaitGroup
	defer workers.Wait()
	defer over.Store(true)
	for _, work := range []func(){c.print, c.churn, c.churn} {
		workers.Go(func() {
			for !over.Load() && !t.Failed() {
				work()
			}
		})
	}

	random := mathrand.New(mathrand.NewPCG(7, uint64(kills)))
	for kill, victim := 0, 0; kill < kills && !t.Failed(); kill++ {
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		last := victim
		bt.Eventually(t, "there is a host", func() bool { victim, _ = bt.Children(keeper); return victim != 0 && victim != last })
		bt.Signal(t, victim, syscall.SIGKILL)
		if random.IntN(4) == 0 {
			continue // the next kill may land while the host starts
		}
		bt.Eventually(t, "a new host serves", func() bool { s, _ := b.Client.Status(t.Context()); return s.Running && s.PID != victim })
		if lines := c.lines(flood.ID); len(lines) > 1 {
			if _, _, err := checkNumbered(lines[:len(lines)-1]); err != nil {
				t.Errorf("the flood after kill %d: %v", kill+1, err)
			}
		}
	}
	over.Store(true)
	workers.Wait()

	if rows := repeat(c, api.OpList, api.None{}); len(rows) != 1 || rows[0].PID != flood.PID || rows[0].Status != api.StatusRunning {
		t.Errorf("the rows left are %+v", rows)
	}
	bt.Eventually(t, "no program is without a row", func() bool { _, programs := bt.Children(keeper); return slices.Equal(programs, []int{flood.PID}) })
	for _, kind := range []api.Kind{api.KindAdopted, api.KindOutputDamaged, api.KindDatabaseDamaged, api.KindStopped} {
		if found := journalOf(b, kind); len(found) > 0 {
			t.Errorf("a kill was taken for worse: %+v", found)
		}
	}
}

// BenchmarkHostGap times kill -9 of the host until another serves, with 50 full terminals.
func BenchmarkHostGap(b *testing.B) {
	berth := bt.Install(b, crashConfig)
	for range 50 {
		id := berth.Must("new", "--", "sh", "-c", fmt.Sprintf(numbered, 10100)+"; echo full; cat")
		bt.WaitText(b, berth.Client, id, "full")
	}
	for b.Loop() {
		b.StopTimer()
		old := hostStatus(berth).PID
		berth.Must("search", "full") // every terminal is loaded
		b.StartTimer()
		bt.Signal(b, old, syscall.SIGKILL)
		bt.Eventually(b, "a new host serves", func() bool { s, _ := berth.Client.Status(b.Context()); return s.Running && s.PID != old })
	}
}
