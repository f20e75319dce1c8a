package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"berth/backend/internal/doctor"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestTheDoctorNamesEachProfileThatCannotRun(t *testing.T) {
	b := bt.Install(t, "[agents.typo]\ncomand = ['x']\n[agents.orphan]\nextends = 'nope'\n[agents.absent]\ncommand = ['~/bin/nothere']\n")
	var checks []doctor.Check
	if err := json.Unmarshal([]byte(b.Run("doctor", "--json").Stdout), &checks); err != nil {
		t.Fatal(err)
	}
	var warnings string
	for _, c := range checks {
		if c.Status == doctor.Warning {
			warnings += c.Name + ": " + c.Detail + "\n"
		}
	}
	for _, want := range []string{`"typo" is left out`, `"orphan" is left out`, "absent: cannot start"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning says %s:\n%s", want, warnings)
		}
	}
}
