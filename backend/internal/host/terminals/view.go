package terminals

import (
	"context"
	"time"

	"berth/backend/api"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/pty"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

const maxViewers = 4096

// focusLost is what a terminal sends when it loses focus, which is no use of it.
const focusLost = "\x1b[O"

// View is one viewer of one terminal. Use, Hide, Input and Type are for one goroutine.
type View struct {
	*term.Viewer
	service  *Service
	terminal *Terminal
	room     size // zero while it is hidden
	cell     pty.Cell
}

// Attachment is who attaches and how. api.ViewPath explains each field.
type Attachment struct {
	Page       string
	Safe, Show bool
}

// Attach adds a viewer. For a page that attached a moment ago this is a remount, and if the budget
// refuses it, Attach returns the Decision and no View.
func (s *Service) Attach(ref string, a Attachment) (view *View, refusal *api.Decision, err error) {
	var t *Terminal
	var wait time.Duration
	err = s.state.Try(func() (err error) {
		if t, err = s.FindLocked(ref); err != nil {
			return err
		}
		if s.viewers >= maxViewers {
			return api.Errorf(api.CodeRefused, "there are %d viewers, which is the limit", maxViewers)
		}
		if a.Page != "" && !a.Safe {
			wait, refusal = s.admitPageLocked(t, a.Page, a.Show)
		}
		if refusal == nil {
			s.viewers++
		}
		return nil
	})
	if err != nil || refusal != nil {
		return nil, refusal, err
	}
	view = &View{Viewer: t.Term.View(a.Safe), service: s, terminal: t}
	view.Delay(wait)
	return view, nil, nil
}

// Close removes the viewer. A view's disposal touches no history.
func (v *View) Close() {
	v.Viewer.Close()
	v.service.state.Do(func() { v.service.viewers-- })
}

// Use says that the viewer is shown, and how much room it has. That starts a stopped shell.
func (v *View) Use(ctx context.Context, m api.ViewMessage) {
	s, t := v.service, v.terminal
	v.room = size{m.Cols, m.Rows}.clamp()
	v.cell = pty.Cell{Width: min(max(m.CellWidth, 0), maxCellPixels), Height: min(max(m.CellHeight, 0), maxCellPixels)}
	wake := false
	s.state.Do(func() {
		wake = t.Shell && !t.HeldUp() && t.Status == api.StatusStopped && t.Problem == "" && !t.Closing() && !t.changing
		if wake {
			t.changing = true
		}
	})
	s.resize(t, v.room, v.cell)
	if wake {
		entry := store.Event{Kind: api.KindRestarted, Detail: caller.Of(ctx).Sign(api.Detail{})}
		_ = s.start(t, Start{unattended: true, entry: &entry})
	}
}

// Run returns the run that the terminal shows.
func (v *View) Run() int { return int(v.terminal.latestRun.Load()) }

// Hide says that the viewer is off screen.
func (v *View) Hide() { v.room = size{} }

// Input is Type without a number, for whichever run there is.
func (v *View) Input(ctx context.Context, data []byte) error {
	return v.Type(ctx, api.Keys{Run: v.Run(), Data: data})
}

// Type types keys, which makes this the viewer that was used last.
func (v *View) Type(ctx context.Context, keys api.Keys) error {
	if len(keys.Sender) > api.MaxSenderBytes {
		return api.Errorf(api.CodeInvalid, "a sender of %d bytes is over the limit of %d", len(keys.Sender), api.MaxSenderBytes)
	}
	if v.room != (size{}) && string(keys.Data) != focusLost {
		v.service.resize(v.terminal, v.room, v.cell)
	}
	return v.service.input(ctx, v.terminal, keys)
}
