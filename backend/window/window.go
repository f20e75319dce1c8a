// Package window is berth-desktop without Wails: one window per data folder, the watch over its
// page, its menus and its questions. It is outside internal only so that main.go can import it, and
// is no API for other programs.
package window

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"

	"berth/backend/client"
	"berth/backend/internal/home"
	"berth/backend/internal/launch"
)

// Toolkit is what a Window needs from the GUI library. Any goroutine may call it.
type Toolkit interface {
	// Emit sends an event to the page.
	Emit(event, value string)
	// Minimised reports whether the window is.
	Minimised() bool
	// Raise brings the window to the front.
	Raise()
	// SetMenus replaces the menu bar.
	SetMenus([]Menu)
	// SetDark matches the window's frame to the page.
	SetDark(dark bool)
	// Ask returns the index of the choice that was made, or -1.
	Ask(Question) int
	// SaveFile asks where to save a zip file, and returns "" if nowhere.
	SaveFile(title, name string) (string, error)
	// PickFolder asks for a folder, and returns "" if none was chosen.
	PickFolder(start string) (string, error)
	// Notify shows a notification. Calls come one at a time.
	Notify(n Notification, clicked func(terminal string)) error
	// Close ends the toolkit's main loop.
	Close()
}

// Question is a native dialog. The first choice is the default, and all that Windows offers.
type Question struct {
	Title, Text string
	Choices     []string
	Dismiss     string // the button that makes no choice
}

// Notification is a native notification about a terminal. All of it is plain text.
type Notification struct{ Title, Body, Terminal string }

// ErrOpen says that this data folder has a window already, which was asked to come forward.
var ErrOpen = errors.New("another window is open")

// Window is the one window of a data folder.
type Window struct {
	binary    string // the console binary
	host      *client.Client
	instance  *instance
	cleanExit func()
	watchdog  watchdog
	lost      chan struct{} // the renderer's process ended

	ctx     context.Context // ends when the window is closing
	cancel  context.CancelFunc
	started chan struct{} // closed once toolkit is set
	toolkit Toolkit
	closed  sync.Once

	// Page calls hold hostUse to read, and stopping holds it to write, so that no call of the
	// page's can start a host behind "Quit and stop all".
	hostUse sync.RWMutex
	upgrade sync.Once
	asking  atomic.Bool // about quitting

	notifying sync.Mutex

	mu        sync.Mutex
	items     []MenuItem
	look      Look
	lookFinal bool // it has been saved for the last time
}

// Open claims the data folder's window, or fails with ErrOpen. It starts no process.
func Open() (*Window, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find berth-desktop's own folder: %w", err)
	}
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	binary := filepath.Join(filepath.Dir(self), "berth")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	// The window is the user's, even if it was opened from one of Berth's own terminals.
	if err := errors.Join(os.Unsetenv(home.EnvToken), os.Unsetenv(home.EnvTerminal)); err != nil {
		return nil, err
	}
	host, err := client.New(client.Options{Binary: binary, StayStopped: true})
	if err != nil {
		return nil, err
	}
	w := &Window{binary: binary, host: host, lost: make(chan struct{}, 1), started: make(chan struct{})}
	if w.instance, err = claim(w.folder()); errors.Is(err, ErrOpen) {
		return nil, err
	} else if err != nil {
		// A read-only or full disk is just when the user needs a window.
		log.Printf("a second launch will open a second window: %v", err)
	}
	if w.cleanExit, err = host.WatchCrashes("window"); err != nil {
		log.Printf("a crash of the window will not be recorded: %v", err)
	}
	prepare()
	launch.OnSessionEnd(w.Close)
	w.look = loadLook(w.folder())
	w.watchdog.loading()
	w.ctx, w.cancel = context.WithCancel(context.Background())
	return w, nil
}

func (w *Window) folder() string { return filepath.Join(w.host.Dir(), "window") }

// Run watches the page and answers later launches until the window closes.
func (w *Window) Run(toolkit Toolkit) {
	w.toolkit = adapt(toolkit, w.lost)
	w.toolkit.SetDark(w.Look().Dark)
	w.toolkit.SetMenus(w.menus(nil))
	close(w.started)

	var launches sync.WaitGroup
	launches.Go(func() { w.instance.answer(w.ctx, w.raise) })
	if launch.Fleeting(w.binary) {
		go w.adviseMoving()
	}
	w.watch()
	launches.Wait()
}

// An activator needs a token to come forward, from whatever the person has just clicked.
type activator interface{ activate(token string) }

func (w *Window) raise(token string) {
	if a, ok := w.toolkit.(activator); ok {
		a.activate(token)
	}
	w.toolkit.Raise()
}

func (w *Window) adviseMoving() {
	if w.ask(Question{
		Title:   "Move Berth to Applications first",
		Text:    "It is running from a place that goes away, and your terminals could not be kept through a crash after that.",
		Choices: []string{"Quit"},
		Dismiss: "Go on here",
	}) == 0 {
		w.leave()
	}
}

// ui waits for Run, which the page's first calls can overtake.
func (w *Window) ui() Toolkit {
	<-w.started
	return w.toolkit
}

// Close marks the exit as clean, and lets the next launch have the data folder.
func (w *Window) Close() {
	w.cancel()
	w.closed.Do(func() {
		w.saveFinalLook()
		if w.cleanExit != nil {
			w.cleanExit()
		}
		w.instance.release()
	})
}

// Notify shows a notification, a click on which brings the window and that terminal forward.
func (w *Window) Notify(n Notification) error {
	w.notifying.Lock()
	defer w.notifying.Unlock()
	return w.ui().Notify(n, func(terminal string) {
		w.toolkit.Raise()
		w.toolkit.Emit("notification", terminal)
	})
}

func (w *Window) ask(q Question) int {
	defer w.watchdog.excuse()()
	return w.ui().Ask(q)
}

// PickFolder asks for a folder, beginning at start if that is one. It returns "" if none was chosen.
func (w *Window) PickFolder(start string) (string, error) {
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		start = ""
	}
	defer w.watchdog.excuse()()
	return w.ui().PickFolder(start)
}

// OpenURL hands a web or mail address to the user's program for it.
func (w *Window) OpenURL(address string) error {
	safe, err := webAddress(address)
	if err != nil {
		return err
	}
	return launch.Open(safe)
}

// webAddress guards against links in terminal output: any other scheme may start a program.
func webAddress(address string) (string, error) {
	u, err := url.Parse(address)
	if err == nil && (u.Scheme == "mailto" || (u.Scheme == "http" || u.Scheme == "https") && u.Host != "") {
		return u.String(), nil
	}
	return "", fmt.Errorf("cannot open %q: it is not an http, https or mailto address", address)
}
