//go:build linux && cgo && (desktop || dev)

package window

/*
#cgo pkg-config: gtk+-3.0
#cgo !webkit2_41 pkg-config: webkit2gtk-4.0
#cgo webkit2_41 pkg-config: webkit2gtk-4.1
#include "gtk.h"
*/
import "C"

import (
	"os"
	"runtime/cgo"
	"unsafe"
)

// gtk does on Linux what the toolkit cannot: it revives a renderer, changes the menu bar of an open
// window, names a dialog's buttons, and takes the focus. Only GTK's thread touches actions.
type gtk struct {
	Toolkit
	lost    chan<- struct{}
	actions []cgo.Handle // of the menu bar's entries
	notices notifier
}

// usersBackend is read before the toolkit sets its own.
var usersBackend = os.Getenv("GDK_BACKEND")

// prepare keeps the toolkit from insisting on X11, as it does unless the session says what it is.
func prepare() {
	if usersBackend == "" && os.Getenv("WAYLAND_DISPLAY") != "" && os.Getenv("DISPLAY") == "" {
		_ = os.Setenv("GDK_BACKEND", "wayland")
	}
}

func adapt(toolkit Toolkit, lost chan<- struct{}) Toolkit {
	g := &gtk{Toolkit: toolkit, lost: lost}
	ended := cgo.NewHandle(func() { // lives as long as the process
		select {
		case g.lost <- struct{}{}:
		default:
		}
	})
	onMain(func() { C.berth_adopt(C.uintptr_t(ended)) })
	go followColorScheme(func(dark bool) { onMain(func() { C.berth_set_system_dark(C.bool(dark)) }) })

	// What belongs to this launch must not reach a host that it starts, and through that every terminal.
	for _, name := range []string{"DESKTOP_STARTUP_ID", "XDG_ACTIVATION_TOKEN", "GIO_LAUNCHED_DESKTOP_FILE", "GIO_LAUNCHED_DESKTOP_FILE_PID"} {
		_ = os.Unsetenv(name)
	}
	if usersBackend == "" {
		_ = os.Unsetenv("GDK_BACKEND")
	}
	return g
}

//export berthCall
func berthCall(handle C.uintptr_t) { cgo.Handle(handle).Value().(func())() }

// onMain runs f on GTK's thread, and waits for it.
func onMain(f func()) {
	done := make(chan struct{})
	handle := cgo.NewHandle(func() {
		defer close(done)
		f()
	})
	defer handle.Delete()
	C.berth_post(C.uintptr_t(handle))
	<-done
}

// cStrings are C copies of text, freed together.
type cStrings []*C.char

func (c *cStrings) of(text string) *C.char {
	*c = append(*c, C.CString(text))
	return (*c)[len(*c)-1]
}

func (c *cStrings) free() {
	for _, s := range *c {
		C.free(unsafe.Pointer(s))
	}
}

func (g *gtk) revive() { onMain(func() { C.berth_revive() }) }

func (g *gtk) Raise() { onMain(func() { C.berth_raise() }) }

func (g *gtk) activate(token string) {
	var text cStrings
	defer text.free()
	onMain(func() { C.berth_activate(text.of(token)) })
}

func (g *gtk) Notify(n Notification, clicked func(string)) error {
	return g.notices.show(n, func(terminal, token string) {
		g.activate(token)
		clicked(terminal)
	})
}

func (g *gtk) SetDark(dark bool) {
	g.Toolkit.SetDark(dark)
	onMain(func() { C.berth_set_dark(C.bool(dark)) })
}

func (g *gtk) Close() {
	onMain(func() { C.berth_close_dialogs() })
	g.Toolkit.Close()
}

func (g *gtk) SetMenus(menus []Menu) {
	onMain(func() {
		var text cStrings
		defer text.free()
		C.berth_menus_clear()
		for _, action := range g.actions {
			action.Delete()
		}
		g.actions = nil
		for _, m := range menus {
			menu := C.berth_menu_add(text.of(m.Title))
			for _, e := range m.Entries {
				if e.Run == nil {
					C.berth_menu_separate(menu)
					continue
				}
				action := cgo.NewHandle(func() { go e.Run() })
				g.actions = append(g.actions, action)
				C.berth_menu_entry(menu, text.of(e.Label), text.of(e.Key), C.uintptr_t(action))
			}
		}
	})
}

func (g *gtk) Ask(q Question) (choice int) {
	onMain(func() {
		var text cStrings
		defer text.free()
		dialog := C.berth_dialog(text.of(q.Title), text.of(q.Text), text.of(q.Dismiss))
		for i := len(q.Choices) - 1; i >= 0; i-- { // GTK's default is the rightmost
			C.berth_dialog_choice(dialog, text.of(q.Choices[i]), C.int(i))
		}
		choice = max(int(C.berth_dialog_run(dialog)), -1)
	})
	return choice
}
