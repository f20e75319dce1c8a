package matrix

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"berth/backend/api"
	bt "berth/backend/internal/testkit/berthtest"
)

// moment is one kind of work. Its steps run before, during and after the fault, and then its check.
type moment struct {
	name  string
	begin func(c *trial, dice *rand.Rand) (step func(n int), check func())
}

var moments = []moment{
	{"a flood", flood}, {"typing", typing}, {"create", create}, {"close", closing},
	{"resize", resize}, {"an approval", approval}, {"a message", message}, {"a worktree", worktree},
}

// flood prints line numbers between colours and wide characters, for a fault to land within.
func flood(c *trial, dice *rand.Rand) (step func(int), check func()) {
	const script = `awk 'BEGIN { for (i = 1; i <= %d; i++) printf "\033[3%%dm%%d\033[m 漢字 %%070d\n", i %% 8, i, 0 }'; exit 17`
	return func(int) {
		count := 1000 + dice.IntN(8000)
		d := c.start(fmt.Sprintf(script, count))
		ended := must(c, api.OpWait, api.WaitRequest{Terminal: d.ID, Exit: true})
		lines := c.lines(d.ID)
		for i, line := range lines {
			if line != fmt.Sprintf("%d 漢字 %070d", i+1, 0) {
				c.Fatalf("line %d of terminal %s is %q", i+1, d.ID, line)
			}
		}
		if len(lines) != count || ended.Run != 1 || ended.ExitCode == nil || *ended.ExitCode != 17 {
			c.Fatalf("%d of %d lines came from %+v", len(lines), count, ended)
		}
		c.close(d.ID)
	}, func() {}
}

func create(c *trial, _ *rand.Rand) (step func(int), check func()) {
	var made []api.Terminal
	check = func() {
		rows := must(c, api.OpList, api.None{})
		for _, d := range made {
			named := slices.DeleteFunc(slices.Clone(rows), func(row api.Terminal) bool { return row.Name != d.Name })
			if len(named) != 1 || named[0].ID != d.ID || named[0].PID != d.PID || named[0].Status != api.StatusRunning {
				c.Fatalf("%+v was created, and there is %+v", d, named)
			}
		}
	}
	return func(n int) {
		name := fmt.Sprint("made ", n)
		made = append(made, must(c, api.OpNew, api.NewRequest{Name: name, Key: name, Command: []string{"cat"}, Cwd: "/"}))
		check()
		if len(made) > 4 {
			c.close(made[0].ID)
			made = made[1:]
		}
	}, check
}

func closing(c *trial, _ *rand.Rand) (step func(int), check func()) {
	closed := map[string]bool{}
	check = func() {
		for _, d := range must(c, api.OpList, api.None{}) {
			if closed[d.ID] {
				c.Fatalf("a closed terminal is back: %+v", d)
			}
		}
	}
	return func(int) {
		d := c.start("echo some output; exec cat")
		c.close(d.ID)
		closed[d.ID] = true
		check()
	}, check
}

func resize(c *trial, dice *rand.Rand) (step func(int), check func()) {
	d := c.start("seq 500; read go; echo size $(stty size) end; exec cat")
	cols, rows := d.Cols, d.Rows
	holds := func() {
		if now := c.show(d.ID); now.Cols != cols || now.Rows != rows {
			c.Fatalf("it was resized to %dx%d, and is %dx%d", cols, rows, now.Cols, now.Rows)
		}
	}
	step = func(int) {
		holds()
		cols, rows = 30+dice.IntN(170), 5+dice.IntN(60)
		must(c, api.OpResize, api.ResizeRequest{Terminal: d.ID, Cols: cols, Rows: rows})
	}
	return step, func() {
		holds()
		must(c, api.OpSend, api.SendRequest{Terminal: d.ID, Enter: true})
		c.waitText(d.ID, " end")
		var want []string
		for i := range 500 {
			want = append(want, fmt.Sprint(i+1))
		}
		if got := c.lines(d.ID); !slices.Equal(got, append(want, "", fmt.Sprintf("size %d %d end", rows, cols))) {
			c.Errorf("at %dx%d it holds %d lines, which end with %q", cols, rows, len(got), got[max(len(got)-3, 0):])
		}
	}
}

func approval(c *trial, dice *rand.Rand) (step func(int), check func()) {
	asker := c.start("exec cat")
	var want []string
	step = func(n int) {
		key, allow := fmt.Sprint("ask ", n), dice.IntN(2) == 0
		card := must(c, api.OpAsk, api.AskRequest{From: asker.ID, Text: key, Key: key, AskedAt: time.Now()})
		must(c, api.OpDecide, api.DecideRequest{ID: card.ID, Allow: allow})
		status := api.ApprovalDenied
		if allow {
			status = api.ApprovalApproved
		}
		want = append(want, fmt.Sprint(card.ID, " ", key, " ", status))
	}
	return step, func() {
		var got []string
		for _, card := range must(c, api.OpApprovals, api.ApprovalsRequest{All: true}) {
			got = append(got, fmt.Sprint(card.ID, " ", card.Text, " ", card.Status))
		}
		c.sameList("approvals", got, want)
	}
}

func message(c *trial, _ *rand.Rand) (step func(int), check func()) {
	from, to := c.start("exec cat").ID, c.start("exec cat").ID
	var want []string
	step = func(n int) {
		work, answer := fmt.Sprint("work ", n), fmt.Sprint("answer ", n)
		sent := must(c, api.OpDelegate, api.DelegateRequest{From: from, To: to, Text: work, Key: work})
		must(c, api.OpReply, api.ReplyRequest{From: to, Text: answer, Key: answer})
		want = append(want, work, answer+" to "+sent.ID)
	}
	return step, func() {
		var got []string
		for _, m := range must(c, api.OpMessages, api.MessagesRequest{}) {
			if m.Thread != nil {
				m.Text += " to " + *m.Thread
			}
			got = append(got, m.Text)
		}
		c.sameList("messages", got, want)
	}
}

func worktree(c *trial, _ *rand.Rand) (step func(int), check func()) {
	repository := bt.Repository(c)
	want := []string{"main"}
	step = func(n int) {
		branch := fmt.Sprintf("topic-%04d", n)
		d := must(c, api.OpNew, api.NewRequest{Command: []string{"cat"}, Cwd: repository, Worktree: branch, Key: branch})
		if env, file := contents(filepath.Join(d.Cwd, ".env")), contents(filepath.Join(d.Cwd, "file")); env != "KEY=value\n" || file != "one\n" {
			c.Fatalf("a terminal started in the half-made %s: its .env is %q, and its file %q", d.Cwd, env, file)
		}
		c.close(d.ID)
		want = append(want, branch)
	}
	return step, func() {
		var got []string
		for _, w := range must(c, api.OpWorktrees, api.FolderRef{Folder: repository}) {
			if w.Missing || w.Locked {
				c.Errorf("a worktree was left as %+v", w)
			}
			got = append(got, w.Branch)
		}
		slices.Sort(got)
		c.sameList("worktrees", got, want)
	}
}

func (c *trial) sameList(what string, got, want []string) {
	c.Helper()
	if slices.Equal(got, want) {
		return
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	c.Errorf("there are %d %s of %d; from number %d they are %q, not %q",
		len(got), what, len(want), i+1, got[i:min(i+3, len(got))], want[i:min(i+3, len(want))])
}
