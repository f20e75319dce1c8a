package host_test

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"testing"

	"berth/backend/api"
	"berth/backend/client"
	bt "berth/backend/internal/testkit/berthtest"
)

func TestMain(m *testing.M) { bt.Main(m) }

// rig is a Berth, and the few things that a page does with one.
type rig struct {
	*bt.Berth
	t *testing.T
	// afterDispose is the cleanup that follows a view's disposal. The product has none.
	afterDispose func(id string)
}

func newRig(t *testing.T, config string) *rig { return &rig{Berth: bt.Start(t, config), t: t} }

// patient returns the context for a wait, which ends after bt.Patience.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), bt.Patience)
	t.Cleanup(cancel)
	return ctx
}

// terminal starts a program that keeps running. On Unix it ends at Ctrl+D.
func (r *rig) terminal(name string) string {
	command := []string{"cat"}
	if runtime.GOOS == "windows" {
		command = []string{"ping", "-n", "3600", "127.0.0.1"}
	}
	return bt.Do(r.t, r.Client, api.OpNew, api.NewRequest{Name: name, Command: command, Cwd: os.TempDir()}).ID
}

func (r *rig) show(id string) api.Terminal {
	r.t.Helper()
	return bt.Do(r.t, r.Client, api.OpShow, api.Ref{Terminal: id})
}

func (r *rig) remount(id string) api.Decision {
	return bt.Do(r.t, r.Client, api.OpRemount, api.RemountRequest{Terminal: id, Generation: r.show(id).Generation, Reason: api.ReasonWriteStalled})
}

func (r *rig) layout(tabs ...string) {
	data, _ := json.Marshal(map[string][]string{"tabs": tabs})
	bt.Do(r.t, r.Client, api.OpSetLayout, data)
}

// attach returns a view with its first message.
func (r *rig) attach(id string, o client.ViewOptions) (*client.View, *api.ViewMessage) {
	r.t.Helper()
	v, err := r.Client.Attach(r.t.Context(), id, o)
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(v.Close)
	m, _, err := v.Next(patient(r.t))
	if err != nil {
		r.t.Fatal(err)
	}
	return v, m
}

func (r *rig) dispose(id string) {
	v, _ := r.attach(id, client.ViewOptions{})
	v.Close()
	if r.afterDispose != nil {
		r.afterDispose(id)
	}
}

func (r *rig) exit(id string) api.Terminal {
	r.t.Helper()
	return bt.Do(r.t, r.Client, api.OpWait, api.WaitRequest{Terminal: id, Exit: true})
}

func (r *rig) size(collection string) int {
	return bt.Do(r.t, r.Client, api.OpStatus, api.None{}).Collections[collection].Size
}

func (r *rig) entries(kind api.Kind) (found []api.Entry, count int) {
	for _, e := range bt.Do(r.t, r.Client, api.OpJournal, api.JournalRequest{}) {
		if e.Kind == kind {
			found, count = append(found, e), count+e.Count
		}
	}
	return found, count
}

func (r *rig) failing(dir, script string) string {
	bt.NeedUnix(r.t)
	return bt.Do(r.t, r.Client, api.OpNew, api.NewRequest{Command: []string{"sh", "-c", script}, Cwd: dir, Restart: true}).ID
}

func (r *rig) untilRunEnds(id string, run int) {
	r.t.Helper()
	bt.Eventually(r.t, "the run has ended", func() bool {
		d := r.show(id)
		return d.Run == run && d.Status == api.StatusExited
	})
}

func (r *rig) read(id string) string {
	return bt.Do(r.t, r.Client, api.OpRead, api.ReadRequest{Terminal: id, All: true}).Text
}

func (r *rig) notice(kind api.NoticeKind) (found api.Notice) {
	for _, n := range bt.Do(r.t, r.Client, api.OpStatus, api.None{}).Notices {
		if n.Kind == kind {
			found = n
		}
	}
	return found
}

func (r *rig) press(id, keys string) {
	bt.Do(r.t, r.Client, api.OpSend, api.SendRequest{Terminal: id, Text: keys})
}

func saveFile(t *testing.T, path, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}
