package matrix

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"berth/backend/api"
	"berth/backend/internal/crash"
	bt "berth/backend/internal/testkit/berthtest"
)

type fault struct {
	name   string
	weight int
	// excuses are the errors that an operation may give while the fault is in force.
	excuses []api.Code
	install func(*trial)
	strike  func(*trial) // returns once the fault is over
}

// hangLimit replaces the keeper's own, for the faults that must outlast it.
const hangLimit = 6 * time.Second

var outOfTime = []api.Code{api.CodeTimeout, api.CodeUnavailable}

var faults = []fault{
	{name: "a frozen host", weight: 2, install: impatient, strike: freezeHost},
	{name: "a long sleep", weight: 1, excuses: outOfTime, install: impatient, strike: func(c *trial) { sleep(c, hangLimit+time.Second) }},
	{name: "SIGKILL", weight: 8, install: plain, strike: func(c *trial) { signalHosts(c, syscall.SIGKILL, crash.Killed) }},
	{name: "SIGTERM", weight: 7, install: plain, strike: func(c *trial) { signalHosts(c, syscall.SIGTERM, crash.Terminated) }},
	{name: "a restart", weight: 6, install: plain, strike: restart},
	{name: "an upgrade", weight: 4, install: underTheReleasedKeeper, strike: upgrade},
	{name: "a frozen keeper", weight: 3, excuses: outOfTime, install: plain, strike: freezeKeeper},
	{name: "a short sleep", weight: 2, install: plain, strike: func(c *trial) { sleep(c, 0) }},
	{name: "a full disk", weight: 3, excuses: []api.Code{api.CodeStorage, api.CodeFailed}, install: onASmallDisk, strike: fillDisk},
	{name: "a hung folder", weight: 2, install: plain, strike: hangFolder},
	{name: "few descriptors", weight: 2, excuses: []api.Code{api.CodeRefused}, install: withFewDescriptors, strike: useUpDescriptors},
}

func plain(c *trial) {
	c.berth = bt.Install(c, config)
	c.berth.Must("host", "start")
}

func impatient(c *trial) {
	c.berth = bt.Install(c, config)
	c.berth.Env = append(c.berth.Env, "BERTH_HANG_LIMIT="+hangLimit.String())
	c.berth.Must("host", "start")
}

// hostAfter waits for a host other than last, which may not yet serve.
func (c *trial) hostAfter(last int) (pid int) {
	c.Helper()
	bt.Eventually(c, "there is a new host", func() bool {
		pid, _ = bt.Children(c.keeper)
		return pid != 0 && pid != last
	})
	return pid
}

// signalHosts ends up to three hosts in a row, some of them while they start.
func signalHosts(c *trial, signal syscall.Signal, cause string) {
	victim := c.hostAfter(0)
	for range 1 + c.dice.IntN(3) {
		bt.Signal(c, victim, signal)
		c.did.crashes[cause]++
		victim = c.hostAfter(victim)
		c.pause(80 * time.Millisecond)
	}
}

func restart(c *trial) {
	for range 1 + c.dice.IntN(3) {
		c.berth.Must("host", "restart")
		c.did.restarts++
		c.pause(40 * time.Millisecond)
	}
}

// underTheReleasedKeeper replaces the released host before the work begins, because that one loses
// output as it leaves.
func underTheReleasedKeeper(c *trial) {
	c.berth, c.oldKeeper = bt.Install(c, config), true
	today := c.berth.Binary
	c.berth.Binary = bt.Release(c)
	c.berth.Must("host", "start")
	c.berth.Binary = today
	c.berth.Must("host", "restart")
}

func upgrade(c *trial) {
	program, err := os.ReadFile(c.berth.Binary)
	if c.berth.Binary = filepath.Join(c.berth.Dir, "berth"); err == nil {
		// A process that is forked while the file is open would keep it from being run.
		syscall.ForkLock.RLock()
		err = os.WriteFile(c.berth.Binary, program, 0o700)
		syscall.ForkLock.RUnlock()
	}
	if err != nil {
		c.Fatal(err)
	}
	restart(c)
}

func freezeHost(c *trial) {
	victim := c.hostAfter(0)
	bt.Signal(c, victim, syscall.SIGSTOP)
	c.did.crashes[crash.Hung]++
	c.hostAfter(victim)
}

// freezeKeeper stops all keys and output for a while, but nothing that the host can answer alone.
func freezeKeeper(c *trial) {
	bt.Signal(c, c.keeper, syscall.SIGSTOP)
	defer bt.Signal(c, c.keeper, syscall.SIGCONT)
	c.pause(500 * time.Millisecond)
	c.show(c.bystander.ID)
	c.lines(c.printer.ID)
}

// sleep stops Berth and its programs together, and wakes them in any order. Their clocks jump, as
// they do in a laptop's sleep on some systems.
func sleep(c *trial, least time.Duration) {
	host, programs := bt.Children(c.keeper)
	all := slices.Concat([]int{c.keeper, host}, programs)
	signalAll := func(signal syscall.Signal) {
		for _, i := range c.dice.Perm(len(all)) {
			if all[i] > 1 {
				_ = syscall.Kill(all[i], signal) // a program may just have ended
			}
		}
	}
	signalAll(syscall.SIGSTOP)
	time.Sleep(least)
	c.pause(500 * time.Millisecond)
	signalAll(syscall.SIGCONT)
}

func onASmallDisk(c *trial) {
	c.disk = bt.SmallDisk(c, 32)
	c.berth = bt.InstallAt(c, filepath.Join(c.disk, "berth"), config)
	c.berth.Must("host", "start")
}

// fillDisk sometimes restarts the host too, which must then hand over what it could not save.
func fillDisk(c *trial) {
	makeRoom := bt.FillDisk(c, c.disk)
	c.pause(700 * time.Millisecond)
	c.bystanderAnswers()
	if c.dice.IntN(2) == 0 {
		restart(c)
	}
	makeRoom()
	bt.Eventually(c, "Berth has seen the room", func() bool {
		counted := 0
		for _, e := range must(c, api.OpJournal, api.JournalRequest{}) {
			if e.Kind == api.KindHostRequested {
				counted += e.Count
			}
		}
		isFull := func(n api.Notice) bool { return n.Kind == api.NoticeStorage }
		return counted == c.did.restarts && !slices.ContainsFunc(c.status().Notices, isFull)
	})
}

// hangFolder has a shell's folder hang, and then does all that would look at it.
func hangFolder(c *trial) {
	dir := c.TempDir()
	shell := must(c, api.OpNew, api.NewRequest{Cwd: dir})
	mend := bt.Hang(c, dir)
	var stuck sync.WaitGroup
	defer stuck.Wait()
	defer mend()
	link := c.berth.Client
	for _, look := range []func(){
		func() {
			_, _ = bt.Try(link, api.OpSend, api.SendRequest{Terminal: shell.ID, Text: "cd /", Enter: true})
		},
		func() { _, _ = bt.Try(link, api.OpRestart, api.Ref{Terminal: shell.ID}) },
		func() { _, _ = bt.Try(link, api.OpNew, api.NewRequest{Cwd: dir}) },
		func() { _, _ = bt.Try(link, api.OpProject, api.FolderRef{Folder: dir}) },
	} {
		stuck.Go(look)
		c.pause(150 * time.Millisecond)
	}
	c.bystanderAnswers()
	c.workGoesOn()
}

func withFewDescriptors(c *trial) {
	c.berth = bt.Install(c, config)
	cmd := c.berth.Command(c.Context())
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `ulimit -n 160 && exec "$0" host start`, c.berth.Binary}
	if out, err := cmd.CombinedOutput(); err != nil {
		c.Fatalf("host start: %v: %s", err, out)
	}
}

// useUpDescriptors opens terminals until one is refused. Enough must be left for another host.
func useUpDescriptors(c *trial) {
	var opened []string
	for {
		d, err := bt.Try(c.berth.Client, api.OpNew, api.NewRequest{Command: []string{"cat"}, Cwd: "/"})
		if api.CodeOf(err) == api.CodeRefused {
			break
		}
		if err != nil {
			c.Fatalf("after %d terminals, new was not refused but failed: %v", len(opened), err)
		}
		opened = append(opened, d.ID)
	}
	signalHosts(c, syscall.SIGKILL, crash.Killed)
	c.status()
	c.bystanderAnswers()
	for _, id := range opened {
		c.close(id)
	}
	c.workGoesOn() // the keeper lets go of a closed terminal's descriptors in its own time
}
