package host_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/internal/testkit/berthtest"
)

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
