package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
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

// toolkit is Wails as a window.Toolkit. On Linux, package window has its own menus, questions and
// notifications.
type toolkit struct {
	ctx       context.Context
	canNotify bool
}

func (t *toolkit) Emit(event, value string) { wails.EventsEmit(t.ctx, event, value) }

func (t *toolkit) Minimised() bool { return wails.WindowIsMinimised(t.ctx) }

func (t *toolkit) Close() { wails.Quit(t.ctx) }

func (t *toolkit) Raise() {
	if t.Minimised() { // Otherwise Windows would undo a maximise.
		wails.WindowUnminimise(t.ctx)
	}
	wails.Show(t.ctx)
	wails.WindowShow(t.ctx)
}

func (t *toolkit) SetDark(dark bool) {
	c := background(dark)
	wails.WindowSetBackgroundColour(t.ctx, c.R, c.G, c.B, c.A)
	if dark {
		wails.WindowSetDarkTheme(t.ctx)
	} else {
		wails.WindowSetLightTheme(t.ctx)
	}
}

func (t *toolkit) SaveFile(title, name string) (string, error) {
	home, _ := os.UserHomeDir()
	if _, err := os.Stat(home); err != nil {
		home = ""
	}
	return wails.SaveFileDialog(t.ctx, wails.SaveDialogOptions{
		Title: title, DefaultDirectory: home, DefaultFilename: name, CanCreateDirectories: true,
		Filters: []wails.FileFilter{{DisplayName: "Zip files", Pattern: "*.zip"}},
	})
}

func (t *toolkit) PickFolder(start string) (string, error) {
	return wails.OpenDirectoryDialog(t.ctx, wails.OpenDialogOptions{
		Title: "Choose a folder", DefaultDirectory: start, CanCreateDirectories: true,
	})
}

func (t *toolkit) Ask(q window.Question) int {
	dialog := wails.MessageDialogOptions{Type: wails.WarningDialog, Title: q.Title, Message: q.Text}
	answers := q.Choices
	if len(q.Choices) > 0 && runtime.GOOS == "windows" { // whose buttons can only be Yes and No
		dialog.Type, answers = wails.QuestionDialog, []string{"Yes"}
		dialog.Message += "\n\n" + strings.TrimSuffix(q.Choices[0], "…") + "?"
	} else {
		dialog.Buttons = append(slices.Clone(q.Choices), q.Dismiss)
		dialog.DefaultButton, dialog.CancelButton = dialog.Buttons[0], q.Dismiss
	}
	answer, err := wails.MessageDialog(t.ctx, dialog)
	if err != nil {
		return -1
	}
	return slices.Index(answers, answer)
}

func (t *toolkit) Notify(n window.Notification, clicked func(terminal string)) error {
	// Set up late, so that macOS asks for permission when there is a use for it.
	if !t.canNotify {
		if err := wails.InitializeNotifications(t.ctx); err != nil {
			return err
		}
		if allowed, err := wails.RequestNotificationAuthorization(t.ctx); err != nil {
			return err
		} else if !allowed {
			return errors.New("the system's settings turn them off for Berth")
		}
		wails.OnNotificationResponse(t.ctx, func(result wails.NotificationResult) {
			if terminal, ok := result.Response.UserInfo["terminal"].(string); ok {
				go clicked(terminal)
			}
		})
		t.canNotify = true
	}
	return wails.SendNotification(t.ctx, wails.NotificationOptions{
		ID:    fmt.Sprint("berth-", time.Now().UnixNano()),
		Title: n.Title,
		Body:  n.Body,
		Data:  map[string]any{"terminal": n.Terminal},
	})
}

func (t *toolkit) SetMenus(menus []window.Menu) {
	bar := menu.NewMenu()
	mac := runtime.GOOS == "darwin"
	if mac {
		bar.Append(menu.AppMenu())
	}
	for i, m := range menus {
		// On macOS the standard Edit menu is what makes Cmd+C and Cmd+V work, and it takes no more entries.
		if mac && m.Title == "Edit" {
			m.Title = "Text"
		}
		entries := bar.AddSubmenu(m.Title)
		for _, e := range m.Entries {
			click := func(*menu.CallbackData) { go e.Run() }
			switch {
			case e.Run == nil:
				entries.AddSeparator()
			case mac:
				entries.AddText(e.Label, macKey(e.Key), click)
			default: // Windows shows what follows a tab as the shortcut, without binding it.
				entries.AddText(strings.ReplaceAll(e.Label, "&", "&&")+"\t"+e.Key, nil, click)
			}
		}
		if mac && i == 0 {
			bar.Append(menu.EditMenu())
		}
	}
	if mac {
		bar.Append(menu.WindowMenu())
	}
	wails.MenuSetApplicationMenu(t.ctx, bar)
}

// macKey binds a shortcut, which is the only way for macOS to show it.
func macKey(key string) *keys.Accelerator {
	if !window.BoundOnMac(key) {
		return nil
	}
	accelerator, _ := keys.Parse(strings.NewReplacer("Cmd+", "cmdorctrl+", "Alt+", "optionoralt+").Replace(key))
	return accelerator // nil if macOS has no name for the key
}
