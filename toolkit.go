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

	"berth/backend/window"
)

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
