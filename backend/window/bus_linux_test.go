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

// onBus gives the rig a bus that starts no services, and puts one server on it.
func (r *rig) onBus(server any, name string, path dbus.ObjectPath, iface string) *dbus.Conn {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		r.Skip("this test needs dbus-daemon, which `make test` installs")
	}
	config := filepath.Join(r.dir, "bus.conf")
	r.write(config, `<busconfig><listen>unix:path=`+filepath.Join(r.dir, "bus")+`</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`)
	bus, err := dbus.Connect(r.serve("dbus-daemon", "--config-file", config, "--print-address"))
	r.must(err)
	r.Cleanup(func() { _ = bus.Close() })
	r.must(bus.Export(server, path, iface))
	_, err = bus.RequestName(name, 0)
	r.must(err)
	return bus
}

type darkPortal struct{}

// Read wraps its answer twice, as the real portal does.
func (darkPortal) Read(_, _ string) (dbus.Variant, *dbus.Error) {
	return dbus.MakeVariant(dbus.MakeVariant(uint32(1))), nil
}

func TestSystemThemeFollowsTheDesktop(t *testing.T) {
	const (
		settings, path = "org.freedesktop.portal.Settings", "/org/freedesktop/portal/desktop"
		dark, light    = 0x14171c, 0xfdfdfc // the page's backgrounds
	)
	r := newRig(t, "")
	bus := r.onBus(darkPortal{}, "org.freedesktop.portal.Desktop", path, settings)
	r.open()
	r.until("the dark theme", func() bool { return r.shows(dark) && !r.shows(light) })
	r.must(bus.Emit(path, settings+".SettingChanged", "org.freedesktop.appearance", "color-scheme", dbus.MakeVariant(uint32(0))))
	r.until("the light theme", func() bool { return r.shows(light) && !r.shows(dark) })

	// A chosen theme must not become what the page takes for the system's.
	r.write(filepath.Join(r.dir, "config.toml"), "[appearance]\ntheme = \"dark\"\n")
	r.until("the chosen theme", func() bool { return r.shows(dark) && !r.shows(light) })
	r.write(filepath.Join(r.dir, "config.toml"), "[appearance]\ntheme = \"system\"\n")
	r.until("the system's theme again", func() bool { return r.shows(light) && !r.shows(dark) })
}

func TestNotificationLeadsToItsTerminal(t *testing.T) {
	r := newRig(t, "")
	server := make(notificationServer, 16)
	bus := r.onBus(server, notifications, notificationsPath, notifications)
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
