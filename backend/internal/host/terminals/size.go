package terminals

import (
	"cmp"
	"context"

	"berth/backend/api"
	"berth/backend/internal/pty"
	"berth/backend/internal/screen"
)

type size struct{ cols, rows int }

var defaultSize = size{120, 40}

const maxCellPixels = 1000

func (z size) check() error {
	if z != z.clamp() {
		return api.Errorf(api.CodeInvalid, "the size %dx%d is out of range: sizes go from %dx%[3]d to %dx%d",
			z.cols, z.rows, api.MinSize, api.MaxCols, api.MaxRows)
	}
	return nil
}

func (z size) clamp() size {
	return size{min(max(z.cols, api.MinSize), api.MaxCols), min(max(z.rows, api.MinSize), api.MaxRows)}
}

// Resize sets a terminal's size, until a viewer is used.
func (s *Service) Resize(_ context.Context, r api.ResizeRequest) (api.None, error) {
	t, err := s.Find(r.Terminal)
	to := size{r.Cols, r.Rows}
	if err == nil {
		err = to.check()
	}
	if err != nil {
		return api.None{}, err
	}
	s.resize(t, to, pty.Cell{})
	// Once the row and the keeper's pipe have it, no crash can undo it.
	if err := s.state.Try(func() error { return s.StillThereLocked(t) }); err != nil {
		return api.None{}, err
	}
	return api.None{}, s.link.Flush()
}

// resize may take a while, and holds up that terminal alone. Without a cell, the last one stays.
func (s *Service) resize(t *Terminal, to size, cell pty.Cell) {
	t.resizing.Lock()
	defer t.resizing.Unlock()
	cell = cmp.Or(cell, t.cell)
	if to == t.size && cell == t.cell {
		return
	}
	t.size, t.cell = to, cell
	t.Term.Resize(to.cols, to.rows)
	t.Term.Screen(func(screen *screen.Screen) { screen.SetCellSize(cell.Width, cell.Height) })
	// Posted before the keeper is told, so that a run that is starting gets the size one way or the other.
	s.post(t, func() {
		t.Cols, t.Rows, t.knownCell = to.cols, to.rows, cell
		s.saveLocked(t)
	})
	s.link.Resize(t.ID, to.cols, to.rows, cell)
}
