package projects_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
	"berth/backend/internal/worktree"
)

func TestMain(m *testing.M) { bt.Main(m) }

// The agent notes each start with its prompt, and then each line that is typed into it.
const standIn = `
[agents.mine]
command = ["sh", "-c", '''echo "$1" >>started; echo ready; berth state idle; while read -r l; do echo "$l" >>typed; berth state working; berth state done; done''', "mine"]
prompt = ["{prompt}"]
`

// gated is a command that notes its start, and exits with what open is given.
const gated = `echo begun; echo x >>"$BERTH_ROOT/.git/runs"; until [ -s "$BERTH_ROOT/.git/gate" ]; do sleep .02; done; ` +
	`code=$(cat "$BERTH_ROOT/.git/gate"); rm "$BERTH_ROOT/.git/gate"; echo "ends with $code"; exit $code`

type project struct {
	*bt.Berth
	t    *testing.T
	root string
}

// start makes a repository with that berth.toml committed, and a host.
func start(t *testing.T, toml string) *project {
	t.Parallel()
	p := &project{t: t, root: worktree.Resolve(bt.Repository(t))}
	p.Berth = bt.Prepare(t, standIn)
	p.Binary = bt.Binary(t)
	p.StartHost()
	if toml != "" {
		p.write(p.root, "berth.toml", toml)
		p.git("add", ".")
		p.git("commit", "-qm", "commands")
	}
	return p
}

func (p *project) git(args ...string) {
	p.t.Helper()
	cmd := exec.Command("git", append([]string{"-C", p.root, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("git %s: %v: %s", args, err, out)
	}
}

func (p *project) write(dir, name, text string) {
	p.t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func read(dir, name string) string {
	data, _ := os.ReadFile(filepath.Join(dir, name))
	return string(data)
}

func (p *project) open(code string) { p.write(p.root, ".git/gate", code) }

func (p *project) awaitRuns(n int) {
	p.t.Helper()
	bt.Eventually(p.t, "the command has begun", func() bool { return p.runs() >= n })
}

func (p *project) runs() int { return strings.Count(read(p.root, ".git/runs"), "x") }

func (p *project) trustRequest(dir string) api.TrustRequest {
	p.t.Helper()
	r := api.TrustRequest{Folder: dir}
	for _, c := range bt.Do(p.t, p.Client, api.OpCommands, api.FolderRef{Folder: dir}).Commands {
		r.Texts = append(r.Texts, c.Text)
	}
	return r
}

func (p *project) trust(dir string) {
	p.t.Helper()
	bt.Do(p.t, p.Client, api.OpTrust, p.trustRequest(dir))
}

func (p *project) agent(branch, prompt string) api.Terminal {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpNew, api.NewRequest{Cwd: p.root, Worktree: branch, Agent: "mine", Prompt: prompt, Restart: true})
}

func (p *project) show(id string) api.Terminal {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpShow, api.Ref{Terminal: id})
}

func (p *project) exit(id string) api.Terminal {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpWait, api.WaitRequest{Terminal: id, Exit: true})
}

func (p *project) terminals() []api.Terminal {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpList, api.None{})
}

func (p *project) alerts() []api.Alert {
	p.t.Helper()
	return bt.Do(p.t, p.Client, api.OpClaimAlerts, api.ClaimRequest{})
}

func (p *project) checkout(dir string) worktree.Checkout {
	c, _ := worktree.Find(dir)
	return c
}

func refused(t *testing.T, err error, text string) {
	t.Helper()
	if api.CodeOf(err) != api.CodeRefused || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a refusal with %q", err, text)
	}
}
