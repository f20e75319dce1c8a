package host_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

func saveFile(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}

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

func TestAClickedScriptIsShownAndNeverRun(t *testing.T) {
	berthtest.NeedUnix(t)
	dir := t.TempDir()
	editor, script := filepath.Join(dir, "editor"), filepath.Join(dir, "-x $(touch ran).sh")
	saveFile(t, editor, "#!/bin/sh\nprintf '<%s>' \"$@\" | tee \"$0.args\"\n", 0o755)
	saveFile(t, script, "#!/bin/sh\ntouch '"+dir+"/ran'\n", 0o755)
	b := berthtest.Start(t, "[editor]\ncommand = '"+editor+" +{line} {file}'\n")
	id := berthtest.Do(t, b.Client, api.OpNew, api.NewRequest{Cwd: dir, Command: []string{"cat"}}).ID
	click := api.OpenFileRequest{Terminal: id, Path: filepath.Base(script), Line: 2}

	opened := berthtest.Do(t, b.Client, api.OpOpenFile, click)
	berthtest.Eventually(t, "the editor has the file", func() bool {
		args, _ := os.ReadFile(editor + ".args")
		return string(args) == "<+2><"+opened.Path+">"
	})
	berthtest.Do(t, b.Client, api.OpSetSettings, api.SetSettingsRequest{Values: map[string]json.RawMessage{"editor.in_terminal": []byte("true")}})
	berthtest.WaitText(t, b.Client, berthtest.Do(t, b.Client, api.OpOpenFile, click).Terminal, "<+2><")
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || filepath.Base(opened.Path) != click.Path {
		t.Errorf("opened %q, and the script ran: %v", opened.Path, err == nil)
	}
	click.Path = "missing.go"
	if _, err := berthtest.Try(b.Client, api.OpOpenFile, click); api.CodeOf(err) != api.CodeNotFound {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAFolderIsCompletedAsItWasTyped(t *testing.T) {
	b, dir := berthtest.Start(t, ""), t.TempDir()+string(filepath.Separator)
	for _, name := range []string{"Shop", "shed", ".hidden"} {
		if err := os.Mkdir(dir+name, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	saveFile(t, dir+"shopping.txt", "", 0o600)
	for typed, want := range map[string]string{dir: "Shop shed", dir + "sho": "Shop", dir + ".h": ".hidden", dir + "x/": "", "sh": ""} {
		got, err := b.Host.Files.CompleteFolder(context.Background(), api.FolderRef{Folder: typed})
		if err != nil || strings.ReplaceAll(strings.Join(got, " "), dir, "") != want {
			t.Errorf("%q gave %q, %v", typed, got, err)
		}
	}
}
