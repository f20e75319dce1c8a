package terminals

import (
	"context"
	"fmt"

	"berth/backend/api"
	"berth/backend/internal/atomicfile"
	"berth/backend/internal/host/caller"
	"berth/backend/internal/host/state"
	"berth/backend/internal/store"
)

// Revive makes a new, stopped terminal from the row and the output file of a closed one, unless it has
// made one of that already. furnishLocked gives it the rest, before anyone is shown it.
func (s *Service) Revive(ctx context.Context, old store.Row, output []byte, furnishLocked func(*Terminal)) (*Terminal, error) {
	by, key := caller.Of(ctx), fmt.Sprint("reopened from ", old.ID)
	if err := checkSurroundings(old.Caller); err != nil {
		return nil, err
	}
	return s.once(ctx, key, func() (*Terminal, error) {
		row := store.Row{
			Key: key, Name: old.Name, Project: old.Project, Dir: old.Dir, Cwd: old.Cwd, Command: old.Command, Env: old.Env, Path: old.Path,
			Shell: old.Shell, Restart: old.Restart, Agent: old.Agent, ByAgent: old.ByAgent || by.Agent, Caller: old.Caller,
			Status: api.StatusStopped, Generation: 1, Cols: old.Cols, Rows: old.Rows, Task: old.Task,
		}
		linked := linkedRoot(row.Cwd, row.Dir)
		t, err := state.Get(s.state, func() (*Terminal, error) {
			s.surroundLocked(&row, by)
			return s.insertLocked(row, linked)
		})
		if err != nil {
			return nil, err
		}
		if err := atomicfile.Write(s.outputPath(t.ID), output, 0o600); err != nil {
			s.state.Do(func() { s.removeLocked(t) })
			s.finishClose(t)
			return nil, api.Errorf(api.CodeStorage, "cannot reopen it: %v", err)
		}
		return t, s.state.Try(func() error {
			t.Run, t.changing = 1, false
			t.latestRun.Store(1)
			s.saveLocked(t, store.Event{Kind: api.KindCreated, Detail: by.Sign(api.Detail{})})
			furnishLocked(t)
			return s.state.FlushLocked()
		})
	})
}

// NotStartedLocked shows on a terminal why a run that was to follow something else did not begin.
func (s *Service) NotStartedLocked(t *Terminal, why error) {
	t.Problem = "Not started: " + why.Error() + "."
	s.saveLocked(t)
}
