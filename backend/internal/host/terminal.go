package host

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.uber.org/zap"

	"berth/backend/api"
	"berth/backend/internal/budget"
	"berth/backend/internal/keeper"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
	"berth/backend/internal/worktree"
)

const outputSuffix = ".out"

// terminal is a row and all that lives with it. It is made and dropped with the row, and nowhere else.
type terminal struct {
	store.Row
	term    *term.Term
	modes   screen.Modes
	unsaved bool                // Row is ahead of the database
	retitle bool                // Title is, which is not worth a write until output stops
	ending  bool                // a person's restart is ending the program
	folder  string              // where the system last said that the program was
	pages   map[string]pageLoad // the pages that attached in the last minute
	agent   agentState
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

func (t *terminal) id() string { return formatID(t.ID) }

// label names a terminal in a message.
func (t *terminal) label() string {
	if t.Name == "" {
		return "terminal " + t.id()
	}
	return fmt.Sprintf("terminal %d (%s)", t.ID, t.Name)
}

func (t *terminal) meta() []byte {
	data, _ := json.Marshal(t.Row)
	return data
}

func (h *Host) outputPath(id int64) string {
	return filepath.Join(h.home.Output, formatID(id)+outputSuffix)
}

func (h *Host) add(row store.Row) *terminal {
	t := &terminal{Row: row}
	alive := func(f func()) {
		h.locked(func() {
			if h.terminals[t.ID] == t {
				f()
			}
		})
	}
	t.term = term.New(term.Options{
		Path: h.outputPath(row.ID), Cols: row.Cols, Rows: row.Rows, Settings: h.settings.Terminal, Colors: h.colors,
		Events: term.Events{
			Signals:     func(s []screen.Signal, m screen.Modes) { alive(func() { h.signalled(t, s, m) }) },
			Pulse:       func(quiet bool) { alive(func() { h.pulsed(t, quiet) }) },
			Exited:      func(run int, exit keeper.Exit) { alive(func() { h.exited(t, run, exit) }) },
			FileFailed:  func(err error) { alive(func() { h.storageFailed(err) }) },
			FileDamaged: func(aside string) { alive(func() { h.outputDamaged(t, aside) }) },
		},
	})
	h.terminals[row.ID] = t
	return t
}

func (h *Host) signalled(t *terminal, signals []screen.Signal, modes screen.Modes) {
	if (modes.KittyFlags != 0) != (t.modes.KittyFlags != 0) {
		h.changed(t)
	}
	t.modes = modes
	folder := ""
	for _, s := range signals {
		switch s.Kind {
		case screen.SignalTitle:
			h.retitle(t, s.Text)
		case screen.SignalFolder:
			folder = s.Text
		}
	}
	h.moved(t, folder)
	h.agentsSignals(t, signals)
}

func (h *Host) retitle(t *terminal, title string) {
	if title != t.Title {
		t.Title, t.retitle = title, true
		h.changed(t)
	}
}

// moved notes a program's new folder, unless it is on another machine or is the old one renamed.
func (h *Host) moved(t *terminal, folder string) {
	// A network path is never looked at: output is untrusted, and on Windows a look signs in.
	if folder == t.Cwd || !filepath.IsAbs(folder) || strings.HasPrefix(filepath.ToSlash(folder), "//") {
		return
	}
	now, err := os.Stat(folder)
	if err != nil || !now.IsDir() {
		return
	}
	if before, err := os.Stat(t.Cwd); err != nil || !os.SameFile(before, now) {
		t.Cwd = folder
		// A shell belongs to the last repository that it entered: a visit to /tmp doesn't move its tab.
		if _, inside := worktree.Find(folder); inside && t.Shell {
			t.Project = worktree.Project(folder)
		}
		h.save(t)
	}
}

func (h *Host) pulsed(t *terminal, quiet bool) {
	if t.Status == api.StatusRunning {
		if folder, err := pty.Folder(t.PID); err == nil && folder != t.folder {
			t.folder = folder
			h.moved(t, folder)
		}
		t.term.Screen(func(s *screen.Screen) { h.retitle(t, s.Title()) })
	}
	if quiet && t.retitle {
		t.retitle = false
		h.save(t)
	}
	h.agentsPulse(t, quiet)
	h.workspacePulse(t, quiet)
}

func (h *Host) outputDamaged(t *terminal, aside string) {
	h.log.Warn("output file damaged", zap.Int64("terminal", t.ID))
	h.record(store.Event{Kind: api.KindOutputDamaged, Terminal: t.ID})
	h.tell(api.NoticeOutput, fmt.Sprintf("The saved output of %s was damaged. What could be read is back, "+
		"and the file was set aside as %s.", t.label(), aside), t.id())
}

// find returns the terminal with that id, or else the only one with that name.
func (h *Host) find(ref string) (*terminal, error) {
	if h.closed {
		return nil, errLeaving
	}
	if id, err := strconv.ParseInt(ref, 10, 64); err == nil && formatID(id) == ref && h.terminals[id] != nil {
		return h.terminals[id], nil
	}
	var open, closing []*terminal
	for _, t := range h.sorted() {
		switch {
		case t.Name != ref || ref == "":
		case t.ClosingAt.IsZero():
			open = append(open, t)
		default:
			closing = append(closing, t)
		}
	}
	if open == nil {
		open = closing
	}
	switch len(open) {
	case 0:
		return nil, api.Errorf(api.CodeNotFound, "no terminal has the id or name %.80q; `berth ls` lists them", ref)
	case 1:
		return open[0], nil
	}
	ids := make([]string, len(open))
	for i, t := range open {
		ids[i] = t.id()
	}
	return nil, api.Errorf(api.CodeInvalid, "%d terminals are named %q: use an id (%s)", len(ids), ref, strings.Join(ids, ", "))
}

// lookup is find for a caller that does not hold the mutex.
func (h *Host) lookup(ref string) (*terminal, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.find(ref)
}

// stillThere is the error of a wait whose terminal was closed under it.
func (h *Host) stillThere(t *terminal) error {
	switch {
	case h.closed:
		return errLeaving
	case h.terminals[t.ID] != t:
		return api.Errorf(api.CodeNotFound, "%s was closed", t.label())
	}
	return nil
}

func (h *Host) describe(t *terminal) api.Terminal {
	d := api.Terminal{
		ID: t.id(), Name: t.Name, Project: t.Project, Cwd: t.Cwd, Command: append([]string{}, t.Command...),
		Shell: t.Shell, Restart: t.Restart, PID: t.PID, Run: t.Run, Status: t.Status, Problem: t.Problem,
		Generation: t.Generation, Cols: t.Cols, Rows: t.Rows, Title: t.Title, CreatedAt: t.CreatedAt,
		KittyKeyboard: t.modes.KittyFlags != 0, Activity: h.activity(t),
		Budgets: api.Budgets{
			View:    h.budgetOf(store.Account{Policy: store.PolicyView, Terminal: t.ID}, h.settings.Recovery.View),
			Process: h.budgetOf(store.Account{Policy: store.PolicyProcess, Terminal: t.ID}, h.settings.Recovery.Process),
		},
	}
	if t.Status == api.StatusExited {
		d.ExitCode = new(t.ExitCode)
	}
	if !t.ClosingAt.IsZero() {
		d.ClosingAt = new(t.ClosingAt)
	}
	return d
}

func (h *Host) budgetOf(a store.Account, p api.Policy) (b api.Budget) {
	_ = h.view(func(tx *store.Tx) error {
		attempts, err := tx.Attempts(a)
		b = budget.State(p, attempts, h.clock.Now())
		return err
	})
	return b
}

// List describes every terminal, oldest first.
func (h *Host) List(context.Context, api.None) ([]api.Terminal, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return nil, errLeaving
	}
	all := []api.Terminal{}
	for _, t := range h.sorted() {
		all = append(all, h.describe(t))
	}
	return all, nil
}

// with runs f on a terminal, under the mutex, and describes the result.
func (h *Host) with(ref string, f func(*terminal) error) (api.Terminal, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t, err := h.find(ref)
	if err == nil {
		err = f(t)
	}
	if err != nil {
		return api.Terminal{}, err
	}
	return h.describe(t), nil
}

// Show describes one terminal.
func (h *Host) Show(_ context.Context, r api.Ref) (api.Terminal, error) {
	return h.with(r.Terminal, func(*terminal) error { return nil })
}

// edit makes a change that happens only if it can be stored.
func (h *Host) edit(t *terminal, change func(*store.Row)) error {
	row := t.Row
	change(&row)
	err := h.update(func(tx *store.Tx) error {
		_, err := tx.SaveRow(row)
		return err
	})
	if err == nil {
		t.Row = row
		h.link.SetMeta(t.ID, t.meta())
		h.changed(t)
	}
	return err
}

func checkName(name string) error {
	switch {
	case len(name) > api.MaxNameBytes:
		return api.Errorf(api.CodeInvalid, "a name of %d bytes is over the limit of %d", len(name), api.MaxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return api.Errorf(api.CodeInvalid, "the name %q has a control character: use one line of text", name)
	}
	return nil
}

// Rename names a terminal.
func (h *Host) Rename(_ context.Context, r api.RenameRequest) (api.Terminal, error) {
	return h.with(r.Terminal, func(t *terminal) error {
		if err := checkName(r.Name); err != nil {
			return err
		}
		return h.edit(t, func(row *store.Row) { row.Name = r.Name })
	})
}

// Usage measures a terminal's process tree.
func (h *Host) Usage(ctx context.Context, r api.Ref) (api.Usage, error) {
	d, err := h.Show(ctx, r)
	if err != nil || d.PID == 0 {
		return api.Usage{Ports: []int{}}, err
	}
	memory, ports, err := pty.Usage(d.PID)
	return api.Usage{MemoryBytes: memory, Ports: append([]int{}, ports...)}, err
}
