package window

import (
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestTheWindowsOwnEntriesShowThePagesKeys(t *testing.T) {
	menus := new(Window).menus([]MenuItem{{ID: "window.quit", Key: "F1"}, {ID: "window.quit_and_stop", Key: "F2"}})
	if len(menus) != 1 || menus[0].Title != "File" {
		t.Fatalf("the menus are %+v", menus)
	}
	shown := map[string]string{}
	for _, entry := range menus[0].Entries {
		shown[entry.Label] = entry.Key
	}
	if shown[stopAll+"…"] != "F2" || shown["Quit"] != "F1" && runtime.GOOS != "darwin" {
		t.Errorf("the keys are %q", shown)
	}
}

func TestMenusFollowTheCommandTable(t *testing.T) {
	var ran, got []string
	for _, m := range arrange([]MenuItem{
		{ID: "new", Label: "New", Menu: "File", Key: "Cmd+T"},
		{ID: "zoom", Label: "Zoom", Menu: "View", Group: "size"},
		{ID: "close", Label: "Close", Menu: "File"},
		{ID: "export", Label: "Export", Menu: "File", Group: "help"},
	}, func(id string) { ran = append(ran, id) }) {
		for _, e := range m.Entries {
			got = append(got, strings.TrimSpace(m.Title+": "+e.Label+" "+e.Key))
			if e.Run != nil {
				e.Run()
			}
		}
	}
	if want := []string{"File: New Cmd+T", "File: Close", "File:", "File: Export", "View: Zoom"}; !slices.Equal(got, want) {
		t.Errorf("entries = %q, want %q", got, want)
	}
	if want := []string{"new", "close", "export", "zoom"}; !slices.Equal(ran, want) {
		t.Errorf("ran %q, want %q", ran, want)
	}
}

func TestAMacsMenusLeaveKeysToProgramsAndTextFields(t *testing.T) {
	for key, want := range map[string]bool{"Cmd+T": true, "Shift+Cmd+A": true, "Cmd+Z": false, "Cmd+A": false, "Ctrl+Tab": false, "": false} {
		if BoundOnMac(key) != want {
			t.Errorf("%q is bound: %v", key, !want)
		}
	}
}
