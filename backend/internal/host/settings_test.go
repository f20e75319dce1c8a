package host_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

func configNotice(t *testing.T, b *berthtest.Berth) string {
	for _, n := range berthtest.Do(t, b.Client, api.OpStatus, api.None{}).Notices {
		if n.Kind == api.NoticeConfig {
			return n.Text
		}
	}
	return ""
}

func TestBrokenSettingsLeaveTheLastGoodInForceAcrossARestart(t *testing.T) {
	b := berthtest.Start(t, "")
	id := berthtest.Script(t, b.Client, "cat").ID
	limit := func() int { return berthtest.Do(t, b.Client, api.OpShow, api.Ref{Terminal: id}).Budgets.View.Max }

	saveFile(t, b.Home.Config, "[recovery.view]\nmax = 7\n", 0o600)
	berthtest.Eventually(t, "the edit applies", func() bool { return limit() == 7 })
	saveFile(t, b.Home.Config+".new", "[recovery.view]\nmax = 9\nwindow = 5\n", 0o600)
	if err := os.Rename(b.Home.Config+".new", b.Home.Config); err != nil {
		t.Fatal(err)
	}
	berthtest.Eventually(t, "the mistake is named", func() bool { return strings.Contains(configNotice(t, b), "line 3: recovery.view.window") })
	before := limit()
	b.RestartHost()
	if before != 7 || limit() != 7 || configNotice(t, b) == "" {
		t.Errorf("max was %d, then %d, with the notice %q", before, limit(), configNotice(t, b))
	}
	saveFile(t, b.Home.Config, "[recovery.view]\nmax = 9\n", 0o600)
	berthtest.Eventually(t, "the mended file applies", func() bool { return limit() == 9 && configNotice(t, b) == "" })
}

func TestNoCallLoosensALimitThroughTheSettings(t *testing.T) {
	b := berthtest.Start(t, "# mine\n")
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
		if _, err := berthtest.Try(b.Client, api.OpSetSettings, set(c.key, c.value)); api.CodeOf(err) != c.want {
			t.Errorf("%s = %s gave %v", c.key, c.value, err)
		}
	}
	if _, err := berthtest.Try(b.As(0), api.OpSetSettings, set("appearance.font_size", "20")); api.CodeOf(err) != api.CodeForbidden {
		t.Errorf("a program's token gave %v", err)
	}
	settings := berthtest.Do(t, b.Client, api.OpSetSettings, set("appearance.font_size", "15"))
	if text, _ := os.ReadFile(b.Home.Config); settings.Appearance.FontSize != 15 || string(text) != "# mine\n\n[appearance]\nfont_size = 15\n" {
		t.Errorf("size %d, from %q", settings.Appearance.FontSize, text)
	}
}
