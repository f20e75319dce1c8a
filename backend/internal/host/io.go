package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"berth/backend/api"
	"berth/backend/internal/screen"
	"berth/backend/internal/store"
	"berth/backend/internal/term"
)

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// bracket wraps a paste, which must not be able to end itself and go on as typed keys.
func bracket(data []byte) []byte {
	out := append(make([]byte, 0, len(data)+len(pasteStart+pasteEnd)), pasteStart...)
	for _, b := range data {
		if out = append(out, b); b == '~' {
			out = bytes.TrimSuffix(out, []byte(pasteEnd))
		}
	}
	return append(out, pasteEnd...)
}

// Send types into a terminal.
func (h *Host) Send(ctx context.Context, r api.SendRequest) (api.None, error) {
	data := slices.Concat([]byte(r.Text), r.Data)
	if len(data) > api.MaxInputBytes {
		return api.None{}, api.Errorf(api.CodeInvalid, "%d bytes of input are over the limit of 4 MiB", len(data))
	}
	h.mu.Lock()
	t, err := h.find(r.Terminal)
	if err == nil {
		t.term.Screen(func(s *screen.Screen) {
			if r.Paste && s.Modes().BracketedPaste {
				data = bracket(data)
			}
		})
		if r.Enter {
			data = append(data, '\r')
		}
		err = h.admitInput(ctx, t, data)
	}
	h.mu.Unlock()
	if err != nil {
		return api.None{}, err
	}
	return api.None{}, h.input(t, data)
}

func (h *Host) admitInput(ctx context.Context, t *terminal, data []byte) error {
	if err := h.stillThere(t); err != nil {
		return err
	}
	if t.Status != api.StatusRunning {
		return api.Errorf(api.CodeFailed, "cannot type into %s: its program has %s; `berth restart %d` starts it again",
			t.label(), t.Status, t.ID)
	}
	return h.agentsInput(t, callerOf(ctx), data)
}

// input hands data to the keeper. It needs no mutex.
func (h *Host) input(t *terminal, data []byte) error {
	if err := h.link.Input(t.ID, data); err != nil {
		return api.Errorf(api.CodeOf(err), "cannot type into terminal %d: %v", t.ID, err)
	}
	return nil
}

// Read returns a terminal's screen.
func (h *Host) Read(_ context.Context, r api.ReadRequest) (text api.Text, err error) {
	t, err := h.lookup(r.Terminal)
	if err != nil {
		return text, err
	}
	t.term.Screen(func(s *screen.Screen) {
		switch {
		case r.ANSI:
			text.Text = string(s.Snapshot(nil, true))
		case r.All:
			text.Text = s.Text(true)
		default:
			text.Text = strings.Join(s.Rows(), "\n") + "\n"
		}
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	return text, h.stillThere(t) // a terminal that was closed first has loaded nothing
}

// Resize sets a terminal's size, until a viewer is used.
func (h *Host) Resize(_ context.Context, r api.ResizeRequest) (api.None, error) {
	_, err := h.with(r.Terminal, func(t *terminal) error {
		err := checkSize(r.Cols, r.Rows)
		if err == nil {
			h.resize(t, r.Cols, r.Rows)
		}
		return err
	})
	return api.None{}, err
}

func (h *Host) resize(t *terminal, cols, rows int) {
	if cols != t.Cols || rows != t.Rows {
		t.Cols, t.Rows = cols, rows
		t.term.Resize(cols, rows)
		h.link.Resize(t.ID, cols, rows)
		h.save(t)
	}
}

// Wait returns once a terminal has exited for good, shows a text, or is in a state.
func (h *Host) Wait(ctx context.Context, r api.WaitRequest) (api.Terminal, error) {
	states := []api.State{"", api.StateWorking, api.StateWaiting, api.StateDone, api.StateIdle}
	switch {
	case len(slices.DeleteFunc([]bool{r.Exit, r.Text != "", r.State != ""}, func(b bool) bool { return !b })) != 1:
		return api.Terminal{}, api.Errorf(api.CodeInvalid, "wait for exactly one of an exit, a text and a state")
	case !slices.Contains(states, r.State):
		return api.Terminal{}, api.Errorf(api.CodeInvalid, "%.40q is no state: use working, waiting, done or idle", r.State)
	}
	if r.Timeout != 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Duration(r.Timeout), api.Errorf(api.CodeTimeout, "timed out after %s", r.Timeout))
		defer cancel()
	}
	return h.with(r.Terminal, func(t *terminal) error {
		over := func() bool { return t.Status != api.StatusRunning && t.RestartAt.IsZero() && !t.ending }
		// Without a timeout, waiting on a program that has ended would be waiting for ever.
		hopeless := func() error {
			if r.Timeout == 0 && over() {
				return api.Errorf(api.CodeFailed, "the program of %s has %s, so that will not happen", t.label(), t.Status)
			}
			return nil
		}
		if r.Text != "" {
			return h.waitText(ctx, t, r.Text, hopeless)
		}
		return h.await(ctx, func() (bool, error) {
			if r.Exit && over() || r.State != "" && h.activity(t).State == r.State {
				return true, h.stillThere(t)
			}
			return false, cmp.Or(h.stillThere(t), hopeless())
		})
	})
}

// waitText lets go of the mutex meanwhile.
func (h *Host) waitText(ctx context.Context, t *terminal, text string, hopeless func() error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	h.work.Go(func() {
		h.locked(func() { cancel(h.await(ctx, func() (bool, error) { return false, hopeless() })) })
	})
	h.mu.Unlock()
	err := t.term.WaitText(ctx, text)
	h.mu.Lock()
	switch {
	case err == nil:
		return nil
	case errors.Is(err, term.ErrClosed):
		return h.stillThere(t)
	}
	return context.Cause(ctx)
}

const colorsKey = "colors"

// SetColors sets what programs are told of the theme, now and after a restart.
func (h *Host) SetColors(_ context.Context, c api.Colors) (api.None, error) {
	h.locked(func() {
		if h.colors != nil && *h.colors == c {
			return
		}
		h.colors = &c
		for _, t := range h.terminals {
			t.term.SetColors(c)
		}
		data, _ := json.Marshal(c)
		_ = h.update(func(tx *store.Tx) error { return tx.SetDocument(colorsKey, data) })
	})
	return api.None{}, nil
}

func (h *Host) loadColors() {
	if data, err := h.document(colorsKey); err == nil {
		_ = json.Unmarshal(data, &h.colors) // there are none until a page has been open
	}
}
