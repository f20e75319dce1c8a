package host_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestBrokenSettingsLeaveTheLastGoodInForceAcrossARestart(t *testing.T) {
	r := newRig(t, "")
	id := bt.Script(t, r.Client, "cat").ID
	limit := func() int { return r.show(id).Budgets.View.Max }
	notice := func() string { return r.notice(api.NoticeConfig).Text }

	saveFile(t, r.Home.Config, "[recovery.view]\nmax = 7\n", 0o600)
	bt.Eventually(t, "the edit applies", func() bool { return limit() == 7 })
	saveFile(t, r.Home.Config+".new", "[recovery.view]\nmax = 9\nwindow = 5\n", 0o600)
	if err := os.Rename(r.Home.Config+".new", r.Home.Config); err != nil {
		t.Fatal(err)
	}
	bt.Eventually(t, "the mistake is named", func() bool { return strings.Contains(notice(), "line 3: recovery.view.window") })
	before := limit()
	r.RestartHost()
	if before != 7 || limit() != 7 || notice() == "" {
		t.Errorf("max was %d, then %d, with the notice %q", before, limit(), notice())
	}
	saveFile(t, r.Home.Config, "[recovery.view]\nmax = 9\n", 0o600)
	bt.Eventually(t, "the mended file applies", func() bool { return limit() == 9 && notice() == "" })
}

func TestNoCallLoosensALimitThroughTheSettings(t *testing.T) {
	r := newRig(t, "# mine\n")
	set := func(key, value string) api.SetSettingsRequest {
		return api.SetSettingsRequest{Values: map[string]json.RawMessage{key: json.RawMessage(value)}}
	}
	for _, c := range []struct {
		key, value string
		want       api.Code
	}{
		{"recovery.view.window", `"1ms"`, api.CodeForbidden},
		{"recovery.view.max", `null`, api.CodeForbidden},
		{"journal.max_events", `1`, api.CodeForbidden},
		{"appearance.font_size", `12.5`, api.CodeInvalid},
		{"appearance", `{"theme":"dark"}`, api.CodeInvalid},
		{"terminal.shell", `"no-such-shell"`, api.CodeInvalid},
	} {
		if _, err := bt.Try(r.Client, api.OpSetSettings, set(c.key, c.value)); api.CodeOf(err) != c.want {
			t.Errorf("%s = %s gave %v", c.key, c.value, err)
		}
	}
	if _, err := bt.Try(r.As(0), api.OpSetSettings, set("appearance.font_size", "20")); api.CodeOf(err) != api.CodeForbidden {
		t.Errorf("a program's token gave %v", err)
	}
	settings := bt.Do(t, r.Client, api.OpSetSettings, set("appearance.font_size", "15"))
	if text, _ := os.ReadFile(r.Home.Config); settings.Appearance.FontSize != 15 || string(text) != "# mine\n\n[appearance]\nfont_size = 15\n" {
		t.Errorf("size %d, from %q", settings.Appearance.FontSize, text)
	}
}
