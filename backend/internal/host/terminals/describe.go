package terminals

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/pathname"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
)

func (s *Service) describeLocked(t *Terminal) api.Terminal {
	policies := s.settings.Now().Recovery
	d := api.Terminal{
		ID: store.FormatID(t.ID), Name: t.Name, Project: t.Project, Cwd: t.Cwd, Command: append([]string{}, t.Command...),
		Shell: t.Shell, Restart: t.Restart, PID: t.PID, Run: t.Run, Status: t.Status, Problem: t.Problem,
		Generation: t.Generation, Cols: t.Cols, Rows: t.Rows, Title: t.Title, CreatedAt: t.CreatedAt,
		KittyKeyboard: t.Modes.KittyFlags != 0, Activity: s.Agents.ActivityLocked(t),
		Worktree: pathname.Text(t.worktree),
		Budgets: api.Budgets{
			View:    s.budgets.UsedLocked(store.Account{Policy: store.PolicyView, Terminal: t.ID}, policies.View),
			Process: s.budgets.UsedLocked(store.Account{Policy: store.PolicyProcess, Terminal: t.ID}, policies.Process),
		},
	}
	if t.Status == api.StatusExited {
		d.ExitCode = new(t.ExitCode)
	}
	if duty := t.Doing(); duty.Role != "" {
		d.Duty = &duty
	}
	if t.Closing() {
		d.ClosingAt = new(t.ClosingAt)
	}
	return d
}

// Describe returns a terminal as clients see it.
func (s *Service) Describe(t *Terminal) (api.Terminal, error) {
	return state.Get(s.state, func() (api.Terminal, error) { return s.describeLocked(t), nil })
}

// DescribeIDLocked implements feed.Terminals.
func (s *Service) DescribeIDLocked(id int64) (d api.Terminal, exists bool) {
	t := s.ByIDLocked(id)
	if t == nil {
		return d, false
	}
	return s.describeLocked(t), true
}

// ListLocked describes every terminal, oldest first.
func (s *Service) ListLocked() []api.Terminal {
	all := []api.Terminal{}
	for _, t := range s.AllLocked() {
		all = append(all, s.describeLocked(t))
	}
	return all
}

// List is the operation of ListLocked.
func (s *Service) List(context.Context, api.None) ([]api.Terminal, error) {
	return state.Get(s.state, func() ([]api.Terminal, error) { return s.ListLocked(), nil })
}

// with runs f on a terminal, under the lock, and describes the result.
func (s *Service) with(ref string, f func(*Terminal) error) (api.Terminal, error) {
	return state.Get(s.state, func() (api.Terminal, error) {
		t, err := s.FindLocked(ref)
		if err == nil {
			err = f(t)
		}
		if err != nil {
			return api.Terminal{}, err
		}
		return s.describeLocked(t), nil
	})
}

// Show describes one terminal.
func (s *Service) Show(_ context.Context, r api.Ref) (api.Terminal, error) {
	return s.with(r.Terminal, func(*Terminal) error { return nil })
}

// CheckName says why a text cannot be a terminal's name, if it cannot.
func CheckName(name string) error {
	switch {
	case len(name) > api.MaxNameBytes:
		return api.Errorf(api.CodeInvalid, "a name of %d bytes is over the limit of %d", len(name), api.MaxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return api.Errorf(api.CodeInvalid, "the name %q has a control character: use one line of text", name)
	}
	return nil
}

// Rename names a terminal, if that can be stored.
func (s *Service) Rename(_ context.Context, r api.RenameRequest) (api.Terminal, error) {
	return s.with(r.Terminal, func(t *Terminal) error {
		if err := CheckName(r.Name); err != nil {
			return err
		}
		row := t.Row
		row.Name = r.Name
		err := s.state.UpdateLocked(func(tx *store.Tx) error {
			_, err := tx.SaveRow(row)
			return err
		})
		if err == nil {
			t.Name = r.Name
			s.shareRowLocked(t)
			s.feed.TerminalChangedLocked(t.ID)
		}
		return err
	})
}

// Usage measures a terminal's process tree.
func (s *Service) Usage(ctx context.Context, r api.Ref) (api.Usage, error) {
	d, err := s.Show(ctx, r)
	if err != nil || d.PID == 0 {
		return api.Usage{Ports: []int{}}, err
	}
	memory, ports, err := pty.Usage(d.PID)
	return api.Usage{MemoryBytes: memory, Ports: append([]int{}, ports...)}, err
}
