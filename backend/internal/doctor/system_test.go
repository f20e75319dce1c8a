package doctor

import (
	"strings"
	"testing"

	"berth/backend/api"
)

func TestWhatOtherSystemsGetWrongIsExplained(t *testing.T) {
	old := api.HostStatus{KeeperPID: 1, KeeperVersion: "older"}
	for name, c := range map[string]struct {
		Check
		status Status
		says   string
	}{
		"an old keeper on macOS":    {keeper(old, "darwin"), Warning, "Operation not permitted"},
		"a disk image":              {command("/Volumes/Berth 1/Berth.app/Contents/MacOS/berth"), Warning, "Applications"},
		"a download":                {command("/private/var/folders/x/y/T/AppTranslocation/0A-1B/d/Berth.app/Contents/MacOS/berth"), Warning, "Applications"},
		"few terminals":             {pseudoTerminals(511), OK, "511"},
		"Windows 10":                {pseudoConsole(19045, `C:\conpty.dll`, false), Warning, `C:\conpty.dll`},
		"Windows 10 with a new one": {pseudoConsole(19045, `C:\conpty.dll`, true), OK, `C:\conpty.dll`},
		"Windows 11":                {pseudoConsole(22631, `C:\conpty.dll`, false), OK, "Windows"},
	} {
		if c.Status != c.status || !strings.Contains(c.Detail+c.Remedy, c.says) {
			t.Errorf("%s: %+v", name, c.Check)
		}
	}
	if c := command("/Volumes/Work/Applications/Berth.app/Contents/MacOS/berth"); strings.Contains(c.Detail, "goes away") {
		t.Errorf("a second disk: %+v", c)
	}
}
