package projects_test

import (
	"strings"
	"sync"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestARunCommandHasOneTerminalAndOnlyEverATrustedText(t *testing.T) {
	p := start(t, "[run]\nweb = 'echo first; sleep 600'")
	r := api.RunRequest{Folder: p.root, Name: "web"}
	_, err := bt.Try(p.Client, api.OpRun, r)
	refused(t, err, `run command "web"`)
	if _, err := bt.Try(p.Client, api.OpRun, api.RunRequest{Folder: p.root, Name: "wbe"}); err == nil || !strings.HasSuffix(err.Error(), "it has web") {
		t.Errorf("a wrong name: got %v", err)
	}
	p.trust(p.root)
	var double sync.WaitGroup
	for range 4 {
		double.Go(func() { bt.Do(t, p.Client, api.OpRun, r) })
	}
	double.Wait()
	all := p.terminals()
	if len(all) != 1 || all[0].Run != 1 || all[0].Name != "web" || all[0].Shell {
		t.Fatalf("got %+v", all)
	}
	web := api.Ref{Terminal: all[0].ID}
	bt.WaitText(t, p.Client, web.Terminal, "first")

	p.write(p.root, "berth.toml", "[run]\nweb = 'echo second; sleep 600'")
	_, err = bt.Try(p.Client, api.OpRestart, web)
	refused(t, err, "not trusted")
	if d := bt.Do(t, p.Client, api.OpRun, r); d.PID != all[0].PID {
		t.Errorf("a refused restart left %+v", d)
	}
	bt.Do(t, p.Client, api.OpStopRun, r)
	if d := p.show(web.Terminal); d.Status != api.StatusStopped || d.Outcome != "" {
		t.Errorf("stopped: %+v", d)
	}
	p.Reboot()
	_, err = bt.Try(p.Client, api.OpRun, r)
	refused(t, err, "not trusted")
	p.trust(p.root)
	if d := bt.Do(t, p.Client, api.OpRun, r); d.ID != web.Terminal {
		t.Errorf("got %+v", d)
	}
	bt.WaitText(t, p.Client, web.Terminal, "second")

	bt.Do(t, p.Client, api.OpClose, api.CloseRequest{Terminal: web.Terminal})
	bt.Do(t, p.Client, api.OpUntrust, api.FolderRef{Folder: p.root})
	_, _ = bt.Try(p.Client, api.OpHistoryReopen, api.ReopenRequest{Terminal: web.Terminal})
	revived := p.terminals()[0]
	_, err = bt.Try(p.Client, api.OpRestart, api.Ref{Terminal: revived.ID})
	if refused(t, err, "not trusted"); revived.Status != api.StatusStopped {
		t.Errorf("back from the history: %+v", revived)
	}
}
