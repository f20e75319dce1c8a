//go:build unix

package term

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"berth/backend/api"
	"berth/backend/internal/keeper"
	"berth/backend/internal/screen"
)

// hosts is one terminal of a real keeper, under one host after another.
type hosts struct {
	*testing.T
	*Term
	keeper  *keeper.Keeper
	link    *keeper.Link
	hangUp  func()
	path    string
	persist bool
	frozen  sync.Mutex // held while the keeper reads nothing

	exited, failed, damaged, lost atomic.Bool
}

type gated struct {
	io.Writer
	gate *sync.Mutex
}

func (g gated) Write(p []byte) (int, error) {
	g.gate.Lock()
	defer g.gate.Unlock()
	return g.Writer.Write(p)
}

func startHosts(t *testing.T, persist bool, script string) *hosts {
	h := &hosts{T: t, keeper: keeper.New(), persist: persist, path: filepath.Join(t.TempDir(), "output", "1.out")}
	t.Cleanup(func() {
		h.crash()
		h.keeper.Close()
	})
	h.start()
	p, err := h.link.Spawn(1, keeper.Spawn{Run: 1, Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: os.Environ(), Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	h.Follow(h.link, p, true)
	return h
}

func (h *hosts) newTerm() *Term {
	return New(Options{
		Path: h.path, Cols: 80, Rows: 24, Settings: api.TerminalSettings{Scrollback: 1_000_000, PersistOutput: h.persist},
		Events: Events{
			Signals: func([]screen.Signal, screen.Modes) {}, Pulse: func(bool) {},
			Exited: func(int, keeper.Exit) { h.exited.Store(true) }, FileFailed: func(error) { h.failed.Store(true) },
			FileDamaged: func(string) { h.damaged.Store(true) }, OutputLost: func() { h.lost.Store(true) },
		},
	})
}

func (h *hosts) start() {
	fromHost, toKeeper := io.Pipe()
	fromKeeper, toHost := io.Pipe()
	go func() {
		h.keeper.Serve(fromHost, toHost)
		_ = toHost.Close()
	}()
	link, err := keeper.Dial(fromKeeper, gated{toKeeper, &h.frozen})
	if err != nil {
		h.Fatal(err)
	}
	h.link, h.Term = link, h.newTerm()
	h.hangUp = func() {
		_ = link.Flush()
		_ = toKeeper.Close()
		<-link.Done()
	}
	for _, p := range link.Programs {
		h.Follow(link, p, false)
	}
	link.Ready()
}

func (h *hosts) crash() {
	h.Close()
	h.Wait()
	h.hangUp()
}

func (h *hosts) restart() {
	if err := h.Leave(true); err != nil {
		h.Fatal(err)
	}
	h.crash()
	h.start()
}

func (h *hosts) text() (text string) {
	h.Screen(func(s *screen.Screen) { text = s.Text(true) })
	return text
}

func (h *hosts) eventually(what string, holds func() bool) {
	h.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatalf("never: %s", what)
		}
	}
}

func (h *hosts) shows(text string) {
	h.Helper()
	h.eventually(text, func() bool { return strings.Contains(h.text(), text) })
}

func (h *hosts) press(keys string) {
	if err := h.link.Type(1, api.Keys{Run: 1, Data: []byte(keys)}); err != nil {
		h.Fatal(err)
	}
}

func TestNoRestartOfTheHostLosesALine(t *testing.T) {
	const lines = 20_000 // of 75 bytes: more than a keeper reads ahead
	var want strings.Builder
	for i := range lines {
		fmt.Fprintf(&want, "%073d\n", i+1)
	}
	for name, c := range map[string]struct {
		persist bool
		fault   func(output string)
	}{
		"kept":     {true, func(string) {}},
		"not kept": {false, func(string) {}},
		"deleted":  {true, func(output string) { _ = os.RemoveAll(output) }},
		"no writes": {true, func(output string) {
			_ = os.RemoveAll(output)
			_ = os.Symlink("nowhere", output)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			h := startHosts(t, c.persist, fmt.Sprintf("seq -f %%073.0f 1 %d", lines))
			for restarts := 0; !h.exited.Load() || restarts < 3; restarts++ {
				h.Screen(func(*screen.Screen) {})
				time.Sleep(time.Duration(restarts) * time.Millisecond)
				c.fault(filepath.Dir(h.path))
				h.restart()
			}
			if got := h.text(); got != want.String() || h.lost.Load() || h.damaged.Load() {
				t.Errorf("%d of %d bytes are left; lost %v, damaged %v", len(got), want.Len(), h.lost.Load(), h.damaged.Load())
			}
		})
	}
}

func TestUnsavedOutputThatACrashTookIsReported(t *testing.T) {
	h := startHosts(t, false, "echo before; cat")
	h.shows("before")
	h.crash()
	h.start()
	h.eventually("the loss is told", h.lost.Load)
}

func TestAQueryIsNotInTheFileUntilAFrozenKeeperHasItsReply(t *testing.T) {
	t.Parallel()
	signal := filepath.Join(t.TempDir(), "go")
	h := startHosts(t, true, "stty -echo -icanon; echo ready; until [ -e "+signal+` ]; do sleep 0.02; done
		printf 'asked\033[5n'; head -c 4 >/dev/null; echo answered; cat`)
	kept := func(text string) bool {
		data, _ := os.ReadFile(h.path)
		return strings.Contains(string(data), text)
	}
	h.shows("ready")
	h.frozen.Lock()
	_ = os.WriteFile(signal, nil, 0o600)
	h.shows("asked")
	early := kept("asked")
	h.frozen.Unlock()
	h.eventually("all is kept", func() bool { return kept("asked") && kept("answered") })
	if early {
		t.Error("a host that died then would have left the query unanswered")
	}
}

func TestManyResizesAreNotRepeatedAtTheNextStart(t *testing.T) {
	t.Parallel()
	h := startHosts(t, true, "seq 1 200; echo end; cat")
	h.shows("end")
	for i := range 20 * maxResizes {
		h.Resize(81+i%40, 24)
	}
	h.eventually("the file is short", func() bool {
		data, _ := os.ReadFile(h.path)
		resizes := 0
		scan(data, func(r record) {
			if len(r.payload) == 0 {
				resizes++
			}
		})
		return resizes <= 2*maxResizes
	})
	want := h.text()
	h.crash()
	if h.start(); h.text() != want {
		t.Errorf("%q became %q", want, h.text())
	}
}

// withoutDescriptors runs f while this process can open nothing.
func withoutDescriptors(t *testing.T, f func()) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Setrlimit(unix.RLIMIT_NOFILE, &limit) }()
	f()
}

func TestAFileThatCannotBeOpenedIsNotTakenForDamaged(t *testing.T) {
	h := startHosts(t, true, "stty -echo; seq 1 50; echo before; read a; echo meanwhile; cat")
	h.shows("before")
	h.crash()
	withoutDescriptors(t, func() {
		h.start()
		h.press("\n")
		h.shows("meanwhile")
		h.eventually("the failure is told", h.failed.Load)
	})
	if err := h.Repair(); err != nil {
		t.Fatal(err)
	}
	h.crash()
	h.start()
	if got := h.text(); !strings.HasPrefix(got, "1\n2\n") || !strings.HasSuffix(got, "50\nbefore\nmeanwhile\n") || h.damaged.Load() || h.lost.Load() {
		t.Errorf("damaged %v, lost %v, text %q", h.damaged.Load(), h.lost.Load(), got)
	}
}

func TestAnEndedTerminalHoldsNoDescriptor(t *testing.T) {
	h := startHosts(t, true, "echo over")
	h.eventually("it has ended", h.exited.Load)
	h.Resize(90, 30)
	later := h.newTerm()
	defer later.Wait()
	defer later.Close()
	later.Screen(func(*screen.Screen) {})
	for _, term := range []*Term{h.Term, later} {
		h.eventually("the file is closed", func() bool {
			term.mu.Lock()
			defer term.mu.Unlock()
			return term.file.f == nil && term.file.keeping
		})
	}
}
