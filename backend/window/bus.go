//go:build linux && cgo && (desktop || dev)

package window

import "github.com/godbus/dbus/v5"

// listen joins the desktop's bus, if there is one, for some kinds of signal.
func listen(iface string, members ...string) (*dbus.Conn, <-chan *dbus.Signal, error) {
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, nil, err
	}
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	for _, member := range members {
		if err == nil {
			err = bus.AddMatchSignal(dbus.WithMatchInterface(iface), dbus.WithMatchMember(member))
		}
	}
	if err != nil {
		_ = bus.Close()
		return nil, nil, err
	}
	signals := make(chan *dbus.Signal, 8)
	bus.Signal(signals)
	return bus, signals, nil
}

// followColorScheme reports the desktop's dark style, which GTK 3 predates, for as long as the bus lasts.
func followColorScheme(set func(dark bool)) {
	const (
		settings    = "org.freedesktop.portal.Settings"
		space, key  = "org.freedesktop.appearance", "color-scheme"
		prefersDark = 1
	)
	bus, signals, err := listen(settings, "SettingChanged")
	if err != nil {
		return
	}
	portal := bus.Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
	var scheme uint32
	// No preference leaves the matter to the user's GTK settings.
	if portal.Call(settings+".Read", 0, space, key).Store(&scheme) == nil && scheme != 0 {
		set(scheme == prefersDark)
	}
	for signal := range signals {
		var changedSpace, changedKey string
		if dbus.Store(signal.Body, &changedSpace, &changedKey, &scheme) == nil && changedSpace == space && changedKey == key {
			set(scheme == prefersDark)
		}
	}
}
