package pty

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

func init() {
	// These open the console by name, which works under Wine too.
	roles["talk"] = func() {
		in, _ := os.OpenFile("CONIN$", os.O_RDWR, 0)
		out, _ := os.OpenFile("CONOUT$", os.O_RDWR, 0)
		for {
			var info windows.ConsoleScreenBufferInfo
			_ = windows.GetConsoleScreenBufferInfo(windows.Handle(out.Fd()), &info)
			_, _ = fmt.Fprintf(out, "size=%dx%d;\r\n", info.Window.Right+1, info.Window.Bottom-info.Window.Top+1)
			var word string
			if _, err := fmt.Fscanln(in, &word); err != nil || word == "bye" {
				_, _ = fmt.Fprint(out, "last-words\r\n")
				os.Exit(7)
			}
		}
	}
	roles["parent"] = func() {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), roleVariable+"=sleep")
		child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
		if child.Start() == nil {
			_ = os.WriteFile("pid", []byte(strconv.Itoa(child.Process.Pid)), 0o600)
		}
	}
	roles["sleep"] = func() { time.Sleep(time.Hour) }
}

type session struct {
	*Process
	dir   string
	ended chan error
	mu    sync.Mutex
	out   strings.Builder
}

func play(t *testing.T, role string) *session {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	s := &session{dir: t.TempDir(), ended: make(chan error, 1)}
	if s.Process, err = Start(Spec{Path: self, Env: append(os.Environ(), roleVariable+"="+role), Dir: s.dir, Cols: 90, Rows: 30}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close(); s.End(0) })
	go func() {
		for buf := make([]byte, 4096); ; {
			n, err := s.Read(buf)
			s.mu.Lock()
			s.out.Write(buf[:n])
			s.mu.Unlock()
			if err != nil {
				s.ended <- err
				return
			}
		}
	}()
	return s
}

func (s *session) printed(text string) func() bool {
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return strings.Contains(s.out.String(), text)
	}
}

func TestInputOutputSizeAndExitCode(t *testing.T) {
	s := play(t, "talk")
	eventually(t, "the size is printed", s.printed("size=90x30;"))
	if _, err := s.Write([]byte("bye\r")); err != nil {
		t.Fatal(err)
	}
	exit := s.Wait()
	s.Drain()
	if err := <-s.ended; !errors.Is(err, io.EOF) || exit != (Exit{Code: 7}) || !s.printed("last-words")() {
		t.Errorf("got %v, %v, %q", exit, err, s.out.String())
	}
}

func TestProgramSeesAResize(t *testing.T) {
	if underWine {
		t.Skip("Wine cannot resize a pseudo console")
	}
	s := play(t, "talk")
	if err := s.Resize(132, 50, Cell{}); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the new size is printed", func() bool {
		_, _ = s.Write([]byte("again\r"))
		return s.printed("size=132x50;")()
	})
}

func TestCloseWakesRead(t *testing.T) {
	s := play(t, "talk")
	eventually(t, "the size is printed", s.printed("size="))
	_ = s.Close()
	if err := <-s.ended; !errors.Is(err, io.EOF) {
		t.Error(err)
	}
}

func TestEndFindsOrphansAfterExitAndClose(t *testing.T) {
	s := play(t, "parent")
	s.Wait()
	_ = s.Close()
	text, _ := os.ReadFile(s.dir + `\pid`)
	orphan, err := strconv.Atoi(string(text))
	if err != nil || !alive(orphan) {
		t.Fatalf("the orphan %q did not outlive its parent", text)
	}
	s.End(50 * time.Millisecond)
	eventually(t, "the orphan is gone", func() bool { return !alive(orphan) })
}

func TestForegroundAndFolder(t *testing.T) {
	s := play(t, "talk")
	eventually(t, "the size is printed", s.printed("size="))
	if p, err := Foreground(s.Pid()); err != nil || p.Pid != s.Pid() || strings.HasSuffix(p.Name, ".exe") {
		t.Errorf("got %v, %v", p, err)
	}
	if dir, err := Folder(s.Pid()); !strings.EqualFold(dir, s.dir) {
		t.Errorf("got %q, %v; want %q", dir, err, s.dir)
	}
}
