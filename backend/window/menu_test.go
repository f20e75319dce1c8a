package window

import (
	"runtime"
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
