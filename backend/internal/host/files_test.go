package host_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestPastedImagesAreSavedWithinBounds(t *testing.T) {
	r := newRig(t, "")
	const png = "\x89PNG\r\n\x1a\n"
	kept := func() int { return r.size("pasted_images") }
	for want, data := range map[string]string{"not a PNG": "#!/bin/sh", "10 MiB": png + strings.Repeat("x", api.MaxPasteBytes)} {
		if _, err := bt.Try(r.Client, api.OpSavePaste, api.Paste{Data: []byte(data)}); err == nil || !strings.Contains(err.Error(), want) || kept() != 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	var paths []string
	for i := range 55 {
		image := fmt.Sprint(png, i)
		path := bt.Do(t, r.Client, api.OpSavePaste, api.Paste{Data: []byte(image)}).Path
		if data, _ := os.ReadFile(path); string(data) != image || !strings.HasSuffix(path, ".png") {
			t.Fatalf("%s holds %q", path, data)
		}
		paths = append(paths, path)
		r.Clock.Advance(time.Minute)
	}
	if _, err := os.Stat(paths[4]); err == nil || kept() != 50 {
		t.Errorf("%d are kept, and of the fifth: %v", kept(), err)
	}
	r.RestartHost()
	r.Clock.Advance(7 * 24 * time.Hour)
	bt.Eventually(t, "the images have expired", func() bool { return kept() == 0 })
}

func TestAClickedScriptIsShownAndNeverRun(t *testing.T) {
	bt.NeedUnix(t)
	dir := t.TempDir()
	editor, script := filepath.Join(dir, "editor"), filepath.Join(dir, "-x $(touch ran).sh")
	saveFile(t, editor, "#!/bin/sh\nprintf '<%s>' \"$@\" | tee \"$0.args\"\n", 0o755)
	saveFile(t, script, "#!/bin/sh\ntouch '"+dir+"/ran'\n", 0o755)
	r := newRig(t, "[editor]\ncommand = '"+editor+" +{line} {file}'\n")
	id := bt.Do(t, r.Client, api.OpNew, api.NewRequest{Cwd: dir, Command: []string{"cat"}}).ID
	click := api.OpenFileRequest{Terminal: id, Path: filepath.Base(script), Line: 2}

	opened := bt.Do(t, r.Client, api.OpOpenFile, click)
	bt.Eventually(t, "the editor has the file", func() bool {
		args, _ := os.ReadFile(editor + ".args")
		return string(args) == "<+2><"+opened.Path+">"
	})
	bt.Do(t, r.Client, api.OpSetSettings, api.SetSettingsRequest{Values: map[string]json.RawMessage{"editor.in_terminal": []byte("true")}})
	bt.WaitText(t, r.Client, bt.Do(t, r.Client, api.OpOpenFile, click).Terminal, "<+2><")
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil || filepath.Base(opened.Path) != click.Path {
		t.Errorf("opened %q, and the script ran: %v", opened.Path, err == nil)
	}
	click.Path = "missing.go"
	if _, err := bt.Try(r.Client, api.OpOpenFile, click); api.CodeOf(err) != api.CodeNotFound {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAFolderIsCompletedAsItWasTyped(t *testing.T) {
	r, dir := newRig(t, ""), t.TempDir()+string(filepath.Separator)
	for _, name := range []string{"Shop", "shed", ".hidden"} {
		if err := os.Mkdir(dir+name, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	saveFile(t, dir+"shopping.txt", "", 0o600)
	for typed, want := range map[string]string{dir: "Shop shed", dir + "sho": "Shop", dir + ".h": ".hidden", dir + "x/": "", "sh": ""} {
		got, err := r.Host.Files.CompleteFolder(context.Background(), api.FolderRef{Folder: typed})
		if err != nil || strings.ReplaceAll(strings.Join(got, " "), dir, "") != want {
			t.Errorf("%q gave %q, %v", typed, got, err)
		}
	}
}
