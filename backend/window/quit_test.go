package window

import (
	"strings"
	"testing"
)

func TestQuittingNeverPromisesToStopOtherMachines(t *testing.T) {
	for _, live := range []work{
		{}, {known: true}, {known: true, terminals: 2},
		{machines: true}, {known: true, machines: true}, {known: true, terminals: 2, machines: true},
	} {
		stop, needed := live.beforeStop()
		if needed == (live == work{known: true}) {
			t.Errorf("%+v: asking before a stop is %v", live, needed)
		}
		for _, text := range []string{stop.Text, live.beforeQuit().Text} {
			if strings.Contains(text, othersGoOn) != live.machines || live.machines && strings.Contains(text, "everything") {
				t.Errorf("%+v: it says %q", live, text)
			}
		}
	}
}
