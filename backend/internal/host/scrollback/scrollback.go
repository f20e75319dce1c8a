// Package scrollback reads what terminals have printed. It holds nothing, and a long read is of a
// copy, so that it holds up no output.
package scrollback

import (
	"context"
	"strings"

	"berth/backend/api"
	"berth/backend/internal/host/state"
	"berth/backend/internal/host/terminals"
	"berth/backend/internal/screen"
)

// Service reads screens and scrollback.
type Service struct {
	state     *state.State
	terminals *terminals.Service
}

// New returns the Service.
func New(st *state.State, t *terminals.Service) *Service { return &Service{st, t} }

// Read returns a terminal's screen.
func (s *Service) Read(_ context.Context, r api.ReadRequest) (text api.Text, err error) {
	t, err := s.terminals.Find(r.Terminal)
	if err != nil {
		return text, err
	}
	switch {
	case r.ANSI:
		text.Text = string(t.Term.Frozen().Snapshot(nil, true))
	case r.All:
		text.Text = t.Term.Frozen().Text(true)
	default:
		t.Term.Screen(func(screen *screen.Screen) { text.Text = strings.Join(screen.Rows(), "\n") + "\n" })
	}
	// A terminal that was closed first has loaded nothing.
	return text, s.state.Try(func() error { return s.terminals.StillThereLocked(t) })
}
