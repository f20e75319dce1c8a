package machines

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/testkit/sshd"
)

func TestMain(m *testing.M) { bt.Main(m) }

// pair is a Berth here, and a machine that it can call "far".
type pair struct {
	*bt.Installed
	t      testing.TB
	server *sshd.Server
	data   string         // the machine's BERTH_HOME
	far    *client.Client // through the link
	there  *client.Client // on the machine itself
}

func newPair(t testing.TB, shell, config string) *pair {
	if _, err := os.Stat(sshd.Binary); err != nil {
		t.Skip("sshd is not installed")
	}
	server, err := sshd.Start(t.TempDir(), shell)
	if err != nil {
		t.Fatal(err)
	}
	p := &pair{t: t, server: server, data: filepath.Join(server.Home, "my berth")}
	p.there, _ = client.New(client.Options{Dir: p.data, NoStart: true})
	t.Cleanup(func() {
		server.Close()
		if err := p.there.Stop(context.Background()); err != nil {
			t.Error(err)
		}
		p.there.Close()
		p.far.Close()
	})
	p.Installed = bt.Install(t, config)
	p.Env = append(p.Env, "BERTH_LINK_SILENCE=2s")
	p.far, _ = client.New(client.Options{Dir: p.Home.Dir, NoStart: true, Machine: "far"})
	return p
}

func (p *pair) addArgs() []string {
	return slices.Concat([]string{"machine", "add", "far", "--home", "~/my berth", "--"}, p.server.Args())
}

func connected(t testing.TB, config string) *pair {
	p := newPair(t, "bash", config)
	p.Must(p.addArgs()...)
	return p
}

func (p *pair) machine() api.Machine { return bt.Do(p.t, p.Client, api.OpMachines, api.None{})[0] }

func (p *pair) await(status api.LinkStatus) {
	p.t.Helper()
	bt.Eventually(p.t, "the machine is "+string(status), func() bool { return p.machine().Status == status })
}

func (p *pair) write(path, text string) {
	p.t.Helper()
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // WriteFile says what is wrong
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		p.t.Fatal(err)
	}
}

func (p *pair) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
