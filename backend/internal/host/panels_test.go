package host_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

func TestPageErrorsAreCountedAndBounded(t *testing.T) {
	b := berthtest.Start(t, "")
	fail := func(line int) {
		message := "bad\n    at quoted (http://127.0.0.1:1/assets/quoted.js:1:1)" + strings.Repeat("\né", 1000)
		berthtest.Do(t, b.Client, api.OpPageError, api.PageError{
			Name: "TypeError", Message: message,
			Stack: fmt.Sprintf("TypeError: %s\n    at draw (http://127.0.0.1:1/assets/index.js:%d:2)", message, line),
		})
	}
	crashes := func() (entries []api.Entry, count int) {
		for _, e := range berthtest.Do(t, b.Client, api.OpJournal, api.JournalRequest{}) {
			if e.Kind == api.KindCrash {
				entries, count = append(entries, e), count+e.Count
			}
		}
		return entries, count
	}
	for i := range 100 {
		fail(1)
		fail(i + 2)
	}
	entries, count := crashes()
	if len(entries) != 21 || count != 200 {
		t.Fatalf("%d entries stand for %d errors", len(entries), count)
	}
	if e := entries[0]; e.Count != 100 || e.Detail.Part != "page" || e.Detail.Cause != "TypeError" ||
		e.Detail.Stack != "draw @ index.js:1:2" || len(e.Detail.Message) > 500 {
		t.Errorf("the first is %+v", e)
	}
	b.Clock.Advance(time.Hour)
	fail(777)
	if entries, _ = crashes(); entries[len(entries)-1].Detail.Stack != "draw @ index.js:777:2" {
		t.Errorf("an hour later, a new error has no stack: %+v", entries[len(entries)-1])
	}
}

func TestPastedImagesAreSavedWithinBounds(t *testing.T) {
	b := berthtest.Start(t, "")
	const png = "\x89PNG\r\n\x1a\n"
	kept := func() int {
		return berthtest.Do(t, b.Client, api.OpStatus, api.None{}).Collections["pasted_images"].Size
	}
	for want, data := range map[string]string{"not a PNG": "#!/bin/sh", "10 MiB": png + strings.Repeat("x", api.MaxPasteBytes)} {
		if _, err := berthtest.Try(b.Client, api.OpSavePaste, api.Paste{Data: []byte(data)}); err == nil || !strings.Contains(err.Error(), want) || kept() != 0 {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	var paths []string
	for i := range 55 {
		image := fmt.Sprint(png, i)
		path := berthtest.Do(t, b.Client, api.OpSavePaste, api.Paste{Data: []byte(image)}).Path
		if data, _ := os.ReadFile(path); string(data) != image || !strings.HasSuffix(path, ".png") {
			t.Fatalf("%s holds %q", path, data)
		}
		paths = append(paths, path)
		b.Clock.Advance(time.Minute)
	}
	if _, err := os.Stat(paths[4]); err == nil || kept() != 50 {
		t.Errorf("%d are kept, and of the fifth: %v", kept(), err)
	}
	b.RestartHost()
	b.Clock.Advance(7 * 24 * time.Hour)
	berthtest.Eventually(t, "the images have expired", func() bool { return kept() == 0 })
}

func TestSearchFindsLinesAsReadNumbersThem(t *testing.T) {
	b := berthtest.Start(t, "")
	start := func(script string) string {
		id := berthtest.Script(t, b.Client, script+"; echo ready; cat").ID
		berthtest.WaitText(t, b.Client, id, "ready")
		return id
	}
	// The second match straddles a soft wrap at 120 columns.
	first := start(`echo '🚀 a.b'; seq 500; printf '%0119da.b\n' 0; echo A.B; echo axb`)
	second := start(`printf 'a\033[31m.b\n'`)
	berthtest.Do(t, b.Client, api.OpClose, api.CloseRequest{Terminal: start("echo a.b"), Undoable: true})

	search := func(r api.SearchRequest, more bool, want ...string) {
		t.Helper()
		found := berthtest.Do(t, b.Client, api.OpSearch, r)
		var got []string
		for _, m := range found.Matches {
			got = append(got, fmt.Sprintf("%s:%d:%d-%d", m.Terminal, m.Line, m.Start, m.End))
			all := berthtest.Do(t, b.Client, api.OpRead, api.ReadRequest{Terminal: m.Terminal, All: true}).Text
			if line := strings.Split(all, "\n")[m.Line-1]; line != m.Text {
				t.Errorf("line %d is %q, not %q", m.Line, line, m.Text)
			}
		}
		if !slices.Equal(got, want) || found.More != more {
			t.Errorf("%+v: got %v, more %v; want %v", r, got, found.More, want)
		}
	}
	search(api.SearchRequest{Text: "a.b"}, false, first+":1:3-6", first+":502:119-122", second+":1:0-3")
	search(api.SearchRequest{Text: "a.b", IgnoreCase: true, Newest: 1}, true, first+":503:0-3", second+":1:0-3")
	search(api.SearchRequest{Text: "^a.b$", Regex: true}, false, first+":504:0-3", second+":1:0-3")
	search(api.SearchRequest{Text: "absent"}, false)
	b.Reboot()
	search(api.SearchRequest{Text: "axb"}, false, first+":504:0-3")

	for _, r := range []api.SearchRequest{{}, {Text: "(", Regex: true}, {Text: strings.Repeat("x", api.MaxSearchBytes+1)}} {
		if _, err := berthtest.Try(b.Client, api.OpSearch, r); api.CodeOf(err) != api.CodeInvalid {
			t.Errorf("%.20q: %v", r.Text, err)
		}
	}
}

func TestSearchStopsAtItsBoundAndSaysSo(t *testing.T) {
	b := berthtest.Start(t, "[terminal]\nscrollback = 60000\n")
	for range 3 {
		berthtest.WaitText(t, b.Client, berthtest.Script(t, b.Client, "yes x | head -n 55000; echo ready; cat").ID, "ready")
	}
	found := berthtest.Do(t, b.Client, api.OpSearch, api.SearchRequest{Text: "x"})
	if n := len(found.Matches); n != api.MaxSearchMatches || !found.More || found.Matches[n-1].Line != n-55000 {
		t.Errorf("%d matches, more %v", n, found.More)
	}
}

func TestTilesSendOnlyChangedScreens(t *testing.T) {
	b := berthtest.Start(t, "")
	id := berthtest.Script(t, b.Client, `stty -echo; seq 20; printf '\033[35Hstatus'; cat`).ID
	berthtest.WaitText(t, b.Client, id, "status")
	tiles := func(stamp string) []api.Tile {
		return berthtest.Do(t, b.Client, api.OpTiles, api.TilesRequest{Terminals: map[string]string{id: stamp, "99": ""}})
	}
	got := tiles("")
	if len(got) != 1 || strings.Join(got[0].Rows, ",") != "11,12,13,14,15,16,17,18,19,20,,status" {
		t.Fatalf("got %v", got)
	}
	if again := tiles(got[0].Stamp); len(again) != 0 {
		t.Errorf("an unchanged screen came again: %v", again)
	}
	berthtest.Do(t, b.Client, api.OpSend, api.SendRequest{Terminal: id, Text: ": new", Enter: true})
	berthtest.WaitText(t, b.Client, id, "new")
	if changed := tiles(got[0].Stamp); len(changed) != 1 || changed[0].Rows[11] != "status: new" {
		t.Errorf("got %v", changed)
	}
}
