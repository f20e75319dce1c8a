package crash

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const secret = "hunter2"

// TestMain lets the test binary play a part that dies.
func TestMain(m *testing.M) {
	fate := os.Getenv("CRASH_TEST_FATE")
	if fate == "" {
		os.Exit(m.Run())
	}
	cleanExit, err := Watch(os.Getenv("CRASH_TEST_DIR"), "window")
	if err != nil {
		panic(err)
	}
	switch fate {
	case "panic":
		panic(fmt.Sprintf("%s\n%[1]s.fn(1)\n\t/home/%[1]s/%[1]s.go:1\n%[1]s @ a.go:1", secret))
	case "nil":
		var r *Record
		fmt.Println(r.Part) //nolint:govet,staticcheck // the fault under test
	case "fatal":
		new(sync.Mutex).Unlock()
	case "live":
		runtime.GC()
		fmt.Println("ready")
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	cleanExit()
}

func part(dir, fate string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "CRASH_TEST_DIR="+dir, "CRASH_TEST_FATE="+fate)
	return cmd
}

func TestCrashKeepsItsStackAndNoText(t *testing.T) {
	for fate, cause := range map[string]string{
		"panic": "panic",
		"nil":   "panic: nil pointer dereference",
		"fatal": "fatal error",
	} {
		dir := t.TempDir()
		if part(dir, fate).Run() == nil {
			t.Fatalf("%s: the part survived", fate)
		}
		left := Leftovers(dir)
		if err := part(dir, "clean").Run(); err != nil {
			t.Fatal(err)
		}
		pending := Waiting(dir)
		if len(left) != 1 || len(pending) != 1 || len(Leftovers(dir)) != 0 {
			t.Fatalf("%s: leftovers %v, then pending %v", fate, left, pending)
		}
		for _, r := range append(left, pending...) {
			if r.Part != "window" || r.Cause != cause || strings.Contains(r.Stack, secret) ||
				!strings.Contains(r.Stack, "crash.TestMain @ crash_test.go:") {
				t.Errorf("%s: got %+v", fate, r)
			}
		}
		pending[0].Done()
		if len(Waiting(dir)) != 0 {
			t.Errorf("%s: pending after Done", fate)
		}
	}
}

func TestLivePartIsNoCrashUntilKilled(t *testing.T) {
	dir := t.TempDir()
	first := part(dir, "live")
	stdin, _ := first.StdinPipe()
	defer func() { _ = stdin.Close() }()
	stdout, _ := first.StdoutPipe()
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := part(dir, "clean").Run(); err != nil {
		t.Fatal(err)
	}
	if got := append(Waiting(dir), Leftovers(dir)...); len(got) != 0 {
		t.Fatalf("a second launch made a crash of the first: %v", got)
	}
	_ = first.Process.Kill()
	_ = first.Wait()
	if got := Leftovers(dir); len(got) != 1 || got[0].Cause != Unknown {
		t.Fatalf("leftovers: %v", got)
	}
	Collect(dir, "window", "signal: killed")
	if got := Waiting(dir); len(got) != 1 || got[0].Cause != "signal: killed" || len(Leftovers(dir)) != 0 {
		t.Fatalf("pending: %v", got)
	}
}

func TestPendingIsBounded(t *testing.T) {
	dir := t.TempDir()
	for i := range MaxPending + 5 {
		Collect(dir, "host", fmt.Sprint("exit status ", i))
	}
	if got := Waiting(dir); len(got) != MaxPending || got[0].Cause != "exit status 5" {
		t.Fatalf("got %d, from %+v", len(got), got[0])
	}
}

var stacks = map[string]string{
	"TypeError: hunter2\n    at hunter2 (/home/hunter2/app.js:1:2)\n" +
		"    at Kt.draw [as paint] (http://127.0.0.1:4711/assets/index-Ab_1.js?token=hunter2:12:345)\n" +
		"    at async http://wails.localhost/assets/index-Ab_1.js:1:9\n    at Array.map (<anonymous>)": "" +
		"Kt.draw @ index-Ab_1.js:12:345\n<anonymous> @ index-Ab_1.js:1:9",
	"draw@wails://wails/assets/index-x.js:3:4\nmap@[native code]\n@wails://wails/assets/index-x.js:5:6": "" +
		"draw @ index-x.js:3:4\n<anonymous> @ index-x.js:5:6",
	"goroutine 7 [running]:\nberth/host.(*Host).do[...].func1({0xc0, 0x5})\n\tC:/Users/hunter2 x/host.go:41 +0x1d\n" +
		"created by net/http.(*Server).Serve in goroutine 1\n\t/go/server.go:9 +0x4\n\ngoroutine 1 [select]:\nmain.main()\n\t/a/main.go:3": "" +
		"berth/host.(*Host).do[...].func1 @ host.go:41\nnet/http.(*Server).Serve @ server.go:9\n--\nmain.main @ main.go:3",
	"hunter2": "",
}

func TestScrubKeepsFramesOnly(t *testing.T) {
	for stack, want := range stacks {
		if got := Scrub(stack); got != want {
			t.Errorf("Scrub(%q)\n got %q\nwant %q", stack, got, want)
		}
	}
}

func TestCauseIsAFixedPhrase(t *testing.T) {
	for text, want := range map[string]string{
		"":                              Unknown,
		"signal: hunter2":               Unknown,
		"exit status 1: hunter2":        Unknown,
		"exit status 2":                 "exit status 2",
		"signal: aborted (core dumped)": "signal: aborted",
		"TypeError: hunter2":            "TypeError",
		"SIGSEGV: segmentation violation\nPC=0x1":                       "SIGSEGV",
		"runtime: goroutine stack exceeds\nfatal error: stack overflow": "fatal error",
	} {
		if got := Cause(text); got != want {
			t.Errorf("Cause(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzScrubAndCauseAreStable(f *testing.F) {
	for stack := range stacks {
		f.Add(stack)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if once := Scrub(text); Scrub(once) != once {
			t.Errorf("Scrub changed its own result %q", once)
		}
		if once := Cause(text); Cause(once) != once {
			t.Errorf("Cause changed its own result %q", once)
		}
	})
}
