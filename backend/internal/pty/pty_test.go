package pty

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// The test binary plays the programs that tests need, on every system.
const roleVariable = "PTY_TEST_ROLE"

var roles = map[string]func(){
	"listen": func() {
		if l, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
			fmt.Println(l.Addr().(*net.TCPAddr).Port)
			_, _ = l.Accept()
		}
	},
}

// Wine cannot resize a console, or say which process owns a socket.
var underWine = runtime.GOOS == "windows" && os.Getenv("WINECONFIGDIR") != ""

func TestMain(m *testing.M) {
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		role()
		return
	}
	m.Run()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out until %s", what)
		}
	}
}

func alive(pid int) bool {
	e, ok := lookup(pid)
	return ok && !e.dead
}

func TestStartNamesWhatIsWrong(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone")
	for want, spec := range map[string]Spec{
		"gone does not exist":    {Path: os.Args[0], Dir: gone, Cols: 80, Rows: 24},
		"is not a folder":        {Path: os.Args[0], Dir: os.Args[0], Cols: 80, Rows: 24},
		"0x24 is not a terminal": {Path: os.Args[0], Rows: 24},
		`gone": `:                {Path: gone, Cols: 80, Rows: 24},
	} {
		if _, err := Start(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUsageCoversTheWholeTree(t *testing.T) {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), roleVariable+"=listen")
	out, err := child.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Process.Kill(); _ = child.Wait() }()
	var port int
	if _, err := fmt.Fscan(out, &port); err != nil {
		t.Fatal(err)
	}
	memory, ports, err := Usage(os.Getpid())
	if err != nil || memory < 1<<20 || !slices.Equal(ports, []int{port}) && !underWine {
		t.Errorf("got %d bytes, ports %v, %v; want port %d", memory, ports, err, port)
	}
	if got := Ancestors(child.Process.Pid); len(got) == 0 || got[0] != os.Getpid() {
		t.Errorf("ancestors %v, want %d first", got, os.Getpid())
	}
}
