//go:build unix

package review

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

// desk is a Berth with one terminal in a repository.
type desk struct {
	*bt.Installed
	t        testing.TB
	root, id string
}

func newDesk(t testing.TB) *desk {
	d := &desk{Installed: bt.Install(t, "[recovery.host]\nmax = 100000\n"), t: t}
	d.root, _ = filepath.EvalSymlinks(bt.Repository(t))
	d.Dir = d.root
	d.id = d.Must("new", "--", "cat")
	return d
}

func (d *desk) git(args ...string) string {
	d.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = d.root
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.t.Fatalf("git %q: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (d *desk) write(namesAndTexts ...string) {
	d.t.Helper()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(d.root, namesAndTexts[i])
		_ = os.MkdirAll(filepath.Dir(path), 0o755) // WriteFile says what is wrong
		if err := os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o644); err != nil {
			d.t.Fatal(err)
		}
	}
}

func (d *desk) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(d.root, name))
	return string(data)
}

func (d *desk) say(terminal, state string) {
	d.Must("state", state, "--from", terminal, "--text", "Edit")
}

// turn has the terminal write files in one turn.
func (d *desk) turn(namesAndTexts ...string) api.Turn {
	d.say(d.id, "working")
	d.write(namesAndTexts...)
	d.say(d.id, "done")
	return d.lastTurn(d.id)
}

func (d *desk) lastTurn(terminal string) api.Turn {
	all := bt.JSON[[]api.Turn](d.Installed, "turns", terminal)
	return all[len(all)-1]
}

func do[Request, Response any](d *desk, op api.Op[Request, Response], r Request) Response {
	d.t.Helper()
	response, err := client.Repeat(d.t.Context(), d.Client, op, r)
	if err != nil {
		d.t.Fatalf("%s: %v", op, err)
	}
	return response
}

func (d *desk) expectNoRefs() {
	d.t.Helper()
	bt.Eventually(d.t, "Berth's refs are gone", func() bool { return d.git("for-each-ref", "refs/berth") == "" })
}
