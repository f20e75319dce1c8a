package main

import (
	"context"
	"errors"
	"runtime"
	"strings"

	wails "github.com/wailsapp/wails/v2/pkg/runtime"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/window"
)

// App is what the page may ask of the window. frontend/src/api/desktop.ts is its other half.
type App struct {
	window *window.Window
	ready  chan struct{} // closed once ctx is set
	ctx    context.Context
}

func (a *App) startup(ctx context.Context) {
	a.ctx = ctx
	if look := a.window.Look(); runtime.GOOS == "darwin" && !look.Maximised {
		// The size that was kept is the frame's, and a new window takes it for its content's.
		wails.WindowSetSize(ctx, look.Width, look.Height)
	}
	close(a.ready)
	a.window.Run(&toolkit{ctx: ctx})
}

func (a *App) context() context.Context {
	<-a.ready
	return a.ctx
}

// beforeClose hears of every attempt to close the window, the window's own included.
func (a *App) beforeClose(context.Context) (prevent bool) {
	if !a.window.Closing() {
		go a.window.Quit()
		return true
	}
	a.Resized()
	return false
}

// Resized keeps the window's size at once, because a logout gives no time to ask for it.
func (a *App) Resized() {
	if ctx := a.context(); !wails.WindowIsMinimised(ctx) && !wails.WindowIsFullscreen(ctx) {
		width, height := wails.WindowGetSize(ctx)
		a.window.Resized(width, height, wails.WindowIsMaximised(ctx))
	}
}

// Connection is where the host listens, or the Reason why none does.
type Connection struct {
	Endpoint api.Endpoint `json:"endpoint"`
	Reason   string       `json:"reason"`
	Refused  bool         `json:"refused"`
	Stopped  bool         `json:"stopped"`
}

func connection(endpoint api.Endpoint, err error) Connection {
	if err != nil {
		return Connection{Reason: err.Error(), Refused: api.CodeOf(err) == api.CodeRefused, Stopped: errors.Is(err, client.ErrNotRunning)}
	}
	return Connection{Endpoint: endpoint}
}

// Connect finds the host, or starts one within its budget.
func (a *App) Connect() Connection { return connection(a.window.Connect()) }

// TryAgain starts a host even at the cap.
func (a *App) TryAgain() Connection { return connection(a.window.TryAgain()) }

// ExportDiagnostics saves a bundle where the user says, and returns its path or "".
func (a *App) ExportDiagnostics() (string, error) { return a.window.Export() }

// Beat answers a ping.
func (a *App) Beat() { a.window.Beat() }

// SetMenu shows the page's commands in the menu bar.
func (a *App) SetMenu(items []window.MenuItem) { a.window.SetMenu(items) }

// SetTitle names the window.
func (a *App) SetTitle(title string) { wails.WindowSetTitle(a.context(), noNUL(title)) }

// SetTheme matches the window's frame to the page.
func (a *App) SetTheme(dark bool) { a.window.SetDark(dark) }

// OpenURL opens an http, https or mailto address.
func (a *App) OpenURL(url string) error { return a.window.OpenURL(url) }

// PickFolder asks for a folder, and returns "" if none was chosen.
func (a *App) PickFolder(start string) (string, error) { return a.window.PickFolder(start) }

// ReadClipboard returns the clipboard's text, if it holds any.
func (a *App) ReadClipboard() string {
	return window.ReadClipboard(func() string {
		text, _ := wails.ClipboardGetText(a.context())
		return text
	})
}

// WriteClipboard puts text on the clipboard.
func (a *App) WriteClipboard(text string) error {
	return wails.ClipboardSetText(a.context(), noNUL(text))
}

// ReadPrimary returns the text that was selected last, on a system that has a primary selection.
func (a *App) ReadPrimary() string {
	<-a.ready
	return window.ReadPrimary()
}

// WritePrimary makes text the primary selection, on a system that has one.
func (a *App) WritePrimary(text string) {
	<-a.ready
	window.WritePrimary(noNUL(text))
}

// Quit closes the window, after saying that terminals go on.
func (a *App) Quit() { a.window.Quit() }

// QuitAndStop ends every program and closes the window, after asking.
func (a *App) QuitAndStop() { a.window.QuitAndStop() }

// Notify shows a native notification, a click on which leads to the terminal.
func (a *App) Notify(title, body, terminal string) error {
	return a.window.Notify(window.Notification{Title: noNUL(title), Body: noNUL(body), Terminal: terminal})
}

// noNUL drops the one character that native strings cannot hold.
func noNUL(text string) string { return strings.ReplaceAll(text, "\x00", "") }
