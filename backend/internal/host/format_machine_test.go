package host_test

import (
	"context"
	"os"
	"path/filepath"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"berth/backend/api"
	"berth/backend/client"
	"berth/backend/internal/store"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/sshd"
)

// From format 6 on, a sample has another machine. Its ssh config is gone, so nothing tries to reach it.

// abroad returns the other machines' terminals, as a page gets them once there are so many.
func (r *rig) abroad(count int) []api.Terminal {
	ctx, cancel := context.WithTimeout(r.t.Context(), bt.Patience)
	defer cancel()
	e, err := r.Client.Connect(ctx)
	if err != nil {
		r.t.Fatal(err)
	}
	conn, _, err := websocket.Dial(ctx, e.URL+api.EventsPath+"?machines=1&token="+e.Token, nil) //nolint:bodyclose // the library does
	if err != nil {
		r.t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	var event api.Event
	for len(event.Machines["far"].Terminals) < count {
		if err := wsjson.Read(ctx, conn, &event); err != nil {
			r.t.Fatal(err)
		}
	}
	return event.Machines["far"].Terminals
}

// machineContents is all that a user can get out of the sample's machine, if it has one.
func (r *rig) machineContents() map[string]any {
	all := bt.Do(r.t, r.Client, api.OpMachines, api.None{})
	if len(all) == 0 {
		return nil
	}
	for i := range all[0].Forwards {
		all[0].Forwards[i].Address = "" // which another program may have by now
	}
	return map[string]any{
		"machine": all[0], "terminals": r.abroad(1),
		"screen":  bt.Do(r.t, r.Client, api.OpLastScreen, api.LastScreen{Terminal: "far:1"}),
		"errands": bt.Do(r.t, r.Client, api.OpStatus, api.None{}).Collections["errands"].Size,
	}
}

// addSampleMachine leaves a machine that is away, with a terminal, its last screen, a forward, and a reply due to sender.
func (r *rig) addSampleMachine(sender string) {
	t := r.t
	server, err := sshd.Start(t.TempDir(), "sh")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	config := filepath.Join(r.top(), "ssh_config")
	if err := os.Symlink(server.Config, config); err != nil {
		t.Fatal(err)
	}
	there, _ := client.New(client.Options{Dir: filepath.Join(server.Home, "berth"), NoStart: true})
	defer func() { _ = there.Stop(context.Background()) }()
	bt.Do(t, r.Client, api.OpAddMachine, api.AddMachineRequest{
		MachineRef: api.MachineRef{Name: "far"}, Args: []string{"-F", "ssh_config", "there"}, Dir: r.top(), Home: "~/berth",
	})
	bt.Do(t, r.Client, api.OpAllowMachine, api.AllowMachineRequest{Name: "far", Agents: true})
	bt.Do(t, r.Client, api.OpForward, api.ForwardRequest{Name: "far", Port: 3000})
	id := bt.Do(t, r.Client, api.OpNew, api.NewRequest{Name: "away", Cwd: "far:/", Command: []string{"cat"}}).ID
	r.abroad(1)
	bt.Do(t, r.Client, api.OpKeepScreen, api.LastScreen{Terminal: id, Rows: []api.ScreenRow{{Runs: []api.TextRun{{Text: "grün", Cells: 4}}}}})
	bt.Do(t, r.As(store.ParseID(sender)), api.OpDelegate, api.DelegateRequest{To: id, Text: "Deploy it"})

	_ = os.Remove(config) // else the wait tells
	server.Cut()
	bt.Eventually(t, "ssh is given up on", func() bool { return bt.Do(t, r.Client, api.OpMachines, api.None{})[0].Reason == api.ReasonSSH })
}
