package window_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
)

// notificationServer passes on the title and body of each notification.
type notificationServer chan [2]string

func (notificationServer) GetCapabilities() ([]string, *dbus.Error) {
	return []string{"actions", "body", "body-markup"}, nil
}

func (s notificationServer) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	s <- [2]string{title, body}
	return 7, nil
}

func TestNotificationLeadsToItsTerminal(t *testing.T) {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip("this test needs dbus-daemon, which `make test` installs")
	}
	r := newRig(t, "")
	// A bus of its own that starts no services.
	config := filepath.Join(r.dir, "bus.conf")
	r.write(config, `<busconfig><listen>unix:path=`+filepath.Join(r.dir, "bus")+`</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`)
	bus, err := dbus.Connect(r.serve("dbus-daemon", "--config-file", config, "--print-address"))
	r.must(err)
	defer bus.Close()
	server := make(notificationServer, 16)
	r.must(bus.Export(server, notificationsPath, notifications))
	_, err = bus.RequestName(notifications, 0)
	r.must(err)

	r.open()
	id := r.focused("Berth")
	other := r.berth("new", "--name", "<b>other")
	r.run("xdotool", "windowminimize", "--sync", id)
	r.berth("state", "waiting", "--from", other)
	select {
	case n := <-server:
		if !strings.Contains(n[0]+n[1], "other") || strings.Contains(n[1], "<") {
			t.Errorf("the notification is %q", n)
		}
	case <-time.After(patience):
		t.Fatal("no notification came")
	}
	r.until("the count in the title", func() bool { return strings.Contains(r.run("xdotool", "getwindowname", id), "1") })

	r.until("a click to raise the window", func() bool {
		r.must(bus.Emit(notificationsPath, notifications+".ActionInvoked", uint32(7), "default"))
		front, _ := r.try("xdotool", "getactivewindow")
		return front == id
	})
	r.works(other)
	if len(server) != 0 {
		t.Errorf("%d more notifications came", len(server))
	}
}
