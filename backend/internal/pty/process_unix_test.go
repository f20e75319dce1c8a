//go:build unix

package pty

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

type session struct {
	*Process
	t   testing.TB
	out *bufio.Reader
}

func sh(t testing.TB, script string) session {
	t.Helper()
	p, err := Start(Spec{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: os.Environ(), Dir: t.TempDir(), Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close(); p.End(0) })
	return session{p, t, bufio.NewReader(p)}
}

func (s session) line() string {
	s.t.Helper()
	line, err := s.out.ReadString('\n')
	if err != nil {
		s.t.Fatalf("after %q: %v", line, err)
	}
	return strings.TrimSpace(line)
}

func (s session) pid() int {
	s.t.Helper()
	pid, err := strconv.Atoi(s.line())
	if err != nil {
		s.t.Fatal(err)
	}
	return pid
}

func (s session) send(text string) {
	s.t.Helper()
	if _, err := s.Write([]byte(text)); err != nil {
		s.t.Fatal(err)
	}
}

func TestExitCodesAndSignals(t *testing.T) {
	for script, want := range map[string]Exit{"exit 0": {}, "exit 7": {Code: 7}, "kill -HUP $$": {129, "SIGHUP"}, "kill -9 $$": {137, "SIGKILL"}} {
		if got := sh(t, script).Wait(); got != want {
			t.Errorf("%s: got %v, want %v", script, got, want)
		}
	}
}

func TestProgramSeesItsSize(t *testing.T) {
	s := sh(t, "stty -echo; stty size; read x; stty size")
	first := s.line()
	if err := s.Resize(132, 50, Cell{}); err != nil {
		t.Fatal(err)
	}
	s.send("\n")
	if second := s.line(); first != "24 80" || second != "50 132" {
		t.Errorf("got %q and %q", first, second)
	}
	if s.Resize(0, 70000, Cell{}) == nil {
		t.Error("an absurd size was taken")
	}
}

func TestCloseWakesReadAndWriteAfterAResize(t *testing.T) {
	s := sh(t, "trap '' HUP; stty raw -echo; echo ready; sleep 3600")
	s.line()
	if err := s.Resize(100, 30, Cell{}); err != nil {
		t.Fatal(err)
	}
	_ = s.raw.Control(func(fd uintptr) {
		if flags, _ := unix.FcntlInt(fd, unix.F_GETFL, 0); flags&unix.O_NONBLOCK == 0 {
			t.Error("the master is blocking")
		}
	})
	read, write := make(chan error), make(chan error)
	go func() { _, err := s.Read(make([]byte, 1)); read <- err }()
	go func() { _, err := s.Write(make([]byte, 8<<20)); write <- err }()
	eventually(t, "Write is under way", func() bool {
		stacks := make([]byte, 1<<20)
		return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("pty.(*Process).Write")) > 0
	})
	_ = s.Close()
	if r, w := <-read, <-write; !errors.Is(r, io.EOF) || w == nil {
		t.Errorf("Read: %v, Write: %v", r, w)
	}
}

func TestDrainEndsOutputThatAGrandchildHoldsOpen(t *testing.T) {
	for _, grandchild := range []string{"sleep 3600", "yes"} {
		s := sh(t, "trap '' HUP; seq 20000; "+grandchild+" &")
		go func() { s.Wait(); s.Drain() }()
		out, err := io.ReadAll(s)
		if err != nil || !bytes.Contains(out, []byte("19999\r\n20000\r\n")) {
			t.Errorf("%s: %d bytes, %v", grandchild, len(out), err)
		}
	}
}

func TestEndLeavesNoChildThatIgnoresSignals(t *testing.T) {
	const stubborn = `trap '' HUP TERM; echo $$; exec sleep 3600`
	t.Setenv("STUBBORN", stubborn)
	t.Setenv("SELF", os.Args[0])
	s := sh(t, `sh -c "$STUBBORN" &
		(sh -c "$STUBBORN" &)
		`+roleVariable+`=setsid "$SELF" /bin/sh -c "$STUBBORN" &
		set -m; sh -c "$STUBBORN" &
		wait`)
	pids := []int{s.Pid(), s.pid(), s.pid(), s.pid(), s.pid()}
	bystander := sh(t, "sleep 3600")
	s.End(50 * time.Millisecond)
	if left := slices.DeleteFunc(pids, func(pid int) bool { return !alive(pid) }); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}
	if !alive(bystander.Pid()) {
		t.Error("another terminal was ended")
	}
}

func TestEndFindsOrphansAfterExitAndClose(t *testing.T) {
	s := sh(t, "trap '' HUP TERM; sleep 3600 & echo $!")
	orphan := s.pid()
	s.Wait()
	_ = s.Close()
	if !alive(orphan) {
		t.Fatal("the orphan did not outlive its parent")
	}
	if s.End(0); alive(orphan) {
		t.Error("the orphan is still running")
	}
}

func TestEndOrphansSparesWhatStartedLater(t *testing.T) {
	s := sh(t, "trap '' HUP TERM; sleep 3600 & echo $!; wait")
	child := s.pid()
	if EndOrphans([]int{0, s.Pid()}, time.Now().Add(-time.Hour), 0); !alive(s.Pid()) {
		t.Fatal("a younger process with that pid was ended")
	}
	if EndOrphans([]int{s.Pid()}, time.Now(), 0); alive(s.Pid()) || alive(child) {
		t.Error("the tree is still running")
	}
}

func TestEndHangsUpFirstAndReturnsEarly(t *testing.T) {
	s := sh(t, "trap 'sleep 0.1 && exit 5' HUP; echo ready; kill -STOP $$; while :; do read x; done")
	s.line()
	eventually(t, "the shell has stopped itself", func() bool { return Stopped(s.Pid()) })
	s.End(time.Hour)
	if exit := s.Wait(); exit.Code != 5 {
		t.Errorf("the program could not clean up: %v", exit)
	}
}

func TestASignalNeverReachesAPidsNewOwner(t *testing.T) {
	s := sh(t, "stty -echo; echo ready; read x; echo alive")
	s.line()
	earlier, _ := lookup(s.Pid())
	earlier.started -= time.Second
	send(earlier, unix.SIGKILL)
	if s.send("\n"); s.line() != "alive" {
		t.Error("no answer")
	}
}

func TestCtrlCWorksWhereTheKeeperIgnoresIt(t *testing.T) {
	signal.Ignore(unix.SIGINT)
	defer signal.Reset(unix.SIGINT)
	s := sh(t, "echo ready; exec sleep 3600")
	s.line()
	s.send("\x03")
	go func() { _, _ = io.Copy(io.Discard, s) }()
	if exit := s.Wait(); exit.Signal != "SIGINT" {
		t.Errorf("got %v", exit)
	}
}

func TestTerminalsHoldNoThreadsAndLeakNoDescriptors(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can wait for a process without a thread")
	}
	descriptors := func() int { all, _ := os.ReadDir("/proc/self/fd"); return len(all) }
	before, threads := descriptors(), pprof.Lookup("threadcreate").Count()
	var all []session
	for range 60 {
		s := sh(t, "exec sleep 3600")
		go func() { _, _ = io.Copy(io.Discard, s) }()
		all = append(all, s)
	}
	if more := pprof.Lookup("threadcreate").Count() - threads; more > 30 {
		t.Errorf("60 terminals took %d threads", more)
	}
	for _, s := range all {
		s.End(time.Minute)
		_ = s.Close()
	}
	eventually(t, "descriptors are closed", func() bool { return descriptors() <= before })
}

func TestForegroundAndFolderFollowTheShell(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	s := sh(t, "cd '"+dir+"'; set -m; true | sleep 3600; :")
	eventually(t, "sleep has the terminal", func() bool {
		p, _ := Foreground(s.Pid())
		return p.Name == "sleep" && slices.Equal(p.Args, []string{"sleep", "3600"}) && slices.Contains(Ancestors(p.Pid), s.Pid())
	})
	if got, err := Folder(s.Pid()); got != dir {
		t.Errorf("got %q, %v", got, err)
	}
}

func init() {
	roles["setsid"] = func() {
		if _, err := unix.Setsid(); err == nil {
			_ = unix.Exec(os.Args[1], os.Args[1:], os.Environ())
		}
	}
}

func BenchmarkStartAndEnd(b *testing.B) {
	for b.Loop() {
		p, err := Start(Spec{Path: "/bin/cat", Cols: 80, Rows: 24})
		if err != nil {
			b.Fatal(err)
		}
		p.End(time.Second)
		_ = p.Close()
	}
}

func TestAPausedJobKeepsItsTerminal(t *testing.T) {
	s := sh(t, `stty -echo; exec bash -mc 'sh -c "echo begun; exec sed s/^/got:/"; echo lost; exit'`)
	s.line()
	for range 100 {
		Pause(s.Pid())
		Continue(s.Pid(), nil)
	}
	s.send("keys\n")
	if got := s.line(); got != "got:keys" {
		t.Errorf("got %q", got)
	}
}

func TestTheSystemsLastTerminalIsExplained(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{syscall.ENXIO: "ptmx_max", syscall.ENOSPC: "pty.max", syscall.EACCES: "denied"} {
		if err := explainOpen(&os.PathError{Op: "open", Path: "/dev/ptmx", Err: errno}); !strings.Contains(err.Error(), want) {
			t.Errorf("%v is told as %v", errno, err)
		}
	}
}
