package machines

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// followUntil opens the events as a page does, until the names of the machine's terminals are those.
func (p *pair) followUntil(names ...string) {
	p.t.Helper()
	ctx := p.t.Context()
	e, err := p.Client.Connect(ctx)
	if err != nil {
		p.t.Fatal(err)
	}
	conn, _, err := websocket.Dial(ctx, e.URL+api.EventsPath+"?machines=1&pulse=1&token="+e.Token, nil) //nolint:bodyclose // the library does
	if err != nil {
		p.t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	seen := map[string]string{}
	bt.Eventually(p.t, "the page has "+strings.Join(names, ", "), func() bool {
		var event api.Event
		if err := wsjson.Read(ctx, conn, &event); err != nil {
			p.t.Fatal(err)
		}
		far := event.Machines["far"]
		if far.Full {
			clear(seen)
		}
		for _, t := range far.Terminals {
			seen[t.Name] = t.ID
		}
		return len(seen) == len(names) && !slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(seen[name], "far:") })
	})
}

func TestOnlyItsOwnMachineSaysThatATerminalIsGone(t *testing.T) {
	p := connected(t, "")
	p.Must("--on", "far", "new", "--name", "stays", "cat")
	p.Must("--on", "far", "new", "--name", "goes", "cat")
	p.followUntil("stays", "goes")
	screen := api.LastScreen{Terminal: "far:2", Rows: []api.ScreenRow{{Runs: []api.TextRun{{Text: "last", Cells: 4}}}}}
	bt.Do(t, p.Client, api.OpKeepScreen, screen)

	p.server.Cut()
	p.await(api.LinkUnreachable)
	bt.Do(t, p.there, api.OpClose, api.CloseRequest{Terminal: "goes"})
	p.Must("host", "restart")
	p.followUntil("stays", "goes")
	if last := bt.Do(t, p.Client, api.OpLastScreen, api.LastScreen{Terminal: "far:2"}); len(last.Rows) != 1 {
		t.Errorf("its last screen is %+v", last)
	}
	sightings := func() int { return bt.Do(t, p.Client, api.OpStatus, api.None{}).Collections["sightings"].Size }

	p.server.Mend()
	p.Must("machine", "connect", "far")
	p.followUntil("stays")
	if n := sightings(); n != 1 {
		t.Errorf("%d terminals are stored", n)
	}
	p.Must("machine", "remove", "far")
	if n := sightings(); n != 0 {
		t.Errorf("%d terminals outlive their machine", n)
	}
}

func TestARequestGoesToTheMachineOfItsIDsAndFolders(t *testing.T) {
	p := connected(t, "")
	there := bt.Do(t, p.Client, api.OpNew, api.NewRequest{Cwd: "far:~", Command: []string{"cat"}})
	if there.ID != "far:1" || there.Cwd != "far:"+p.server.Home {
		t.Errorf("it is %s in %s", there.ID, there.Cwd)
	}
	if all := bt.Do(t, p.Client, api.OpList.On("far"), api.None{}); len(all) != 1 || all[0].ID != "far:1" {
		t.Errorf("it lists %+v", all)
	}
	here := p.Must("new", "--name", "far:1", "cat")
	if got := bt.Do(t, p.Client, api.OpShow, api.Ref{Terminal: "far:1"}).ID; got != here {
		t.Errorf("a terminal of that very name lost to %s", got)
	}
	_, err := bt.Try(p.Client, api.OpSendComments, api.SendCommentsRequest{Folder: "far:~", Terminal: here})
	if api.CodeOf(err) != api.CodeInvalid || !strings.Contains(err.Error(), "is not on far") {
		t.Errorf("a request about two machines gave %v", err)
	}
}

func TestAFileIsUploadedWholeUnderItsName(t *testing.T) {
	p := connected(t, "")
	for name, size := range map[string]int{"my notes é.bin": 9 << 20, "empty": 0, "exact": 4 << 20} {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{14}).Read(data)
		path := filepath.Join(t.TempDir(), name)
		p.write(path, string(data))
		copied := bt.Do(t, p.Client, api.OpUpload, api.UploadRequest{Name: "far", Path: path}).Path
		if _, err := os.Stat(copied); err != nil || filepath.Base(copied) != name || !strings.HasPrefix(copied, p.data) || p.read(copied) != string(data) {
			t.Errorf("%s is at %s: %v", name, copied, err)
		}
	}
	if _, err := bt.Try(p.Client, api.OpUpload, api.UploadRequest{Name: "far", Path: t.TempDir()}); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a folder gave %v", err)
	}
	if _, err := bt.Try(p.there, api.OpSavePart, api.FilePart{Key: "k", Name: "../up", Last: true}); api.CodeOf(err) != api.CodeInvalid {
		t.Errorf("a path for a name gave %v", err)
	}
}

func TestAReplyFromAnotherMachineReachesItsSenderOnce(t *testing.T) {
	p := connected(t, "[agents.mine]\ncommand = ['sh', '-c', 'while printf \"> \"; read -r line; do echo \"$line\" >>heard; case $line in berth*) eval \"$line\";; esac; done']\nready = '^>$'\n")
	p.Must("machine", "allow", "far")
	target := p.Must("--on", "far", "new", "cat")
	dir := t.TempDir()
	sender := p.Must("new", "--agent", "mine", "--cwd", dir)
	delegate := func(command string) (m api.Message) {
		t.Helper()
		before := len(bt.Do(t, p.there, api.OpMessages, api.MessagesRequest{}))
		p.Must("send", sender, "--enter", command)
		bt.Eventually(t, "it has arrived", func() bool {
			all := bt.Do(t, p.there, api.OpMessages, api.MessagesRequest{})
			if len(all) > before {
				m = all[before]
			}
			return m.ID != ""
		})
		return m
	}
	errands := func() int { return bt.Do(t, p.Client, api.OpStatus, api.None{}).Collections["errands"].Size }

	waited := delegate("berth delegate far:" + target + " First --wait")
	if !strings.HasSuffix(waited.Abroad, ":"+sender) {
		t.Errorf("it is from %q", waited.Abroad)
	}
	bt.Do(t, p.there, api.OpReply, api.ReplyRequest{From: target, Text: "one done"})
	bt.WaitText(t, p.Client, sender, "one done")

	delegate("berth delegate far:" + target + " Second")
	bt.Eventually(t, "the errand is stored", func() bool { return errands() == 1 })
	p.server.Cut()
	bt.Do(t, p.there, api.OpReply, api.ReplyRequest{From: target, Text: "two done"})
	p.Must("host", "restart")
	p.server.Mend()
	heard := func() string { return p.read(filepath.Join(dir, "heard")) }
	bt.Eventually(t, "the reply is typed", func() bool { return strings.Contains(heard(), "two done") })
	if got := heard(); strings.Count(got, "[Berth reply from terminal "+target+" on far") != 1 || strings.Contains(got, "one done") || errands() != 0 {
		t.Errorf("with %d errands left, it has heard:\n%s", errands(), got)
	}

	delegate("berth delegate far:" + target + " Third")
	bt.Eventually(t, "the errand is stored", func() bool { return errands() == 1 })
	p.Must("close", "far:"+target)
	bt.Eventually(t, "the errand goes with its target", func() bool { return errands() == 0 })
}

func TestTheBundleHasEachMachinesHostAndNoNames(t *testing.T) {
	p := newPair(t, "bash", "")
	p.Must(slices.Concat([]string{"machine", "add", "zanzibar", "--home", "~/my berth", "--"}, p.server.Args())...)
	p.Must("--on", "zanzibar", "new", "true")
	p.server.Cut()
	p.await(api.LinkUnreachable)
	export := func() map[string]string {
		return bt.Unzip(t, p.Must("diagnostics", "export", "-o", filepath.Join(t.TempDir(), "bundle.zip")))
	}
	if files := export(); !strings.Contains(files["report.html"], "another machine did not answer") {
		t.Error("the report does not say that it lacks a machine")
	}
	p.server.Mend()
	p.Must("machine", "connect", "zanzibar")
	files := export()
	theirs := filepath.Join(t.TempDir(), "1.zip")
	p.write(theirs, files["machines/1.zip"])
	for name, text := range bt.Unzip(t, theirs) {
		files["theirs/"+name] = text
	}
	p.Must("diagnostics", "show", theirs)
	var first api.Entry
	_ = json.NewDecoder(strings.NewReader(files["theirs/journal.ndjson"])).Decode(&first)
	if first.Kind == "" || !strings.Contains(files["journal.ndjson"], string(api.KindLinkLost)) {
		t.Error("a journal is missing")
	}
	for name, text := range files {
		for _, secret := range []string{"zanzibar", "127.0.0.1", p.server.Dir, "my berth"} {
			if strings.Contains(text, secret) {
				t.Errorf("%s has %q", name, secret)
			}
		}
	}
}
