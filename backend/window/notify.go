//go:build linux && cgo && (desktop || dev)

package window

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
	// Servers may keep a notification for ever, so only the newest so many can be clicked.
	maxClickable = 256
)

// notifier speaks to the desktop's notification server. The toolkit's own takes a dismissal for a
// click, which would raise the window whenever the user waves one away.
type notifier struct {
	bus *dbus.Conn

	mu    sync.Mutex
	shown []shownNotification
}

type shownNotification struct {
	id       uint32
	terminal string
}

func (n *notifier) show(note Notification, clicked func(terminal, token string)) error {
	if n.bus == nil || !n.bus.Connected() {
		if err := n.connect(clicked); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	server := n.bus.Object(notifications, notificationsPath)
	var can []string
	if err := server.CallWithContext(ctx, notifications+".GetCapabilities", 0).Store(&can); err != nil {
		return err
	}
	if slices.Contains(can, "body-markup") {
		note.Body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(note.Body)
	}
	var id uint32
	if err := server.CallWithContext(ctx, notifications+".Notify", 0,
		"Berth", uint32(0), "berth-desktop", note.Title, note.Body, []string{"default", "Show"},
		map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("berth-desktop")}, int32(-1),
	).Store(&id); err != nil {
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.shown = slices.Insert(n.shown[:min(len(n.shown), maxClickable-1)], 0, shownNotification{id, note.Terminal})
	return nil
}

func (n *notifier) connect(clicked func(terminal, token string)) error {
	bus, signals, err := listen(notifications, "ActivationToken", "ActionInvoked")
	if err != nil {
		return err
	}
	n.bus = bus
	go func() { // ends with the connection
		var token string // which a server sends just before the click
		for signal := range signals {
			terminal, ours := n.terminalOf(signal)
			switch {
			case !ours:
			case signal.Name == notifications+".ActivationToken":
				token, _ = signal.Body[len(signal.Body)-1].(string)
			default:
				clicked(terminal, token)
				token = ""
			}
		}
	}()
	return nil
}

func (n *notifier) terminalOf(signal *dbus.Signal) (string, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range n.shown {
		if len(signal.Body) > 0 && signal.Body[0] == s.id {
			return s.terminal, true
		}
	}
	return "", false
}
